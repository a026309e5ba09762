"""The Disease Ontology's OBO file."""

import re
from dataclasses import dataclass

from mirlink.loaders.downloads import DataFiles


@dataclass(frozen=True)
class Term:
    id: str
    name: str
    former_ids: list[str]
    synonyms: list[str]
    """Only those marked exact."""
    descriptors: list[str]
    """The MeSH descriptors that it refers to, which may be broader or stale."""
    parents: list[str]
    definition: str


def read(data: DataFiles) -> dict[str, Term]:
    stanzas = data.path("diseases/HumanDO.obo").read_text(encoding="utf-8").split("\n\n")
    terms = (_term(s) for s in stanzas if s.startswith("[Term]") and "\nis_obsolete: true" not in s)
    return {term.id: term for term in terms}


def _term(stanza: str) -> Term:
    def values(pattern: str) -> list[str]:
        return re.findall(f"^{pattern}", stanza, re.MULTILINE)

    return Term(
        id=values("id: (.+)")[0],
        name=values("name: (.+)")[0],
        former_ids=values("alt_id: (.+)"),
        synonyms=values('synonym: "(.+?)" EXACT'),
        descriptors=values(r"xref: MSH:(D\d+)"),
        parents=values(r"is_a: (DOID:\d+)"),
        definition="".join(values('def: "(.+?)" ')).replace("_", " "),
    )
