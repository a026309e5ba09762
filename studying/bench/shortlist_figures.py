"""The figures of a shortlist: where its strands are expressed, and what patients' tumours show."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mirlink.studying.bench.tissue import FROM_MIRMINE

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_ROWS = 50
_FDR = 0.05


def of(
    rows: pd.DataFrame, levels: pd.DataFrame, tissue: str | None
) -> dict[str, Callable[[], "Figure"]]:
    """Return the figures that the first rows have data for. Only drawing one imports matplotlib."""
    rows = rows.head(MAX_ROWS)
    shown = [name for name in sorted(levels.columns) if name not in FROM_MIRMINE or name == tissue]
    atlas, genes = levels.reindex(rows["mature"])[shown], rows.drop_duplicates("mirna")
    wanted: dict[str, tuple[Callable[[pd.DataFrame], Figure], pd.DataFrame]] = {
        "levels": (partial(_levels, tissue=tissue), atlas.dropna(how="all")),
        "changes": (_changes, genes.dropna(subset="tumour_fdr")),
        "survival": (_survival, genes.dropna(subset="hazard_ratio")),
    }
    return {name: partial(draw, table) for name, (draw, table) in wanted.items() if len(table)}


def _levels(levels: pd.DataFrame, tissue: str | None) -> "Figure":
    """A heatmap of reads per million, by strand and tissue, with the disease's tissue marked."""
    from matplotlib.colors import LogNorm

    from mirlink.studying import figures

    figure, axes = figures.canvas(7.2, 1.9 + 0.2 * len(levels), "Levels in tissues")
    image = axes.imshow(levels.clip(lower=1), cmap="Blues", norm=LogNorm(1, 1e5), aspect="auto")
    axes.set_xticks(range(levels.shape[1]), levels.columns, fontsize=8, rotation=90)
    axes.set_yticks(range(len(levels)), levels.index, fontsize=8)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    if tissue:
        place = levels.columns.tolist().index(tissue)
        axes.axvspan(place - 0.5, place + 0.5, fill=False, color=figures.HIGH, linewidth=1.5)
        axes.get_xticklabels()[place].set(color=figures.HIGH, fontweight="bold")
    bar = figure.colorbar(image, aspect=25, pad=0.02, extend="both")
    bar.set_label("reads per million", fontsize=8)
    bar.ax.tick_params(labelsize=8)
    return figure


def _changes(rows: pd.DataFrame) -> "Figure":
    """A bar for each `mirna`'s `tumour_log2fc`, coloured if its `tumour_fdr` is low."""
    from mirlink.studying import figures

    figure, axes = figures.canvas(
        6.6, 1.5 + 0.22 * len(rows), f"Change in TCGA-{rows['cohort'].iloc[0]}"
    )
    signs = np.where(rows["tumour_log2fc"] > 0, figures.HIGH, figures.LOW)
    colours = np.where(rows["tumour_fdr"] < _FDR, signs, figures.GREY)
    axes.barh(range(len(rows)), rows["tumour_log2fc"], 0.7, color=colours.tolist())
    axes.axvline(0, color=figures.INK, linewidth=0.7)
    axes.set_xlabel(f"log₂ fold change, tumour to normal (coloured: FDR < {_FDR:g})")
    figures.label_rows(axes, rows["mirna"], rows["tumour_fdr"].map("FDR {:.2g}".format))
    return figure


def _survival(rows: pd.DataFrame) -> "Figure":
    """A forest plot of each `mirna`'s hazard ratio."""
    from mirlink.studying import figures

    names = {"mirna": "name", "hazard_low": "ci_low", "hazard_high": "ci_high"}
    table = rows.rename(columns=names | {"survival_fdr": "fdr"})
    return figures.forest(table, f"Survival in TCGA-{rows['cohort'].iloc[0]}", _FDR)
