"""`study survival`: whether patients with more of a miRNA live longer or shorter."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from mirlink.core.errors import InputError, UnknownNameError
from mirlink.core.messages import counted
from mirlink.core.names import mirna
from mirlink.core.names.text import fold, listing
from mirlink.graph import lookup
from mirlink.loaders.tables import frames
from mirlink.studying import candidates, figures
from mirlink.studying.io import expression_files, measurements, sample_names, sample_sheets
from mirlink.studying.io.sample_sheets import Clinical
from mirlink.studying.result import Draft, Study
from mirlink.studying.stats import survival as statistics
from mirlink.studying.stats.fdr import benjamini_hochberg
from mirlink.workspace import Workspace

MAX_CURVES = 10
MAX_FOREST_ROWS = 50
_FEW_EVENTS = 10
_RESULTS = ["p_logrank", "hazard_ratio", "ci_low", "ci_high"]


@dataclass(frozen=True)
class SurvivalOptions:
    """Give `mirnas` or a `disease`. Whatever else is None is worked out from the files."""

    mirnas: Sequence[str] = ()
    disease: str | None = None
    top: int = 20
    """How many of the disease's candidates to take."""
    time: str | None = None
    event: str | None = None
    sample_type: int | None = None
    """TCGA's code, such as 6 for metastases. By default, primary tumours."""
    scale: str | None = None
    sheet: str | None = None
    clinical_sheet: str | None = None


def survival(workspace: Workspace, matrix: Path, clinical: Path, options: SurvivalOptions) -> Study:
    if bool(options.mirnas) == bool(options.disease) or options.top < 1:
        raise InputError("Give either --mirna, or --disease for one or more of its candidates.")
    draft, given = Draft(), expression_files.read(matrix, options.sheet)
    if not isinstance(given, expression_files.Matrix):
        raise InputError(f"{matrix} holds finished results. Survival needs each sample's values.")
    measured = measurements.measure(given, options.scale, workspace.resolver, matrix, draft)
    if measured.scale == "counts" and len(measured.values) < 2:
        raise InputError(f"{matrix} has one miRNA, which gives no counts per million.")
    tumours = _tumours(measured.values.columns, options.sample_type, draft)
    file = frames.read(clinical, options.clinical_sheet, "--clinical-sheet")
    sheet = sample_sheets.clinical(file, tumours, options.time, options.event)
    patients = _patients(tumours, sheet, draft)

    rows = measured.rows.reset_index()[["mirna", "arm", "name"]]
    if options.disease:
        ranked = candidates.published(workspace, options.disease)
        best = ranked.ranking.head(options.top)
        draft.say(ranked.origin)
        draft.report("candidate", best["mirna"][~best["mirna"].isin(rows["mirna"])], "not measured")
        rows = best.merge(rows, on="mirna")
    else:
        rows = pd.concat([_asked(workspace, name, rows, draft) for name in options.mirnas])
    rows, levels = rows.drop_duplicates("name"), measured.levels()
    cohorts = {
        name: statistics.split_at_median(patients, levels.loc[name]) for name in rows["name"]
    }
    table = rows.merge(_compared(cohorts, draft), on="name")
    events = int(patients["event"].sum())
    draft.say(
        f"{counted(len(patients), 'patient')} with {counted(events, 'event')} "
        f"({', '.join(sheet.columns)}) are split at the median"
        f"{' of counts per million' * (measured.scale == 'counts')}, and no other cut is tried. "
        "The hazard ratio is Cox's, of high to low, with no adjustment for age or stage."
    )
    tested = table.dropna(subset="p_logrank")
    if len(tested) > 1 or options.disease:
        table["fdr"] = benjamini_hochberg(table["p_logrank"])
        draft.say(f"Of {len(tested):,} tested, {(table['fdr'] < 0.05).sum():,} have FDR < 0.05.")
    _draw(table, cohorts, sheet.unit, draft)
    return draft.finish(table)


def _tumours(names: "pd.Index[str]", sample_type: int | None, draft: Draft) -> list[str]:
    wanted = (sample_type,) if sample_type else sample_names.PRIMARY
    what = f"of sample type {sample_type:02}" if sample_type else "a primary tumour"
    codes = {name: sample_names.barcode(name) for name in names}
    others = [
        name for name, code in codes.items() if code and code.sample_type not in (None, *wanted)
    ]
    if len(others) == len(names):
        raise InputError(f"By its barcode, no sample is {what}. Choose another --sample-type.")
    draft.report("sample", others, f"left out (by barcode, not {what})")
    return names.drop(others).tolist()


