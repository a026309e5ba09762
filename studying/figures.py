"""The studies' figures, sized for a journal's page."""

import io
from collections.abc import Iterable, Sequence
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter
from matplotlib.transforms import Bbox

from mirlink.core import palette
from mirlink.studying.stats.survival import kaplan_meier

HIGH, LOW, GREY, INK = palette.VERMILION, palette.BLUE, "#B3B3B3", "#222222"
_CASE, _CONTROL = palette.ORANGE, palette.GREEN
_MODEL, _POPULARITY = palette.BLUE, palette.VERMILION
_DIVERGING = LinearSegmentedColormap.from_list("", [LOW, "white", HIGH]).with_extremes(bad=GREY)
_GUIDE: dict[str, Any] = {"color": "#777777", "linewidth": 0.7, "linestyle": "--", "zorder": 0}
_SMALL = 8
_LABELLED = 8


def render(figure: Figure, kind: str) -> bytes:
    """Give the bytes of a figure as `png`, or as `svg` with text that can be edited."""
    stream = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(stream, format=kind, dpi=300)
    return stream.getvalue()


def volcano(table: pd.DataFrame, title: str, log2fc: float, fdr: float) -> Figure:
    """Draw a volcano plot from `name`, `log2fc`, `padj` and `change`, sorted by `padj`."""
    rows = table[np.isfinite(table["log2fc"]) & table["padj"].notna()]
    rows = rows.assign(height=-np.log10(rows["padj"].clip(lower=1e-300)))
    figure, axes = canvas(6, 5, title)
    for change, colour in (("up", HIGH), ("down", LOW), ("uneven", "#555555"), ("none", GREY)):
        dots = rows[rows["change"] == change]
        if change == "uneven" and dots.empty:
            continue
        label = f"{'neither' if change == 'none' else change} ({len(dots):,})"
        axes.scatter(
            dots["log2fc"], dots["height"], 12, colour, linewidths=0, alpha=0.8, label=label
        )
    for x in (-log2fc, log2fc):
        axes.axvline(x, **_GUIDE)
    axes.axhline(-np.log10(fdr), **_GUIDE)
    reach = 1.2 * max([log2fc, 1, *rows["log2fc"].abs()])
    axes.set(xlim=(-reach, reach), xlabel="log₂ fold change", ylabel="−log₁₀ FDR")
    axes.set_ylim(0, axes.get_ylim()[1] * 1.03)
    _legend(figure, 4, markerscale=1.8)
    best = rows[rows["change"].isin(["up", "down"])].groupby("change").head(_LABELLED)
    _label(figure, axes, best, rows)
    return figure


def recovery(table: pd.DataFrame) -> Figure:
    """Draw how many hidden miRNAs a list holds, from their `rank` and `popularity_rank`."""
    figure, axes = canvas(6, 4, "Hidden miRNAs that a list holds")
    axes.ecdf(table["rank"], label="model", color=_MODEL)
    axes.ecdf(table["popularity_rank"], label="popularity", color=_POPULARITY, linestyle="--")
    axes.set(xscale="log", xlabel="length of the list", ylabel="share of the hidden miRNAs")
    _legend(figure, 2)
    return figure


def heatmap(
    values: pd.DataFrame, case: "pd.Series[bool]", groups: Sequence[str], title: str
) -> Figure:
    """Draw log values as z-scores by row. `groups` names the cases, then the controls."""
    scores = values.sub(values.mean(axis=1), axis=0).div(values.std(axis=1), axis=0)
    figure = Figure(figsize=(7.2, 1.5 + 0.14 * len(scores)), layout="constrained")
    figure.get_layout_engine().set(w_pad=0.02, wspace=0.005)  # type: ignore[union-attr, call-arg]
    share = float(np.clip(case.mean(), 0.25, 0.75))  # A small group stays wide enough to see.
    panels = figure.subplots(1, 2, width_ratios=[1 - share, share])
    for axes, side, name, colour in zip(
        panels, (False, True), groups[::-1], (_CONTROL, _CASE), strict=True
    ):
        block = scores.loc[:, case == side]
        image = axes.imshow(
            block, cmap=_DIVERGING, vmin=-2.5, vmax=2.5, aspect="auto", interpolation="nearest"
        )
        axes.set_title(f"{_plain(name, 24)} (n = {block.shape[1]})", fontsize=9, pad=9)
        axes.spines[:].set_visible(False)
        axes.spines["top"].set(visible=True, color=colour, linewidth=4, position=("outward", 3))
        axes.spines["top"].set_capstyle("butt")
        named = block.columns.tolist() if len(case) <= 40 else []
        axes.set_xticks(range(len(named)), _each(named), fontsize=7, rotation=90)
        axes.set_yticks([])
        axes.tick_params(length=0)
    panels[0].set_yticks(range(len(scores)), _each(scores.index), fontsize=7)
    shrink = min(1, 17 / len(scores))
    bar = figure.colorbar(image, ax=panels, shrink=shrink, aspect=14, pad=0.02, extend="both")
    bar.set_label("z-score of log₂ expression", fontsize=_SMALL)
    bar.ax.tick_params(labelsize=_SMALL)
    figure.suptitle(_plain(title), fontsize=10, fontweight="bold")
    return figure


