"""Columns of a sample table as covariates: numbers where they are numbers, else categories."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from mirlink.core.names.text import fold
from mirlink.loaders.tables import frames, headings, numbers

BATCH = "(seq(uencing)?|library|extraction)?batch(id|no|number)?"
CLINICAL = {
    "age": ["(demographic|diagnoses|patient)?(diagnosis)?age(at.*|(in)?years)?"],
    "sex": ["(demographic|patient)?(sex|gender)"],
    "stage": [
        "(diagnoses)?(ajcc)?pathologic(al)?(tumou?r)?stage",
        "(diagnoses)?(ajcc)?(clinical|tumou?r|figo|tnm)?stage",
    ],
}
"""The usual covariates of survival, and their headings, the best first."""

_CODED = (
    rf"{BATCH}|(plate|run|lane|site|cent(er|re)|chip|slide|flowcell|donor|patient)(id|no|number)?"
)
"""The headings of categories that are often written as numbers."""
_STAGES = {
    "i": "I",
    "ii": "II",
    "iii": "III",
    "iv": "IV",
    "1": "I",
    "2": "II",
    "3": "III",
    "4": "IV",
    "0": "0",
}


def find(rows: pd.DataFrame, name: str, path: Path) -> str:
    """The heading that a name means. `age`, `sex` and `stage` mean any of their usual ones."""
    usual = usual_heading(rows, fold(name)) if fold(name) in CLINICAL and name not in rows else None
    return usual or frames.named(rows, name, path)


def usual_heading(rows: pd.DataFrame, covariate: str) -> str | None:
    """The fullest of the columns that can hold one of the `CLINICAL` covariates."""
    titles = [t for pattern in CLINICAL[covariate] for t in frames.headed(rows.columns, [pattern])]
    filled = {title: text(rows[title]).count() for title in titles}
    return max(filled, key=filled.__getitem__, default=None)


def read(rows: pd.DataFrame, titles: Sequence[str], path: Path) -> pd.DataFrame:
    """These columns of a table of text, each as numbers or as categories."""
    return pd.DataFrame({title: _column(rows[title], path) for title in titles}, rows.index)


def categories(cells: "pd.Series[str]") -> "pd.Series[str]":
    return text(cells).map(fold, na_action="ignore").astype("str")


def text(cells: "pd.Series[str]") -> "pd.Series[str]":
    """The cells, with `NA` and the like missing. `None` stays, since it can be a treatment."""
    return cells.mask(cells.map(lambda cell: numbers.is_missing(cell) and fold(cell) != "none"))


def described(covariates: pd.DataFrame) -> str:
    """Words such as `age (as a number) and batch (3 categories)`."""
    *others, last = (
        f"{title} (as a number)"
        if pd.api.types.is_numeric_dtype(values)
        else f"{title} ({values.nunique()} categories)"
        for title, values in covariates.items()
    )
    return f"{', '.join(others)} and {last}" if others else last


def _column(cells: "pd.Series[str]", path: Path) -> "pd.Series[str] | pd.Series[float]":
    title, words = str(cells.name), categories(cells)
    if frames.headed([title], CLINICAL["stage"]):
        stages = words.str.extract(
            r"^(?:stage[ _]?)?(iv|i{1,3}|[0-4])(?:[a-c]\d?)?(?:\.0)?$", expand=False
        )
        if 2 * stages.count() > words.count():
            return stages.map(_STAGES).astype("str")
    # Ages above 89 are often written `>89` or `90+`, to protect the patient.
    bare = words.str.replace(r"^[<>≥]=? ?|\+$| ?(y|yrs?|years?)$", "", regex=True)
    is_number = bare.dropna().map(numbers.is_number)
    if headings.fits(_CODED, title) or not 2 * is_number.sum() > len(is_number):
        return words
    lines = bare.fillna("").to_frame().set_axis(cells.index.get_level_values("line"))
    return numbers.parse(lines, path)[title].set_axis(cells.index)
