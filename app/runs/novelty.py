"""Which scored pairs are still open, and how close the loaded sources come to each.

This is worked out from the graph as it is now, not as it was at training, so that `novel` stays
true when a source is loaded or removed. A pair gets the first of these labels that applies:

1. `known for subtype`: a known link joins the miRNA to a subtype of the disease.
2. `reported`: a screen, or a list without papers, has the pair itself.
3. `known for parent`: a known link joins the miRNA to a direct parent of the disease.
4. `known in family`: a known link joins a family member to the disease or to a subtype.
5. `reported`: a screen or a list has it for a subtype, a parent or a family member.
6. `novel`: none of these.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from mirlink.core.graph import Graph
from mirlink.core.schema import IS_A, Relation
from mirlink.cypher import evidence, predicted, store, subgraphs
from mirlink.cypher.database import Database, State, Transaction
from mirlink.graph import export
from mirlink.workspace import Workspace

KINSHIPS = ("pair", "subtype", "parent", "family")
"""How a link in a source can be related to a candidate."""
LABELS = ("known for subtype", "reported", "known for parent", "known in family", "novel")

Places = NDArray[np.intp]
_FEW = 1000
"""Up to this many nodes, only their own links are read from the database."""


@dataclass(frozen=True)
class Relatives:
    """A task's nodes, and which of them are related."""

    task: Relation
    heads: "pd.Series[str]"
    """Each head's name by its id, as `tails` holds each tail's."""
    tails: "pd.Series[str]"
    kin: Mapping[str, tuple[csr_array, csr_array]]
    """For each of `KINSHIPS`, a [heads, heads] and a [tails, tails] matrix. An entry is 1 where a
    link of the row's node counts for the column's node."""

    @classmethod
    def of(cls, graph: Graph, task: Relation) -> Self:
        """Find the relatives in a graph whose nodes have their terms, families and ancestors."""
        nobody = pd.DataFrame(columns=["name", "term"], index=pd.Index([], dtype="str"))
        heads, tails = (graph.nodes.get(kind, nobody) for kind in (task.head, task.tail))
        head_terms, tail_terms = ([[term] for term in nodes["term"]] for nodes in (heads, tails))
        ancestors: Iterable[Mapping[str, int]] = tails.get(
            "ancestors", [{term: 0} for term in tails["term"]]
        )
        parents = [[term for term, steps in above.items() if steps == 1] for above in ancestors]
        same_head, below = _sharing(head_terms, head_terms), _sharing(ancestors, tail_terms)
        kin = {
            "pair": (same_head, _sharing(tail_terms, tail_terms)),
            "subtype": (same_head, below),
            "parent": (same_head, _sharing(tail_terms, parents)),
            "family": (_families(heads), below),
        }
        return cls(task, heads["name"], tails["name"], kin)

    def places(self, pairs: pd.DataFrame) -> tuple[Places, Places]:
        """Where each `head` and `tail` is among the nodes, or -1 if it is not."""
        return _places(pairs["head"], self.heads.index), _places(pairs["tail"], self.tails.index)

    def around(self, pairs: pd.DataFrame) -> tuple[list[str] | None, list[str] | None]:
        """The ids of the heads and of the tails whose links bear on these pairs. None means all."""

        def related(end: int, nodes: "pd.Series[str]", places: Places) -> list[str] | None:
            asked = np.bincount(places[places >= 0], minlength=len(nodes))
            ids = nodes.index[sum(matrices[end] @ asked for matrices in self.kin.values()) > 0]
            return ids.tolist() if len(ids) <= _FEW else None

        heads, tails = self.places(pairs)
        return related(0, self.heads, heads), related(1, self.tails, tails)

    def matches(self, links: pd.DataFrame, heads: Places, tails: Places) -> NDArray[np.bool_]:
        """[`KINSHIPS`, pairs]: whether any of the links is so related to each of these pairs."""
        found = np.zeros((len(KINSHIPS), len(heads)), bool)
        if len(links) and len(heads):
            linked = csr_array(
                (np.ones(len(links)), self.places(links)), (len(self.heads), len(self.tails))
            )
            for row, kinship in enumerate(KINSHIPS):
                of_heads, of_tails = self.kin[kinship]
                found[row] = csr_array(of_heads.T @ linked @ of_tails).sorted_indices()[
                    heads, tails
                ]
        return found


def relatives(workspace: Workspace, transaction: Transaction, task: Relation) -> Relatives:
    """Read the relatives as this transaction sees them. A reader uses `settled_relatives`."""
    names = {kind: predicted.names(transaction, kind) for kind in (task.head, task.tail)}
    tree = {IS_A: subgraphs.edges(transaction, IS_A)} if IS_A.head in names else {}
    return Relatives.of(export.annotated(workspace, transaction, Graph(names, tree)), task)


