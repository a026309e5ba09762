"""Metapath instances in sparse algebra, without listing them.

The number of instances through a node is (ways in) x (ways out). For up to three hops, the walks
that repeat a node can be taken out in closed form.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

from mirlink.core import dwpc
from mirlink.core.metapaths import Metapath
from mirlink.gnn.data import Indices
from mirlink.gnn.links import lookup
from mirlink.gnn.network import Hop, Network


@dataclass(frozen=True)
class Passages:
    """Entries of a sparse [pairs, nodes] table: how many of a pair's instances pass each node."""

    pairs: Indices
    """In rising order."""
    nodes: Indices
    instances: NDArray[np.float32]

    def where(self, mask: NDArray[np.bool_]) -> "Passages":
        return Passages(self.pairs[mask], self.nodes[mask], self.instances[mask])

    def totals(self, pairs: int) -> NDArray[np.float64]:
        return np.bincount(self.pairs, self.instances, minlength=pairs).astype(np.float64)


def hops(metapath: Metapath) -> list[Hop]:
    return [Hop(*step) for step in zip(metapath.relations, metapath.types, strict=False)]


def rest(metapath: Metapath) -> Metapath:
    """The metapath without its first hop."""
    return Metapath(metapath.types[1:], metapath.relations[1:])


def counts(network: Network, metapath: Metapath) -> csr_array:
    """[starts, ends]: the number of instances of a metapath of one or two hops."""
    first, *others = (network.matrix(hop) for hop in hops(metapath))
    if not others:
        return first

    def compute() -> csr_array:
        product = first @ others[0]
        if metapath.types[0] == metapath.types[2]:
            product = product - diags_array(product.diagonal())
        return csr_array(product.T.tocsr().T)  # Transposing sorts the rows, in linear time.

    return network.remember((counts, metapath), compute, *metapath.relations)


def neighbours(matrix: csr_array, rows: Indices) -> Passages:
    """The entries of these rows."""
    gathered = matrix[rows]
    pairs = np.repeat(np.arange(len(rows)), np.diff(gathered.indptr))
    return Passages(pairs, gathered.indices.astype(np.int64), gathered.data)


def second_nodes(network: Network, metapath: Metapath, starts: Indices, ends: Indices) -> Passages:
    """How many instances from each start to its end have each node in second place."""
    first = network.matrix(hops(metapath)[0])
    backward = counts(network, rest(metapath).reversed())
    [hopeful] = np.nonzero(
        (np.diff(first.indptr)[starts] > 0) & (np.diff(backward.indptr)[ends] > 0)
    )
    near = neighbours(first, starts[hopeful])
    pairs, nodes = hopeful[near.pairs], near.nodes
    instances = lookup(backward, ends[pairs], nodes)
    if metapath.hops == 3 and metapath.types[0] == metapath.types[2]:
        # Take out start - node - start - end, which needs the pair itself to be linked.
        _, second, third = (network.matrix(hop) for hop in hops(metapath))
        [linked] = np.nonzero((lookup(third, starts, ends)[pairs] > 0) & (instances > 0))
        instances[linked] -= lookup(second, nodes[linked], starts[pairs[linked]])
    return Passages(pairs, nodes, instances).where(instances > 0)


def inner_nodes(
    network: Network, metapath: Metapath, starts: Indices, ends: Indices
) -> list[Passages]:
    """The passages at each inner place of a metapath of two or three hops."""
    second = second_nodes(network, metapath, starts, ends)
    if metapath.hops == 2:
        return [second]
    [joined] = np.nonzero(second.totals(len(starts)))
    third = second_nodes(network, metapath.reversed(), ends[joined], starts[joined])
    return [second, Passages(joined[third.pairs], third.nodes, third.instances)]


def spread_instances(
    network: Network, metapath: Metapath, starts: Indices, ends: Indices | None, number: int
) -> tuple[Indices, Indices]:
    """Instances spread evenly over each pair's: which pairs have any, and [those, number, nodes].

    Without `ends`, the metapath goes there and back along one relation, and may end anywhere.
    """
    if ends is None:
        there, back = hops(metapath)
        near = neighbours(network.matrix(there), starts)
        ways_on = network.degrees(back)[near.nodes] - 1
        second = Passages(near.pairs, near.nodes, ways_on).where(ways_on > 0)
    else:
        second = second_nodes(network, metapath, starts, ends)
    joined = np.unique(second.pairs)
    pairs = np.repeat(joined, number)
    shares = np.tile((np.arange(number) + 0.5) / number, len(joined))
    places = [starts[pairs], _quantile_nodes(second, len(starts), pairs, shares)]
    if ends is None or metapath.hops == 3:
        third = (
            neighbours(network.matrix(hops(metapath)[1]), places[1])
            if ends is None
            else second_nodes(network, rest(metapath), places[1], ends[pairs])
        )
        if metapath.types[0] == metapath.types[2]:
            third = third.where(third.nodes != places[0][third.pairs])
        golden = shares * number * 0.618 % 1
        places.append(_quantile_nodes(third, len(pairs), np.arange(len(pairs)), golden))
    if ends is not None:
        places.append(ends[pairs])
    return joined, np.stack(places, axis=1).reshape(len(joined), number, len(places))


def _quantile_nodes(
    passages: Passages, size: int, pairs: Indices, shares: NDArray[np.float64]
) -> Indices:
    """For each of these pairs, the node that lies this share of the way through its instances."""
    totals = passages.totals(size)
    targets = (np.cumsum(totals) - totals)[pairs] + np.floor(shares * totals[pairs])
    return passages.nodes[
        np.searchsorted(np.cumsum(passages.instances, dtype=np.float64), targets, "right")
    ]


def explaining(network: Network) -> list[Metapath]:
    """Those of the metapaths that explain the task whose relations the network has."""
    return [p for p in dwpc.explaining(network.task) if set(p.relations) <= set(network.relations)]


def weighted_counts(network: Network, metapath: Metapath, ends: Indices) -> csr_array:
    """[all starts, these ends]: degree-weighted path counts, for pairs that are not linked.

    Only a linked pair has walks that repeat a node, so for the others walks are instances.
    """
    *earlier, last = (_damped(network, hop) for hop in hops(metapath))
    product = last[:, ends]
    for matrix in reversed(earlier):
        product = matrix @ product
    return product


def _damped(network: Network, hop: Hop) -> csr_array:
    def compute() -> csr_array:
        matrix = network.matrix(hop)
        starts, ends = (np.maximum(matrix.sum(axis), 1) ** -dwpc.DAMPING for axis in (1, 0))
        return csr_array(matrix * starts[:, None] * ends[None, :])

    return network.remember((_damped, hop), compute, hop.relation)
