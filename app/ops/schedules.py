"""The workspace's schedules. They are plain JSON, so they survive restarts and are no pickle."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from zoneinfo import ZoneInfo

import pandas as pd
from filelock import FileLock

from mirlink.core import cron, disk
from mirlink.core.errors import InputError
from mirlink.ops import jobs
from mirlink.ops.jobs import Job, Training
from mirlink.workspace import Workspace

FILE = "schedules.json"
NO_WORKER = "No worker is running. Run `mirlink schedule run`, or `mirlink serve --schedule`."
_HEARTBEAT = "worker.alive"
_SILENT_SECONDS = 60
_COLUMNS = [
    *("id", "cron", "timezone", "next_run", "task", "model", "seed", "device"),
    *("last_run", "last_outcome", "last_reason"),
]


@dataclass(frozen=True)
class Schedule:
    cron: str
    timezone: str
    training: Training
    id: str = field(default_factory=lambda: secrets.token_hex(3))
    served_until: str = field(default_factory=jobs.now)
    """Every firing up to this time has had its job."""

    @property
    def next_run(self) -> datetime:
        """In the past, if a job was missed."""
        return cron.next_after(self.cron, self.timezone, datetime.fromisoformat(self.served_until))


def held(workspace: Workspace) -> dict[str, Schedule]:
    path = workspace.settings.home / FILE
    return {
        fields["id"]: Schedule(**fields | {"training": Training(**fields["training"])})
        for fields in (disk.read_json(path) if path.exists() else [])
    }


def add(workspace: Workspace, expression: str, timezone: str | None, training: Training) -> str:
    """In the machine's time zone, unless another is given. Returns the schedule's id."""
    zone = timezone or cron.local_timezone()
    schedule = Schedule(" ".join(expression.split()), zone, training)
    _ = schedule.next_run
    with _editing(workspace) as schedules:
        schedules[schedule.id] = schedule
    return schedule.id


def remove(workspace: Workspace, key: str) -> None:
    with _editing(workspace) as schedules:
        if schedules.pop(key, None) is None:
            raise InputError(f"There is no schedule {key!r}. `mirlink schedule list` gives them.")


def mark_served(workspace: Workspace, key: str, until: str) -> None:
    with _editing(workspace) as schedules:
        if key in schedules:
            schedules[key] = replace(schedules[key], served_until=until)


def listing(workspace: Workspace) -> pd.DataFrame:
    """A row for each schedule, with how its last job ended."""
    latest = _last_jobs(workspace)
    rows = []
    for schedule in held(workspace).values():
        row = vars(schedule) | vars(schedule.training)
        row["next_run"] = schedule.next_run.astimezone(ZoneInfo(schedule.timezone)).isoformat()
        if job := latest.get(schedule.id):
            row |= {"last_run": job.started_at, "last_outcome": job.outcome}
            row["last_reason"] = job.reason
        rows.append(row)
    return pd.DataFrame(rows, columns=_COLUMNS)


def troubles(workspace: Workspace) -> list[Job]:
    """The schedules' last jobs, where they have left the predictions behind the data."""
    return [job for job in _last_jobs(workspace).values() if job.stale]


def beat(workspace: Workspace) -> None:
    (workspace.folder() / _HEARTBEAT).touch()


def has_worker(workspace: Workspace) -> bool:
    path = workspace.settings.home / _HEARTBEAT
    return path.exists() and time.time() - path.stat().st_mtime < _SILENT_SECONDS


def _last_jobs(workspace: Workspace) -> dict[str, Job]:
    """By schedule, for those that have had one."""
    keys, history = held(workspace).keys(), jobs.history(workspace)
    latest: dict[str, Job] = {}
    while len(latest) < len(keys) and (job := next(history, None)):
        if job.schedule and job.schedule in keys:
            latest.setdefault(job.schedule, job)
    return latest


@contextmanager
def _editing(workspace: Workspace) -> Iterator[dict[str, Schedule]]:
    path = workspace.folder() / FILE
    with FileLock(f"{path}.lock"):
        schedules = held(workspace)
        yield schedules
        disk.write_json(path, [asdict(schedule) for schedule in schedules.values()])
