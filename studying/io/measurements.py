"""From the rows of an expression file to miRNAs, and from its values to a known scale."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from mirlink.core.errors import InputError
from mirlink.core.messages import counted
from mirlink.core.names import mirna
from mirlink.core.names.resolver import Resolver, Status
from mirlink.core.names.text import fold, listing, tidy
from mirlink.studying.io.expression_files import Matrix
from mirlink.studying.result import Draft
from mirlink.studying.stats.two_groups import per_million

SCALES = ("counts", "linear", "log2")

_MAX_LOG2 = 25
_MAX_CT = 45
_FEW_ROWS = 50
_OWN_PRODUCT = re.compile(r"\*|#|star|^hp_|^mimat")
"""Marks of a row that measures one product of its gene, though it names no arm."""


@dataclass(frozen=True)
class Measurements:
    values: pd.DataFrame
    """By `name`, with a column for each sample."""
    rows: pd.DataFrame
    """By `name` too: `mirna`, the gene-level id, and `arm`."""
    scale: str

    def levels(self) -> pd.DataFrame:
        """On a log2 scale on which samples compare."""
        if self.scale == "log2":
            return self.values
        values = per_million(self.values) if self.scale == "counts" else self.values
        # Relative quantities can lie far below 1, where adding 1 would flatten them.
        offset = min(1.0, float(np.nanmedian(values[values > 0])) / 10)
        return pd.DataFrame(np.log2(values + (1 if self.scale == "counts" else offset)))


def identify(names: Sequence[str], resolver: Resolver, path: Path, draft: Draft) -> pd.DataFrame:
    """By position, for the rows that are human miRNAs: `mirna`, `arm` and the `name` to go by.

    The loci of a gene share its name. Arms are different molecules, and keep their own.
    """
    rows, fates = {}, []
    for position, written in enumerate(names):
        found, parts = resolver.resolve("mirna", written), mirna.parse(written)
        if found.status is not Status.RESOLVED and not (parts and parts.species == "hsa"):
            fates.append(f"left out ({'not a miRNA' if found.node else found.reason})")
            continue
        fates.append(found.reason and f"kept as written, though not resolved ({found.reason})")
        arm = parts.arm if parts else ""
        whole_gene = found.node and not arm and not _OWN_PRODUCT.search(fold(written))
        gene = found.node or tidy(written)
        rows[position] = (gene, arm, gene if whole_gene else tidy(written))
    if not rows:
        raise InputError(f"{path} has no human miRNA. It starts with {listing(names[:3])}.")
    draft.report_each("row", pd.Series(fates, list(names)))
    return pd.DataFrame(rows.values(), list(rows), ["mirna", "arm", "name"])


def measure(
    matrix: Matrix, scale: str | None, resolver: Resolver, path: Path, draft: Draft
) -> Measurements:
    draft.report("column", matrix.annotations, "not read as samples")
    rows = identify(matrix.values.index.tolist(), resolver, path, draft)
    values = matrix.values.iloc[rows.index].rename_axis("written")
    copies = values.reset_index(allow_duplicates=True).duplicated().to_numpy()
    draft.report("row", values.index[copies], "left out (an exact repeat)")
    rows, values = rows[~copies], values[~copies]

    empty = values.fillna(0).eq(0).all()
    draft.report("sample", values.columns[empty], "left out (nothing measured)")
    values = values.loc[:, ~empty]
    if values.empty:
        raise InputError(f"{path} has no value but zeros for any human miRNA.")
    scale = _scale(values, scale, path, draft)

    merged = "averaged" if scale == "log2" else "summed"
    shared = rows["name"].duplicated(keep=False).to_numpy()
    draft.report("row", values.index[shared], f"{merged} with other loci or probes of one miRNA")
    groups = values.groupby(rows["name"].to_numpy())
    values = groups.mean() if scale == "log2" else groups.sum(skipna=False)
    if gaps := int(values.isna().sum().sum()):
        fate = f"with missing values ({gaps:,} in all)"
        draft.report("miRNA", values.index[values.isna().any(axis=1)], fate)
    if scale == "counts" and len(values) < _FEW_ROWS:
        draft.say(
            f"Sequencing depth is judged from only {counted(len(values), 'miRNA')}. "
            "Give the whole matrix, or normalised values with --scale linear."
        )
    about = rows.drop_duplicates("name").set_index("name").loc[values.index]
    return Measurements(values, about.rename_axis("name"), scale)


def one_for_each(keys: pd.DataFrame, draft: Draft) -> "pd.Index[str]":
    """Of samples with the same keys, the first by name, which in TCGA is the first vial."""
    keys = keys.sort_index()
    repeats = keys.duplicated() & keys.notna().all(axis=1)
    draft.report("sample", keys.index[repeats], "left out (a patient's second sample)")
    return keys.index[~repeats]


def _scale(values: pd.DataFrame, given: str | None, path: Path, draft: Draft) -> str:
    cells = values.to_numpy()[values.notna().to_numpy()]
    if given:
        if given not in SCALES:
            raise InputError(f"There is no scale {given!r}. Choose from: {', '.join(SCALES)}.")
        if given != "log2" and cells.min() < 0:
            raise InputError(f"{path} has negative values, so its scale is not {given}.")
        return given
    totals, ask = values.sum(), "Say which with --scale counts, linear or log2."
    if np.median(cells) > 20 and cells.max() <= _MAX_CT and cells.min() > 5:
        raise InputError(
            f"{path} looks like qPCR Ct values, in which higher means less. Give −ΔCt instead or, "
            "if these are log2 intensities, add --scale log2."
        )
    if cells.max() > _MAX_CT and cells.min() < 0:
        raise InputError(
            f"{path} has negative values, and others too large for logarithms. "
            "Give log2 values, or add --scale log2 if they are."
        )
    # Relative quantities are small too, but positive, and near or below 1 in every row.
    relative = cells.min() > 0 and (
        values.quantile(0.25, axis=1).max() < 2 or np.median(cells) < 0.5
    )
    if cells.max() <= _MAX_LOG2 and (cells % 1).any() and not relative:
        scale = "log2"
    elif cells.max() <= _MAX_CT:
        raise InputError(f"{path} has only small values, which may or may not be logs. {ask}")
    elif not (cells % 1).any():
        scale = "counts"
    elif len(values) >= _FEW_ROWS and totals.max() > 3 * totals.min():
        raise InputError(
            f"{path} has fractions, as normalised values do, but its samples' totals differ "
            f"{totals.max() / totals.min():.0f}-fold, as raw counts do. {ask}"
        )
    else:
        scale = "linear"
    meaning = {
        "counts": "read counts",
        "linear": "normalised, not logged",
        "log2": "normalised log2",
    }
    draft.say(f"The values are taken as {meaning[scale]}; --scale says otherwise.")
    return scale
