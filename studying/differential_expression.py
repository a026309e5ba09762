"""`study expression`: which miRNAs differ between two groups, and which of them are candidates."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from mirlink.core.errors import InputError
from mirlink.loaders.tables import frames
from mirlink.studying import candidates, figures
from mirlink.studying.candidates import Candidates
from mirlink.studying.io import design, expression_files, measurements, sample_sheets
from mirlink.studying.io.expression_files import Matrix, Results
from mirlink.studying.result import Draft, Study
from mirlink.studying.stats import agreement, two_groups
from mirlink.studying.stats.fdr import benjamini_hochberg
from mirlink.workspace import Workspace

HEATMAP_ROWS = 50
_COLUMNS = ["mirna", "arm", "name", "log2fc", "p", "padj", "p_rank", "change"]
_CHANGED = ("up", "down")
_RANK_P = 0.05


@dataclass(frozen=True)
class ExpressionOptions:
    """Whatever is None is worked out from the files."""

    disease: str | None = None
    """If given, the results are joined with its published candidates."""
    log2fc: float = 1
    fdr: float = 0.05
    case: str | None = None
    control: str | None = None
    paired: bool | None = None
    scale: str | None = None
    group_column: str | None = None
    sheet: str | None = None
    groups_sheet: str | None = None


def expression(
    workspace: Workspace,
    matrix: Path,
    groups: Path | None = None,
    options: ExpressionOptions | None = None,
) -> Study:
    """`matrix` may also be a finished limma, DESeq2 or edgeR table."""
    options, draft = options or ExpressionOptions(), Draft()
    if not (options.log2fc >= 0 and 0 < options.fdr <= 1):
        raise InputError("The cut for |log2FC| is 0 or more, and that for the FDR is from 0 to 1.")
    given = expression_files.read(matrix, options.sheet)
    ranked = candidates.published(workspace, options.disease) if options.disease else None
    if isinstance(given, Matrix):
        table = _tested(workspace, given, matrix, groups, options, draft)
    elif groups or options.case or options.control or options.paired or options.scale:
        raise InputError(f"{matrix} holds finished results, so it takes no groups and no scale.")
    else:
        table = _taken(workspace, given, matrix, options, draft)
    changes = table["change"].value_counts()
    draft.say(
        f"Of {table['padj'].count():,} tested, {changes.get('up', 0):,} are up and "
        f"{changes.get('down', 0):,} down, at |log2FC| > {options.log2fc:g} and "
        f"FDR < {options.fdr:g}."
    )
    if "uneven" in changes:
        draft.say(
            f"Another {changes['uneven']:,} pass that cut but are marked uneven, and not counted: "
            f"a few samples make the difference, and a rank test finds none (p_rank ≥ {_RANK_P})."
        )
    return draft.finish(_joined(table, ranked, draft) if ranked else table)


def _tested(
    workspace: Workspace,
    given: Matrix,
    path: Path,
    groups: Path | None,
    options: ExpressionOptions,
    draft: Draft,
) -> pd.DataFrame:
    measured = measurements.measure(given, options.scale, workspace.resolver, path, draft)
    names = measured.values.columns
    if groups:
        file = frames.read(groups, options.groups_sheet, "--groups-sheet")
        sheet = sample_sheets.groups(file, names.tolist(), options.group_column)
        labels = design.from_sheet(names, sheet, draft)
    else:
        labels = design.from_barcodes(names, draft)
    plan = design.contrast(labels, options.case, options.control, options.paired, draft)
    samples, levels = plan.samples, measured.levels()[plan.samples.index]

    if measured.scale == "counts":
        counts = measured.values[samples.index].dropna().round()
        counts = counts[counts.any(axis=1)]
        if len(counts) < 2:
            raise InputError(f"{path} has too few miRNAs with a count in every sample to test.")
        results = two_groups.negative_binomial(counts, samples)
        method = "a negative binomial model (PyDESeq2, Wald test)"
        gap = "missing or zero counts, or one sample's outlier"
    else:
        results = two_groups.moderated_t(levels, samples)
        method, gap = "limma's moderated t test on log2 values", "too few values, or all equal"
    table = measured.rows.join(results)
    draft.report("miRNA", table.index[table["p"].isna()], f"not tested ({gap})")
    draft.say(
        f"{samples['case'].sum():,} {plan.case} samples are compared with "
        f"{(~samples['case']).sum():,} {plan.control}{', in pairs,' * ('patient' in samples)} by "
        f"{method}, with Benjamini-Hochberg. A positive log2fc is higher in {plan.case}."
    )
    title = f"Expression in {plan.case} against {plan.control}"
    table = _called(
        table.reset_index().assign(padj=lambda t: benjamini_hochberg(t["p"])), title, options, draft
    )

    changed = table[table["change"].isin(_CHANGED)]
    best = (changed if len(changed) else table.dropna(subset="p")).head(HEATMAP_ROWS)
    if len(best):
        draft.figures["heatmap"] = partial(
            figures.heatmap,
            levels.loc[best.sort_values("log2fc", ascending=False)["name"]],
            samples["case"],
            (plan.case, plan.control),
            f"The {len(best)} most significant miRNAs" + " (none passes the cut)" * changed.empty,
        )
    return table


def _taken(
    workspace: Workspace, given: Results, path: Path, options: ExpressionOptions, draft: Draft
) -> pd.DataFrame:
    names = given.values.index
    rows = measurements.identify(names.tolist(), workspace.resolver, path, draft)
    table = rows.assign(name=names[rows.index]).join(given.values.reset_index(drop=True))
    draft.say(
        f"These are finished results, read from {', '.join(given.columns)}. The sign of log2fc is "
        "the file's: check that positive means higher in cases."
    )
    if "padj" not in table:
        table["padj"] = benjamini_hochberg(table["p"])
        draft.say("The file has no adjusted p-values, so padj is Benjamini-Hochberg's.")
    draft.report(
        "row", table["name"][table[["log2fc", "padj"]].isna().any(axis=1)], "with no result"
    )
    return _called(
        table.assign(p=table.get("p", np.nan)), "Differential expression", options, draft
    )


def _called(
    table: pd.DataFrame, title: str, options: ExpressionOptions, draft: Draft
) -> pd.DataFrame:
    """With each row's `change`, the most significant first."""
    passes = (table["padj"] < options.fdr) & (table["log2fc"].abs() > options.log2fc)
    uneven = table.get("p_rank", 0) >= _RANK_P
    change = np.select(
        [~passes, passes & uneven, table["log2fc"] > 0], ["none", "uneven", "up"], "down"
    )
    table = table.assign(change=change).sort_values(["padj", "p", "name"]).filter(_COLUMNS)
    several = table["mirna"][table["mirna"].duplicated()].unique()
    draft.report("miRNA", several, "with a row for each arm or probe")
    draft.figures["volcano"] = partial(figures.volcano, table, title, options.log2fc, options.fdr)
    return table


