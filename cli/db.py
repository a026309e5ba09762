"""`mirlink db`."""

import sys
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from mirlink.cli.common import format_option, notify, show, workspace
from mirlink.core.errors import InputError

if TYPE_CHECKING:
    from mirlink.workspace import Workspace


@click.group()
def db() -> None:
    """Start, stop, inspect or empty the database."""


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
    place = opened.settings.own_server.uri if opened.settings.own_server else opened.settings.home
    if not yes:
        if not sys.stdin.isatty():
            raise InputError(f"This deletes mirlink's graph in {place}. Add --yes to go ahead.")
        click.confirm(f"Delete mirlink's graph in {place}?", abort=True, err=True)
    opened.reset()
    notify("The database is empty.")


def _show_status(opened: "Workspace", style: str) -> None:
    import pandas as pd

    show(pd.DataFrame([asdict(opened.server_status())]), style)
