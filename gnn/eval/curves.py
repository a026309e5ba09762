"""ROC and precision-recall curves."""

import pandas as pd
from matplotlib.figure import Figure
from sklearn.metrics import precision_recall_curve, roc_curve

from mirlink.core.palette import BLACK, BLUE, GREEN, ORANGE, PURPLE, SKY, VERMILION

_COLOURS = (BLUE, SKY, VERMILION, ORANGE, GREEN, PURPLE, BLACK)
_AXES = {"roc": ("False positive rate", "True positive rate"), "pr": ("Recall", "Precision")}


def points(pairs: pd.DataFrame) -> pd.DataFrame:
    """From labelled scores to `x` and `y`, for each `model`, `protocol`, `split` and `curve`."""
    tables = []
    for (model, protocol, split), rows in pairs.groupby(["model", "protocol", "split"], sort=False):
        false_rate, true_rate, _ = roc_curve(rows["label"], rows["score"])
        precision, recall, _ = precision_recall_curve(
            rows["label"], rows["score"], drop_intermediate=True
        )
        for curve, x, y in (("roc", false_rate, true_rate), ("pr", recall, precision)):
            labels = {"model": model, "protocol": protocol, "split": split, "curve": curve}
            tables.append(pd.DataFrame(labels | {"x": x, "y": y}))
    return pd.concat(tables, ignore_index=True)


def figure(table: pd.DataFrame) -> Figure:
    """A line for each split, and a colour for each model."""
    drawing = Figure(figsize=(10, 4.6), layout="constrained")
    for axes, (curve, (x_label, y_label)) in zip(
        drawing.subplots(1, 2), _AXES.items(), strict=True
    ):
        models = table[table["curve"] == curve].groupby(["model", "protocol"], sort=False)
        for colour, ((model, protocol), splits) in enumerate(models):
            for split, line in splits.groupby("split"):
                label = None if split else f"{model}, {protocol}"
                axes.plot(
                    line["x"],
                    line["y"],
                    color=_COLOURS[colour % len(_COLOURS)],
                    linestyle="--" if model == "popularity" else "-",
                    linewidth=1,
                    label=label,
                )
        axes.set(xlabel=x_label, ylabel=y_label, xlim=(0, 1), ylim=(0, 1.01))
        axes.legend(loc="lower center", frameon=False)
    return drawing
