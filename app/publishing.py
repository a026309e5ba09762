"""Which of a run's scores become PREDICTED edges, and swapping them in."""

import logging

import pandas as pd

from mirlink import runs
from mirlink.core.errors import InputError
from mirlink.core.graph import Graph
from mirlink.core.schema import TASKS, Relation
from mirlink.cypher import export, predictions
from mirlink.cypher.database import Transaction
from mirlink.workspace import Workspace

log = logging.getLogger(__name__)

TOP_FOR_TAIL = 100
TOP_FOR_HEAD = 20
_COLD_EDGES = 150_000
"""Tails with no known link share about this many, with 10 to 100 each. A whole disease tree at
100 each would be a million edges, more than one transaction holds in the default heap."""


class Shortlist:
    """Gathers the rows to publish while the blocks of all scores go by."""

    def __init__(self, cold_tails: "pd.Index[str]") -> None:
        self._cold_tails = cold_tails
        self._cold_top = min(max(_COLD_EDGES // max(len(cold_tails), 1), 10), TOP_FOR_TAIL)
        self._of_tails: list[pd.DataFrame] = []
        self._of_heads: pd.DataFrame | None = None

    def sift(self, block: pd.DataFrame) -> pd.DataFrame:
        top = block[block["rank"] <= TOP_FOR_TAIL]
        self._of_tails.append(
            top[(top["rank"] <= self._cold_top) | ~top["tail"].isin(self._cold_tails)]
        )
        contenders = block
        if self._of_heads is not None:
            held = self._of_heads.groupby("head", observed=False)["score"].agg(["min", "size"])
            bar = held["min"].where(held["size"] == TOP_FOR_HEAD, -1).to_numpy()
            contenders = pd.concat(
                [self._of_heads, block[block["score"] > bar[block["head"].cat.codes]]]
            )
        ordered = contenders.sort_values("score", ascending=False, kind="stable")
        self._of_heads = ordered.groupby("head", observed=True).head(TOP_FOR_HEAD)
        return block

    def rows(self) -> pd.DataFrame:
        return pd.concat([*self._of_tails, self._of_heads]).drop_duplicates(["head", "tail"])


def publish(workspace: Workspace, name: str) -> None:
    """Swap a saved run's predictions in, leaving out pairs that have become known meanwhile."""
    run = runs.named(workspace, name)
    facts, shortlist = run.facts(), run.table("shortlist")
    task = TASKS[facts["task"]]
    del facts["history"]

    def work(transaction: Transaction) -> int:
        rows = still_open(shortlist, export.graph(transaction, [task]), task)
        predictions.swap(transaction, task, predictions.LiveRun(name, facts["model"], facts), rows)
        return len(rows)

    log.info("Published %s PREDICTED edges", f"{workspace.database.write(work):,}")


def still_open(rows: pd.DataFrame, graph: Graph, task: Relation) -> pd.DataFrame:
    """The rows whose nodes are still in the graph, and whose pair is still not known."""
    if task not in graph.edges:
        raise InputError(f"The graph no longer has any {task} link.")
    pairs, known = (
        pd.MultiIndex.from_frame(t[["head", "tail"]]) for t in (rows, graph.edges[task])
    )
    heads, tails = graph.nodes[task.head].index, graph.nodes[task.tail].index
    return rows[rows["head"].isin(heads) & rows["tail"].isin(tails) & ~pairs.isin(known)]
