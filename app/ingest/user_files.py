"""Reading a user's file with what the workspace knows: its vocabularies and its graph."""

import logging
import re
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Self

from mirlink.core.errors import InputError
from mirlink.core.graph import Identity
from mirlink.core.names import mirna
from mirlink.core.names.resolver import Status
from mirlink.core.names.text import fold, one_line
from mirlink.core.reports import Contribution, Origin
from mirlink.core.schema import RELATIONS, relation_named, spelled
from mirlink.cypher import nodes
from mirlink.loaders.edges import columns, providers, years
from mirlink.loaders.edges.claims import Claims
from mirlink.loaders.edges.columns import Layout
from mirlink.loaders.edges.identify import Parsed, identify
from mirlink.loaders.tables import reader
from mirlink.workspace import Workspace

log = logging.getLogger(__name__)

_NAMED_IN_NOTICES = 5
_SHAPES = {
    "circrna": r"(hsa[_-])?circ.+",
    "drug": r"db\d{5}",
    "mrna": r"[nx]m_[\d.]+",
    "protein": r"(9606\.)?ensp[\d.]+",
    "lncrna": r"nonhsa[gt][\d.]+|linc\d+|.+-as\d",
}


@dataclass(frozen=True)
class FileOptions:
    """What a user may say about a file. Whatever is None is worked out from the file."""

    relation: str | None = None
    source: str | None = None
    sheet: str | None = None
    separator: str | None = None
    encoding: str | None = None
    layout: Layout = field(default_factory=Layout)

    @classmethod
    def typed(
        cls,
        relation: str | None,
        source: str | None,
        sheet: str | None,
        separator: str | None,
        encoding: str | None,
        columns: str | None,
        header: bool | None,
    ) -> Self:
        """From the options as a person types them."""
        layout = Layout(_two(columns), header)
        return cls(relation, source, sheet, _separator(separator), encoding, layout)


def parse_file(
    workspace: Workspace, path: Path, options: FileOptions, identity: Identity
) -> Parsed:
    table = reader.read(path.absolute(), options.sheet, options.separator, options.encoding)
    claims, resolver = (
        _claims(workspace, table, options, identity),
        workspace.resolver_for(identity),
    )
    return identify([claims], resolver, years=years.pinned(workspace.data) if resolver else None)


def _claims(
    workspace: Workspace, table: reader.Table, options: FileOptions, identity: Identity
) -> Claims:
    relation = relation_named(options.relation) if options.relation else None
    claims = None if options.layout.columns else providers.recognise(table)
    if claims and relation not in (None, claims.origin.relation):
        raise InputError(
            f"{table.path} is a {claims.origin.source} file, which holds {claims.origin.relation}. "
            "Leave out --relation, or name two of its columns with --columns."
        )
    if claims:
        log.info("This file has the columns of %s.", claims.origin.source)
    else:
        if relation is None:
            raise InputError(
                f"{table.path} is in no provider's format. Say which relation it holds with "
                f"--relation, one of: {', '.join(RELATIONS)}."
            )
        stem = Path(table.path.name.removesuffix(".gz")).stem
        origin = Origin(
            one_line(f"{stem}:{options.sheet}" if options.sheet else stem),
            relation,
            str(table.path),
        )
        claims = columns.claims(table, origin, options.layout, _recogniser(workspace, identity))
    source = claims.origin.source if options.source is None else one_line(options.source)
    if not 1 <= len(source) <= 100:
        raise InputError("A source's name has 1 to 100 characters. Give one with --source.")
    return replace(claims, origin=claims.origin._replace(source=source))


def _recogniser(workspace: Workspace, identity: Identity) -> columns.Recogniser:
    """A name is recognised by the vocabulary, by being in the graph, or by its shape."""
    resolver = workspace.resolver_for(identity)

    @cache
    def held(kind: str) -> set[str]:
        table = workspace.database.read(lambda t: nodes.catalogue(t, kind), empty_ok=True)
        return set(map(fold, table["id"]))

    def recognise(kind: str, cell: str) -> str | None:
        name = fold(cell)
        if resolver and (found := resolver.resolve(kind, cell)).status is not Status.UNKNOWN:
            return found.node or name
        shaped = (
            mirna.parse(cell) if kind == "mirna" else re.fullmatch(_SHAPES.get(kind, "(?!)"), name)
        )
        return name if shaped or name in held(kind) else None

    return recognise


def suggest_for_new_names(workspace: Workspace, contribution: Contribution) -> None:
    for kind, held in contribution.nodes.items():
        new = [node for node, properties in held.items() if properties["status"] == "unresolved"]
        if not new or (vocabulary := workspace.resolver.vocabulary(kind)).terms.empty:
            continue
        log.info(
            "These %s names are in no vocabulary, and get nodes of their own (%d in all):",
            spelled(kind),
            len(new),
        )
        for node in new[:_NAMED_IN_NOTICES]:
            near = " or ".join(vocabulary.terms["name"][[*vocabulary.near(node, 2)]])
            log.info("  %s%s", held[node]["name"], near and f" (did you mean {near}?)")


def _two(columns: str | None) -> tuple[str, str] | None:
    if columns is None:
        return None
    if columns.count(",") != 1:
        raise InputError(
            "--columns takes two columns, as in --columns 2,1 or --columns miRNA,Disease."
        )
    head, tail = columns.split(",")
    return head.strip(), tail.strip()


def _separator(text: str | None) -> str | None:
    if text in ("tab", r"\t"):
        return "\t"
    if text is not None and (len(text) != 1 or text in '"\r\n'):
        raise InputError("--separator takes one character, or `tab`.")
    return text
