"""From what a person types to terms of the vocabularies and nodes of the graph."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import pandas as pd

from mirlink.core.errors import InputError, UnknownNameError
from mirlink.core.graph import Identity
from mirlink.core.names.resolver import Resolver, Status
from mirlink.core.names.vocabulary import Vocabulary
from mirlink.core.schema import LABELS, Node, spelled
from mirlink.cypher import nodes
from mirlink.cypher.database import Database, State
from mirlink.workspace import Workspace

MAX_TYPED_LENGTH = 500
_SUGGESTIONS = 5


def resolve(workspace: Workspace, names: Iterable[str], kind: str) -> pd.DataFrame:
    """A row for each name: `input`, `status`, `id`, `name`, `candidates` and `note`."""
    resolver, rows = workspace.resolver, []
    vocabulary = resolver.vocabulary(kind)
    for name in names:
        found = resolver.resolve(kind, _bounded(name))
        term = found.node if found.status is Status.RESOLVED else None
        candidates = list(found.candidates)
        if found.status is Status.UNKNOWN and found.node:
            candidates = list(vocabulary.near(found.node))
        shown = [Node(kind, key, str(vocabulary.terms["name"].get(key, key))) for key in candidates]
        note = (
            f"{found.reason}: {_listing(shown, typed=False)}" if found.candidates else found.reason
        )
        if shown and not found.candidates:
            note += f"; did you mean {_listing(shown, typed=False)}?"
        official = term and vocabulary.terms["name"][term]
        rows.append((name, str(found.status), term, official, candidates, note))
    return pd.DataFrame(rows, columns=["input", "status", "id", "name", "candidates", "note"])


def find(workspace: Workspace, text: str, kinds: Sequence[str] = tuple(LABELS)) -> Node:
    """The one node of these types that a name, an id or `type:name` means."""
    found = find_all(workspace, text, kinds)
    if len(found) > 1:
        raise UnknownNameError(f"{text!r} is ambiguous. It can mean {_listing(found)}.")
    return found[0]


def find_all(workspace: Workspace, text: str, kinds: Sequence[str] = tuple(LABELS)) -> list[Node]:
    """Likewise, but a name that several types have, as a gene and its protein do, gives each."""
    name, kinds = _split_type(_bounded(text), kinds)
    state = workspace.database.read(lambda transaction: transaction.state)
    resolver = workspace.resolver_for(state.identity)
    found: list[Node] = []
    for kind in kinds:
        meant = _meanings(workspace.database, state, resolver, kind, name)
        if len(meant) > 1:
            raise UnknownNameError(f"{text!r} is ambiguous. It can mean {_listing(meant)}.")
        found += meant
        if found and kind in ("mirna", "disease"):
            break
    if not found:
        raise _not_found(workspace, resolver, name, kinds)
    return found


def search(workspace: Workspace, text: str, kinds: Sequence[str], limit: int) -> list[Node]:
    """What the text means, then the best connected names that hold it, then near misses."""
    name, kinds = _split_type(text[:MAX_TYPED_LENGTH], kinds)
    state = workspace.database.read(lambda transaction: transaction.state)
    resolver = workspace.resolver_for(state.identity)
    hits = []
    for kind in kinds if name else ():
        catalogue = _catalogue(workspace.database, state, kind)
        degrees = catalogue.terms["degree"]
        meant = [node.id for node in _meanings(workspace.database, state, resolver, kind, name)]
        containing = degrees[catalogue.containing(name)].nlargest(limit).index
        near = {} if meant or len(containing) else catalogue.near(name)
        hits += [((0, -degrees[key]), kind, key) for key in meant]
        hits += [((1, -degrees[key]), kind, key) for key in containing]
        hits += [((2, -likeness), kind, key) for key, likeness in near.items()]
    best = list(dict.fromkeys((kind, key) for _, kind, key in sorted(hits)))[:limit]
    return [
        Node(k, key, _catalogue(workspace.database, state, k).terms["name"][key]) for k, key in best
    ]


def _meanings(
    database: Database, state: State, resolver: Resolver | None, kind: str, name: str
) -> list[Node]:
    def held(keys: Iterable[str | None]) -> list[Node]:
        wanted = [key for key in keys if key]
        return database.read(lambda transaction: nodes.by_ids(transaction, kind, wanted))

    if not (resolver and resolver.overrides(kind, name)) and (exact := held([name])):
        return exact
    if resolver is None:
        return held(_catalogue(database, state, kind).match(name))
    found = resolver.resolve(kind, name)
    if not found.candidates:
        return held([found.node])
    # With one of several meanings loaded, the name is no less ambiguous.
    meanings = held([*found.candidates, found.node])
    return meanings if len(meanings) > 1 else []


@lru_cache(maxsize=2 * len(LABELS))
def _catalogue(database: Database, state: State, kind: str) -> Vocabulary:
    """The graph's own nodes as a vocabulary, kept until its revision changes."""
    table = database.read(lambda transaction: nodes.catalogue(transaction, kind)).set_index("id")
    if state.identity is Identity.RESOLVED:
        return Vocabulary(kind, table, index=pd.DataFrame())  # Matching is the resolver's job.
    return Vocabulary.of_terms(kind, table)


def _not_found(
    workspace: Workspace, resolver: Resolver | None, name: str, kinds: Sequence[str]
) -> UnknownNameError:
    what = spelled(kinds[0]) if len(kinds) == 1 else "node"
    message = f"The graph has no {what} called {name!r}."
    if resolver and len(kinds) == 1:
        found = resolver.resolve(kinds[0], name)
        if found.status is Status.RESOLVED:
            message = f"{name!r} is {found.node}, but no loaded source mentions it."
        elif found.candidates:
            message = f"{name!r} is ambiguous. It can mean {', '.join(found.candidates)}."
        elif found.node is None:
            message = f"{name!r} is no {what} of the graph: {found.reason}."
    if suggestions := search(workspace, name, kinds, _SUGGESTIONS):
        return UnknownNameError(f"{message} Did you mean {_listing(suggestions)}?")
    return UnknownNameError(f"{message} Check the spelling, or load edges that name it.")


def _split_type(text: str, kinds: Sequence[str]) -> tuple[str, Sequence[str]]:
    prefix, colon, name = text.partition(":")
    kind = prefix.strip().lower()
    if not colon or kind not in LABELS:
        return text.strip(), kinds
    if kind not in kinds:
        raise InputError(
            f"{text!r} cannot be used here: a {' or '.join(map(spelled, kinds))} is needed."
        )
    return name, [kind]


def _bounded(text: str) -> str:
    if len(text) > MAX_TYPED_LENGTH:
        raise InputError(f"A name has at most {MAX_TYPED_LENGTH} characters.")
    return text


def _listing(found: Sequence[Node], typed: bool = True) -> str:
    typed = typed and len({node.type for node in found}) > 1
    keys = [node.reference if typed else node.id for node in found]
    return " or ".join(
        key if node.name == node.id else f"{node.name} ({key})"
        for node, key in zip(found, keys, strict=True)
    )
