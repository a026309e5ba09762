"""Loading datasets and files into the graph, and taking sources out again."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from mirlink.core.errors import InputError
from mirlink.core.graph import Identity, Origin
from mirlink.cypher import store
from mirlink.cypher.database import Transaction
from mirlink.loaders import datasets, providers
from mirlink.loaders.identify import Parsed
from mirlink.parsing import FileOptions, parse_file, suggest_for_new_names
from mirlink.workspace import Workspace

log = logging.getLogger(__name__)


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
    suggest_for_new_names(workspace, parsed.contribution)
    return load_parsed(workspace, parsed, dry_run, guarded=options.source is None)


def load_parsed(
    workspace: Workspace, parsed: Parsed, dry_run: bool = False, guarded: bool = False
) -> Loaded:
    """One transaction. If `guarded`, another file's edges are not dropped unasked."""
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


def _require_same_source(origin: Origin, earlier: Origin | None, change: store.Change) -> None:
    # A provider's next release withdraws some pairs; two files that share a name may be unrelated.
    tolerated = change.before // 2 if origin.source in providers.SOURCES else 0
    if earlier and earlier.file != origin.file and change.removed > tolerated:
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
