"""PREDICTED edges, and the record of which run they are from."""

import json
from dataclasses import dataclass
from typing import Any

import pandas as pd

from mirlink.core.schema import LABELS, Node, Relation
from mirlink.cypher.database import Transaction, pattern, sides

PROPERTIES = ("score", "rank", "popularity_rank", "stability", "novelty", "cold_start")
"""Those of a PREDICTED edge, beside `run` and `model`."""


@dataclass(frozen=True)
class LiveRun:
    run: str
    model: str
    facts: dict[str, Any]
    """The run's record, so that whoever has the database can judge its predictions."""


def live_run(transaction: Transaction, task: Relation) -> LiveRun | None:
    rows = transaction.rows(
        "MATCH (r:Mirlink {id: $key}) RETURN r.run, r.model, r.facts", key=f"run:{task}"
    )
    return next((LiveRun(run, model, json.loads(facts)) for run, model, facts in rows), None)


def swap(transaction: Transaction, task: Relation, run: LiveRun, rows: pd.DataFrame) -> None:
    """Replace a task's predictions with `rows`: `head`, `tail` and the `PROPERTIES`."""
    transaction.rows(f"MATCH {pattern(task, 'PREDICTED')} DELETE edge")
    given = [name for name in PROPERTIES if rows[name].notna().any()]
    columns = {name: rows[name].to_numpy() for name in ("head", *given)}
    by_tail = [
        {"tail": tail} | {name: values[places].tolist() for name, values in columns.items()}
        for tail, places in rows.groupby("tail", observed=True).indices.items()
    ]
    values = ", ".join(f"{name}: row.{name}[i]" for name in given)
    transaction.for_each(
        by_tail,
        f"""MATCH (tail:{LABELS[task.tail]} {{id: row.tail}})
        UNWIND range(0, size(row.head) - 1) AS i
        MATCH (head:{LABELS[task.head]} {{id: row.head[i]}})
        CREATE (head)-[:PREDICTED {{{values}, run: $run, model: $model}}]->(tail)""",
        run=run.run,
        model=run.model,
    )
    transaction.rows(
        "MERGE (record:Mirlink {id: $key}) SET record:MirlinkRun, record += $run",
        key=f"run:{task}",
        run={**vars(run), "task": task.name, "facts": json.dumps(run.facts)},
    )


def ranking(transaction: Transaction, task: Relation, node: Node) -> pd.DataFrame:
    """A node's published predictions, the best first: the partner's `id`, `name` and the rest."""
    this, other = sides(task, node)
    return transaction.table(
        f"""MATCH {pattern(task, "PREDICTED")} WHERE {this}.id = $key
        RETURN {other}.id AS id, {other}.name AS name,
               {", ".join(f"edge.{name} AS {name}" for name in PROPERTIES)}
        ORDER BY score DESC, rank, id""",
        key=node.id,
    )
