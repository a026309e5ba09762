"""The words that people put above their columns."""

import re

from mirlink.core.names.text import fold
from mirlink.loaders.tables.reader import Row

_OF_TYPES = {
    "mirna": "(mature|human)?(mir|mirna|microrna|mirbase)",
    "disease": "disease|disorder|condition|phenotype|diagnosis|cancer|tumou?r|neoplasm|mesh",
    "drug": "drug|drugbank|compound|chemical|smallmolecule",
    "mrna": "mrna|(target)?gene|target|symbol|transcript|refseq|entrez",
    "protein": "(target)?protein|target",
    "lncrna": "lncrna|lincrna|lnc|ncrna",
    "microbe": "microbe|microorganism|bacteri(a|um)|taxon|species",
    "circrna": "circrna|circ|circbase",
}
OF_TYPE = {
    kind: re.compile(f"({words})s?(name|id|symbol|accession|term|type)?s?")
    for kind, words in _OF_TYPES.items()
}
CHILD, PARENT = re.compile("child|subtype"), re.compile("parent|supertype")
PMID = re.compile(r"(pmid|pubmed)s?(ids?)?|references?")
SPECIES = re.compile(r"(species|organism)(name)?")
VERDICT = re.compile(r"label|supporttype|associated|validated|confirmed|functional")
_NEUTRAL = re.compile(
    r"(source|target|from|to|head|tail|name|id|node|entity|col|column|field)\d?"
    r"|v\d|score|notes?|comments?|evidence"
)
_ALSO_NAMES = re.compile(r"(cancer|tumou?r|neoplasm)s?|bacteria|id[1-4]")
"""Headings that name a disease, a microbe or a gene as well."""


def squeezed(cell: str) -> str:
    """In lower case, with only letters and digits."""
    return re.sub(r"[\W_]", "", fold(cell))


def fits(pattern: re.Pattern[str], cell: str) -> bool:
    """A remark in brackets does not count, as in `Disease name (MeSH)`."""
    return bool(pattern.fullmatch(squeezed(re.sub(r"\(.*\)", "", cell))))


def is_heading(cell: str) -> bool:
    return any(
        fits(pattern, cell) for pattern in (*OF_TYPE.values(), CHILD, PARENT, PMID, _NEUTRAL)
    )


def is_also_a_name(cell: str) -> bool:
    return bool(_ALSO_NAMES.fullmatch(squeezed(cell)))


def count(row: Row) -> int:
    return sum(map(is_heading, row.cells))
