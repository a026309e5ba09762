"""How often random lists give a hit in `study enrich --links pathways` and in `study genes`.

It needs `human` loaded. Names are drawn in proportion to their number of links, since real lists
hold well studied miRNAs and genes.
"""

import numpy as np
import pandas as pd

from mirlink.core.schema import TARGETS
from mirlink.cypher import evidence
from mirlink.studying import pathway_enrichment
from mirlink.studying.stats import random_lists, set_tests
from mirlink.workspace import Workspace

LISTS = 50


def main(workspace: Workspace) -> None:
    reports = workspace.database.read(lambda transaction: evidence.reports(transaction, TARGETS))
    strands = reports["head"] + "-" + reports["arm"]
    targets = pd.DataFrame({"mirna": strands, "gene": reports["tail"]}).dropna().drop_duplicates()
    targets = targets.sort_values(["mirna", "gene"])
    sets = pathway_enrichment.tested_sets(workspace.data, targets)
    by_gene = targets.set_axis(["term", "mirna"], axis="columns")
    rng = np.random.default_rng(0)

    def drawn(column: str, size: int) -> set[str]:
        shares = targets[column].value_counts(normalize=True).sort_index()
        return set(rng.choice(shares.index, size, replace=False, p=shares))

    hits = []
    for _ in range(LISTS):
        for size in (10, 40):
            table = random_lists.against_random_lists(targets, sets, drawn("mirna", size))
            hits.append((f"{size} miRNAs", *(table[["fdr", "fdr_plain"]] < 0.05).sum()))
        table = set_tests.over_representation(by_gene, drawn("gene", 100))
        hits.append(("100 genes", *(table[["fdr_matched", "fdr"]] < 0.05).sum()))
    by_list = pd.DataFrame(hits, columns=["list", "matched", "plain"]).groupby("list")
    print(by_list.agg([("lists with a hit", np.count_nonzero), ("mean hits", "mean")]))


if __name__ == "__main__":
    main(Workspace())
