"""The workspace's runs. The database says which are published."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec
import pandas as pd
from filelock import FileLock, Timeout

from mirlink.core import disk
from mirlink.core.errors import InputError, NotReadyError
from mirlink.core.graph import Graph
from mirlink.core.run_record import METRICS, RunRecord
from mirlink.core.schema import Relation
from mirlink.cypher import predicted, subgraphs
from mirlink.cypher.database import Transaction
from mirlink.runs import methods_section
from mirlink.runs.run_folder import NAME, Run
from mirlink.workspace import Workspace

log = logging.getLogger(__name__)

KEPT = 10
"""Each task keeps this many of its newest runs, and the live one and the one before it."""
_COLUMNS = [
    *("run", "model", "status", "task", "finished_at", "seed", "fingerprint", "protocol"),
    *METRICS,
    *(f"popularity_{name}" for name in METRICS),
]


def named(workspace: Workspace, name: str) -> Run:
    if not NAME.fullmatch(name):
        raise InputError(f"{name!r} is not the name of a run. `mirlink runs list` gives them.")
    return Run(workspace.settings.home / "runs" / name)


def existing(workspace: Workspace, name: str) -> Run:
    run = named(workspace, name)
    if not run.folder.exists():
        raise InputError(f"This workspace has no run {name}. `mirlink runs list` gives its runs.")
    return run


def saved(workspace: Workspace) -> dict[Run, RunRecord]:
    """Each run with its record, the newest first."""
    folders = (workspace.settings.home / "runs").glob("*")
    records = {}
    for run in (Run(folder) for folder in folders if NAME.fullmatch(folder.name)):
        try:
            records[run] = run.record()
        except (InputError, FileNotFoundError) as error:
            log.warning("Leaving a run aside: %s", error)
    return dict(sorted(records.items(), key=lambda entry: entry[1].finished_at, reverse=True))


def published(workspace: Workspace) -> dict[Relation, predicted.LiveRun]:
    """The published run of each task that has one."""
    return workspace.database.read(predicted.live_runs, empty_ok=True)


def live(transaction: Transaction, task: Relation) -> predicted.LiveRun:
    run = predicted.live_run(transaction, task)
    if run is None:
        raise NotReadyError(f"No run is published for {task}. Run `mirlink train --task {task}`.")
    return run


def listing(workspace: Workspace) -> pd.DataFrame:
    """A row for each run, with its metrics beside popularity's, without twin names if it had any.

    Its `status` is `published`, `previous` (what a rollback restores), `rejected` or `saved`.
    """
    statuses = _live_and_previous(workspace)
    rows = [_row(record, statuses) for record in saved(workspace).values()]
    return pd.DataFrame(rows, columns=_COLUMNS)


def details(workspace: Workspace, name: str) -> dict[str, Any]:
    """A run's row of the listing, and its whole record."""
    record = existing(workspace, name).record()
    row = _row(record, _live_and_previous(workspace))
    stored: dict[str, Any] = msgspec.to_builtins(record)
    return row | stored | {"methods": methods_section.paragraph(record)}


@contextmanager
def turn(workspace: Workspace) -> Iterator[None]:
    """Whoever adds a run holds this, so two trainings never overlap and any draft is a dead one."""
    folder = workspace.folder("runs")
    lock = FileLock(folder / ".training.lock", is_singleton=True)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        log.info("Waiting for another training in this workspace to end")
        lock.acquire()
    try:
        disk.sweep(folder)
        yield
    finally:
        lock.release()


def holding(workspace: Workspace) -> FileLock:
    """While this is held, no run is published or pruned."""
    return FileLock(workspace.folder("runs") / ".publishing.lock", is_singleton=True)


def prune(workspace: Workspace) -> None:
    with holding(workspace):
        table = listing(workspace)
        spared = table["status"].isin(["published", "previous"])
        for name in table["run"][(table.groupby("task").cumcount() >= KEPT) & ~spared]:
            log.info("Pruning the run %s, since %d newer ones are kept", name, KEPT)
            disk.discard(named(workspace, name).folder)


def _row(record: RunRecord, statuses: dict[str, str]) -> dict[str, Any]:
    otherwise = "rejected" if record.rejected else "saved"
    row = msgspec.structs.asdict(record) | {"status": statuses.get(record.run, otherwise)}
    for name, (ours, popularity) in record.headline().items():
        row |= {name: ours, f"popularity_{name}": popularity}
    return {column: row[column] for column in _COLUMNS}


def _live_and_previous(workspace: Workspace) -> dict[str, str]:
    runs = published(workspace).values()
    previous = {name: "previous" for live in runs for name in live.earlier[:1]}
    return previous | {live.record.run: "published" for live in runs}


def known_pairs(graph: Graph, task: Relation) -> pd.DataFrame:
    """The links of a run's task, which the graph may have lost since."""
    if task not in graph.edges:
        raise InputError(f"The graph no longer has any {task} link.")
    return graph.edges[task]


def still_open(rows: pd.DataFrame, graph: Graph, task: Relation) -> pd.DataFrame:
    """The rows whose nodes are still in the graph, and whose pair is still not known."""
    pairs, known = (
        pd.MultiIndex.from_frame(t[["head", "tail"]]) for t in (rows, known_pairs(graph, task))
    )
    heads, tails = graph.nodes[task.head].index, graph.nodes[task.tail].index
    return rows[rows["head"].isin(heads) & rows["tail"].isin(tails) & ~pairs.isin(known)]


def reopen(workspace: Workspace, transaction: Transaction, task: Relation) -> None:
    """Once links are withdrawn, put back the live run's predictions that they had displaced."""
    live = predicted.live_run(transaction, task)
    if live and (run := named(workspace, live.record.run)).folder.exists():
        graph = subgraphs.graph(transaction, [task])
        if task in graph.edges:
            rows = still_open(run.table("shortlist"), graph, task)
            predicted.swap(transaction, task, run.name, live.record.model, rows, rewrite=False)
