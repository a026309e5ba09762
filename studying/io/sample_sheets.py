"""Tables about a matrix's samples: their groups, and their patients' survival."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from mirlink.core.errors import InputError
from mirlink.core.names.text import fold, listing
from mirlink.loaders.tables import frames, numbers
from mirlink.loaders.tables.body import TITLE_ROWS
from mirlink.loaders.tables.frames import headed
from mirlink.loaders.tables.headings import squeezed
from mirlink.loaders.tables.reader import Row, Table
from mirlink.studying.io.sample_names import Matcher

_SAMPLE = [frames.SAMPLE.pattern]
_PATIENT = ["(patient|subject|donor|individual|participant|pair|case)(id|barcode|no|number)?"]
_GROUP = ["(sample)?(group|condition|class|label|status|type|phenotype|diagnosis|treatment)s?"]
_UNIT = "(in)?(days?|months?|years?|weeks?)?"
_TIME = [
    f"(os|overallsurvival)(time)?{_UNIT}",
    f"(survival|surv|followup|fu)?(time|duration)?(toevent)?{_UNIT}",
]
_EVENT = [
    "(os|overallsurvival)(ind|event|status)?",
    "(survival|vital|fu)?(event|stat|status)|death|dead|died|deceased",
]
_DEATH, _LAST_SEEN = ["(patient)?daystodeath"], ["(patient)?daystolast(followup|contact)"]
_OUTCOMES = {
    True: re.compile(r"1([.,]0+)?|1:.*|true|t|yes|y|dead|deceased|died|death|event"),
    False: re.compile(r"0([.,]0+)?|0:.*|false|f|no|n|alive|living|censored"),
}


@dataclass(frozen=True)
class Sheet:
    """What a table says of the samples that it matches."""

    values: pd.DataFrame
    """By the matrix's name for the sample. A sample has as many rows as differ in the table."""
    columns: list[str]
    """The headings that were read."""
    strangers: list[str]
    """The table's names that mean no sample of the matrix."""


@dataclass(frozen=True)
class Clinical(Sheet):
    unit: str
    """Of time, as its heading gives it, or empty."""


def groups(table: Table, samples: Sequence[str], column: str | None = None) -> Sheet:
    """The `values` are `group`, and `patient` if the table has one."""
    rows, strangers = _matched(table, samples, Matcher(samples))
    patient = headed(rows.columns, _PATIENT)[:1]
    patient = [title for title in patient if rows[title].map(fold).nunique() > 2]
    if column:
        group = frames.named(rows, column, table.path)
    else:
        levels = {
            title: rows[title].map(fold).nunique() for title in rows.columns if title not in patient
        }
        varied = [title for title, n in levels.items() if 1 < n < len(rows)] or list(levels)
        fitting = headed(varied, ["group|condition", *_GROUP]) or varied
        group = _only(fitting, rows, table.path, "the groups", "--group-column")
    columns = {"group": group} | ({"patient": patient[0]} if patient not in ([], [group]) else {})
    return Sheet(
        _by_sample(pd.DataFrame({k: _text(rows[t]) for k, t in columns.items()}), rows),
        list(columns.values()),
        strangers,
    )


def clinical(
    table: Table, samples: Sequence[str], time: str | None = None, event: str | None = None
) -> Clinical:
    """The `values` are `time`, `event` (1, 0 or missing), and `patient` if the table has one."""
    path = table.path
    rows, strangers = _matched(table, samples, Matcher(samples, by_patient=True))
    if (time is None) != (event is None):
        raise InputError("Give --time and --event together, so that both are of one endpoint.")

    def holds(title: str, test: Callable[[str], object]) -> bool:
        cells = _text(rows[title]).dropna()
        return bool(len(cells) and cells.map(lambda cell: bool(test(cell))).mean() > 0.5)

    if time and event:
        times, outcome = [frames.named(rows, time, path)], frames.named(rows, event, path)
    else:
        coded = [
            t
            for t in rows.columns
            if holds(t, lambda cell: _outcome(cell) is not None or cell == "2")
        ]
        timed = [t for t in rows.columns if t not in coded and holds(t, numbers.is_number)]
        options = "--time and --event"
        outcome = _only(headed(coded, _EVENT), rows, path, "who died", options)
        ends = headed(timed, _DEATH) + headed(timed, _LAST_SEEN)
        times = headed(timed, _TIME)
        if times or len(ends) != 2:
            times = [_only(times, rows, path, "the survival time", options)]
        else:
            times = ends

    events = _events(rows[outcome], path)
    spans = numbers.parse(rows[times].droplevel("sample"), path).set_axis(rows.index)
    values = pd.DataFrame({"time": spans.iloc[:, 0].where(events == 1, spans.iloc[:, -1])})
    values["event"] = events
    for title in headed(rows.columns, _PATIENT)[:1]:
        values["patient"] = _text(rows[title])
    unit = re.search("day|week|month|year", squeezed(times[0]))
    in_xena = times[0] in ("_OS", "OS.time", "_TIME_TO_EVENT")
    unit_name = f"{unit[0]}s" if unit else "days" if in_xena else ""
    return Clinical(_by_sample(values, rows), [*times, outcome], strangers, unit_name)


