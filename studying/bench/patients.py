"""Is it changed in patients? Fold changes and survival in the TCGA cohort of a cancer."""

import copy
import logging

import pandas as pd

from mirlink.core.messages import Parameter
from mirlink.core.names.resolver import Resolver
from mirlink.loaders import derived, own_tables, vocabularies
from mirlink.studying.bench.inquiry import Inquiry
from mirlink.studying.io import sample_names, tcga
from mirlink.workspace import Workspace

log = logging.getLogger(__name__)

_STUDIES = ("cohort_statistics", "differential_expression", "prognosis", "io", "stats")
_CODE = (__name__, *vocabularies.CODE, *(f"mirlink.studying.{name}" for name in _STUDIES))
_COLUMNS = {
    "log2fc": "tumour_log2fc",
    "padj": "tumour_fdr",
    "change": "tumour_change",
    "hazard_ratio": "hazard_ratio",
    "ci_low": "hazard_low",
    "ci_high": "hazard_high",
    "p_logrank": "survival_p",
    "survival_fdr": "survival_fdr",
    "n_tumour": "tumours",
    "n_normal": "normals",
    "events": "deaths",
}
COLUMNS = [*_COLUMNS.values(), "tumour_level", "normal_level", "cohort"]


def answer(inquiry: Inquiry, typed: str | None) -> pd.DataFrame:
    """Return the `statistics` of the cohort that the user typed or else the disease's, if any."""
    workspace, draft = inquiry.workspace, inquiry.draft
    code = cohort_of(inquiry.term, workspace.resolver) if typed is None else tcga.code_of(typed)
    if not code:
        if inquiry.tree.is_cancer(inquiry.term):
            choices = f" chooses one of: {', '.join(tcga.COHORTS)}."
            draft.say("No TCGA cohort matches this cancer. ", Parameter("cohort"), choices)
        return pd.DataFrame()
    table = statistics(workspace, code)
    tumours, normals, deaths = table[["tumours", "normals", "deaths"]].max()
    draft.say(
        f"Patients: TCGA-{code} ({tcga.COHORTS[code]}), with {tumours:,.0f} tumours, {normals:.0f} "
        f"normal samples and {f'{deaths:.0f} deaths' if deaths > 0 else 'no survival data'}. "
        "TCGA counts both arms of a gene together."
    )
    inquiry.methods.append(
        f"Tumours of TCGA-{code} were compared with normal tissue by PyDESeq2, with the sequencer "
        "as a batch where there were two."
    )
    if deaths > 0:
        inquiry.methods.append(
            "Overall survival (TCGA Clinical Data Resource) was compared above and below the "
            "median level by the log-rank test and Cox's model."
        )
    if code in tcga.CAVEATS:
        draft.say(f"{tcga.CAVEATS[code]} They decide no direction here.")
    return table.assign(cohort=code)


def cohort_of(disease: str, resolver: Resolver) -> str | None:
    """Return the cohort that stands for the disease with this id.

    The table is model-labelled. A subtype never inherits a cohort: small cell lung cancer is a lung
    cancer, but none of LUAD's patients had it.
    """
    cohorts = own_tables.labelled(__package__, "cohort_cancers.tsv")
    matching = (code for name, code in cohorts if resolver.resolve("disease", name).node == disease)
    return next(matching, None)


def statistics(workspace: Workspace, code: str) -> pd.DataFrame:
    """Return a cohort's results by miRNA gene, as `study expression` and `survival` give them.

    They come with its `levels`. The first call for a cohort needs the extra `studies`.
    """

    def build() -> list[pd.DataFrame]:
        from mirlink.studying import cohort_statistics

        log.info("Testing TCGA-%s, which takes up to a minute and is done only once", code)
        plain = copy.copy(workspace)
        plain.resolver = vocabularies.plain_resolver(workspace.data)
        table = cohort_statistics.by_mirna(plain, code)[list(_COLUMNS)].rename(columns=_COLUMNS)
        return [table.join(levels(tcga.cohort(plain.data, code), plain.resolver))]

    return derived.tables(workspace.data, f"patients/{code}", _CODE, build)[0]


def levels(cohort: tcga.Cohort, resolver: Resolver) -> pd.DataFrame:
    """Return each gene's median reads per million, as `tumour_level` and `normal_level`."""
    genes = cohort.counts.index.map(lambda name: resolver.as_hairpin(name).node)
    shares = cohort.counts.groupby(genes).sum() / cohort.counts.sum() * 1e6
    kinds = cohort.samples["sample_type"]
    groups = {
        "tumour_level": kinds.isin(sample_names.PRIMARY),
        "normal_level": kinds == sample_names.NORMAL,
    }
    return pd.DataFrame({name: shares.loc[:, of].median(axis=1) for name, of in groups.items()})
