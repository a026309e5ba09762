"""`mirlink db`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mirlink.cli.common import confirm, format_option, notify, show, workspace

if TYPE_CHECKING:
    from mirlink.workspace import Workspace


@click.group()
def db() -> None:
    """Start, stop, inspect, empty, back up or restore the database."""


@db.command()
@click.option(
    "--port", type=click.IntRange(1, 65535), help="[default: the last one, or any free one]"
)
@format_option
def start(port: int | None, style: str) -> None:
    """Start the managed server. Any command that needs it does so too."""
    opened = workspace()
    opened.start_server(port)
    _show_status(opened, style)


@db.command()
@format_option
def stop(style: str) -> None:
    """Stop the managed server."""
    opened = workspace()
    opened.stop_server()
    _show_status(opened, style)


@db.command()
@format_option
def status(style: str) -> None:
    """Say whether the server runs, and where."""
    _show_status(workspace(), style)


@db.command()
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
def reset(yes: bool) -> None:
    """Delete the graph and its predictions. Saved runs stay."""
    opened = workspace()
    confirm(f"Delete mirlink's graph in {_place(opened)}?", yes)
    opened.reset()
    notify("The database is empty.")


@db.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Save the graph, its evidence, the runs and the schedules in a new file."""
    from mirlink.ops import backups

    backups.back_up(workspace(), file)
    notify(f"Saved {file} ({file.stat().st_size / 1e6:,.1f} MB).")


@db.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--yes", "-y", is_flag=True, help="Replace what the workspace holds, without asking.")
def restore(file: Path, yes: bool) -> None:
    """Restore a backup. If the workspace is not empty, this asks first."""
    from mirlink.ops import backups

    opened = workspace()
    backups.restore(opened, file, lambda held: confirm(f"Replace {held} in {_place(opened)}?", yes))
    notify(f"Restored {file}.")


def _place(opened: "Workspace") -> object:
    return opened.settings.own_server.uri if opened.settings.own_server else opened.settings.home


def _show_status(opened: "Workspace", style: str) -> None:
    import pandas as pd

    show(pd.DataFrame([asdict(opened.server_status())]), style)


COMMANDS = [db]
