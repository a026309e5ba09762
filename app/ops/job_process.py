"""What a job does, in its own process: reload, train if anything changed, publish if it is good."""

import logging
import sys
import time
from dataclasses import replace
from typing import Any

from mirlink.core.errors import MirlinkError
from mirlink.core.schema import TASKS
from mirlink.cypher.predicted import live_run
from mirlink.graph import export
from mirlink.ingest import reloading
from mirlink.ops import jobs
from mirlink.ops.jobs import Job
from mirlink.runs import saved_runs, snapshot_to_run, train_and_publish
from mirlink.workspace import Workspace

log = logging.getLogger("mirlink")

_SERVER_SECONDS = 600


def retrain(workspace: Workspace, job: Job) -> None:
    reloaded = reloading.Reloaded()
    try:
        _await_own_server(workspace)
        with saved_runs.turn(workspace):
            if job.schedule:
                reloaded = reloading.reload_changed(workspace)
            job = _train_if_changed(workspace, job)
    except (MirlinkError, OSError) as error:
        job = replace(job, outcome="failed", reason=str(error))
    outcome = "failed" if reloaded.faults and job.outcome == "skipped" else job.outcome
    reason = " ".join([*reloaded.faults, *reloaded.notes, job.reason])
    log.info("%s: %s", outcome, reason)
    jobs.finish(workspace, job, outcome, reason)


def _await_own_server(workspace: Workspace) -> None:
    """After a reboot, a missed job is due before Neo4j is up."""
    deadline = time.monotonic() + _SERVER_SECONDS
    while workspace.settings.own_server and time.monotonic() < deadline:
        if workspace.server_status().running:
            return
        log.info("Waiting for Neo4j")
        time.sleep(10)


def _train_if_changed(workspace: Workspace, job: Job) -> Job:
    asked = job.training
    options = train_and_publish.TrainOptions(
        TASKS[asked.task], asked.model, asked.seed, asked.device, gated=True
    )
    log.info("Reading the graph")
    snapshot = export.snapshot(workspace)
    fingerprint = snapshot.graph.fingerprint()
    inputs = _deciding(
        {"task": asked.task, "fingerprint": fingerprint, **snapshot_to_run.settings(options)}
    )
    live = workspace.database.read(lambda transaction: live_run(transaction, options.task))
    unchanged = "The graph and the settings are unchanged since"
    if live and _deciding(live.facts) == inputs:
        return replace(job, outcome="skipped", reason=f"{unchanged} the live run, {live.run}.")
    # Training again would repeat a rejection, or undo someone's choice of another run.
    for facts in saved_runs.saved(workspace).values():
        rejected = saved_runs.was_rejected(facts)
        if _deciding(facts) == inputs and (rejected or (live and live.chosen_on == fingerprint)):
            fate = "rejected" if rejected else "replaced by hand"
            reason = f"{unchanged} the run {facts['run']}, which was {fate}."
            return replace(job, outcome="skipped", reason=reason, repeats_rejection=rejected)
    trained = train_and_publish.train(workspace, options, snapshot)
    outcome: jobs.Outcome = "rejected" if trained.status == "rejected" else "published"
    return replace(job, outcome=outcome, reason=trained.verdict.reason, run=trained.run)


def _deciding(facts: dict[str, Any]) -> list[Any]:
    return [facts[key] for key in ("task", "fingerprint", "model", "config", "seed")]


if __name__ == "__main__":
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    with Workspace() as opened, jobs.working(opened, sys.argv[1]):
        retrain(opened, jobs.read(opened, sys.argv[1]))