def _patients(names: list[str], sheet: Clinical, draft: Draft) -> pd.DataFrame:
    """`time` and `event`, by the one sample that stands for each patient."""
    rows = sheet.values
    complete = rows[rows["event"].notna() & (rows["time"] >= 0) & (rows["time"] < float("inf"))]
    torn = complete.index[complete.index.duplicated()].unique()
    fates = pd.Series("left out (not in the clinical table)", names)
    fates[rows.index] = "left out (time or outcome missing, or time negative)"
    fates[complete.index] = ""
    fates[torn] = "left out (clinical rows that disagree)"
    draft.report_each("sample", fates)
    draft.report("name", sheet.strangers, "of the clinical table with no sample to match")
    complete = complete.drop(torn)
    codes = complete.index.to_series().map(sample_names.barcode)
    named = complete.filter(["patient"])[codes.isna()].dropna()
    if named.duplicated().any():
        raise InputError(
            f"{listing(named['patient'][named.duplicated()].unique())}: several samples of one "
            "patient, and no barcode to tell the tumour by. Keep one in the clinical table."
        )
    owners = pd.DataFrame({"patient": codes.map(lambda code: code and code.patient)})
    return complete.loc[measurements.one_for_each(owners, draft)]


def _asked(workspace: Workspace, name: str, rows: pd.DataFrame, draft: Draft) -> pd.DataFrame:
    """The rows that a typed name means: one arm if it names one, else all of its gene's."""
    resolved = lookup.resolve(workspace, [name], "mirna").iloc[0]
    gene, parts = workspace.resolver.resolve("mirna", name).node, mirna.parse(name)
    own, arm = rows[rows["mirna"] == gene], parts.arm if parts else ""
    exact = rows[rows["name"].map(fold) == fold(name)]
    if len(exact) and (exact["name"] != gene).all():
        return exact
    if own.empty:
        raise UnknownNameError(f"The matrix has no row for {name!r} ({resolved['note'] or gene}).")
    if not arm or (own["arm"] == arm).any():
        return own[own["arm"] == arm] if arm else own
    if (own["arm"] != "").all():
        raise UnknownNameError(f"The matrix has no row for {name!r}, only {listing(own['name'])}.")
    draft.say(f"The matrix names no {arm} arm of {gene}, so its rows that name no arm are used.")
    return own[own["arm"] == ""]


def _compared(cohorts: dict[str, pd.DataFrame], draft: Draft) -> pd.DataFrame:
    obstacles = {name: statistics.obstacle(cohort) for name, cohort in cohorts.items()}
    if all(obstacles.values()):
        causes = listing(f"{name} has {why}" for name, why in obstacles.items())
        raise InputError(f"Nothing can be tested: {causes or 'the matrix has no such candidate'}.")
    draft.report_each(
        "miRNA", pd.Series({n: why and f"not tested ({why})" for n, why in obstacles.items()})
    )
    table = pd.DataFrame(
        {"name": name, "n": len(cohort), "n_high": cohort["high"].sum()}
        | {"events": int(cohort["event"].sum())}
        | (
            dict.fromkeys(_RESULTS, float("nan"))
            if obstacles[name]
            else dict(
                zip(_RESULTS, (statistics.log_rank(cohort), *statistics.cox(cohort)), strict=False)
            )
        )
        for name, cohort in cohorts.items()
    )
    tested = table.dropna(subset="p_logrank")
    unbounded = tested["name"][tested["hazard_ratio"].isna()]
    draft.report("miRNA", unbounded, "with no hazard ratio (it is zero or infinite)")
    rough = tested["name"][tested["events"] < _FEW_EVENTS]
    draft.report("miRNA", rough, f"with fewer than {_FEW_EVENTS} events, so that p is rough")
    return table


def _draw(table: pd.DataFrame, cohorts: dict[str, pd.DataFrame], unit: str, draft: Draft) -> None:
    estimated = table.dropna(subset="hazard_ratio").head(MAX_FOREST_ROWS)
    if len(estimated) > 1:
        draft.figures["forest"] = partial(figures.forest, estimated, "Survival by expression")
    tested, curves = table.dropna(subset="p_logrank"), []
    for _, result in tested.nsmallest(MAX_CURVES, "p_logrank").iterrows():
        cohort = cohorts[result["name"]]
        key = "survival-" + re.sub(r"[^a-z\d-]", "_", fold(result["name"]).replace("*", "-star"))
        draft.figures[key[:80]] = partial(figures.survival_curves, cohort, result, unit)
        curves += [
            statistics.kaplan_meier(group).assign(
                name=result["name"], group="high" if high else "low"
            )
            for high, group in cohort.groupby("high")
        ]
    draft.more["curves"] = pd.concat(curves, ignore_index=True)
    if len(tested) > MAX_CURVES:
        draft.say(f"Curves are drawn for the {MAX_CURVES} with the smallest p.")
