"""The columns of a user's table that say more of each link: its papers, and its `Finding`."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from mirlink.core.names.text import fold, one_line, tidy
from mirlink.core.reports import Direction
from mirlink.loaders.edges.name_columns import Kinds
from mirlink.loaders.tables import cells, headings
from mirlink.loaders.tables.body import Body
from mirlink.loaders.tables.numbers import is_missing


class Field(NamedTuple):
    """A field of `Finding`, the column that gives it, and how its cells are read."""

    name: str
    role: str
    """What a note calls it."""
    column: int
    read: Callable[[str], Any]

    def denies(self, cell: str) -> bool:
        """Whether the cell says that nothing was found, as `no change` does."""
        if self.name == "kind":
            return bool(cells.denial(cell) or _PREDICTION.fullmatch(fold(cell)))
        return cells.denies(cell) or (self.name == "direction" and cell.lower() == "normal")

    def understands(self, cell: str) -> bool:
        return bool(self.read(cell)) or self.denies(cell)


class _Rule(NamedTuple):
    name: str
    role: str
    read: Callable[[str], Any]
    sure: str
    """Headings that are enough by themselves."""
    possible: str = "(?!)"
    """Headings that count if most cells below them are `evident`. The empty one may be one."""
    evident: str = ".*"
    needs: tuple[str, ...] = ()
    """The node types of which a relation must have one, if the field is not for all."""


def _prose(cell: str) -> str | None:
    return None if is_missing(cell) else one_line(cell)


_CHANGED_BY = ("disease", "drug", "protein")
_RULES = (
    _Rule(
        "year",
        "year",
        cells.year,
        sure="(pub|publication|paper)?year(ofpublication|published)?|pub(lication)?date|datepublished",
        possible="published|",
        evident=r"(19|20)\d\d",
    ),
    _Rule(
        "arm",
        "arm",
        cells.arm,
        sure="(mirna|mature)?arm",
        possible=".*strand|mature|",
        evident="-?[35] ?[p'′].*",
        needs=("mirna",),
    ),
    _Rule(
        "direction",
        "direction",
        cells.direction,
        sure="(mirna)?(expression)?(direction(ofchange)?|(dys|de)?regulation|up(or)?down)",
        possible="(?!.*(target|gene|protein|surviv|risk|prognos)).*",
        evident=r"(up|down|over|under)\b.*|.*(regulat|express).*|\W+",
        needs=_CHANGED_BY,
    ),
    _Rule(
        "direction",
        "direction",
        cells.direction,
        sure="(?!)",
        possible="(mirna)?(expression.*|change|levels?|trend|profile)",
        needs=_CHANGED_BY,
    ),
    _Rule(
        "effect",
        "effect",
        cells.effect,
        sure="(mirna|functional)?(effect|role)((on|in)(the)?(disease|cancer))?",
        possible="function|action|type|",
        needs=("disease",),
    ),
    _Rule(
        "text",
        "sentence",
        _prose,
        sure="(evidence|supporting|brief)?(sentence|description|text|summary|quote|excerpt|finding)s?",
        possible="evidence|(result|detail|note|comment)s?|",
        evident=r"(\S+ ){5}.*",
    ),
    _Rule(
        "kind",
        "kind of evidence",
        _prose,
        sure="(kind|type)ofevidence|evidence(type|kind|category)?|kind|category"
        "|(detection|experimental|validation)?(method|assay|technique|experiment)s?",
    ),
)
_FOLD_CHANGE = "(log2?|log10|ln)?(fc|foldchange|fold|ratio)(log2)?|l2?fc"
_CONTROLS_FIRST = re.compile(
    r"(?i)(control|ctrl|normal|healthy)s?[ _.]?(/|vs|versus|over)"
    r"(?!.*(control|ctrl|normal|healthy))"
)
"""A fold change that is headed so says how the controls differ from the cases."""
_PREDICTION = re.compile(r"(in[- ]silico |computational(ly)? )?predict(ed|ions?)( only)?")
_NO_PMID = (
    ".*(start|end|stop|position|coordinate|locus|count|reads|size|date|entrez|pubchem|barcode"
    "|patient|sample|subject|donor|record|catalog|phone|geneid|taxid).*|pos|bp|cid"
)
"""Headings of other numbers that have seven or eight digits."""
_COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d")


def pmid_columns(body: Body, free: Iterable[int]) -> list[int]:
    """Those of the free columns that hold PMIDs, known by their heading or by their values."""

    def is_bare_pmid(cell: str) -> bool:
        found = cells.pmids(cell)
        only_ids = not re.search(r"[^\W\d]", re.sub(r"(?i)\band\b", "", cell))
        return only_ids and bool(found) and min(map(len, found)) >= 7

    def holds_pmids(column: int) -> bool:
        values = body.values(column)
        if column in body.headed(headings.PMID):
            return bool(values)
        if column in body.headed(headings.REFERENCE):
            return any(map(cells.pmids, values))
        if any(re.search("(?i)pmid|pubmed", cell) and cells.pmids(cell) for cell in values):
            return True
        others = column in body.headed(_NO_PMID) or all(map(_COMPACT_DATE.fullmatch, values))
        return not others and body.mostly(column, is_bare_pmid, 0.5)

    return [column for column in free if holds_pmids(column)]


def fields(body: Body, free: list[int], kinds: Kinds) -> list[Field]:
    """The first of the free columns that gives each field. A direction in words beats a number."""
    found: dict[str, Field] = {}
    # What the cells bear out comes first: a column headed `Effect` may hold `up` and `down`.
    for by_heading_alone in (False, True):
        for rule in _RULES:
            taken = [field.column for field in found.values()]
            if rule.name in found or (rule.needs and not {*rule.needs} & {*kinds}):
                continue
            for column in (column for column in free if column not in taken):
                if _fits(body, column, rule, by_heading_alone):
                    found[rule.name] = Field(rule.name, rule.role, column, cache(rule.read))
                    break
        if not by_heading_alone and "direction" not in found and {*_CHANGED_BY} & {*kinds}:
            found |= {field.name: field for field in _signed(body, free)[:1]}
    return list(found.values())


def _fits(body: Body, column: int, rule: _Rule, by_heading_alone: bool) -> bool:
    heading, values = body.heading(column), body.values(column)
    if headings.fits(rule.sure, heading):
        # A column of yes and no is a verdict, whatever its heading.
        verdicts = body.mostly(column, lambda cell: cells.verdict(cell) is not None)
        return bool(values) and not verdicts and (by_heading_alone or any(map(rule.read, values)))

    def is_evident(cell: str) -> bool:
        return bool(rule.read(cell) and re.fullmatch(rule.evident, fold(cell)))

    return (
        headings.fits(rule.possible, heading)
        and any(map(is_evident, values))
        and body.mostly(column, lambda cell: is_evident(cell) or cells.denies(cell), 0.5)
    )


def _signed(body: Body, free: list[int]) -> list[Field]:
    """The columns that give a direction by a number: a fold change, its log, or a bare sign."""
    found = []
    for column in free:
        heading = body.heading(column)
        has_minus = any(
            tidy(row.cell(column))[:1] == "-" != tidy(row.cell(column)) for row in body.rows
        )
        if headings.fits(_FOLD_CHANGE, heading):
            is_log = has_minus or re.search(r"(?i)log|^ln|^l2?fc", heading)
            role = "direction (its sign)" if is_log else "direction (above or below 1)"
            if reverse := bool(_CONTROLS_FIRST.search(heading)):
                role = "direction (reversed, since the controls come first)"
            read = _against(0 if is_log else 1, reverse=reverse)
            found.append(Field("direction", role, column, read))
        elif headings.fits("direction|regulation|sign|change", heading) and (
            has_minus or "+" in body.values(column)
        ):
            found.append(
                Field("direction", "direction (its sign)", column, _against(0, signs=True))
            )
    return found


def _against(
    unchanged: float, signs: bool = False, reverse: bool = False
) -> Callable[[str], Direction | None]:
    def read(cell: str) -> Direction | None:
        text = tidy(cell).replace(",", ".")
        with suppress(ValueError):
            value = float(f"{text}1" if signs and text in ("+", "-") else text)
            rise = unchanged - value if reverse else value - unchanged
            return "up" if rise > 0 else "down" if rise < 0 else None
        return None

    return read
