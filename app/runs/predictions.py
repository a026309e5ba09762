"""The published run's rankings, read from its table of all scores."""

import logging
from typing import Any

import pandas as pd

from mirlink.core.errors import InputError
from mirlink.core.node import Node
from mirlink.core.run_record import RunRecord
from mirlink.core.schema import TOP_FOR_TAIL, Relation, task_of
from mirlink.cypher import nodes, predicted, subgraphs
from mirlink.cypher.database import Transaction, sides
from mirlink.graph import lookup
from mirlink.runs import caveats, saved_runs
from mirlink.workspace import Workspace

log = logging.getLogger(__name__)


def predict(
    workspace: Workspace, kind: str, name: str, top: int = 20, specific: bool = False
) -> pd.DataFrame:
    """A node's best candidates: by score or, if `specific`, by their lift over popularity."""
    _require_places(top)
    task = task_of(kind)
    node = lookup.find(workspace, name, [kind])
    side, other = sides(task, node)

    def work(transaction: Transaction) -> tuple[RunRecord, list[str], list[str]]:
        run = saved_runs.live(transaction, task).record
        known = nodes.partners(transaction, task, node)
        return run, known, caveats.advice(transaction, run, node, len(known), specific)

    run, known, advice = workspace.database.read(work)
    files = saved_runs.named(workspace, run.run)
    # A head's scores are spread over the whole file, so its best few have a table of their own.
    rows = files.table("heads", head=node.id) if side == "head" and not specific else None
    if rows is None or (~rows[other].isin(known)).sum() < top:
        rows = files.table("scores", **{side: node.id})
    if rows.empty:
        raise InputError(
            f"The published run ranks nothing for {node.name}. If it is new, run `mirlink train`."
        )
    rows = rows[~rows[other].isin(known)]
    rows = rows.sort_values(["lift" if specific else "score", "rank"], ascending=[False, True])
    # Spare rows make up for nodes that have left the graph since the run.
    wanted = rows[other].head(2 * top + 100).tolist()
    partners = workspace.database.read(lambda t: nodes.by_ids(t, task.other(kind), wanted))
    names = {side: {node.id: node.name}, other: {partner.id: partner.name for partner in partners}}
    for line in advice:
        log.info("%s", line)
    return _presented(
        rows[rows[other].isin(names[other].keys())].head(top), task, names["head"], names["tail"]
    )


def predict_all(workspace: Workspace, task: Relation, top: int | None = None) -> pd.DataFrame:
    """Every pair that is not known, or the `top` of each disease or drug."""
    _require_places(top)
    run, graph = workspace.database.read(
        lambda t: (saved_runs.live(t, task).record, subgraphs.graph(t, [task]))
    )
    rows = saved_runs.still_open(saved_runs.named(workspace, run.run).table("scores"), graph, task)
    if top:
        rows = rows.groupby("tail", observed=True).head(top)
    heads, tails = (graph.nodes[kind]["name"].to_dict() for kind in (task.head, task.tail))
    return _presented(rows, task, heads, tails)


def published(workspace: Workspace, kind: str, keys: list[str], top: int) -> pd.DataFrame:
    """The best PREDICTED edges of each of the nodes with these ids."""
    task = task_of(kind)

    def work(transaction: Transaction) -> pd.DataFrame:
        # Past these places a node has only the edges that are on its partners' lists.
        live = predicted.live_run(transaction, task)
        places = live.record.head_top if live and kind == task.head else TOP_FOR_TAIL
        return predicted.ranking(transaction, task, kind, keys, min(top, places))

    return workspace.database.read(work)


def advice(workspace: Workspace, run: RunRecord, node: Node, specific: bool = False) -> list[str]:
    """What a reader of this node's ranking should know."""

    def work(transaction: Transaction) -> list[str]:
        known = nodes.partners(transaction, run.relation, node)
        return caveats.advice(transaction, run, node, len(known), specific)

    return workspace.database.read(work)


def _require_places(top: int | None) -> None:
    if top is not None and top < 1:
        raise InputError("A list has at least one place.")


def _presented(
    rows: pd.DataFrame, task: Relation, heads: dict[Any, str], tails: dict[Any, str]
) -> pd.DataFrame:
    table = rows.rename(columns={"head": task.head, "tail": task.tail}).reset_index(drop=True)
    table.insert(2, f"{task.head}_name", table[task.head].map(heads))
    table.insert(3, f"{task.tail}_name", table[task.tail].map(tails))
    return table