def survival_curves(cohort: pd.DataFrame, result: "pd.Series[Any]", unit: str) -> Figure:
    """Draw Kaplan-Meier curves with their 95% bands, censoring marks and numbers at risk."""
    if unit == "days" and cohort["time"].max() > 1000:
        cohort, unit = cohort.assign(time=cohort["time"] / 365.25), "years"
    figure = Figure(figsize=(5.6, 4.8), layout="constrained")
    axes, below = figure.subplots(2, height_ratios=[8, 1])
    _style(axes, result["name"])
    end = cohort["time"].max() * 1.03
    ticks = [t for t in MaxNLocator(8, steps=[1, 2, 5, 10]).tick_values(0, end) if t <= end]
    for place, (name, colour) in enumerate((("High", HIGH), ("Low", LOW))):
        group = cohort[cohort["high"] == (name == "High")]
        curve = kaplan_meier(group).fillna(0)
        time, low, high, alive = (
            np.r_[start, curve[column]]
            for start, column in ((0, "time"), (1, "ci_low"), (1, "ci_high"), (1, "survival"))
        )
        label = f"{name} (n = {len(group)}, {int(group['event'].sum())} events)"
        axes.step(time, alive, where="post", color=colour, linewidth=1.4, label=label)
        axes.fill_between(time, low, high, step="post", color=colour, alpha=0.12, linewidth=0)
        marks = curve[curve["censored"] > 0]
        axes.plot(marks["time"], marks["survival"], "|", color=colour, markersize=5, mew=0.8)
        for tick in ticks:
            at_risk = str((group["time"] >= tick).sum())
            below.text(tick, place, at_risk, ha="center", va="center", fontsize=9, color=colour)
    lines = [f"log-rank p = {result['p_logrank']:.3g}"]
    if "fdr" in result:
        lines[0] += f", FDR = {result['fdr']:.2g}"
    if np.isfinite(result["hazard_ratio"]):
        lines.append(f"HR {_interval(result)}")
    legend = axes.legend(
        title="\n".join(lines), edgecolor="none", fontsize=9, title_fontsize=9, alignment="left"
    )
    legend.set_in_layout(False)
    axes.set(ylim=(0, 1.02), ylabel="Survival probability", xticks=ticks, xlim=(0, end))
    axes.set_xlabel(f"Time ({unit})" if unit else "Time")
    below.set(xlim=(0, end), ylim=(1.5, -0.5), xticks=[], frame_on=False)
    below.set_yticks([0, 1], ["High", "Low"], fontsize=9)
    below.tick_params(length=0, pad=16)
    below.set_title("Number at risk", loc="left", fontsize=9, pad=3)
    return figure


def forest(table: pd.DataFrame, title: str, fdr: float = 0.05) -> Figure:
    """Draw a forest plot from `name`, `hazard_ratio`, `ci_low`, `ci_high` and `fdr`."""
    figure, axes = canvas(6.6, 1.5 + 0.22 * len(table), title)
    places = np.arange(len(table))
    colours = np.where(
        table["fdr"] < fdr, np.where(table["hazard_ratio"] > 1, HIGH, LOW), "#777777"
    )
    axes.hlines(places, table["ci_low"], table["ci_high"], colours.tolist(), linewidth=1.2)
    axes.scatter(table["hazard_ratio"], places, 22, colours.tolist(), marker="s", zorder=3)
    axes.axvline(1, **_GUIDE)
    axes.set(xscale="log", xlabel=f"Hazard ratio, high to low (coloured: FDR < {fdr:g})")
    reach = max(2.0, table["ci_high"].max(), 1 / table["ci_low"].min()) * 1.05
    steps = [1.5, 2, 3] if reach < 4 else [2, 5, 10] if reach < 20 else [10, 100, 1000]
    ticks = sorted({1, *(t for step in steps if step < reach for t in (step, 1 / step))})
    axes.set_xticks(ticks, [f"{tick:.2g}" if tick < 1 else f"{tick:g}" for tick in ticks])
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.tick_params(which="minor", length=0)
    axes.set_xlim(1 / reach, reach)
    notes = [f"{_interval(row, '')}   FDR {row['fdr']:.2g}" for _, row in table.iterrows()]
    label_rows(axes, table["name"], notes)
    return figure


