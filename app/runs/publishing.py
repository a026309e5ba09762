"""Making a run the live one."""

import logging
import shutil
from pathlib import Path

from mirlink.core import disk
from mirlink.core.errors import InputError
from mirlink.core.schema import Relation
from mirlink.cypher import predicted
from mirlink.cypher.database import Transaction
from mirlink.cypher.subgraphs import graph as read_graph
from mirlink.graph import export
from mirlink.runs import saved_runs
from mirlink.runs.run_folder import Run
from mirlink.workspace import Workspace

log = logging.getLogger(__name__)


def publish(
    workspace: Workspace, name: str, rolling_back: bool = False, chosen_on: str = ""
) -> None:
    """Swap a saved run's predictions in, leaving out pairs that have become known meanwhile."""
    with saved_runs.holding(workspace):
        run = saved_runs.existing(workspace, name)
        record, shortlist = run.record(), run.table("shortlist")
        task = record.relation

        def work(transaction: Transaction) -> int:
            rows = saved_runs.still_open(shortlist, read_graph(transaction, [task]), task)
            if len(rows) * 2 < len(shortlist):
                raise InputError(
                    f"Only {len(rows):,} of the {len(shortlist):,} predictions of {name} fit this "
                    "graph, so it was trained on another. Nothing was changed. Run `mirlink train`."
                )
            live = predicted.live_run(transaction, task)
            history = [live.record.run, *live.earlier][rolling_back:] if live else []
            earlier = [other for other in history if other != name][: saved_runs.KEPT]
            predicted.swap(transaction, task, name, record.model, rows)
            predicted.set_live(transaction, predicted.LiveRun(record, earlier, chosen_on))
            return len(rows)

        log.info("Published %s PREDICTED edges of %s", f"{workspace.database.write(work):,}", name)


def promote(workspace: Workspace, name: str, rolling_back: bool = False) -> list[str]:
    """Publish an earlier run. Returns what its user should know."""
    record = saved_runs.existing(workspace, name).record()
    warnings = [] if record.gate.passed else [record.gate.reason]
    fingerprint = export.to_graph(workspace).fingerprint()
    if fingerprint != record.fingerprint:
        warnings.append(
            "The graph has changed since this run was trained. Pairs that have become known are "
            "left out, and new nodes have no predictions. `mirlink train` learns from it as it is."
        )
    publish(workspace, name, rolling_back, fingerprint)
    return warnings


def rollback(workspace: Workspace, task: Relation) -> tuple[str, list[str]]:
    """Go back to the run that was live before this one. Returns its name, and any warnings."""
    with saved_runs.holding(workspace):
        live = workspace.database.read(lambda transaction: saved_runs.live(transaction, task))
        for name in live.earlier:
            if saved_runs.named(workspace, name).folder.exists():
                return name, promote(workspace, name, rolling_back=True)
    raise InputError(f"No run that was published before {live.record.run} is kept, so it stays.")


def adopt(workspace: Workspace, folder: Path) -> str:
    """Copy a run that was trained elsewhere into the workspace. Returns its name."""
    theirs = Run(folder)
    files, ours = theirs.verified_files(), saved_runs.named(workspace, theirs.record().run)
    with saved_runs.turn(workspace):
        if not ours.folder.exists():
            with disk.drafted(ours.folder) as draft:
                draft.mkdir()
                for file in files:
                    shutil.copyfile(file, draft / file.name)
    return ours.name
