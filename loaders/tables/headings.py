"""The words that people put above their columns."""

import re
from functools import lru_cache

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
PMID = re.compile(r"(?!(n|no|num|number|count)(of)?(pmid|pubmed)).*(pmid|pubmed)s?(ids?)?\d?")
REFERENCE = re.compile(
    r".*(pmid|pubmed|medline|citation|paper|publication|literature|article).*|(ref(erence)?|source)s?"
)
"""Headings of columns that may hold PMIDs, or other references."""
VERDICT = (
    "(?!no|un|inval).*(validat|confirm|verif|replicat(ed|ion)).*"
    "|(is|has)?(label|verdict|associat(ed|ion)|link(ed)?|interact(s|ion)|significan(t|ce)|functional"
    "|support(ed|type)|result|status|evidence|hit|keep|included?)"
)
"""Headings of columns that say whether a link holds."""
_SUMMARY = re.compile(
    r"n|no|count|number.*|rank|index|id|degree|score|year|label|log2?fc|foldchange|p(val(ue)?|adj)?|fdr"
)
_NEUTRAL = re.compile(
    r"(source|target|from|to|head|tail|name|id|node|entity|col|column|field)\d?"
    r"|v\d|score|notes?|comments?|evidence|references?"
)
_REMARK = re.compile(r"\(.*\)|\[.*\]")
_ALSO_NAMES = re.compile(r"(cancer|tumou?r|neoplasm)s?|bacteria|id[1-4]")
"""Headings that name a disease, a microbe or a gene as well."""


@lru_cache(maxsize=2**12)
def squeezed(cell: str) -> str:
    """The cell in lower case, with only its letters and digits."""
    return re.sub(r"[\W_]", "", fold(cell))


def fits(pattern: str | re.Pattern[str], cell: str) -> bool:
    """Whether the `squeezed` cell is the pattern, with or without any remark in brackets."""
    return any(re.fullmatch(pattern, squeezed(text)) for text in {cell, _REMARK.sub("", cell)})


def none(cell: str) -> bool:
    """In place of `is_heading`, for a table in which no word marks the header."""
    return False


def is_heading(cell: str) -> bool:
    return any(
        fits(pattern, cell) for pattern in (*OF_TYPE.values(), CHILD, PARENT, PMID, _NEUTRAL)
    )


def is_summary(cell: str) -> bool:
    """Whether it heads a fact about a whole row, such as a count, and so no name in a matrix."""
    return any(fits(pattern, cell) for pattern in (_SUMMARY, PMID, VERDICT))


def is_also_a_name(cell: str) -> bool:
    return bool(_ALSO_NAMES.fullmatch(squeezed(cell)))


def is_only_heading(cell: str) -> bool:
    """Whether the cell is a heading that no one would mean as a name, unlike `cancer` or `ID1`."""
    return is_heading(cell) and not is_also_a_name(cell)


def count(row: Row) -> int:
    return sum(map(is_heading, row.cells))
