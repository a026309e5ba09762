"""What a scheduled job does, through the real worker."""

import json
from datetime import UTC, datetime, timedelta

import psutil
import pytest

from mirlink.core import disk
from mirlink.core.graph import Identity
from mirlink.core.schema import MIRNA_DISEASE
from mirlink.graph import export
from mirlink.ingest import loading, reloading, user_files
from mirlink.ops import retrainings, schedules, worker
from mirlink.ops.retrainings import Retraining, Training
from mirlink.runs import publishing, run_list, train_and_publish
from mirlink.workspace import Workspace

from support.workspaces import add_edges, dump, eventually, published, settings_for

MODEL = "mirlink:epochs=4,encoder=false"


@pytest.fixture
def lab(example_workspace):
    yield example_workspace
    for key in schedules.held(example_workspace):
        schedules.remove(example_workspace, key)
    for file in example_workspace.folder("jobs").iterdir():
        file.unlink()


def test_schedules_on_the_command_line(lab, cli):
    [added] = cli.rows("schedule", "add", "--cron", "0 3 * * 0", "--timezone", "Asia/Kolkata")
    next_run = datetime.fromisoformat(added["next_run"])
    assert (next_run.weekday(), next_run.hour, next_run.utcoffset().seconds) == (6, 3, 19_800)
    assert cli.rows("schedule", "list") == [added]
    assert "no time zone" in cli.error("schedule", "add", "--cron", "@daily", "--timezone", "../x")
    assert cli.run("schedule", "remove", added["id"]).returncode == 0
    assert "There is no schedule" in cli.error("schedule", "remove", added["id"])
    assert "Add one" in cli.error("schedule", "run", "--once")


def test_a_year_in_a_lab(lab, cli, tmp_path):
    release, options = tmp_path / "release.csv", user_files.FileOptions("mirna-mrna")

    def drop_in(pairs):
        rows = (f"example-mirna-{n % 150},example-mrna-{n % 101}\n" for n in range(pairs))
        release.write_text("mirna,gene\n" + "".join(rows))

    drop_in(300)
    loading.load_file(lab, release, options, Identity.AS_PUBLISHED)
    schedules.add(lab, "@yearly", "UTC", Training(model=MODEL))
    [first] = cli.rows("schedule", "run", "--once")
    assert (first["outcome"], published(lab)) == ("published", first["run"])

    drop_in(10)  # A copy that broke off.
    before, [job] = export.to_graph(lab).fingerprint(), worker.run_once(lab)
    assert job.outcome == "failed"
    assert "would withdraw 290 of the 300 pairs" in job.reason
    assert "unchanged since the live run" in job.reason
    assert export.to_graph(lab).fingerprint() == before

    drop_in(320)
    [job] = worker.run_once(lab)
    assert (job.outcome, published(lab)) == ("published", job.run)
    assert "20 pairs added" in job.reason

    publishing.rollback(lab, MIRNA_DISEASE)
    release.unlink()
    [job] = worker.run_once(lab)
    assert (job.outcome, published(lab)) == ("skipped", first["run"])
    assert "is gone; its edges stay" in job.reason
    [listed] = cli.rows("schedule", "list")
    assert (listed["last_outcome"], listed["last_reason"]) == ("skipped", job.reason)
    assert len(cli.rows("schedule", "history")) == 4


@pytest.mark.parametrize(
    ("model", "reason"),
    [("popularity", "no better than popularity"), ("dwpc:epochs=3", "clearly below")],
)
def test_the_gate_keeps_a_worse_model_out(lab, model, reason):
    live = train_and_publish.train(lab, train_and_publish.TrainOptions()).run
    trained = train_and_publish.train(lab, train_and_publish.TrainOptions(model=model, gated=True))
    assert reason in trained.gate.reason
    assert published(lab) == live
    assert run_list.listing(lab).table.set_index("run")["status"][trained.run] == "rejected"


