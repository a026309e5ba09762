"""The stored graph, as tables and as PyG data."""

import json
import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

from mirlink.core.errors import DownloadError
from mirlink.core.graph import Graph, Identity
from mirlink.core.schema import RELATIONS, relation_named
from mirlink.core.snapshot import Snapshot
from mirlink.cypher import store, subgraphs
from mirlink.cypher.database import LONG_SECONDS, Transaction
from mirlink.graph import lookup
from mirlink.loaders.datasets import example
from mirlink.loaders.vocabularies.attributes import annotate
from mirlink.workspace import Workspace

if TYPE_CHECKING:
    from torch_geometric.data import HeteroData

log = logging.getLogger(__name__)


def to_graph(
    workspace: Workspace, relations: Sequence[str] = (), around: Sequence[str] = (), hops: int = 2
) -> Graph:
    """Read these relations (by default all), whole or within so many hops of nodes `around`."""
    chosen = [relation_named(name) for name in relations] or list(RELATIONS.values())
    seeds = [node for name in around for node in lookup.find_forms(workspace, name)]

    def work(transaction: Transaction) -> Graph:
        within = subgraphs.neighbourhood(transaction, chosen, seeds, hops) if seeds else None
        return subgraphs.graph(transaction, chosen, within)

    return workspace.database.read(work, LONG_SECONDS)


def to_pyg(
    workspace: Workspace, relations: Sequence[str] = (), around: Sequence[str] = (), hops: int = 2
) -> "HeteroData":
    from mirlink.gnn.graph import pyg

    return pyg.to_pyg(to_graph(workspace, relations, around, hops))


def snapshot(workspace: Workspace) -> Snapshot:
    def work(transaction: Transaction) -> Snapshot:
        graph = subgraphs.graph(transaction, list(RELATIONS.values()))
        sources = store.sources(transaction).query("tier == 'known'")
        sources = sources[["source", "relation", "pairs", "version"]]
        described = json.loads(sources.to_json(orient="records"))
        return Snapshot(annotated(workspace, transaction, graph), described)

    return workspace.database.read(work, LONG_SECONDS)


def for_models(workspace: Workspace) -> Graph:
    """The whole graph, with what the vocabularies know of its nodes."""
    return snapshot(workspace).graph


def annotated(workspace: Workspace, transaction: Transaction, graph: Graph) -> Graph:
    """Add to the graph's nodes what the vocabularies know of them."""
    if is_example(transaction):
        return annotate(graph, None)
    try:
        return annotate(graph, workspace.resolver)
    except DownloadError as error:
        if transaction.state.identity is Identity.RESOLVED:
            raise
        log.warning(
            "%s\nGoing on without sequences, the disease tree and the check for twin names.", error
        )
        return annotate(graph, None)


def is_example(transaction: Transaction) -> bool:
    return any(origin.dataset == example.SOURCE for origin in store.origins(transaction))
