"""The sources, loading a file, and retraining."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from dash import dcc, html

from mirlink.core.errors import InputError
from mirlink.core.graph import Identity
from mirlink.core.schema import RELATIONS, TASKS, task_named
from mirlink.dashboard import forms
from mirlink.dashboard.page import Page
from mirlink.dashboard.parts import Content, card, columns, folded, link, message, note, notes
from mirlink.dashboard.view import View, address
from mirlink.ingest import loading, uploads
from mirlink.ingest.user_files import FileOptions
from mirlink.ops import jobs, schedules
from mirlink.workspace import Workspace

_MODELS = ("mirlink", "couplemda", "gonnmda", "mignn2cds")
_SEPARATORS = {
    "": "find it",
    "tab": "tab",
    ",": "comma",
    ";": "semicolon",
    "|": "bar",
    " ": "space",
}
_FINE_POINTS = ("columns", "header", "separator", "sheet", "encoding")
_POLL_MILLISECONDS = 1500


def load(workspace: Workspace, view: View) -> str:
    added, removed = _load(workspace, view, dry_run=False).report[["added", "removed"]].sum()
    return address("/data", added=added, removed=removed)


def retrain(workspace: Workspace, view: View) -> str:
    training = jobs.Training(task_named(view["task"]).name, view["model"])
    if training.model not in _MODELS:
        raise InputError(f"Choose a model from: {', '.join(_MODELS)}.")
    jobs.start(workspace, jobs.Job(training))
    return "/data"


def show(page: Page) -> Content:
    page.title, view = "Data", page.view
    sources = loading.sources(page.workspace)
    loaded = None
    if view["added"].isdigit() and view["removed"].isdigit():
        loaded = message(
            f"Loaded: {view['added']} pairs added and {view['removed']} removed. "
            "Retrain to have the predictions learn from them.",
            "good",
        )
    shown = ["source", "relation", "pairs", "version", "changed_at"]
    return [
        html.H1("Data"),
        loaded,
        columns(_own_edges(page), _training(page)),
        _dry_run(page) if view["file"] else None,
        card(
            "Sources",
            page.table("sources", sources, shown)
            if len(sources)
            else message("Nothing is loaded. Run `mirlink load human`, or choose a file above."),
        ),
        _schedules(page),
    ]


def progress(workspace: Workspace) -> Content:
    """The running job's latest lines, or None once it has ended."""
    if job := jobs.running(workspace):
        lines = jobs.progress(workspace, job.id) or ["Starting"]
        return [html.Progress(), html.Pre("\n".join(lines), role="log")]
    return None


def _own_edges(page: Page) -> Content:
    view = page.view
    relations = {"": "from a provider's columns"} | {name: name for name in sorted(RELATIONS)}
    fine_points = folded(
        "If the file is misread",
        html.Div(
            [
                forms.text(view, "columns", "--columns", "miRNA,Disease or 2,1"),
                forms.select(
                    view, "header", "--header", {"": "find out", "yes": "yes", "no": "no"}
                ),
                forms.select(view, "separator", "--separator", _SEPARATORS),
                forms.text(view, "sheet", "--sheet"),
                forms.text(view, "encoding", "--encoding"),
            ],
            className="fields",
        ),
        open=any(view[name] for name in _FINE_POINTS),
    )
    return card(
        "Load edges",
        note(
            "A new release of HMDD or another provider, or your own two columns of names, as CSV, "
            "TSV, xlsx or Parquet. You see a dry run before anything changes."
        ),
        forms.form(
            forms.upload(page.workspace, view, "file", "File"),
            forms.select(view, "relation", "Relation", relations),
            forms.text(view, "source", "Source", "by default, the file's name"),
            fine_points,
        ),
    )


def _dry_run(page: Page) -> Content:
    parts, skipped = [], None
    with page.faults() as faults, _notices() as notices:
        try:
            trial = _load(page.workspace, page.view, dry_run=True)
        except loading.NothingLoadedError as error:
            skipped = error.skipped
            raise
        skipped = trial.skipped
        parts = [page.table("report", trial.report), forms.form(button="Load it", action="load")]
    if skipped is not None and len(skipped):
        parts += [html.H3("Skipped rows"), page.table("skipped", skipped.drop(columns="file"))]
    return card("Dry run", *faults, notes(notices), *parts)


def _load(workspace: Workspace, view: View, dry_run: bool) -> loading.Loaded:
    fields = ("relation", "source", "sheet", "separator", "encoding", "columns")
    options = FileOptions.typed(
        header=view.flag("header"), **{name: view[name] or None for name in fields}
    )
    identity = workspace.database.state().identity or Identity.RESOLVED
    path = uploads.find(workspace, view["file"])
    return loading.load_file(workspace, path, options, identity, dry_run)


@contextmanager
def _notices() -> Iterator[list[str]]:
    """What the command line would print, from this thread alone."""
    lines: list[str] = []
    thread, logger = threading.get_ident(), logging.getLogger("mirlink")

    class Collector(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.thread == thread:
                lines.append(record.getMessage())

    logger.addHandler(collector := Collector())
    try:
        yield lines
    finally:
        logger.removeHandler(collector)


def _training(page: Page) -> Content:
    view, running = page.view, progress(page.workspace)
    if running:
        poll = dcc.Interval({"poll": "job"}, interval=_POLL_MILLISECONDS)
        return card(
            "Retraining",
            note("It runs in a process of its own, so you can leave this page."),
            html.Div(running, id={"progress": "job"}),
            poll,
        )
    latest = [
        message(
            job.summary,
            {"published": "good", "skipped": "info"}.get(job.outcome, "bad"),
        )
        for job in jobs.history(page.workspace, 1)
    ]
    return card(
        "Retrain",
        note(
            "The new run goes live only if it beats popularity and is not clearly worse than the "
            "live one. It takes a few minutes."
        ),
        forms.form(
            forms.select(view, "task", "Task", {name: name for name in TASKS}),
            forms.select(view, "model", "Model", {name: name for name in _MODELS}),
            button="Retrain",
            action="retrain",
        ),
        *latest,
        beside=link("What changed", "/models/changes"),
    )


def _schedules(page: Page) -> Content:
    planned, done = schedules.listing(page.workspace), jobs.table(jobs.history(page.workspace))
    parts = [message("None yet. Add one: `mirlink schedule add --cron @weekly`.")]
    if len(planned):
        shown = ["id", "cron", "timezone", "next_run", "task", "model", "last_outcome"]
        idle = None if schedules.has_worker(page.workspace) else message(schedules.NO_WORKER, "bad")
        parts = [idle, page.table("schedules", planned, shown)]
    if len(done):
        shown = ["started_at", "schedule", "outcome", "run", "reason"]
        parts += [html.H3("Jobs"), page.table("jobs", done, shown)]
    return card("Schedules", *parts)
