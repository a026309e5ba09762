"""What a cell says of a link: its papers, its species, whether it holds, and its signs.

Each reader gives nothing for a cell that it cannot read, and `unreadable` reports such cells.
"""

import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import lru_cache
from typing import TypeVar

from mirlink.core.messages import counted
from mirlink.core.names.text import fold
from mirlink.core.reports import Direction, Effect
from mirlink.loaders.tables.body import Body
from mirlink.loaders.tables.numbers import is_missing

T = TypeVar("T")

NEGATIVE = "reported as non-functional or negative"
"""The reason given for skipping a row that denies its link."""

_PMID_LABEL = re.compile(r"https?://\S*pubmed[^\s\d]*(\d+)|(?:pmid|pubmed(?: ?id)?)s?[:_#.-]?")
_OTHER_REFERENCE = re.compile(r"https?://[^\s,;|]+|\b10\.\d{4,}/[^\s,;|]+")
_PMID = re.compile(r"(?<![\w-])(?<!\d\.)([1-9][0-9]{4,7})(?:\.0+)?(?![\w-]|\.\d)")

_HUMAN = re.compile(
    r"(?<!non[- ])\b(h(omo|\.)?[ _]?sapiens|humans?|patients?|mensch|hsa?(?!-)|9606)\b"
)
_ANIMAL = re.compile(
    r"\b(m(ouse|ice|urine)|rats?|rodents?|zebra ?fish|pigs?|porcine|swine|dogs?|canine|rabbits?"
    r"|cows?|cattle|bovine|sheep|goats?|horses?|chickens?|hamsters?|monkeys?|macaques?|fruit fly"
    r"|drosophila|xenopus|non[- ]?human|c57bl|balb|wistar|sprague|maus|ratte|souris"
    r"|mus|rattus|danio|macaca|gallus|musculus|norvegicus|rerio|elegans|scrofa|taurus)\b"
    r"|^(mmu|rno|dre|dme|(\D+:)?(10090|10116|7955|7227|6239))$"
)

_DENIED = (
    r"(not?|non|un)[- ]?(yet )?(validat|confirm|verif|replicat|reproduc|support|tested|proven"
    r"|associat|related$|link|signif|sig\b|functional|chang|differen(ce|t\b|tially)|detect|effect"
    r"|interact|evidence|correlat|label)\S*( \S+){0,4}"
    r"|no (\w+ ){0,2}(association|difference|change|correlation)s? w(as|ere) .*"
    r"|in(significant|conclusive)|n\.?s\.?|false positive|refuted|retracted|negative result"
    r"|(failed( to)?|did not|could not( be)?) (validat|replicat|confirm).*|validation failed"
)
_VERDICTS = {
    False: rf"0([.,]0+)?(e\+0+)?|-1([.,]0+)?|f(alse)?|no?|not?[ ,(].*|neg(ative)?( .*)?|absent"
    rf"|fail(ed|ure)?|rejected|excluded|pending|predicted|putative"
    rf"|nein|falsch|non|faux|[✗✘❌否]|{_DENIED}",
    True: r"1([.,]0+)?(e\+0+)?|t(rue)?|y|pos(itive)?|present"
    r"|pass(ed)?|success(ful)?|accepted|ok|hit|known|sig|\++"
    r"|(yes|validated|confirmed|verified|replicated|associated|significant|functional)\b.*"
    r"|ja|wahr|oui|vrai|[x×✓✔✅☑√●•是]\ufe0f?",
}
_REGULATED = r"[- ]?(regulat(ed|ion)|express(ed|ion))"
_DIRECTIONS: dict[Direction, str] = {
    "up": rf"(up|over)({_REGULATED})?|increased?|raised|elevated|high(er)?|induced|[↑⬆▲↗]+\ufe0f?",
    "down": rf"(down|under)({_REGULATED})?|decreased?|reduced|low(er|ered)?|repressed"
    r"|[↓⬇▼↘]+\ufe0f?",
}
_WHERE = re.compile(r"(?i)\*+$| in (?!.*(normal|control|healthy|adjacent| in ))[\w ]+$")
"""What may follow a direction without changing it, as in `raised in serum`."""
_OF_DISEASE = r"( (the )?(disease|tumou?r|cancer))?( (growth|progression))?"
_EFFECTS: dict[Effect, str] = {
    "promotes": rf"(promot|aggravat|worsen|exacerbat)\w*{_OF_DISEASE}|onco(gene|genic|-?mir)"
    r"|(tumou?r|disease)[- ]promot\w+|pathogenic",
    "suppresses": rf"(suppress|inhibit(?!or)|protect|alleviat|ameliorat)\w*{_OF_DISEASE}"
    r"|(tumou?r|disease)[- ]suppress\w+|anti-?oncogenic",
}
_TOTAL = re.compile(
    r"(?i)\W*((.+ )?(sub-?|grand )?totals?|sum(me)?|overall|mean|average|gesamt\w*|合计|总计"
    r"|(totals?|number|count|sum) (of|per|for) .+|(total|all|\d+) (mi\w*rna|disease|pair|gene)s?)"
    r"\W*(\(.*\))?\W*"
)
_ARMS = {arm: rf"-?{arm[0]} ?(p|'|′|-?prime)?( arm)?" for arm in ("5p", "3p")}


