"""PREDICTED edges, and the record of which run they are from."""

import json
from dataclasses import dataclass
from typing import Any

import pandas as pd

from mirlink.core.schema import LABELS, TASKS, Relation
from mirlink.cypher.database import Transaction, own, pattern

PROPERTIES = ("score", "rank", "popularity_rank", "stability", "novelty", "cold_start")
"""Those of a PREDICTED edge, beside `run` and `model`."""


@dataclass(frozen=True)
class LiveRun:
    run: str
    model: str
    facts: dict[str, Any]
    """The run's record, so that whoever has the database can judge its predictions."""
    earlier: list[str]
    """The runs that were published before it, the latest first."""
    chosen_on: str = ""
    """If a person promoted it, the fingerprint of the graph at that time."""


def live_run(transaction: Transaction, task: Relation) -> LiveRun | None:
    statement = (
        "MATCH (r:Mirlink {id: $key}) RETURN r.run, r.model, r.facts, r.earlier, r.chosen_on"
    )
    for run, model, facts, *history in transaction.rows(statement, key=f"run:{task}"):
        return LiveRun(run, model, json.loads(facts), *history)
    return None


def live_runs(transaction: Transaction) -> dict[Relation, LiveRun]:
    return {task: run for task in TASKS.values() if (run := live_run(transaction, task))}


def swap(transaction: Transaction, task: Relation, run: LiveRun, rows: pd.DataFrame) -> None:
    """Replace a task's predictions with `rows`: `head`, `tail` and the `PROPERTIES`."""
    transaction.rows(f"MATCH {pattern(task, 'PREDICTED')} WHERE {own('head', 'tail')} DELETE edge")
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


def ranking(
    transaction: Transaction, task: Relation, kind: str, keys: list[str], top: int
) -> pd.DataFrame:
    """The `top` published predictions of each of these nodes, the best first."""
    partner = f"(partner:{LABELS[task.other(kind)]})"
    return transaction.table(
        f"""MATCH (node:{LABELS[kind]}) WHERE node.id IN $keys
        CALL {{
            WITH node MATCH (node)-[edge:PREDICTED]-{partner}
            RETURN edge, partner ORDER BY edge.score DESC, edge.rank, partner.id LIMIT $top
        }}
        RETURN node.id AS node, node.name AS node_name, partner.id AS id, partner.name AS name,
               {", ".join(f"edge.{name} AS {name}" for name in PROPERTIES)}
        ORDER BY score DESC, rank, id""",
        keys=keys,
        top=top,
    )