def _matched(
    table: Table, samples: Sequence[str], matcher: Matcher
) -> tuple[pd.DataFrame, list[str]]:
    """The rows that match, by `sample` and `line`, and the names that do not."""
    first = next((r for r in table.rows if any(matcher.find(c.strip()) for c in r.cells)), None)
    if first is None:
        raise InputError(
            f"{table.path} names none of the matrix's samples, such as {listing(samples[:3])}."
        )
    above = [row for row in table.rows[:TITLE_ROWS] if row.line < first.line]
    frame = frames.below(table, _header(above, first))
    frames.require_distinct(frame.columns, table.path)

    def merit(title: str) -> tuple[int, bool]:
        matching = sum(bool(matcher.find(cell)) for cell in set(frame[title]))
        return matching, bool(headed([title], _SAMPLE))

    names = frame.pop(max(frame.columns, key=merit))
    meant = names.map(matcher.find).explode().dropna()
    rows = frame.loc[meant.index].set_axis(
        pd.MultiIndex.from_arrays([meant, meant.index], names=["sample", "line"])
    )
    filled = names[(frame != "").any(axis="columns") & (names != "")]
    return rows, filled.drop(meant.index, errors="ignore").unique().tolist()


def _header(above: list[Row], first: Row) -> Row | None:
    """The last row with the most known headings, else the last that can be no row of data."""
    patterns = ["|".join([*_SAMPLE, *_PATIENT, *_GROUP, *_TIME, *_EVENT])]
    known = {row.line: len(headed(filter(squeezed, row.cells), patterns)) for row in above}
    wide = [row for row in above if len(row.cells) >= len(first.cells) - 1]
    if any(known[row.line] for row in wide):
        return max(reversed(wide), key=lambda row: known[row.line])
    return next((row for row in wide if len(row.cells) >= len(first.cells)), None)


def _only(fitting: list[str], rows: pd.DataFrame, path: Path, what: str, option: str) -> str:
    if rows.columns.empty:
        raise InputError(f"{path} has only the samples' names, and needs a column for {what}.")
    if len(fitting) != 1:
        raise InputError(
            f"{path}: cannot tell which column holds {what}, of "
            f"{listing(fitting or rows.columns, 20)}. Say so with {option}."
        )
    return fitting[0]


def _text(cells: "pd.Series[str]") -> "pd.Series[str]":
    return cells.mask(cells.map(lambda cell: numbers.is_missing(cell) and fold(cell) != "none"))


def _by_sample(values: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    return (
        values.set_axis(rows.index)
        .droplevel("line")
        .reset_index()
        .drop_duplicates()
        .set_index("sample")
    )


def _outcome(cell: str) -> bool | None:
    return next((died for died, words in _OUTCOMES.items() if words.fullmatch(fold(cell))), None)


def _events(cells: "pd.Series[str]", path: Path) -> "pd.Series[float]":
    for (_, line), cell in zip(cells.index, cells, strict=True):
        if _outcome(cell) is None and not numbers.is_missing(cell):
            raise InputError(
                f"{path}, line {line}: {cell[:40]!r} in {cells.name} does not say whether the "
                "patient died. Use 1 or dead for an event, and 0 or alive for none."
            )
    return cells.map(_outcome).astype(float)
