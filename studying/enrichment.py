"""`study enrich`: the diseases or target genes that a list of miRNAs points to."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd

from mirlink.core.errors import InputError, NotReadyError
from mirlink.core.messages import counted
from mirlink.core.names.text import listing
from mirlink.core.schema import MIRNA_DISEASE, RELATIONS
from mirlink.cypher import subgraphs
from mirlink.cypher.database import Transaction
from mirlink.cypher.predicted import leading
from mirlink.graph import lookup
from mirlink.loaders.tables.name_lists import MAX_NAMES
from mirlink.runs import saved_runs
from mirlink.studying import figures
from mirlink.studying.candidates import genes
from mirlink.studying.result import Draft, Study
from mirlink.studying.stats import set_tests
from mirlink.workspace import Workspace

PREDICTED_TOP = 50
LINKS = {
    "diseases": "known disease link",
    "genes": "known target gene",
    "predicted": f"place among a disease's top {PREDICTED_TOP} candidates",
}
_DRAWN = 20


@dataclass(frozen=True)
class EnrichOptions:
    links: str = "diseases"
    """One of `LINKS`. Each kind is tested alone."""


def enrich(
    workspace: Workspace,
    names: Sequence[str],
    background: Sequence[str] | None = None,
    options: EnrichOptions | None = None,
) -> Study:
    """`background` is what the assay measured. The rows are keyed `disease`, or `gene`."""
    kind, draft = (options or EnrichOptions()).links, Draft()
    if kind not in LINKS:
        raise InputError(f"There are no links {kind!r}. Choose from: {', '.join(LINKS)}.")
    if not 0 < len(names) <= MAX_NAMES or len(background or ()) > MAX_NAMES:
        raise InputError(f"A list has from 1 to {MAX_NAMES:,} names.")
    links, titles = _links(workspace, kind)
    linked = set(links["mirna"])
    listed = _genes(workspace, names, linked, "name", draft)
    draft.report("miRNA", sorted(listed - linked), f"left out (no {LINKS[kind]})")
    listed &= linked
    scope = "miRNAs of the graph"
    if background is not None:
        measured = _genes(workspace, background, linked, "background name", draft)
        draft.report("miRNA", sorted(listed - measured), "left out (not in the background)")
        listed &= measured
        links = links[links["mirna"].isin(measured)]
        scope = f"of your {len(measured):,} measured miRNAs"
    if not listed:
        raise InputError(
            " ".join([f"No miRNA of {listing(names, 3)} can be tested.", *draft.remarks])
        )

    table = set_tests.over_representation(links, listed)
    key, sizes = "gene" if kind == "genes" else "disease", links.groupby("term").size()
    draft.say(
        f"The list has {counted(len(listed), 'miRNA')}. The background is the "
        f"{links['mirna'].nunique():,} {scope} with a {LINKS[kind]}."
        + " If your assay measured fewer, give those as the background."
        * (background is None)
    )
    plain, matched = (table[["fdr", "fdr_matched"]] < 0.05).sum()
    draft.say(
        f"The test is hypergeometric, with Benjamini-Hochberg over the "
        f"{counted((sizes >= set_tests.MIN_SIZE).sum(), key)} with {set_tests.MIN_SIZE} or more "
        f"miRNAs. FDR < 0.05 holds for {plain:,}. Well studied miRNAs are linked to nearly "
        f"everything: against random lists as well studied (fdr_matched), it holds for {matched:,}."
    )
    if kind == "predicted":
        draft.say("These links are hypotheses. No known link is counted with them.")
    table.insert(0, "name", titles)
    if len(table):
        title = f"Enrichment in {'predicted' if kind == 'predicted' else 'known'} {key} links"
        draft.figures["enrichment"] = partial(figures.enrichment, table.head(_DRAWN), title)
    return draft.finish(table.rename_axis(key).reset_index())


def _links(workspace: Workspace, kind: str) -> tuple[pd.DataFrame, "pd.Series[str]"]:
    """Distinct pairs of `mirna` and `term`, and the terms' names."""
    relation = RELATIONS["mirna-mrna"] if kind == "genes" else MIRNA_DISEASE

    def work(transaction: Transaction) -> tuple[pd.DataFrame, "pd.Series[str]"]:
        graph = subgraphs.graph(transaction, [relation])
        if relation not in graph.edges:
            raise NotReadyError(f"The graph has no {relation} link. Run `mirlink load human`.")
        edges = graph.edges[relation]
        if kind == "predicted":
            saved_runs.live(transaction, relation)
            edges = leading(transaction, relation, PREDICTED_TOP)
        return edges, graph.nodes[relation.tail]["name"]

    edges, titles = workspace.database.read(work)
    links = pd.DataFrame({"mirna": genes(workspace, edges["head"]), "term": edges["tail"]})
    # No list can hold a family, so none belongs in the background.
    families = [g for g in set(links["mirna"]) if workspace.resolver.resolve("mirna", g).candidates]
    return links[~links["mirna"].isin(families)].drop_duplicates(), titles


def _genes(
    workspace: Workspace, names: Sequence[str], linked: set[str], kind: str, draft: Draft
) -> set[str]:
    """The names that resolve, and those in no vocabulary that the graph has links for."""
    meant, fates = {}, []
    for name in names:
        found = workspace.resolver.resolve("mirna", name[: lookup.MAX_TYPED_LENGTH])
        if found.node is None or (found.reason and found.node not in linked):
            fates.append(f"left out ({found.reason})")
        else:
            fates.append(
                "counted once with an earlier name of its gene" if found.node in meant else ""
            )
            meant[found.node] = name
    draft.report_each(kind, pd.Series(fates, list(names), dtype="str"))
    return set(meant)
