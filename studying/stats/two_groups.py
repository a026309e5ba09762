"""Differential expression between two groups.

Values have a row for each miRNA and a column for each sample. A design has a row for each of those
samples, in order: `case` (true or false) and, if the samples are paired, `patient`. Results have
`log2fc`, positive where cases are higher, and `p`.
"""

import warnings

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import optimize, special, stats

from mirlink.core.extras import needing_extra

MIN_GROUP = 2
RANKED_FROM = 8
"""The size of group from which on a rank test has the power to check a count model."""

Floats = NDArray[np.float64]


def per_million(counts: pd.DataFrame) -> pd.DataFrame:
    return counts / counts.sum() * 1e6


def negative_binomial(counts: pd.DataFrame, design: pd.DataFrame) -> pd.DataFrame:
    """DESeq2's Wald test (Love et al. 2014). `p` is missing where one sample's outlier decides.

    The model compares means, which a few extreme samples can move against all the others. So large
    groups also get `p_rank`: Wilcoxon's one-sided test of a change in the direction of `log2fc`.
    """
    with needing_extra("studies"):
        from pydeseq2.dds import DeseqDataSet
        from pydeseq2.ds import DeseqStats

    samples = pd.RangeIndex(len(design)).astype(str)
    factors = design.astype(str).set_axis(samples)
    table = pd.DataFrame(counts.to_numpy(int).T, samples, pd.RangeIndex(len(counts)).astype(str))
    with warnings.catch_warnings(action="ignore"):  # Of fallbacks that DESeq2 takes as well.
        model = DeseqDataSet(
            counts=table,
            metadata=factors,
            design="~patient + case" if "patient" in design else "~case",
            size_factors_fit_type="ratio" if table.gt(0).all().any() else "poscounts",
            n_cpus=1,
            quiet=True,
        )
        model.deseq2()
        test = DeseqStats(
            model, ["case", "True", "False"], independent_filter=False, n_cpus=1, quiet=True
        )
        test.summary()
    results = test.results_df[["log2FoldChange", "pvalue"]].to_numpy(float)
    found = pd.DataFrame(results, counts.index, ["log2fc", "p"])
    if design["case"].value_counts().min() >= RANKED_FROM:
        scaled = counts / np.asarray(model.obs["size_factors"])
        found["p_rank"] = _rank_test(scaled.mul(np.sign(found["log2fc"]), axis=0), design)
    return found


def moderated_t(values: pd.DataFrame, design: pd.DataFrame) -> pd.DataFrame:
    """limma's test (Smyth 2004) of log2 values, each row on the samples for which it has one."""
    parts = _groups_or_differences(values, design)
    change = parts[0].mean(axis=1) - sum(part.mean(axis=1) for part in parts[1:])
    sizes = np.array([part.count(axis=1) for part in parts], float)
    squares = np.sum([part.sub(part.mean(axis=1), axis=0).pow(2).sum(axis=1) for part in parts], 0)
    varies = (values.max(axis=1) > values.min(axis=1)).to_numpy()
    testable = (sizes >= MIN_GROUP).all(axis=0) & varies

    p = np.full(len(values), np.nan)
    if testable.any():
        sizes = sizes[:, testable]
        freedom = (sizes - 1).sum(axis=0)
        variance, pooled_freedom = _squeezed(squares[testable] / freedom, freedom)
        t = change.to_numpy()[testable] / np.sqrt(variance * (1 / sizes).sum(axis=0))
        p[testable] = 2 * stats.t.sf(np.abs(t), pooled_freedom)
    return pd.DataFrame({"log2fc": change, "p": p})


def _groups_or_differences(values: pd.DataFrame, design: pd.DataFrame) -> list[pd.DataFrame]:
    """The cases and the controls or, if they are paired, each patient's case less control."""
    groups = design[design["case"]], design[~design["case"]]
    if "patient" not in design:
        return [values[group.index] for group in groups]
    cases, controls = (values[g.index].set_axis(g["patient"], axis=1) for g in groups)
    return [cases - controls]


def _rank_test(values: pd.DataFrame, design: pd.DataFrame) -> Floats:
    parts: list[Floats] = [part.to_numpy(float) for part in _groups_or_differences(values, design)]
    if "patient" in design:
        with np.errstate(invalid="ignore"):  # Where no pair differs, there is no p.
            p = stats.wilcoxon(parts[0], alternative="greater", method="approx", axis=1).pvalue
    else:
        p = stats.mannwhitneyu(
            parts[0], parts[1], alternative="greater", method="asymptotic", axis=1
        ).pvalue
    return np.asarray(p)


def _squeezed(variances: Floats, freedom: Floats) -> tuple[Floats, Floats]:
    """Posterior variances and their degrees of freedom, under a prior fitted to all the rows."""
    floored = np.maximum(variances, 1e-5 * (np.median(variances) or 1))
    if len(variances) < 3:
        return floored, freedom
    logs = np.log(floored) - special.digamma(freedom / 2) + np.log(freedom / 2)
    excess = logs.var(ddof=1) - special.polygamma(1, freedom / 2).mean()
    if excess <= 1e-8:  # The variances differ no more than chance makes them.
        return np.full_like(variances, floored.mean()), np.full_like(freedom, freedom.sum())
    half = optimize.brentq(lambda x: float(special.polygamma(1, x)) - excess, 1e-6, 1e9)
    prior = np.exp(logs.mean() + special.digamma(half) - np.log(half))
    posterior = (2 * half * prior + freedom * variances) / (2 * half + freedom)
    return posterior, np.minimum(freedom + 2 * half, freedom.sum())