def missed_for_a_week(lab):
    """A daily schedule, whose worker has been down."""
    hour = (datetime.now(UTC).hour + 12) % 24
    key = schedules.add(lab, f"0 {hour} * * *", "UTC", Training(model="popularity", seed=7))
    path = lab.settings.home / schedules.FILE
    [stored] = json.loads(path.read_text())
    stored["served_until"] = (datetime.now(UTC) - timedelta(7)).isoformat()
    path.write_text(json.dumps([stored]))
    return key


def test_missed_jobs_run_once_even_with_two_workers(lab, cli):
    with cli.running("schedule", "run"), cli.running("serve", "--port", "0", "--schedule"):
        eventually(lambda: schedules.has_worker(lab))
        key = missed_for_a_week(lab)
        eventually(lambda: schedules.held(lab)[key].next_run > datetime.now(UTC))
        [again] = worker.run_once(lab)  # It takes its turn after any that the workers wait for.
    assert [job.outcome for job in retrainings.of(lab).history()] == ["skipped", "rejected"]
    assert "which was rejected" in again.reason
    assert schedules.troubles(lab) == [again]


def test_a_failure_shows_for_as_long_as_it_is_a_schedules_last_word(tmp_path):
    lab, training = Workspace(settings_for(tmp_path)), Training()
    weekly, hourly = (schedules.add(lab, when, "UTC", training) for when in ("@weekly", "@hourly"))
    failed = retrainings.of(lab).finish(Retraining(training, weekly), "failed", "")
    retrainings.of(lab).finish(Retraining(training, hourly), "failed", "")
    for _ in range(100):
        retrainings.of(lab).finish(Retraining(training, hourly), "skipped", "")
    assert schedules.troubles(lab) == [failed]
    schedules.remove(lab, weekly)
    retrainings.of(lab).finish(Retraining(training, weekly), "failed", "")
    assert schedules.troubles(lab) == []


def test_a_worker_follows_a_schedule_that_a_restore_replaces(tmp_path, monkeypatch):
    monkeypatch.setattr(worker, "_SYNC_SECONDS", 0.1)
    lab, path = Workspace(settings_for(tmp_path)), tmp_path / schedules.FILE
    month = (datetime.now(UTC).month + 5) % 12 + 1
    key = schedules.add(lab, f"0 0 2 {month} *", "UTC", Training())
    scheduler = worker.start(lab)
    try:
        assert scheduler.get_job(key).next_run_time.day == 2
        disk.write_json(path, [disk.read_json(path)[0] | {"cron": f"0 0 1 {month} *"}])
        eventually(lambda: scheduler.get_job(key).next_run_time.day == 1)
    finally:
        scheduler.shutdown()


def test_a_killed_job_is_recorded_and_a_killed_workers_job_is_run_again(lab, cli):
    key = missed_for_a_week(lab)
    for victim in ("worker", "job"):
        with cli.running("schedule", "run") as process:
            children = psutil.Process(process.pid).children
            [job] = eventually(lambda: [c for c in children() if "-m" in c.cmdline()])  # noqa: B023
            if victim == "worker":
                process.kill()
                process.wait()
            job.kill()
            if victim == "job":
                eventually(lambda: schedules.held(lab)[key].next_run > datetime.now(UTC))
    failed, interrupted = retrainings.of(lab).history()
    assert (failed.outcome, interrupted.outcome) == ("failed", "interrupted")
    assert "was killed" in failed.reason


def test_other_data_under_the_same_file_name_does_not_replace_a_small_source(lab, tmp_path):
    add_edges(lab, tmp_path / "screen.csv", "mirna,disease\nm1,d1\nm2,d2\n")
    (tmp_path / "screen.csv").write_text("mirna,disease\nm3,d3\n")
    before = dump(lab)
    [fault] = reloading.reload_changed(lab).faults
    assert "would withdraw 2 of the 2 pairs" in fault
    assert dump(lab) == before
