"""Through which genes and pathways could it act? A strand's targets among a disease's genes."""

import pandas as pd

from mirlink.core.graph import Identity
from mirlink.core.messages import counted
from mirlink.core.schema import TARGETS
from mirlink.cypher import evidence, nodes, subgraphs
from mirlink.cypher.database import Transaction
from mirlink.studying.bench.inquiry import Inquiry
from mirlink.studying.io import gene_sets

_PATHWAY_SIZES = (10, 200)
"""A larger pathway, such as `Signal Transduction`, says nothing about a miRNA."""
_PATHWAYS_SHOWN = 3


def answer(inquiry: Inquiry, rows: pd.DataFrame) -> pd.DataFrame:
    """Return `targets`, `targets_expected`, `predicted_targets` and `pathways` for each row."""
    disease, draft, data = inquiry.disease, inquiry.draft, inquiry.workspace.data
    table = pd.DataFrame(index=rows.index)
    # A mimic of one sequence has the targets of every strand with that sequence.
    resolver = inquiry.workspace.resolver
    matures = resolver.matures.rename(columns={"mature": "name"})
    strands = rows[["mature", "sequence"]].merge(matures[["mirna", "arm", "name", "sequence"]])

    def work(transaction: Transaction) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame] | None:
        if transaction.state.identity is not Identity.RESOLVED:
            return None
        return (
            nodes.disease_genes(transaction, disease),
            evidence.reports(transaction, TARGETS, strands["mirna"].unique().tolist()),
            subgraphs.edges(transaction, TARGETS),
        )

    if not (found := inquiry.workspace.database.read(work)):
        draft.say("There are no targets, since names that were loaded as published have no arms.")
        return table
    genes, reports, every_target = found
    if genes.empty:
        draft.say(
            f"There are no targets, since no gene is linked to {disease.name} or a close parent."
        )
        return table
    draft.say(
        f"Targets: among the {counted(len(genes), 'gene')} of "
        f"{'; '.join(genes['disease_name'].unique())}. A well studied miRNA has some of them by "
        "chance: the column targets_expected says how many."
    )
    inquiry.methods.append(
        "The strand's validated targets, and TargetScan's conserved ones apart, were sought among "
        "the genes of the disease and its close parents, and grouped by Reactome's pathways."
    )

    def listed(found: pd.DataFrame, column: str) -> list[list[str]]:
        return [found[column][found["mature"] == mature].tolist() for mature in rows["mature"]]

    of_disease = genes[["gene"]].assign(gene_of=genes["disease_name"])
    written = reports["head_as_written"].tolist()
    reports["named"] = [resolver.resolve("mirna", name).mature for name in written]
    shown = validated(strands, reports)
    share = every_target["tail"].isin(genes["gene"]).mean()
    targets = shown.merge(of_disease, on="gene").assign(evidence="validated")
    table["targets"] = listed(targets, "gene")
    table["targets_expected"] = rows["mature"].map(shown["mature"].value_counts()).fillna(0) * share
    draft.more["targets"] = targets
    inquiry.warn("Reported without an arm, and so not counted", _armless(reports, genes))
    with inquiry.if_possible("predicted targets"):
        sites = predicted(rows, gene_sets.targetscan(data), shown).merge(of_disease, on="gene")
        table["predicted_targets"] = listed(sites, "gene")
        draft.more["targets"] = pd.concat([targets, sites.assign(evidence="predicted")])
    with inquiry.if_possible("pathways"):
        draft.more["pathways"] = shared_pathways(targets, gene_sets.pathways(data))
        table["pathways"] = listed(draft.more["pathways"], "pathway")
    return table


def validated(strands: pd.DataFrame, reports: pd.DataFrame) -> pd.DataFrame:
    """Return each `mature` with each `gene` that it is shown to target, with `papers` and `pmids`.

    A report counts only if it gives the strand's arm, and if it is not from a screen. Two loci of a
    gene can differ on one arm, so the strand that it has `named`, if any, must have this `name`.
    """
    reports = reports[(reports["tier"] == "known") & (reports["kind"] != "screen")]
    linked = reports.rename(columns={"head": "mirna", "tail": "gene"}).astype({"arm": "str"})
    own = strands.merge(linked, on=["mirna", "arm"])
    own = own[own["named"].isna() | (own["named"] == own["name"])]
    cited: dict[tuple[str, str], set[int]] = {}
    for mature, gene, pmid in zip(own["mature"], own["gene"], own["pmid"].fillna(0), strict=True):
        cited.setdefault((mature, gene), set()).update([int(pmid)] if pmid else [])
    rows = [(*pair, len(pmids), sorted(pmids)) for pair, pmids in cited.items()]
    table = pd.DataFrame(rows, columns=["mature", "gene", "papers", "pmids"])
    return table.sort_values(["papers", "gene"], ascending=[False, True], ignore_index=True)


def predicted(strands: pd.DataFrame, targetscan: pd.DataFrame, shown: pd.DataFrame) -> pd.DataFrame:
    """Return TargetScan's `gene`s for each `mature`, the strongest first, but for those `shown`."""
    sites = strands[["mature", "seed"]].merge(targetscan, on="seed")
    pairs, known = (pd.MultiIndex.from_frame(t[["mature", "gene"]]) for t in (sites, shown))
    sites = sites[~pairs.isin(known)].sort_values(["score", "gene"])
    return sites[["mature", "gene"]].assign(targetscan_score=sites["score"])


def shared_pathways(targets: pd.DataFrame, pathways: pd.DataFrame) -> pd.DataFrame:
    """Return the Reactome pathways that hold two or more of a `mature`'s targets, with `genes`.

    Those with the most targets come first, then the smallest. A pathway that holds none but the
    targets of an earlier one is left out. This describes the targets, and is no test.
    """
    pathways = pathways[pathways["database"] == "Reactome"]
    sizes = pathways["pathway"].value_counts()
    held = targets[["mature", "gene"]].merge(pathways, on="gene")
    held = held[held["pathway"].map(sizes).between(*_PATHWAY_SIZES)]
    members: dict[str, dict[str, set[str]]] = {}
    for mature, pathway, gene in held[["mature", "pathway", "gene"]].to_numpy(object):
        members.setdefault(mature, {}).setdefault(pathway, set()).add(gene)
    rows, size_of = [], sizes.to_dict()
    for mature, genes_in in members.items():
        kept: dict[str, set[str]] = {}
        for name in sorted(genes_in, key=lambda name: (-len(genes_in[name]), size_of[name], name)):
            if len(genes_in[name]) > 1 and not any(genes_in[name] <= k for k in kept.values()):
                kept[name] = genes_in[name]
        rows += [(mature, name, sorted(kept[name])) for name in [*kept][:_PATHWAYS_SHOWN]]
    return pd.DataFrame(rows, columns=["mature", "pathway", "genes"])


def _armless(reports: pd.DataFrame, genes: pd.DataFrame) -> "pd.Series[str]":
    """The links to these genes of which no report names an arm."""
    arms = reports[reports["tail"].isin(genes["gene"])].groupby(["head", "tail"])["arm"].count()
    return pd.Series(map(" targets ".join, arms.index[arms == 0]), dtype="str")
