"""Loading datasets and files into the graph, and taking sources out again."""

import hashlib
import json
import logging
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Self

import pandas as pd

from mirlink.core import disk
from mirlink.core.errors import InputError
from mirlink.core.graph import Identity
from mirlink.core.reports import Origin
from mirlink.core.schema import TASKS
from mirlink.cypher import store
from mirlink.cypher.database import Transaction
from mirlink.cypher.evidence import Change
from mirlink.ingest.user_files import FileOptions, parse_file, suggest_for_new_names
from mirlink.loaders.datasets import catalogue
from mirlink.loaders.edges import providers
from mirlink.loaders.edges.columns import Layout
from mirlink.loaders.edges.identify import Parsed
from mirlink.loaders.tables import reader
from mirlink.runs import saved_runs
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


@dataclass(frozen=True)
class Order:
    """What a load reads and how. It is stored with each source, so that it can be repeated."""

    dataset: str = ""
    path: str = ""
    """The user's file, or their edited copy of the dataset's folder."""
    options: FileOptions = field(default_factory=FileOptions)
    mapping: str = ""
    digest: str = ""
    """Of what was at `path`."""

    @classmethod
    def parse(cls, text: str) -> Self:
        fields = json.loads(text)
        columns, header = fields["options"].pop("layout").values()
        layout = Layout(columns and tuple(columns), header)
        return cls(**fields | {"options": FileOptions(**fields["options"], layout=layout)})

    def current(self) -> Self:
        """With the digest of what is at `path` now."""
        files = disk.files_in(Path(self.path)) if self.path else []
        sums = [disk.sha256(file) for file in files if file.is_file() and file.name != ".DS_Store"]
        whole = sums[0] if len(sums) == 1 else hashlib.sha256("".join(sums).encode()).hexdigest()
        return replace(self, digest=whole if sums else "")

    def provenance(self, origin: Origin) -> dict[str, str]:
        version = f"{Path(self.path).name}, sha256 {self.digest[:12]}"
        if not self.path:
            version = catalogue.VERSIONS.get(origin.source, origin.source)
        return {"version": version, "order": json.dumps(asdict(self))}


Guard = Callable[[Origin, Origin | None, Change], None]
"""Sees a change and the source's earlier origin, and raises to call the load off."""


def load_named(
    workspace: Workspace,
    what: str | Path,
    options: FileOptions,
    identity: Identity,
    edited: Path | None = None,
    dry_run: bool = False,
) -> Loaded:
    """A dataset, if `what` is the name of one, and otherwise a file."""
    if isinstance(what, str) and what in catalogue.DATASETS:
        if options != FileOptions():
            raise InputError(f"{what} is a dataset, and takes no option that describes a file.")
        return load_dataset(workspace, what, identity, edited, dry_run)
    if not Path(what).exists():
        names = ", ".join(catalogue.DATASETS)
        raise InputError(f"{what} is neither a file nor a dataset ({names}).")
    if edited:
        raise InputError("--from is for datasets. Give a file by its path alone.")
    return load_file(workspace, Path(what), options, identity, dry_run)


def load_dataset(
    workspace: Workspace,
    name: str,
    identity: Identity = Identity.RESOLVED,
    edited: Path | None = None,
    dry_run: bool = False,
) -> Loaded:
    return load(workspace, Order(name, str(edited.absolute()) if edited else ""), identity, dry_run)


def load_file(
    workspace: Workspace,
    path: Path,
    options: FileOptions,
    identity: Identity = Identity.RESOLVED,
    dry_run: bool = False,
) -> Loaded:
    guard = _require_same_source if options.source is None else None
    return load(workspace, Order("", str(path.absolute()), options), identity, dry_run, guard)


def load(
    workspace: Workspace,
    order: Order,
    identity: Identity,
    dry_run: bool = False,
    guard: Guard | None = None,
) -> Loaded:
    store.require_identity(workspace.database.state().identity, identity)
    path, mapping = Path(order.path), workspace.settings.mapping
    if not order.dataset:
        reader.require_size(path, path.stat().st_size if path.is_file() else 0)
    order = replace(order.current(), mapping=str(mapping.absolute()) if mapping else "")
    if order.dataset:
        edited = path if order.path else None
        resolver = workspace.resolver_for(identity)
        parsed = catalogue.read(order.dataset, workspace.data, resolver, edited)
    else:
        parsed = parse_file(workspace, path, order.options, identity)
        suggest_for_new_names(workspace, parsed.contribution)
    return load_parsed(workspace, parsed, dry_run, guard, order)


def load_parsed(
    workspace: Workspace,
    parsed: Parsed,
    dry_run: bool = False,
    guard: Guard | None = None,
    order: Order | None = None,
) -> Loaded:
    """In one transaction."""
    for notice in parsed.notices:
        log.info("%s", notice)
    _report_skipped(parsed.skipped)
    if not parsed.report["loaded"].any():
        raise NothingLoadedError(parsed.skipped)

    def work(transaction: Transaction) -> tuple[dict[Origin, Change], list[Origin], bool]:
        held = {(origin.source, origin.relation): origin for origin in store.origins(transaction)}
        earlier = {o: held.get((o.source, o.relation)) for o in parsed.contribution.reports}
        # A release that the user loaded is not put back to the one that a dataset pins.
        spared = [o for o, old in earlier.items() if o.dataset and old and not old.dataset]
        for origin in spared:
            _require_whole_release(transaction, origin, len(parsed.contribution.reports[origin]))
        evidence = {o: pairs for o, pairs in parsed.contribution.reports.items() if o not in spared}
        contribution = replace(parsed.contribution, reports=evidence)
        changes = store.apply(transaction, contribution, (order or Order()).provenance)
        for origin, change in changes.items():
            if guard:
                guard(origin, earlier[origin], change)
        _reopen_withdrawn(workspace, transaction, changes)
        return changes, spared, transaction.changed

    changes, spared, changed = workspace.database.write(work, dry_run)
    for origin in spared:
        log.info("Kept the %s that you loaded; the dataset's own copy was not used.", origin.source)
    if dry_run:
        log.info("This was a dry run: nothing was changed.")
    elif not changed:
        log.info("The graph already held all of this.")
    used = parsed.report[[origin in changes for origin in parsed.contribution.reports]]
    in_order = [changes[origin] for origin in parsed.contribution.reports if origin in changes]
    report = used.assign(added=[c.added for c in in_order], removed=[c.removed for c in in_order])
    return Loaded(report, parsed.skipped)


def sources(workspace: Workspace) -> pd.DataFrame:
    return workspace.database.read(store.sources, empty_ok=True).drop(columns="order")


def remove_source(workspace: Workspace, source: str) -> pd.DataFrame:
    def work(transaction: Transaction) -> dict[Origin, Change]:
        changes = store.remove_source(transaction, source)
        _reopen_withdrawn(workspace, transaction, changes)
        return changes

    changes = workspace.database.write(work)
    rows = [(origin.source, origin.relation.name, c.removed) for origin, c in changes.items()]
    return pd.DataFrame(rows, columns=["source", "relation", "pairs"])


def _reopen_withdrawn(
    workspace: Workspace, transaction: Transaction, changes: dict[Origin, Change]
) -> None:
    for task in TASKS.values():
        if any(origin.relation == task and change.removed for origin, change in changes.items()):
            saved_runs.reopen(workspace, transaction, task)


def _require_same_source(origin: Origin, earlier: Origin | None, change: Change) -> None:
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
