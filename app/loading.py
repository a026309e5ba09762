"""Loading datasets and files into the graph, and taking sources out again."""

import logging
import re
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import pandas as pd

from mirlink.core.errors import InputError
from mirlink.core.graph import Contribution, Identity, Origin
from mirlink.core.names import mirna
from mirlink.core.names.resolver import Status
from mirlink.core.names.text import fold, one_line
from mirlink.core.schema import RELATIONS, relation_named, spelled
from mirlink.cypher import nodes, store
from mirlink.cypher.database import Transaction
from mirlink.loaders import columns, datasets, providers, reader
from mirlink.loaders.claims import Claims
from mirlink.loaders.identify import Parsed, identify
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
    layout: columns.Layout = field(default_factory=columns.Layout)


@dataclass(frozen=True)
class Loaded:
    report: pd.DataFrame
    """`rows` = `loaded` + `duplicates` + `skipped`; `added` and `removed` are against the source's
    earlier pairs."""
    skipped: pd.DataFrame


class NothingLoadedError(InputError):
    def __init__(self, skipped: pd.DataFrame) -> None:
        super().__init__("No row could be loaded, so nothing was changed.")
        self.skipped = skipped


def load_dataset(
    workspace: Workspace,
    name: str,
    identity: Identity = Identity.RESOLVED,
    edited: Path | None = None,
    dry_run: bool = False,
) -> Loaded:
    store.require_identity(workspace.database.state().identity, identity)
    parsed = datasets.read(name, workspace.data, workspace.resolver_for(identity), edited)
    return load_parsed(workspace, parsed, dry_run)


def load_file(
    workspace: Workspace,
    path: Path,
    options: FileOptions,
    identity: Identity = Identity.RESOLVED,
    dry_run: bool = False,
) -> Loaded:
    parsed = parse_file(workspace, path, options, identity)
    _suggest_for_new_names(workspace, parsed.contribution)
    return load_parsed(workspace, parsed, dry_run, guarded=options.source is None)


def parse_file(
    workspace: Workspace, path: Path, options: FileOptions, identity: Identity
) -> Parsed:
    table = reader.read(path.absolute(), options.sheet, options.separator, options.encoding)
    return identify(
        [_claims(workspace, table, options, identity)], workspace.resolver_for(identity)
    )


def load_parsed(
    workspace: Workspace, parsed: Parsed, dry_run: bool = False, guarded: bool = False
) -> Loaded:
    """One transaction. If `guarded`, another file's edges are not dropped wholesale."""
    for notice in parsed.notices:
        log.info("%s", notice)
    _report_skipped(parsed.skipped)
    if not parsed.report["loaded"].any():
        raise NothingLoadedError(parsed.skipped)

    def work(transaction: Transaction) -> tuple[dict[Origin, store.Change], list[Origin], bool]:
        held = {(origin.source, origin.relation): origin for origin in store.origins(transaction)}
        earlier = {o: held.get((o.source, o.relation)) for o in parsed.contribution.evidence}
        # A release that the user loaded is not put back to the one that a dataset pins.
        spared = [o for o, old in earlier.items() if o.dataset and old and not old.dataset]
        for origin in spared:
            _require_whole_release(transaction, origin, len(parsed.contribution.evidence[origin]))
        evidence = {
            o: pairs for o, pairs in parsed.contribution.evidence.items() if o not in spared
        }
        changes = store.apply(transaction, replace(parsed.contribution, evidence=evidence))
        for origin, change in changes.items() if guarded else ():
            _require_same_source(origin, earlier[origin], change)
        return changes, spared, transaction.changed

    changes, spared, changed = workspace.database.write(work, dry_run)
    for origin in spared:
        log.info("Kept the %s that you loaded; the dataset's own copy was not used.", origin.source)
    if dry_run:
        log.info("This was a dry run: nothing was changed.")
    elif not changed:
        log.info("The graph already held all of this.")
    used = parsed.report[[origin in changes for origin in parsed.contribution.evidence]]
    in_order = [changes[origin] for origin in parsed.contribution.evidence if origin in changes]
    report = used.assign(added=[c.added for c in in_order], removed=[c.removed for c in in_order])
    return Loaded(report, parsed.skipped)


def sources(workspace: Workspace) -> pd.DataFrame:
    return workspace.database.read(store.sources, empty_ok=True)


def remove_source(workspace: Workspace, source: str) -> pd.DataFrame:
    changes = workspace.database.write(lambda transaction: store.remove_source(transaction, source))
    rows = [(origin.source, origin.relation.name, c.removed) for origin, c in changes.items()]
    return pd.DataFrame(rows, columns=["source", "relation", "pairs"])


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
        origin = Origin(one_line(stem), relation, str(table.path))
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


def _require_same_source(origin: Origin, earlier: Origin | None, change: store.Change) -> None:
    if earlier and earlier.file != origin.file and change.removed * 2 > change.before:
        raise InputError(
            f"The source {origin.source!r} came from {earlier.file}, and this file would remove "
            f"{change.removed:,} of its {change.before:,} pairs. Nothing was changed. "
            f"To keep both, give this file another name with --source; "
            f"to replace, use --source {origin.source}."
        )


def _require_whole_release(transaction: Transaction, origin: Origin, pinned_pairs: int) -> None:
    held = store.sources(transaction).set_index(["source", "relation"]).to_dict("index")
    record = held[origin.source, origin.relation.name]
    if record["pairs"] * 2 < pinned_pairs:
        raise InputError(
            f"The source {origin.source!r} holds {record['pairs']:,} pairs from {record['file']}, "
            f"far fewer than the dataset's own. Run `mirlink sources remove {origin.source}`, "
            "and load that file again under another name, with --source."
        )


def _report_skipped(skipped: pd.DataFrame) -> None:
    for reason, rows in skipped.groupby("reason", sort=False):
        first = rows.iloc[0]
        log.info(
            "Skipped %s (%s), first at %s line %d: %r, %r %s",
            f"{len(rows):,} rows" if len(rows) > 1 else "1 row",
            reason,
            Path(first["file"]).name,
            first["line"],
            first["head"][:60],
            first["tail"][:60],
            first["detail"] and f"({first['detail']})",
        )


def _suggest_for_new_names(workspace: Workspace, contribution: Contribution) -> None:
    for kind, held in contribution.nodes.items():
        new = [node for node, properties in held.items() if properties["status"] == "unresolved"]
        if not new or (vocabulary := workspace.resolver.vocabulary(kind)).terms.empty:
            continue
        log.info(
            "%d %s names are in no vocabulary, and are nodes of their own:", len(new), spelled(kind)
        )
        for node in new[:_NAMED_IN_NOTICES]:
            near = " or ".join(vocabulary.terms["name"][[*vocabulary.near(node, 2)]])
            log.info("  %s%s", held[node]["name"], near and f" (did you mean {near}?)")
