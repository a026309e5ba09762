"""Cells of text as numbers, with a decimal point or a decimal comma."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from mirlink.core.errors import InputError
from mirlink.core.names.resolver import flaw
from mirlink.core.names.text import tidy

_UNKNOWN = re.compile(
    r"(?i)'--|n\.?[ad]\.?|<na>|unknown|not reported|\[.*\]"
    r"|undet(\.|ermined)?|no ?(ct|cq|amp)|> ?(3[5-9]|4\d|50)"  # qPCR with no product
)
_SHAPE = re.compile(r"(?i)[-+]?([\d.,' ]*\d\.?(e[-+]?\d+)?|inf(inity)?)")
_WITH_MARK = {
    mark: rf"(?i)[-+]?(inf(inity)?|([1-9]\d{{0,2}}([{other}' ]\d{{3}})+|\d+)([{mark}]\d*)?|[{mark}]\d+)(e[-+]?\d+)?"  # noqa: E501
    for mark, other in (".,", ",.")
}
_BEYOND_CHANCE = 50
"""So many numbers with just three digits after the mark are no decimals with their zeros cut."""


def is_number(cell: str) -> bool:
    return bool(_SHAPE.fullmatch(tidy(cell)))


def is_missing(cell: str) -> bool:
    return flaw(cell) == "no name" or bool(_UNKNOWN.fullmatch(cell.strip()))


def parse(cells: pd.DataFrame, path: Path) -> pd.DataFrame:
    """All the cells decide what `1,234` means. Their index and columns are named in messages."""
    codes, distinct = pd.factorize(cells.to_numpy(object).ravel())
    texts = pd.Series([tidy(text) for text in distinct], dtype="str")
    fitting = {mark: texts.str.fullmatch(pattern) for mark, pattern in _WITH_MARK.items()}
    missing = texts.isin([t for t in texts[~fitting["."] & ~fitting[","]] if is_missing(t)])

    def refusal(among: "pd.Series[bool]", why: str) -> InputError:
        row, column = divmod(int(among.to_numpy()[codes].argmax()), cells.shape[1])
        place = f"{cells.index.name} {cells.index[row]}, {cells.columns[column]}"
        return InputError(f"{path}, {place}: {str(cells.iat[row, column])[:40]!r} {why}")

    if (unfit := ~fitting["."] & ~fitting[","] & ~missing).any():
        raise refusal(unfit, "is not a number. Correct it, or leave it empty.")
    readings = {mark: _read(texts.where(fit), mark) for mark, fit in fitting.items()}
    point, comma = readings.values()
    either = fitting["."] & fitting[","] & (point != comma)
    marks = [mark for mark, fit in fitting.items() if (fit | missing).all()]
    if len(marks) == 1 or not either.any():
        values = readings[marks[0]] if marks else point.fillna(comma)
    else:
        # Fixed decimals put the mark in every cell; thousands leave the small numbers bare.
        has_bare = texts.str.fullmatch(r"-?[1-9]\d*").any()
        if not marks or (has_bare and either.sum() < _BEYOND_CHANCE):
            raise refusal(
                either, "can be a decimal or thousands. Save the file without thousands separators."
            )
        values = comma if ("," in texts[either].iloc[0]) != has_bare else point
    return pd.DataFrame(values.to_numpy()[codes].reshape(cells.shape), cells.index, cells.columns)


def _read(texts: "pd.Series[str]", mark: str) -> "pd.Series[float]":
    thousands = "[,' ]" if mark == "." else "[.' ]"
    return texts.str.replace(thousands, "", regex=True).str.replace(",", ".").astype(np.float64)
