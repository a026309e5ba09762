"""`mirlink runs`, `export` and `publish`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from mirlink.cli.common import format_option, notify, show, task_option, workspace
from mirlink.core import disk
from mirlink.core.schema import TASKS

if TYPE_CHECKING:
    from mirlink.workspace import Workspace

_BRIEF = ("run", "model", "status", "task", "auc", "popularity_auc", "mrr", "popularity_mrr")


@click.group()
def runs() -> None:
    """List, compare, promote and roll back runs."""


@runs.command("list")
@format_option
def list_runs(style: str) -> None:
    """Show the saved runs, the newest first, with their test metrics beside popularity's."""
    from mirlink.runs.saved_runs import listing

    show(listing(workspace()), style, _BRIEF)


@runs.command("show")
@click.argument("run")
@format_option
def show_run(run: str, style: str) -> None:
    """Show a run's record."""
    import pandas as pd

    from mirlink.runs.saved_runs import details

    facts = details(workspace(), run)
    if style != "table":
        show(pd.DataFrame([facts]), style)
        return
    shown = {key: value for key, value in facts.items() if not isinstance(value, list | dict)}
    shown["gate"] = facts["gate"]["reason"]
    for key in ("config", "versions"):
        shown[key] = ", ".join(f"{name}={value}" for name, value in facts[key].items())
    shown["sources"] = "; ".join(dict.fromkeys(source["version"] for source in facts["sources"]))
    show(pd.DataFrame(shown.items(), columns=["fact", "value"]), style)


@runs.command()
@click.argument("before", metavar="A")
@click.argument("after", metavar="B")
@click.option("--top", default=20, show_default=True, help="The length of each list.")
@click.option("--disease", "--drug", "only", metavar="NAME", help="Only this one's list.")
@format_option
def diff(before: str, after: str, top: int, only: str | None, style: str) -> None:
    """Show what entered and left each top list from A to B, and what of A's is now known."""
    from mirlink.runs import run_diff

    rows = run_diff.diff(workspace(), before, after, top, only)
    show(rows, style, ["change", *rows.columns[3:]])
    notify(", ".join(f"{(rows['change'] == kind).sum():,} {kind}" for kind in run_diff.KINDS))


@runs.command()
@click.argument("run")
@format_option
def promote(run: str, style: str) -> None:
    """Publish a saved run."""
    from mirlink.runs import publishing

    opened = workspace()
    _show_published(opened, run, publishing.promote(opened, run), style)


@runs.command()
@task_option
@format_option
def rollback(task: str, style: str) -> None:
    """Publish again the run that was live before this one."""
    from mirlink.runs import publishing

    opened = workspace()
    _show_published(opened, *publishing.rollback(opened, TASKS[task]), style)


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def export(file: Path) -> None:
    """Save a snapshot of the graph, for `train --snapshot` on a host with no database."""
    from mirlink.graph.export import snapshot

    disk.require_new(file)
    taken = snapshot(workspace())
    taken.save(file)
    notify(f"Saved {sum(map(len, taken.graph.edges.values())):,} edges in {file}.")


@click.command()
@click.argument(
    "folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@format_option
def publish(folder: Path, style: str) -> None:
    """Copy in a run that `train --snapshot` made, and publish it."""
    from mirlink.runs import publishing
    from mirlink.runs.saved_runs import prune

    opened = workspace()
    run = publishing.adopt(opened, folder)
    _show_published(opened, run, publishing.promote(opened, run), style)
    prune(opened)


def _show_published(opened: "Workspace", run: str, warnings: list[str], style: str) -> None:
    from mirlink.runs.saved_runs import listing

    for warning in warnings:
        notify(f"Take care: {warning}")
    rows = listing(opened)
    show(rows[rows["run"] == run], style, _BRIEF)


COMMANDS = [runs, export, publish]
