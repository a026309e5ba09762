"""`mirlink shortlist` and `compare`."""

import click

COMMANDS: list[click.Command] = []
