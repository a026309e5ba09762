"""An expression matrix, and the plain one: miRNAs down and samples across, or the reverse."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from mirlink.core.errors import InputError
from mirlink.core.names.text import tidy
from mirlink.loaders.tables import frames, headings, numbers
from mirlink.loaders.tables.name_lists import is_mirna, mirna_column
from mirlink.loaders.tables.reader import Table

_NO_SAMPLE = (
    r"chr|chrom(osome)?|start|end|stop|length|width|index|unnamed0|(row|probe|entrez|taxon)?id"
    r"|(total|sum|mean|base?mean|median|average|avg|min|max)(of)?(count|read|expr(ession)?)?s?"
    r"|readcount|sd|stdd?ev.*|cv|samplesabovethreshold|.*flag"
)
"""The headings of numbers that describe a row, such as featureCounts and nSolver add."""
_MEASURES = ("umis?", "(raw|read)?[ _.]?counts?|reads", "tpm|[cr]pm|[fr]pkm|norm(ali[sz]ed)?")
"""What may follow a sample's name where it has several columns, the best first."""


@dataclass(frozen=True)
class Matrix:
    values: pd.DataFrame
    """A row for each name, as written and with any repeats; a column for each sample."""
    annotations: list[str] = field(default_factory=list)
    """The headings of what stood beside the samples."""
    notes: list[str] = field(default_factory=list)
    """Which tool's form the file has, and what was done to it."""
    labels: list[str] = field(default_factory=list)
    """The titles and headings that may say what the values are, such as `ΔCt`."""
    samples: Table | None = None
    """A table about the samples, if one came with the matrix."""
    aliases: dict[str, str] = field(default_factory=dict)
    """Another name for each sample, such as its title in GEO."""


def down(frame: pd.DataFrame, path: Path) -> Matrix:
    """Read a frame of text that has a row for each miRNA."""
    position = mirna_column(frame, path)
    filled = (frame != "").sum(axis="columns").gt(1) | frame.iloc[:, position].map(is_mirna)
    return _matrix(_indexed(frame[filled], position), frame.columns[position], path)


def across(frame: pd.DataFrame, path: Path) -> Matrix:
    """Read a frame of text that has a column for each miRNA."""
    others = [place for place, title in enumerate(frame.columns) if not is_mirna(title)]
    if not others:
        raise InputError(f"{path} has a column for each miRNA, but none with the samples' names.")
    numeric = _numeric(frame)
    # The samples' names all differ, and are words rather than numbers.
    position = max(others, key=lambda place: (frame.iloc[:, place].nunique(), not numeric[place]))
    cells = _indexed(frame[frame.iloc[:, position] != ""], position).T
    return _matrix(cells, frame.columns[position], path)


def parsed(
    cells: pd.DataFrame, names: "pd.Series[str] | pd.Index[str]", path: Path
) -> pd.DataFrame:
    """The samples' cells as numbers, with each row under its name. An infinite value is missing."""
    frames.require_distinct(cells.columns, path)
    values = numbers.parse(cells.set_axis(pd.Index(map(tidy, names), name="row")), path)
    return values.mask(np.isinf(values))


def _matrix(cells: pd.DataFrame, corner: str, path: Path) -> Matrix:
    # What describes the samples is text, and would be a row of no numbers here.
    measured = cells.index.map(is_mirna).to_numpy(bool) | _numeric(cells.T)
    labels = [corner, *pd.unique(cells[~measured].to_numpy().ravel())]
    cells = cells[measured]
    describes = [
        headings.fits(_NO_SAMPLE, title) or headings.fits(r"column\d+", title)
        for title in cells.columns
    ]
    is_sample = _numeric(cells)
    if is_sample.sum() > 1:  # The file of one sample may head its only numbers `read_count`.
        is_sample &= ~np.array(describes, bool) & ~_second_measures(cells.columns)
    values = parsed(cells.loc[:, is_sample], cells.index, path)
    return Matrix(values, cells.columns[~is_sample].tolist(), labels=labels)


def _second_measures(titles: "pd.Index[str]") -> np.typing.NDArray[np.bool_]:
    """Which columns repeat a sample in a worse unit, as `S1.tpm` does beside `S1.readcount`."""
    seen, repeats = set[str](), np.zeros(len(titles), bool)
    for measure in _MEASURES:
        samples = titles.str.extract(rf"(?i)^(.+?)[\W_](?:{measure})$")[0]
        repeats |= samples.isin(seen).to_numpy()
        seen.update(samples.dropna())
    return repeats


def _indexed(frame: pd.DataFrame, position: int) -> pd.DataFrame:
    """Make one column the index, in a frame whose headings may repeat."""
    others = [place for place in range(frame.shape[1]) if place != position]
    return frame.iloc[:, others].set_axis(frame.iloc[:, position].tolist())


def _numeric(cells: pd.DataFrame) -> np.typing.NDArray[np.bool_]:
    """Which columns hold more numbers than words, by their first rows."""

    def holds_numbers(column: list[str]) -> bool:
        others = [cell for cell in column if not numbers.is_number(cell)]
        return 2 * sum(not numbers.is_missing(cell) for cell in others) <= len(column) - len(others)

    return np.array(
        [holds_numbers(column) for column in cells.head(30).T.to_numpy().tolist()], bool
    )
