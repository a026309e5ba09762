"""Each metapath's weight and p-value for one pair, from what a run recorded."""

from collections.abc import Mapping
from math import nan

import numpy as np
import pandas as pd
from scipy.special import gammaincc

from mirlink.core import dwpc
from mirlink.core.metapaths import Metapath
from mirlink.core.run_record import RunRecord
from mirlink.cypher.paths import Total
from mirlink.runs.run_folder import Run


def weigh(totals: Mapping[Metapath, Total], run: Run | None) -> pd.DataFrame:
    """A row for each `metapath`: its `count`, `dwpc`, `p` and `weight`.

    The last two are missing without a run, and for a metapath that the run did not fit.
    """
    weights, null = (run.record().metapath_weights, run.table("null")) if run else ({}, None)
    rows = [
        (
            str(path),
            total.instances,
            total.dwpc,
            p_value(null, path, total) if null is not None and str(path) in weights else nan,
            weights.get(str(path), nan) * dwpc.strength(total.dwpc).item(),
        )
        for path, total in totals.items()
    ]
    return pd.DataFrame(rows, columns=["metapath", "count", "dwpc", "p", "weight"])


def caveat(record: RunRecord) -> str:
    """Say what the weights are, and how well they follow the run's scores."""
    fit = "This run has no record of how good that fit is."
    if record.metapath_r_squared is not None:
        fit = (
            f"The fit explains {record.metapath_r_squared:.0%} of the differences in score that "
            "popularity leaves."
        )
    return (
        f"Weights come from a linear fit to the run's scores, made after training. {fit} "
        "They order the paths after the targets, and do not show how the model reached a score."
    )


def p_value(null: pd.DataFrame, metapath: Metapath, total: Total) -> float:
    """The chance of so high a DWPC between nodes of these degrees in a permuted graph.

    As in Hetionet, the null is the share of pairs with any path times a gamma fitted to theirs.
    """
    head_group, tail_group = dwpc.degree_group([total.start_degree, total.end_degree])
    rows = null[null["metapath"] == str(metapath)]
    groups = rows[["head_group", "tail_group"]].to_numpy()
    distance = np.abs(groups - [head_group, tail_group]).sum(axis=1)
    sums = rows[["pairs", "nonzero", "total", "squares"]].to_numpy()
    pairs, nonzero, summed, squares = sums[distance == distance.min(initial=10**9)].sum(axis=0)
    any_path = float((nonzero + 1) / (pairs + 1))
    variance = (squares - summed**2 / nonzero) / (nonzero - 1) if nonzero > 2 else 0
    if variance <= 1e-6 * squares / max(nonzero, 1):
        return any_path
    mean = summed / nonzero
    return any_path * float(gammaincc(mean**2 / variance, total.dwpc * mean / variance))
