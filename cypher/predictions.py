"""PREDICTED edges, and the record of which run they are from."""

import json
from dataclasses import dataclass

import pandas as pd

from mirlink.core.schema import LABELS, Node, Relation
from mirlink.cypher.database import Transaction, pattern


@dataclass(frozen=True)
class LiveRun:
    run: str
    model: str
    fingerprint: str
    metrics: list[dict[str, float | str]]
    """The model's and popularity's, on held-out edges."""


def live_run(transaction: Transaction, task: Relation) -> LiveRun | None:
    rows = transaction.rows(
        "MATCH (r:Mirlink {id: $key}) RETURN r.run, r.model, r.fingerprint, r.metrics",
        key=f"run:{task}",
    )
    for run, model, fingerprint, metrics in rows:
        return LiveRun(run, model, fingerprint, json.loads(metrics))
    return None


def swap(transaction: Transaction, task: Relation, run: LiveRun, rows: pd.DataFrame) -> None:
    """Replace a task's predictions with `rows`: `head`, `tail`, `score` and `rank`."""
    transaction.rows(f"MATCH {pattern(task, 'PREDICTED')} DELETE edge")
    by_tail = [
        [tail, *(group[column].tolist() for column in ("head", "score", "rank"))]
        for tail, group in rows.groupby("tail", observed=True)
    ]
    transaction.for_each(
        by_tail,
        f"""MATCH (tail:{LABELS[task.tail]} {{id: row[0]}})
        UNWIND range(0, size(row[1]) - 1) AS i
        MATCH (head:{LABELS[task.head]} {{id: row[1][i]}})
        CREATE (head)-[:PREDICTED {{score: row[2][i], rank: row[3][i], run: $run, model: $model}}]
            ->(tail)""",
        run=run.run,
        model=run.model,
    )
    transaction.rows(
        "MERGE (record:Mirlink {id: $key}) SET record:MirlinkRun, record += $run",
        key=f"run:{task}",
        run={**vars(run), "task": task.name, "metrics": json.dumps(run.metrics)},
    )


def ranking(transaction: Transaction, task: Relation, node: Node) -> pd.DataFrame:
    """A node's published predictions: `head`, `tail`, `score`, `rank` and both names."""
    side = "head" if node.type == task.head else "tail"
    return transaction.table(
        f"""MATCH {pattern(task, "PREDICTED")} WHERE {side}.id = $key
        RETURN head.id AS head, tail.id AS tail, edge.score AS score, edge.rank AS rank,
               head.name AS head_name, tail.name AS tail_name""",
        key=node.id,
    )