def gains(curves: pd.DataFrame, title: str, hits: str) -> Figure:
    """Draw the number of `hits` in each length of list, from `agreement.gains`."""
    figure, axes = canvas(5.6, 4, title)
    axes.plot(curves["model"], color=_MODEL, linewidth=1.8, label="model", zorder=3, clip_on=False)
    axes.plot(
        curves["popularity"], color=_POPULARITY, linewidth=1.4, label="popularity", clip_on=False
    )
    axes.plot(curves["chance"], color=INK, linewidth=1, linestyle="--", label="base rate")
    axes.set(xlabel="Length of the list", ylabel=_plain(f"miRNAs {hits}", 44), ylim=(0, None))
    axes.set_xlim(0, len(curves))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    _legend(figure, 3)
    return figure


def enrichment(table: pd.DataFrame, title: str, fdr: float = 0.05) -> Figure:
    """Draw each set's two tests from `name`, `overlap`, `size`, `fdr` and `fdr_matched`."""
    figure, axes = canvas(7.2, 1.7 + 0.22 * len(table), title)
    places = np.arange(len(table))
    plain, matched = (-np.log10(table[name].clip(lower=1e-300)) for name in ("fdr", "fdr_matched"))
    axes.hlines(places, matched, plain, GREY, linewidth=1)
    for x, colour, marker, label in (
        (matched, HIGH, "D", "against equally well studied lists"),
        (plain, "#777777", "o", "against any random list (flatters)"),
    ):
        axes.plot(x, places, marker, color=colour, markersize=5, label=label, clip_on=False)
    axes.axvline(-np.log10(fdr), **_GUIDE)
    axes.set_xlabel("−log₁₀ FDR")
    axes.set_xlim(left=-0.02 * axes.get_xlim()[1])
    label_rows(
        axes, table["name"], table["overlap"].astype(str) + " of " + table["size"].astype(str)
    )
    _legend(figure, 2)
    return figure


def _plain(text: str, most: int = 70) -> str:
    """Users' names are text: a dollar sign starts no formula."""
    return (text if len(text) <= most else f"{text[: most - 1]}…").replace("$", r"\$")


def _each(names: Iterable[str]) -> list[str]:
    return [_plain(name, 44) for name in names]


def _interval(row: "pd.Series[Any]", label: str = "95% CI ") -> str:
    return f"{row['hazard_ratio']:.2f} ({label}{row['ci_low']:.2f}–{row['ci_high']:.2f})"


def canvas(width: float, height: float, title: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, _style(figure.subplots(), title)


def _style(axes: Axes, title: str) -> Axes:
    axes.set_title(_plain(title), loc="left", fontsize=10, fontweight="bold", pad=8)
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=9)
    return axes


def _legend(figure: Figure, columns: int, markerscale: float = 1) -> None:
    figure.legend(
        loc="outside lower center",
        ncols=columns,
        frameon=False,
        fontsize=9,
        markerscale=markerscale,
    )


def label_rows(axes: Axes, names: Iterable[str], notes: Iterable[str]) -> None:
    """A name to the left of each row, and a note to its right."""
    labels = _each(names)
    axes.set_yticks(range(len(labels)), labels, fontsize=_SMALL)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    right = axes.secondary_yaxis("right")
    right.set_yticks(range(len(labels)), list(notes), fontsize=_SMALL)
    right.tick_params(length=0)
    right.spines["right"].set_visible(False)


def _label(figure: Figure, axes: Axes, named: pd.DataFrame, dots: pd.DataFrame) -> None:
    """Put each name beside its dot, on the first side where it covers nothing, if any."""
    figure.draw_without_rendering()
    spots = axes.transData.transform(dots[["log2fc", "height"]].to_numpy())
    taken: list[Bbox] = []
    for name, x, y in named[["name", "log2fc", "height"]].to_numpy():
        outward = 1 if x > 0 else -1
        for side, lift in ((outward, 0), (-outward, 0), (outward, 6), (outward, -6)):
            text = axes.annotate(
                _plain(name.removeprefix("hsa-"), 24),
                (x, y),
                (4 * side, lift),
                textcoords="offset points",
                ha="left" if side > 0 else "right",
                va="center",
                fontsize=7,
                color=INK,
                in_layout=False,
                bbox={"color": "white", "pad": 0, "linewidth": 0},
                zorder=0.5,
            )
            box = text.get_window_extent()
            inside = axes.bbox.x0 < box.x0 and box.x1 < axes.bbox.x1
            if inside and not box.count_overlaps(taken) and not box.padded(2).count_contains(spots):
                taken.append(box)
                break
            text.remove()