def settled_relatives(workspace: Workspace, transaction: Transaction, task: Relation) -> Relatives:
    """The relatives, for a transaction that only reads. They are kept until the graph changes."""
    kept = _kept(workspace.database, transaction.state)
    if task not in kept:
        kept[task] = relatives(workspace, transaction, task)
    return kept[task]


@lru_cache(maxsize=1)
def _kept(_: Database, __: State) -> dict[Relation, Relatives]:
    return {}


def open_pairs(
    transaction: Transaction, nodes: Relatives, pairs: pd.DataFrame, top: int | None = None
) -> pd.DataFrame:
    """The pairs that are `still_open`, or each tail's first `top`, with `label`'s columns.

    The links and reports are those in the database, and `sources_end` is their last year.
    """
    task, (heads, tails) = nodes.task, nodes.around(pairs)
    known = subgraphs.edges(transaction, task, heads, tails)
    rows = still_open(nodes, pairs, known)
    rows = rows.groupby("tail", observed=True).head(top) if top else rows
    rows = label(nodes, rows, known, evidence.reported_in(transaction, task, heads, tails))
    year = store.last_year(transaction, task)
    return rows.assign(sources_end=pd.Series(year, rows.index, "Int16"))


def still_open(nodes: Relatives, pairs: pd.DataFrame, known: pd.DataFrame) -> pd.DataFrame:
    """The pairs that are not `known`, and whose `head` and `tail` are both still in the graph."""
    (heads, tails), (known_heads, known_tails) = nodes.places(pairs), nodes.places(known)
    width = len(nodes.tails)
    is_known = pd.Series(heads * width + tails).isin(known_heads * width + known_tails).to_numpy()
    return pairs[(heads >= 0) & (tails >= 0) & ~is_known]


def label(
    nodes: Relatives, pairs: pd.DataFrame, known: pd.DataFrame, reported: pd.DataFrame
) -> pd.DataFrame:
    """Add `novelty`, `reported_in` and `reported_for` to pairs that are `still_open`.

    Each table has `head` and `tail`, and `reported` has a list of `sources`.
    """
    heads, tails = nodes.places(pairs)

    # Each source is one bit of a number, so that millions of rows need only a few lists.
    by_source = dict(list(reported.explode("sources").groupby("sources")))
    bits = np.zeros((len(KINSHIPS), len(heads)), np.min_scalar_type(2 ** len(by_source)))
    for bit, links in enumerate(by_source.values()):
        bits[nodes.matches(links, heads, tails)] += 2**bit

    _, for_subtype, for_parent, in_family = nodes.matches(known, heads, tails)
    closest = [for_subtype, bits[0] > 0, for_parent, in_family, bits.any(axis=0)]
    codes = np.select(closest, [0, 1, 2, 3, 1], 4)
    # A report under a related name is given only where it decides the label.
    bits[1:, codes != LABELS.index("reported")] = 0
    kinship = (bits > 0).argmax(axis=0)
    which, distinct = pd.factorize(np.choose(kinship, bits))
    sources = [[s for bit, s in enumerate(by_source) if number >> bit & 1] for number in distinct]
    return pairs.assign(
        novelty=pd.Categorical.from_codes(codes, pd.Index(LABELS)),
        reported_in=pd.Series(sources, dtype=object).to_numpy()[which],
        reported_for=pd.Categorical.from_codes(
            np.where(bits.any(axis=0), kinship, -1), pd.Index(KINSHIPS)
        ),
    )


def _places(ids: "pd.Series[str]", among: "pd.Index[str]") -> Places:
    codes, distinct = pd.factorize(ids)
    return among.get_indexer(pd.Index(distinct, dtype="str"))[codes]


def _families(heads: pd.DataFrame) -> csr_array:
    """[heads, heads]: the members of a miRBase family that share a seed, and each family name
    (miR-29) with the members that it covers (miR-29b)."""
    described = heads.reindex(columns=["family", "seeds"], fill_value="").to_numpy()
    seeds = [[f"{family} {s}" for s in seeds.split() if family] for family, seeds in described]
    umbrellas = heads.get("umbrella", heads["term"])
    covered = _sharing(([name] for name in umbrellas), ([term] for term in heads["term"]))
    return csr_array(_sharing(seeds, seeds) + covered + covered.T)


def _sharing(rows: Iterable[Iterable[str]], columns: Iterable[Iterable[str]]) -> csr_array:
    """A square matrix over nodes: 1 where the row's keys and the column's have one in common."""
    own, others = [[*keys] for keys in rows], [[*keys] for keys in columns]
    holders: dict[str, list[int]] = {}
    for column, keys in enumerate(others):
        for key in keys:
            holders.setdefault(key, []).append(column)
    cells = [(r, c) for r, keys in enumerate(own) for key in keys for c in holders.get(key, ())]
    places = np.array(cells, np.intp).reshape(-1, 2).T
    return csr_array((np.ones(len(cells)), (places[0], places[1])), (len(own), len(others)))
