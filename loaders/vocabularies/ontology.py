"""The Disease Ontology, and the MONDO ids that mean the same as its terms.

The current release comes without synonyms or definitions, and with one parent for most terms, so
the one of 2015 supplies the rest.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace

import pandas as pd

from mirlink.loaders.downloads import DataFiles


@dataclass(frozen=True)
class Term:
    id: str
    name: str
    parents: list[str]
    descriptors: list[str]
    """The MeSH descriptors that it refers to, which may be broader or stale."""
    name_in_2015: str = ""
    """Empty for a term that was added since."""
    former_ids: list[str] = field(default_factory=list)
    synonyms: list[str] = field(default_factory=list)
    """Only those marked exact."""
    definition: str = ""


def read(data: DataFiles) -> list[Term]:
    """The current terms, and those of 2015 that have been retired since."""
    stanzas = data.path("diseases/HumanDO.obo").read_text(encoding="utf-8").split("\n\n")
    live = (s for s in stanzas if s.startswith("[Term]") and "\nis_obsolete: true" not in s)
    terms = {term.id: term for term in map(_term, live)}

    current = pd.read_csv(data.path("diseases/DO_2026_HumanDO.tsv"), sep="\t").to_numpy(object)
    id_of = {label: key for key, label, _ in current}
    parents: dict[str, list[str]] = defaultdict(list)
    descriptors: dict[str, list[str]] = defaultdict(list)
    for key, _, parent in current:
        parents[key] += [id_of[parent]] if parent in id_of else []
    references = pd.read_csv(data.path("diseases/DO_2026_MESHinDO.tsv"), sep="\t")
    for key, _, written in references.to_numpy(object):
        descriptors[key] += re.findall(r"MESH:(D\d+)", written)
    for label, key in id_of.items():
        term = terms.get(key) or Term(key, label, [], descriptors[key])
        terms[key] = replace(term, name=label, parents=[*parents[key], *term.parents])
    for term in list(terms.values()):
        heir = terms.get(id_of.get(term.name, term.id), term)
        if heir is not term and heir.name_in_2015:  # It was merged into another term of 2015.
            heir.former_ids.append(terms.pop(term.id).id)
            heir.synonyms.extend(term.synonyms)
    return list(terms.values())


def mondo(data: DataFiles, other: str) -> list[tuple[str, str, str]]:
    """Each MONDO id, its label, and its exact match among the `doid` or the `mesh` ids."""
    path = data.path(f"diseases/mondo_exactmatch_{other}.sssom.tsv")
    table = pd.read_csv(path, sep="\t", comment="#", keep_default_na=False)
    rows = table[["subject_id", "subject_label", "object_id"]].to_numpy(object)
    return [(key, label, match.removeprefix("mesh:")) for key, label, match in rows]


def _term(stanza: str) -> Term:
    def values(pattern: str) -> list[str]:
        return re.findall(f"\n{pattern}", stanza)

    [name] = values("name: (.+)")
    return Term(
        id=values("id: (.+)")[0],
        name=name,
        parents=values(r"is_a: (DOID:\d+)"),
        descriptors=values(r"xref: MSH:(D\d+)"),
        name_in_2015=name,
        former_ids=values("alt_id: (.+)"),
        synonyms=values('synonym: "(.+?)" EXACT'),
        definition="".join(values('def: "(.+?)" ')).replace("_", " "),
    )
