"""PREDICTED edges, and the record of which run they are from."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from msgspec.structs import replace

from mirlink.core.run_record import RunRecord
from mirlink.core.schema import LABELS, TASKS, Relation
from mirlink.cypher.database import Transaction, own, pattern

PROPERTIES = ("score", "rank", "popularity_rank", "stability", "novelty", "cold_start")
"""Those of a PREDICTED edge, beside `run` and `model`."""


@dataclass(frozen=True)
class LiveRun:
    """The published run of one task."""

    record: RunRecord
    """Kept in the graph, so that whoever has the database can judge the predictions."""
    earlier: list[str]
    """The runs that were published before it, the latest first."""
    chosen_on: str = ""
    """If a person promoted it, the fingerprint of the graph at that time."""


def live_run(transaction: Transaction, task: Relation) -> LiveRun | None:
    statement = "MATCH (r:Mirlink {id: $key}) RETURN r.facts, r.earlier, r.chosen_on"
    for record, earlier, chosen_on in transaction.rows(statement, key=f"run:{task}"):
        return LiveRun(RunRecord.from_json(record), earlier, chosen_on)
    return None


def live_runs(transaction: Transaction) -> dict[Relation, LiveRun]:
    return {task: run for task in TASKS.values() if (run := live_run(transaction, task))}


def set_live(transaction: Transaction, live: LiveRun) -> None:
    record = replace(live.record, history=[], files={})
    named = {"run": record.run, "model": record.model, "task": record.task}
    transaction.rows(
        "MERGE (record:Mirlink {id: $key}) SET record:MirlinkRun, record += $run",
        key=f"run:{record.task}",
        run=named
        | {"facts": record.to_json(), "earlier": live.earlier, "chosen_on": live.chosen_on},
    )


def swap(
    transaction: Transaction,
    task: Relation,
    run: str,
    model: str,
    rows: pd.DataFrame,
    rewrite: bool = True,
) -> None:
    """Replace a task's predictions with `rows`: `head`, `tail` and the `PROPERTIES`.

    Most pairs stay from run to run, and rewriting an edge costs a quarter of replacing it.
    Without `rewrite`, those are left as they are.
    """
    [[heads, tails]] = transaction.rows(
        f"""MATCH {pattern(task, "PREDICTED")} WHERE {own("head", "tail")}
        RETURN collect(head.id), collect(tail.id)"""
    )
    stored = pd.DataFrame({"head": heads, "tail": tails}, dtype="str")
    old, new = (pd.MultiIndex.from_frame(t[["head", "tail"]].astype("str")) for t in (stored, rows))
    given = [name for name in PROPERTIES if rows[name].notna().any()]
    stays, rows = new.isin(old), rows[["head", "tail", *given]]
    values = ", ".join(f"{name}: row.{name}[i]" for name in PROPERTIES)
    values = f"{{{values}, run: $run, model: $model}}"
    tail, head = f"(tail:{LABELS[task.tail]} {{id: row.tail}})", LABELS[task.head]
    listed = f"""MATCH {tail}<-[edge:PREDICTED]-(head:{head})
        WITH row, edge, row.head[head.id] AS i WHERE i IS NOT NULL"""
    created = f"""MATCH {tail} UNWIND keys(row.head) AS key
        MATCH (head:{head} {{id: key}}) WITH *, row.head[key] AS i
        CREATE (head)-[:PREDICTED {values}]->(tail)"""
    for pairs, statement in (
        (stored[~old.isin(new)], f"{listed} DELETE edge"),
        (rows[stays & rewrite], f"{listed} SET edge += {values}"),
        (rows[~stays], created),
    ):
        transaction.for_each(_by_tail(pairs), statement, len(pairs), run=run, model=model)


def _by_tail(pairs: pd.DataFrame) -> list[dict[str, Any]]:
    """For each tail a list for each column, and as `head` each head's place in those lists."""
    columns = {name: pairs[name].to_numpy() for name in pairs.columns.drop("tail")}
    return [
        {name: values[places].tolist() for name, values in columns.items()}
        | {"tail": tail, "head": {key: i for i, key in enumerate(columns["head"][places])}}
        for tail, places in pairs.groupby("tail", observed=True).indices.items()
    ]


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
        *("node", "node_name", "id", "name", *PROPERTIES),
        keys=keys,
        top=top,
    )


def leading(transaction: Transaction, task: Relation, top: int) -> pd.DataFrame:
    """`head` and `tail` of the pairs up to this rank that are neither cold starts nor now known."""
    [[heads, tails]] = transaction.rows(
        f"""MATCH {pattern(task, "PREDICTED")}
        WHERE edge.rank <= $top AND NOT edge.cold_start AND NOT (head)-[:{task.type}]->(tail)
        RETURN collect(head.id), collect(tail.id)""",
        top=top,
    )
    return pd.DataFrame({"head": heads, "tail": tails}, dtype="str")
