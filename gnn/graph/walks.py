"""Metapath instances in sparse algebra, without listing them.

The number of instances through a node is (ways in) x (ways out). For up to three hops, the walks
that repeat a node can be taken out in closed form.
"""

from dataclasses import replace

import torch
from torch import Tensor
from torch.nn.functional import pad

from mirlink.core import dwpc
from mirlink.core.metapaths import Metapath
from mirlink.gnn.graph.network import Hop, Network
from mirlink.gnn.sparse import Sparse, pick, positions


def hops(metapath: Metapath) -> list[Hop]:
    return [Hop(*step) for step in zip(metapath.relations, metapath.types, strict=False)]


def rest(metapath: Metapath) -> Metapath:
    """The metapath without its first hop."""
    return Metapath(metapath.types[1:], metapath.relations[1:])


def counts(network: Network, metapath: Metapath) -> Sparse:
    """[starts, ends]: the number of instances of a metapath of one or two hops."""
    if metapath.hops == 1:
        return network.matrix(*hops(metapath))

    def compute() -> Sparse:
        first, second = map(network.matrix, hops(metapath.reversed()))
        product = (first @ second).T  # Transposing puts the columns in order.
        return product.where(product.rows != product.columns) if metapath.clashes() else product

    return network.remember((counts, metapath), compute, *metapath.relations)


def second_nodes(network: Network, metapath: Metapath, starts: Tensor, ends: Tensor) -> Sparse:
    """[pairs, nodes]: how many instances from each start to its end have a node in second place."""
    backward = counts(network, rest(metapath).reversed())
    near = network.matrix(hops(metapath)[0]).take(starts, only=pick(backward.lengths, ends) > 0)
    instances = backward.at(pick(ends, near.rows), near.columns)
    if (0, 2) in metapath.clashes() and metapath.hops == 3:
        # Take out start - node - start - end, which needs the pair itself to be linked.
        _, second, third = map(network.matrix, hops(metapath))
        linked = positions(pick(third.at(starts, ends) > 0, near.rows))
        returns = second.at(pick(near.columns, linked), pick(starts, pick(near.rows, linked)))
        instances.index_add_(0, linked, -returns)
    return near.holding(instances).where(instances > 0)


def inner_nodes(
    network: Network, metapath: Metapath, starts: Tensor, ends: Tensor
) -> tuple[Tensor, list[Sparse]]:
    """The pairs that have an instance, and their counts through each node at each inner place."""
    second = second_nodes(network, metapath, starts, ends)
    joined = positions(second.lengths > 0)
    inner = [replace(second, starts=pad(pick(second.starts[1:], joined), (1, 0)))]
    if metapath.hops == 3:
        backward = metapath.reversed(), pick(ends, joined), pick(starts, joined)
        inner.append(second_nodes(network, *backward))
    return joined, inner


def sampled_instances(
    network: Network, metapath: Metapath, starts: Tensor, ends: Tensor | None, number: int
) -> tuple[Tensor, list[Tensor]]:
    """Sample instances at even intervals: the pairs with any, and by place [those, number].

    Without `ends`, the metapath goes there and back along one relation, and may end anywhere.
    """
    if ends is None:
        there, back = hops(metapath)
        second = network.matrix(there).take(starts).scaled(columns=network.degrees(back) - 1)
        second = second.where(second.values > 0)
    else:
        second = second_nodes(network, metapath, starts, ends)
    joined = positions(second.lengths > 0)
    pairs = joined.repeat_interleave(number)
    steps = torch.arange(number, dtype=torch.float64, device=pairs.device)
    shares = ((steps + 0.5) / number).repeat(len(joined))
    places = [pick(starts, pairs), _quantile_nodes(second, pairs, shares)]
    if ends is None or metapath.hops == 3:
        third = (
            network.matrix(hops(metapath)[1]).take(places[1])
            if ends is None
            else second_nodes(network, rest(metapath), places[1], pick(ends, pairs))
        )
        if (0, 2) in metapath.clashes():
            third = third.where(third.columns != pick(places[0], third.rows))
        golden = shares * number * 0.618 % 1
        places.append(_quantile_nodes(third, torch.arange(len(pairs), device=pairs.device), golden))
    if ends is not None:
        places.append(pick(ends, pairs))
    return joined, [nodes.view(len(joined), number) for nodes in places]


def _quantile_nodes(passages: Sparse, pairs: Tensor, shares: Tensor) -> Tensor:
    """For each of these pairs, the node that lies this share of the way through its instances."""
    instances = passages.values.double()
    sums = passages.holding(instances).sums()
    targets = pick(sums.cumsum(0) - sums, pairs) + (shares * pick(sums, pairs)).floor()
    return pick(passages.columns, torch.searchsorted(instances.cumsum(0), targets, right=True))


def explaining(network: Network) -> list[Metapath]:
    """Those of the metapaths that explain the task whose relations the network has."""
    return [p for p in dwpc.explaining(network.task) if set(p.relations) <= set(network.relations)]


def weighted_counts(network: Network, metapath: Metapath, ends: Tensor) -> Sparse:
    """[all starts, these ends]: degree-weighted path counts, over two or three hops."""
    first, *others = (_damped(network, hop) for hop in hops(metapath))
    onward = last = others[-1].T.take(ends).T
    if metapath.hops == 3:
        onward = others[0] @ last
    if (1, 3) in metapath.clashes():
        onward = onward.where(onward.rows != pick(ends, onward.columns))
    if (0, 2) not in metapath.clashes() or metapath.hops == 2:
        return first @ onward
    # Take out start - node - start - end, but for those that the step above has taken out.
    loops = first.holding(first.values * others[0].at(first.columns, first.rows))
    returns = pick(loops.sums(), last.rows)
    if (1, 3) in metapath.clashes():
        returns -= loops.at(last.rows, pick(ends, last.columns))
    return first.times_plus(onward, last.holding(-returns * last.values))


def _damped(network: Network, hop: Hop) -> Sparse:
    def compute() -> Sparse:
        matrix = network.matrix(hop)
        degrees = matrix.lengths, matrix.column_lengths
        return matrix.scaled(*(end.clamp(min=1) ** -dwpc.DAMPING for end in degrees))

    return network.remember((_damped, hop), compute, hop.relation)
