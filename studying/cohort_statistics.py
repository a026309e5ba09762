"""Expression and survival of every miRNA in a TCGA cohort, as the two studies compute them."""

import pandas as pd

from mirlink.studying import prognosis
from mirlink.studying.differential_expression import ExpressionOptions, expression
from mirlink.studying.io.tcga_tables import CohortTables
from mirlink.studying.result import Draft
from mirlink.studying.stats.fdr import benjamini_hochberg
from mirlink.workspace import Workspace

_SURVIVAL = [
    "n",
    "events",
    "hazard_ratio",
    "ci_low",
    "ci_high",
    "p_logrank",
    "adjusted_hazard_ratio",
    "p_cox",
]


def by_mirna(workspace: Workspace, code: str) -> pd.DataFrame:
    """Test every miRNA gene of a cohort. It needs no database, and is slow enough to be cached.

    By `mirna`: `log2fc`, `padj`, `change`, `n_tumour` and `n_normal`, as `study expression` has
    them; `n`, `events`, `hazard_ratio`, `ci_low`, `ci_high`, `p_logrank`, `adjusted_hazard_ratio`
    and `p_cox`, as `study survival` has them; and `survival_fdr`, over all the cohort's miRNAs.
    """
    changes = expression(workspace, options=ExpressionOptions(cohort=code))
    tumours, normals = changes.more["groups"]["samples"]
    genes = changes.table[changes.table["name"] == changes.table["mirna"]].set_index("mirna")
    table = genes[["log2fc", "padj", "change"]].assign(n_tumour=tumours, n_normal=normals)
    outcomes = pd.DataFrame()
    if CohortTables(workspace.data, code).has_patients:
        options, draft = prognosis.SurvivalOptions(cohort=code), Draft()
        followed = prognosis.follow_up(workspace, None, None, options, draft)
        cohorts = followed.split(table.index.tolist())
        outcomes = prognosis.compared(cohorts, followed.covariates, draft).set_index("name")
    table = table.join(outcomes.reindex(table.index, columns=_SURVIVAL))
    return table.assign(survival_fdr=benjamini_hochberg(table["p_logrank"]))
