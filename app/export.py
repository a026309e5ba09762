"""The stored graph, as tables and as PyG data."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

from mirlink import naming
from mirlink.core.errors import DownloadError
from mirlink.core.graph import Graph, Identity
from mirlink.core.schema import RELATIONS, relation_named
from mirlink.cypher import export, store
from mirlink.cypher.database import Transaction
from mirlink.loaders import example
from mirlink.loaders.attributes import annotate
from mirlink.workspace import Workspace

if TYPE_CHECKING:
    from torch_geometric.data import HeteroData

log = logging.getLogger(__name__)

_EXPORT_SECONDS = 1800


def to_graph(
    workspace: Workspace, relations: Sequence[str] = (), around: Sequence[str] = (), hops: int = 2
) -> Graph:
    """These relations (by default all), in whole or within so many hops of the nodes `around`."""
    chosen = [relation_named(name) for name in relations] or list(RELATIONS.values())
    seeds = [naming.find(workspace, name) for name in around]

    def work(transaction: Transaction) -> Graph:
        within = export.neighbourhood(transaction, chosen, seeds, hops) if seeds else None
        return export.graph(transaction, chosen, within)

    return workspace.database.read(work, _EXPORT_SECONDS)


def to_pyg(
    workspace: Workspace, relations: Sequence[str] = (), around: Sequence[str] = (), hops: int = 2
) -> "HeteroData":
    from mirlink.gnn import data

    return data.to_pyg(to_graph(workspace, relations, around, hops))


def for_models(workspace: Workspace) -> Graph:
    """The whole graph, with what the vocabularies know of its nodes."""
    graph = to_graph(workspace)
    if workspace.database.read(is_example):
        return annotate(graph, None)
    try:
        return annotate(graph, workspace.resolver)
    except DownloadError as error:
        if workspace.database.state().identity is Identity.RESOLVED:
            raise
        log.warning(
            "%s\nGoing on without sequences, the disease tree and the check for twin names.", error
        )
        return annotate(graph, None)


def is_example(transaction: Transaction) -> bool:
    return any(origin.dataset == example.SOURCE for origin in store.origins(transaction))
