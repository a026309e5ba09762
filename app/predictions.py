"""The published run's rankings."""

import logging
from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from mirlink import naming, runs
from mirlink.core.errors import InputError
from mirlink.core.graph import Graph
from mirlink.core.schema import TASKS, Node, Relation, spelled, task_of
from mirlink.cypher import export, nodes, predictions
from mirlink.cypher.database import Transaction
from mirlink.workspace import Workspace

log = logging.getLogger(__name__)

TOP_FOR_TAIL = 100
TOP_FOR_HEAD = 20
HYPOTHESES = "Scores are research hypotheses, not findings."


def predict(
    workspace: Workspace, kind: str, name: str, top: int = 20, specific: bool = False
) -> pd.DataFrame:
    """A node's best candidates: by score or, if `specific`, by their lift over popularity."""
    task = task_of(kind)
    node = naming.find(workspace, name, [kind])
    side, other, other_kind = (
        ("head", "tail", task.tail) if kind == task.head else ("tail", "head", task.head)
    )
    run, known = workspace.database.read(lambda t: (runs.live(t, task), nodes.known(t, task, node)))
    rows = runs.named(workspace, run.run).table("scores", **{side: node.id})
    if rows.empty:
        raise InputError(_why_unranked(node, known))
    rows = rows[~rows[other].isin(known["id"])]
    rows = rows.sort_values(["lift" if specific else "score", "rank"], ascending=[False, True])
    # Spare rows make up for nodes that have left the graph since the run.
    wanted = rows[other].head(2 * top + 100).tolist()
    partners = workspace.database.read(lambda t: nodes.by_ids(t, other_kind, wanted))
    names = {side: {node.id: node.name}, other: {partner.id: partner.name for partner in partners}}
    for line in trust(run.facts, node, len(known)):
        log.info("%s", line)
    return _presented(
        rows[rows[other].isin(names[other].keys())].head(top), task, names["head"], names["tail"]
    )


def predict_all(workspace: Workspace, task: Relation, top: int | None = None) -> pd.DataFrame:
    """Every pair that is not known, or the `top` of each disease or drug."""
    run, graph = workspace.database.read(lambda t: (runs.live(t, task), export.graph(t, [task])))
    rows = _still_open(runs.named(workspace, run.run).table("scores"), graph, task)
    if top:
        rows = rows.groupby("tail", observed=True).head(top)
    heads, tails = (graph.nodes[kind]["name"].to_dict() for kind in (task.head, task.tail))
    return _presented(rows, task, heads, tails)


def shortlisting(
    blocks: Iterable[pd.DataFrame], shortlist: list[pd.DataFrame]
) -> Iterator[pd.DataFrame]:
    """Pass the blocks of all scores on, and gather in `shortlist` the rows to publish."""
    best_of_heads = None
    for block in blocks:
        shortlist.append(block[block["rank"] <= TOP_FOR_TAIL])
        contenders = block
        if best_of_heads is not None:
            bars = best_of_heads.groupby("head", observed=False)["score"].agg(["min", "size"])
            bar = bars["min"].where(bars["size"] == TOP_FOR_HEAD, -1).to_numpy()
            contenders = pd.concat(
                [best_of_heads, block[block["score"] > bar[block["head"].cat.codes]]]
            )
        ordered = contenders.sort_values("score", ascending=False, kind="stable")
        best_of_heads = ordered.groupby("head", observed=True).head(TOP_FOR_HEAD)
        yield block
    if best_of_heads is not None:
        shortlist.append(best_of_heads[best_of_heads["rank"] > TOP_FOR_TAIL])


def publish(workspace: Workspace, name: str) -> None:
    """Swap a saved run's predictions in, leaving out pairs that have become known meanwhile."""
    run = runs.named(workspace, name)
    facts, shortlist = run.facts(), run.table("shortlist")
    task = TASKS[facts["task"]]
    live = predictions.LiveRun(
        name, facts["model"], {k: v for k, v in facts.items() if k != "history"}
    )

    def work(transaction: Transaction) -> int:
        rows = _still_open(shortlist, export.graph(transaction, [task]), task)
        predictions.swap(transaction, task, live, rows)
        return len(rows)

    log.info("Published %s PREDICTED edges", f"{workspace.database.write(work):,}")


def trust(facts: dict[str, Any], node: Node, known: int) -> list[str]:
    """What a reader of a node's ranking should know, in sentences."""
    task = TASKS[facts["task"]]
    partner = spelled(task.tail if node.type == task.head else task.head)
    lines = [f"{HYPOTHESES} {score_meaning(facts)}"]
    if not known:
        lines.append(
            f"Cold start: no {partner} is known for {node.name}, so this ranking rests on what "
            "else is known of it, and leans on popularity."
        )
    rows = [
        row for row in facts["recovery"] if int(row["known"].rstrip("+").split("-")[0]) <= known
    ]
    peers = {row["model"]: row for row in rows if row["known"] == rows[-1]["known"]}
    if node.type == task.tail and peers and (known == 0) == (rows[-1]["known"] == "0"):
        ours, baseline = peers[facts["model"]], peers["popularity"]
        lines.append(
            f"For {spelled(task.tail)}s with {ours['known']} known {partner}s, the top 20 held "
            f"{ours['top20']:.0%} of the held-out links (popularity: {baseline['top20']:.0%})."
        )
    return lines


def score_meaning(facts: dict[str, Any]) -> str:
    if facts["protocol"] == "temporal":
        return "A score is the chance that the link is reported while the known links grow by a quarter."
    return "A score is the chance that a pair like this was one of the 10% of links held out in testing."


def _why_unranked(node: Node, known: pd.DataFrame) -> str:
    if len(known):
        return f"{node.name} has no candidates in the published run. If it is new, run `mirlink train`."
    return (
        f"The published run had nothing to go on for {node.name}, so it has no ranking. "
        "Load edges that name it, if you have not yet, and run `mirlink train`."
    )


def _still_open(rows: pd.DataFrame, graph: Graph, task: Relation) -> pd.DataFrame:
    """The rows whose nodes are still in the graph, and whose pair is still not known."""
    if task not in graph.edges:
        raise InputError(f"The graph no longer has any {task} link.")
    pairs, known = (
        pd.MultiIndex.from_frame(t[["head", "tail"]]) for t in (rows, graph.edges[task])
    )
    held = rows["head"].isin(graph.nodes[task.head].index) & rows["tail"].isin(
        graph.nodes[task.tail].index
    )
    return rows[held & ~pairs.isin(known)]


def _presented(
    rows: pd.DataFrame, task: Relation, heads: dict[Any, str], tails: dict[Any, str]
) -> pd.DataFrame:
    table = rows.rename(columns={"head": task.head, "tail": task.tail}).reset_index(drop=True)
    table.insert(2, f"{task.head}_name", table[task.head].map(heads))
    table.insert(3, f"{task.tail}_name", table[task.tail].map(tails))
    return table