def _joined(table: pd.DataFrame, ranked: Candidates, draft: Draft) -> pd.DataFrame:
    """A miRNA is dysregulated if any of its rows is."""
    table = table.assign(known=table["mirna"].isin(ranked.known))
    tested = table.dropna(subset="padj").assign(hit=lambda rows: rows["change"].isin(_CHANGED))
    tested = tested.sort_values("hit", ascending=False, kind="stable").drop_duplicates("mirna")
    measured = ranked.ranking.merge(tested, on="mirna")
    hits = measured[measured["hit"]]
    draft.say(ranked.origin)
    draft.say(
        f"Of its {len(ranked.ranking):,} candidates, {len(measured):,} were tested, and "
        f"{len(hits):,} of those are dysregulated."
    )
    draft.more["candidates"] = hits.drop(columns=["hit", "known"]).reset_index(drop=True)
    if 0 < len(hits) < len(measured):
        draft.more["agreement"] = agreement.separation(measured)
        (_, auc, ap), (_, base_auc, base_ap), (_, _, rate) = draft.more["agreement"].to_numpy()
        draft.say(
            f"As a predictor of that, the ranking has AUC {auc:.3f} and AP {ap:.3f}. Popularity "
            f"has {base_auc:.3f} and {base_ap:.3f}, and chance 0.5 and {rate:.3f}."
        )
        title = f"Tested candidates for {ranked.disease.name}"
        draft.figures["agreement"] = partial(
            figures.gains, agreement.gains(measured), title, "dysregulated"
        )
    else:
        draft.say("There is no AUC or AP: they need candidates both dysregulated and not.")
    ranks = ranked.ranking.astype({"rank": "Int64", "popularity_rank": "Int64"})
    return table.merge(ranks, how="left", on="mirna")
