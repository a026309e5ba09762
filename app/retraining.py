"""What a job does, in its own process: reload, train if anything changed, publish if it is good."""

import hashlib
import json
import logging
import sys
from dataclasses import replace
from typing import Any

from mirlink import export, jobs, learning, reloading, runs, training
from mirlink.core.errors import MirlinkError
from mirlink.core.schema import TASKS
from mirlink.cypher.predictions import live_run
from mirlink.jobs import Job
from mirlink.workspace import Workspace

log = logging.getLogger("mirlink")


def retrain(workspace: Workspace, job: Job) -> None:
    reloaded = reloading.Reloaded()
    try:
        with runs.turn(workspace):
            if job.schedule:
                reloaded = reloading.reload_changed(workspace)
            job = _train_if_changed(workspace, job)
    except (MirlinkError, OSError) as error:
        job = replace(job, outcome="failed", reason=str(error))
    outcome = "failed" if reloaded.faults and job.outcome == "skipped" else job.outcome
    reason = " ".join([*reloaded.faults, *reloaded.notes, job.reason])
    log.info("%s: %s", outcome, reason)
    jobs.finish(workspace, job, outcome, reason)


def _train_if_changed(workspace: Workspace, job: Job) -> Job:
    asked = job.training
    options = training.TrainOptions(
        TASKS[asked.task], asked.model, asked.seed, asked.device, gated=True
    )
    log.info("Reading the graph")
    snapshot = export.snapshot(workspace)
    fingerprint = snapshot.graph.fingerprint()
    inputs = _digest({"task": asked.task, "fingerprint": fingerprint, **learning.settings(options)})
    live = workspace.database.read(lambda transaction: live_run(transaction, options.task))
    unchanged = "The graph and the settings are unchanged since"
    if live and _digest(live.facts) == inputs:
        return replace(job, outcome="skipped", reason=f"{unchanged} the live run, {live.run}.")
    # Training again would repeat a rejection, or undo someone's choice of another run.
    judged = (j for j in jobs.history(workspace) if j.inputs and j.training == asked)
    last = next(judged, None)
    if last and last.inputs == inputs and (live or last.outcome == "rejected"):
        fate = "rejected" if last.outcome == "rejected" else "replaced since"
        reason = f"{unchanged} the run {last.run}, which was {fate}."
        return replace(job, outcome="skipped", reason=reason)
    trained = training.train(workspace, options, snapshot)
    outcome: jobs.Outcome = "published" if trained.verdict.passed else "rejected"
    return replace(
        job, outcome=outcome, reason=trained.verdict.reason, run=trained.run, inputs=inputs
    )


def _digest(facts: dict[str, Any]) -> str:
    deciding = [facts[key] for key in ("task", "fingerprint", "model", "config", "seed")]
    return hashlib.sha256(json.dumps(deciding, sort_keys=True).encode()).hexdigest()[:16]


if __name__ == "__main__":
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    with Workspace() as opened:
        retrain(opened, jobs.read(opened, sys.argv[1]))
