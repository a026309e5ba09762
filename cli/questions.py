"""`mirlink query`, `known`, `evidence`, `metapaths` and `paths`."""

import json
from typing import Any

import click

from mirlink.cli.common import F, format_option, present, show, workspace
from mirlink.core.errors import InputError


def _choosing_paths(command: F) -> F:
    """The arguments that make up a `PathQuery`, under its fields' names."""
    parameters = [
        click.argument("start", metavar="NODE"),
        click.argument("end", metavar="[NODE]", required=False),
        click.option(
            "--metapath",
            "metapaths",
            multiple=True,
            help="Such as mirna-lncrna-mrna-disease. May be repeated.",
        ),
        click.option("--through", metavar="NODE", help="Only paths through this node."),
        click.option(
            "--all",
            "every",
            is_flag=True,
            help="Every metapath of 2 or 3 hops that the schema allows.",
        ),
    ]
    for parameter in reversed(parameters):
        command = parameter(command)
    return command


@click.command()
@click.argument("cypher")
@click.option(
    "--param",
    "parameters",
    multiple=True,
    metavar="K=V",
    help="V is read as JSON if it is that, else as text.",
)
@format_option
def query(cypher: str, parameters: tuple[str, ...], style: str) -> None:
    """Run a Cypher query that only reads."""
    from mirlink.graph import browsing

    show(browsing.query(workspace(), cypher, dict(map(_parameter, parameters))), style)


@click.command()
@click.argument("name", metavar="NODE")
@click.option("--relation", help="Only this one, such as mirna-disease.")
@click.option("--subtypes", is_flag=True, help="For a disease, with the links of its subtypes.")
@format_option
def known(name: str, relation: str | None, subtypes: bool, style: str) -> None:
    """List a node's known links with their sources and PMIDs, the best documented first."""
    from mirlink.graph import known_links

    found = known_links.known(workspace(), name, relation, subtypes)
    sparse = known_links.filled_columns(found.table)
    brief = [*["node_name"] * subtypes, "link", "type", "name", "papers", *sparse]
    present(found, style, [*brief, "sources", "pmids"])


@click.command()
@click.argument("first", metavar="NODE")
@click.argument("second", metavar="NODE")
@click.option("--subtypes", is_flag=True, help="For a disease, with the reports on its subtypes.")
@format_option
def evidence(first: str, second: str, subtypes: bool, style: str) -> None:
    """Show each report on a pair: its paper, year, arm, direction, effect and sentence."""
    from mirlink.core.reports import REPORT_COLUMNS
    from mirlink.graph import known_links

    found = known_links.evidence(workspace(), first, second, subtypes)
    present(found, style, [*["disease_name"] * subtypes, *REPORT_COLUMNS])


@click.command()
@_choosing_paths
@format_option
def metapaths(style: str, **chosen: Any) -> None:
    """Count the instances of each metapath between two nodes, or from one."""
    from mirlink.graph import path_search

    show(
        path_search.count_metapaths(workspace(), path_search.PathQuery(**chosen)),
        style,
    )


@click.command()
@_choosing_paths
@click.option("--limit", default=50, show_default=True)
@format_option
def paths(limit: int, style: str, **chosen: Any) -> None:
    """List paths between two nodes, or from one, those through hubs last."""
    from mirlink.graph import path_search

    found = path_search.list_paths(workspace(), path_search.PathQuery(**chosen), limit)
    present(found, style, ["path", "pmids"])


def _parameter(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not key or not equals:
        raise InputError(f"--param takes NAME=VALUE, not {text!r}.")
    try:
        return key, json.loads(
            value, parse_constant=str, parse_int=lambda n: int(n) if len(n) < 19 else n
        )
    except ValueError:
        return key, value


COMMANDS = [query, known, evidence, metapaths, paths]
