"""Cells of text as numbers, with a decimal point or a decimal comma."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from mirlink.core.errors import InputError
from mirlink.core.names.resolver import flaw
from mirlink.core.names.text import tidy

_UNKNOWN = re.compile(r"(?i)'--|n\.?[ad]\.?|<na>|unknown|undetermined|not reported|\[.*\]")
_SHAPE = re.compile(r"(?i)[-+]?([\d.,' ]*\d\.?(e[-+]?\d+)?|inf(inity)?)")
_WITH_MARK = {
    mark: rf"(?i)[-+]?(inf(inity)?|([1-9]\d{{0,2}}([{other}' ]\d{{3}})+|\d+)([{mark}]\d*)?|[{mark}]\d+)(e[-+]?\d+)?"  # noqa: E501
    for mark, other in (".,", ",.")
}
_NEARLY_ALL = 0.9


def is_number(cell: str) -> bool:
    return bool(_SHAPE.fullmatch(tidy(cell)))


def is_missing(cell: str) -> bool:
    return flaw(cell) == "no name" or bool(_UNKNOWN.fullmatch(cell.strip()))


def parse(cells: pd.DataFrame, path: Path) -> pd.DataFrame:
    """One decimal mark must fit all the cells. Their index and columns are named in messages."""
    codes, distinct = pd.factorize(cells.to_numpy(object).ravel())
    texts = pd.Series([tidy(text) for text in distinct], dtype="str")
    fitting = {mark: texts.str.fullmatch(pattern) for mark, pattern in _WITH_MARK.items()}
    missing = texts.isin([t for t in texts[~fitting["."] & ~fitting[","]] if is_missing(t)])

    def refusal(among: "pd.Series[bool]", why: str) -> InputError:
        row, column = divmod(int(among.to_numpy()[codes].argmax()), cells.shape[1])
        place = f"{cells.index.name} {cells.index[row]}, {cells.columns[column]}"
        return InputError(f"{path}, {place}: {str(cells.iat[row, column])[:40]!r} {why}")

    readings = {
        mark: _read(texts.mask(missing), mark)
        for mark, fit in fitting.items()
        if (fit | missing).all()
    }
    if not readings:
        unfit = ~fitting["."] & ~fitting[","] & ~missing
        if unfit.any():
            raise refusal(unfit, "is not a number. Correct it, or leave it empty.")
        odd = max(fitting.values(), key=lambda fit: int(fit.sum()))
        raise refusal(~odd & ~missing, "has another decimal mark than other cells. Use one.")
    values, *others = readings.values()
    if others and (differ := (values != others[0]) & ~missing).any():
        # Fixed decimals put the mark in nearly every cell; thousands leave the small ones bare.
        bare = texts.str.fullmatch(r"-?[1-9]\d*").to_numpy()[codes].sum()
        marked = differ.to_numpy()[codes].sum()
        if marked < _NEARLY_ALL * (marked + bare):
            raise refusal(
                differ, "can be a decimal or thousands. Save the file without thousands separators."
            )
        values = readings["," if "," in texts[differ].iloc[0] else "."]
    return pd.DataFrame(values.to_numpy()[codes].reshape(cells.shape), cells.index, cells.columns)


def _read(texts: "pd.Series[str]", mark: str) -> "pd.Series[float]":
    thousands = "[,' ]" if mark == "." else "[.' ]"
    return texts.str.replace(thousands, "", regex=True).str.replace(",", ".").astype(np.float64)
