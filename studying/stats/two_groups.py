"""Differential expression between two groups.

Values have a row for each miRNA and a column for each sample. A design has a row for each of those
samples, in order: `case` (true or false), `patient` if the samples are paired, and any covariates.
Results have `log2fc`, positive where cases are higher, and `p`.
"""

import warnings

import numpy as np
import pandas as pd
from scipy import optimize, special, stats

from mirlink.core.extras import needing_extra
from mirlink.studying.stats.model_matrix import Floats, is_estimable, with_covariates

MIN_GROUP = 2
RANKED_FROM = 8
"""The size of group from which on a rank test has the power to check a count model."""


def per_million(counts: pd.DataFrame) -> pd.DataFrame:
    """Each count as a share of a million reads of its sample."""
    return counts / counts.sum() * 1e6


def regressors(design: pd.DataFrame) -> Floats:
    """The design as a model matrix, whose last column is 1 for the cases."""
    covariates = design.drop(columns="case")
    return with_covariates(
        design["case"], covariates.astype({"patient": str} if "patient" in design else {})
    )


def negative_binomial(counts: pd.DataFrame, design: pd.DataFrame) -> pd.DataFrame:
    """DESeq2's Wald test (Love et al. 2014). `p` is missing where one sample's outlier decides.

    The model compares means, which a few extreme samples can move against all the others. So large
    groups also get `p_rank`: Wilcoxon's one-sided test of a change in the direction of `log2fc`.
    """
    with needing_extra("studies"):
        from pydeseq2.dds import DeseqDataSet
        from pydeseq2.ds import DeseqStats

    samples = pd.RangeIndex(len(design)).astype(str)
    matrix = pd.DataFrame(regressors(design), samples).add_prefix("x")
    table = pd.DataFrame(counts.to_numpy(int).T, samples, pd.RangeIndex(len(counts)).astype(str))
    with warnings.catch_warnings(action="ignore"):  # Of fallbacks that DESeq2 takes as well.
        model = DeseqDataSet(
            counts=table,
            metadata=pd.DataFrame(index=samples),
            design=matrix,
            size_factors_fit_type="ratio" if table.gt(0).all().any() else "poscounts",
            n_cpus=1,
            quiet=True,
        )
        model.deseq2()
        contrast = np.eye(matrix.shape[1])[-1]
        test = DeseqStats(model, contrast, independent_filter=False, n_cpus=1, quiet=True)
        test.summary()
    results = test.results_df[["log2FoldChange", "pvalue"]].to_numpy(float)
    found = pd.DataFrame(results, counts.index, ["log2fc", "p"])
    if design["case"].value_counts().min() >= RANKED_FROM:
        scaled = counts / np.asarray(model.obs["size_factors"])
        found["p_rank"] = _rank_test(scaled, np.sign(found["log2fc"]), design)
    return found


def moderated_t(values: pd.DataFrame, design: pd.DataFrame) -> pd.DataFrame:
    """limma's test (Smyth 2004) of log2 values, each row on the samples for which it has one."""
    matrix, cells = regressors(design), values.to_numpy(float)
    change, unscaled, squares, freedom = np.full((4, len(values)), np.nan)
    patterns, pattern_of = np.unique(~np.isnan(cells), axis=0, return_inverse=True)
    for number, present in enumerate(patterns):
        rows, x = pattern_of == number, matrix[present]
        if not is_estimable(x):
            continue
        y, inverse = cells[np.ix_(rows, present)], np.linalg.pinv(x, rtol=1e-9)
        coefficients = y @ inverse.T
        change[rows], unscaled[rows] = coefficients[:, -1], inverse[-1] @ inverse[-1]
        squares[rows] = ((y - coefficients @ x.T) ** 2).sum(axis=1)
        if min(x[:, -1].sum(), len(x) - x[:, -1].sum()) >= MIN_GROUP:
            freedom[rows] = len(x) - np.linalg.matrix_rank(x, rtol=1e-9)
    testable = (freedom > 0) & (values.max(axis=1) > values.min(axis=1)).to_numpy()

    p = np.full(len(values), np.nan)
    if testable.any():
        freedom = freedom[testable]
        variance, pooled_freedom = _squeezed(squares[testable] / freedom, freedom)
        t = change[testable] / np.sqrt(variance * unscaled[testable])
        p[testable] = 2 * stats.t.sf(np.abs(t), pooled_freedom)
    return pd.DataFrame({"log2fc": change, "p": p}, values.index)


def _rank_test(levels: pd.DataFrame, signs: "pd.Series[float]", design: pd.DataFrame) -> Floats:
    """Wilcoxon's one-sided test, once the fitted effects of any covariates are taken out."""
    if len(design.columns.difference(["case", "patient"])):
        matrix, logs = regressors(design), levels.apply(np.log1p)
        levels = logs - (logs.to_numpy() @ np.linalg.pinv(matrix).T)[:, :-1] @ matrix[:, :-1].T
    levels = levels.mul(signs, axis=0)
    ordered = design.sort_values("patient") if "patient" in design else design
    cases, controls = (
        levels[ordered.index[ordered["case"] == side]].to_numpy(float) for side in (True, False)
    )
    if "patient" in design:
        with np.errstate(invalid="ignore"):  # Where no pair differs, there is no p.
            p = stats.wilcoxon(cases - controls, alternative="greater", method="approx", axis=1)[1]
    else:
        p = stats.mannwhitneyu(cases, controls, alternative="greater", method="asymptotic", axis=1)[
            1
        ]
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
