"""Retraining jobs. Each runs in a process of its own, and leaves a record and a log."""

import secrets
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import pandas as pd
from filelock import FileLock, Timeout

from mirlink.core import disk
from mirlink.core.errors import InputError
from mirlink.workspace import Workspace

Outcome = Literal["running", "published", "rejected", "skipped", "failed", "interrupted"]

KEPT = 1000
_RECENT = 10
_MAX_HOURS = 24
_LOG_LINES = 12
_STARTING = threading.Lock()


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _new_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{secrets.token_hex(1)}"


@dataclass(frozen=True)
class Training:
    """What a job trains, as on the command line."""

    task: str = "mirna-disease"
    model: str = "mirlink"
    seed: int = 0
    device: str = "auto"


@dataclass(frozen=True)
class Job:
    training: Training
    schedule: str | None = None
    """None for a job that someone started from the dashboard."""
    id: str = field(default_factory=_new_id)
    started_at: str = field(default_factory=now)
    finished_at: str | None = None
    outcome: Outcome = "running"
    reason: str = ""
    run: str | None = None
    repeats_rejection: bool = False

    @property
    def stale(self) -> bool:
        return self.repeats_rejection or self.outcome in ("rejected", "failed", "interrupted")

    @property
    def summary(self) -> str:
        when = self.started_at[:16].replace("T", " at ")
        return f"The retraining of {when} UTC: {self.outcome}. {self.reason}"


def run(workspace: Workspace, job: Job, recorded: threading.Event | None = None) -> Job:
    """Run a job to its end. Its lock, held meanwhile, tells a running job from a dead one."""
    with FileLock(_file(workspace, job.id, "lock")):
        _prune(workspace)
        record(workspace, job)
        if recorded:
            recorded.set()
        cause = _execute(workspace, job.id)
        job = read(workspace, job.id)
        if job.outcome == "running":
            job = finish(workspace, job, "failed", f"The training process {cause}")
    return job


def start(workspace: Workspace, job: Job) -> None:
    """Likewise, but return as soon as the job is on record. It is refused while another runs."""
    workspace.folder("jobs")
    recorded = threading.Event()
    thread = threading.Thread(target=run, args=(workspace, job, recorded), daemon=True)
    with _STARTING:
        if running(workspace):
            raise InputError("A training is running already.")
        thread.start()
        while thread.is_alive() and not recorded.wait(0.05):
            pass


def working(workspace: Workspace, key: str) -> FileLock:
    """The job's process holds this, since it can outlive the one that started it."""
    return FileLock(_file(workspace, key, "process.lock"))


def record(workspace: Workspace, job: Job) -> None:
    disk.write_json(_file(workspace, job.id, "json"), asdict(job))


def finish(workspace: Workspace, job: Job, outcome: Outcome, reason: str) -> Job:
    job = replace(job, outcome=outcome, reason=reason, finished_at=now())
    record(workspace, job)
    return job


def read(workspace: Workspace, key: str) -> Job:
    fields = disk.read_json(workspace.settings.home / "jobs" / f"{key}.json")
    return Job(**fields | {"training": Training(**fields["training"])})


def history(workspace: Workspace, latest: int = KEPT) -> Iterator[Job]:
    """The newest first, each read when it is reached."""
    files = _records(workspace)[:latest]
    return (_settled(workspace, read(workspace, file.stem)) for file in files)


def running(workspace: Workspace) -> Job | None:
    return next((job for job in history(workspace, _RECENT) if job.outcome == "running"), None)


def table(jobs: Iterable[Job]) -> pd.DataFrame:
    columns = ["id", "schedule", "started_at", "finished_at", "model", "outcome", "run", "reason"]
    return pd.DataFrame([vars(job) | vars(job.training) for job in jobs], columns=columns)


def progress(workspace: Workspace, key: str) -> list[str]:
    """The last lines of a job's log."""
    log = _file(workspace, key, "log")
    return log.read_text(errors="replace").splitlines()[-_LOG_LINES:] if log.exists() else []


def _execute(workspace: Workspace, key: str) -> str:
    """Returns how the process ended, in case it could not say so itself."""
    with _file(workspace, key, "log").open("w") as log:
        try:
            status = subprocess.run(
                [sys.executable, "-P", "-m", "mirlink.ops.job_process", key],
                env=workspace.settings.environment(),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                timeout=_MAX_HOURS * 3600,
            ).returncode
        except subprocess.TimeoutExpired:
            return f"was stopped after {_MAX_HOURS} hours."
    last = "".join(progress(workspace, key)[-1:])
    return "was killed, perhaps for memory." if status < 0 else f"stopped: {last}"


def _settled(workspace: Workspace, job: Job) -> Job:
    if job.outcome != "running":
        return job
    try:
        with (
            FileLock(_file(workspace, job.id, "lock"), blocking=False),
            working(workspace, job.id).acquire(blocking=False),
        ):
            job = read(workspace, job.id)
    except Timeout:
        return job
    reason = "The process that started it was stopped. What was published before stays."
    return replace(job, outcome="interrupted", reason=reason) if job.outcome == "running" else job


def _prune(workspace: Workspace) -> None:
    for old in _records(workspace)[KEPT:]:
        for file in old.parent.glob(f"{old.stem}.*"):
            file.unlink(missing_ok=True)


def _records(workspace: Workspace) -> list[Path]:
    return sorted((workspace.settings.home / "jobs").glob("[0-9]*.json"), reverse=True)


def _file(workspace: Workspace, key: str, ending: str) -> Path:
    return workspace.folder("jobs") / f"{key}.{ending}"