@lru_cache(maxsize=2**16)
def pmids(cell: str) -> tuple[str, ...]:
    """The PubMed ids in a cell. Parts of a DOI, a PMC id or a citation are not taken for one."""
    text = _OTHER_REFERENCE.sub(" doi ", _PMID_LABEL.sub(r" \1 ", fold(cell))).strip()
    if re.fullmatch(r"\d{1,2}([,.' ]\d{3}){2}", text):
        text = re.sub(r"\D", "", text)  # One id, shown with thousands separators.
    # Among words, a shorter number is more likely a page or a count.
    shortest = 7 if re.search(r"\w", _PMID.sub("", text)) else 5
    return tuple(dict.fromkeys(pmid for pmid in _PMID.findall(text) if len(pmid) >= shortest))


@lru_cache(maxsize=2**12)
def is_human(cell: str) -> bool | None:
    """True if the cell names humans, False if it names only other species, else None."""
    text = fold(cell)
    return True if _HUMAN.search(text) else False if _ANIMAL.search(text) else None


def other_species(cell: str) -> str:
    """The reason to skip a row with this in its species column, or an empty string."""
    return "" if is_human(cell) or is_missing(cell) else "not human"


@lru_cache(maxsize=2**12)
def verdict(cell: str) -> bool | None:
    """Whether the cell says yes or no, as `1`, `x`, `N` and `not validated` do."""
    return _meaning(_VERDICTS, cell)


def denial(cell: str) -> str:
    """The reason to skip a row with this in its column of verdicts, or an empty string."""
    return NEGATIVE if verdict(cell) is False else ""


@lru_cache(maxsize=2**12)
def denies(cell: str) -> bool:
    """Whether the cell denies a link whatever its heading, as `not validated` does and `0` not."""
    return bool(re.fullmatch(_DENIED, fold(cell)))


def is_total(cell: str) -> bool:
    """Whether the cell labels a row or a column of totals, as `Grand total` does."""
    return bool(_TOTAL.fullmatch(cell[:100]))


@lru_cache(maxsize=2**12)
def direction(cell: str) -> Direction | None:
    """The change of level that a word or an arrow gives, such as `upregulated` or `↓`."""
    return _meaning(_DIRECTIONS, _WHERE.sub("", cell))


def effect(cell: str) -> Effect | None:
    """What a word such as `oncogenic` says that an RNA does to the disease.

    `inhibits apoptosis` gives nothing, since it does not say what becomes of the disease.
    """
    return _meaning(_EFFECTS, cell)


def arm(cell: str) -> str | None:
    """`5p` or `3p`, from a cell that holds only the arm."""
    return _meaning(_ARMS, cell)


def year(cell: str) -> int | None:
    """The one year in a cell, which may hold a whole date."""
    years = {*map(int, re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", fold(cell)))}
    return years.pop() if len(years) == 1 and max(years) <= datetime.now(UTC).year + 1 else None


def unreadable(
    body: Body, column: int | None, read: Callable[[str], object], what: str
) -> list[str]:
    """A note, if the column has cells of which `read` makes nothing."""
    filled = ((row, cell) for row in body.filled if (cell := row.cell(column)))
    found = [(row, cell) for row, cell in filled if not read(cell) and not is_missing(cell)]
    return [
        f"{body.table.path.name} line {row.line}: {cell[:40]!r} cannot be read as {what}. "
        f"What cannot be read is left out ({counted(len(found), 'cell')})."
        for row, cell in found[:1]
    ]


def unreadable_pmids(body: Body, column: int | None) -> list[str]:
    """A note, if a cell of the PMID column has no PMID, or a long number that is none."""

    def is_whole(cell: str) -> bool:
        return bool(pmids(cell)) and {*re.findall(r"[0-9]{7,}", cell)} <= {*pmids(cell)}

    return unreadable(body, column, is_whole, "PMIDs")


def _meaning(patterns: Mapping[T, str], cell: str) -> T | None:
    text = fold(cell)
    return next((key for key, pattern in patterns.items() if re.fullmatch(pattern, text)), None)
