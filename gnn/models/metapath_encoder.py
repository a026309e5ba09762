"""CoupleMDA's metapath encoding: equations 8 to 11 of the paper."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from mirlink.core import metapaths
from mirlink.core.metapaths import Metapath
from mirlink.core.schema import MIRNA_DISEASE
from mirlink.gnn.graph import walks
from mirlink.gnn.graph.network import Network
from mirlink.gnn.models.layers import Vectors
from mirlink.gnn.sparse import pick, positions

Pairs = tuple[Tensor, Tensor]


def node_specific(network: Network, kind: str) -> list[Metapath]:
    """The metapaths there and back along each relation of a type: on Zou's graph, the paper's."""
    outward = (hop for hop in network.hops if hop.start == kind)
    return [Metapath((kind, hop.end, kind), (hop.relation,) * 2) for hop in outward]


def common(network: Network) -> list[Metapath]:
    """The paper's metapaths from head to tail; for another task, all of 2 or 3 hops."""
    task, held = network.task, set(network.relations)
    if task == MIRNA_DISEASE:
        return [metapath for metapath in metapaths.COMMON if held.issuperset(metapath.relations)]
    return list(metapaths.derive(task.head, task.tail, (2, 3), held))


class Means(NamedTuple):
    """The nodes or pairs that have an instance of a metapath, and the mean of their instances."""

    joined: Tensor
    vectors: Tensor
    """[joined, width]."""


def node_means(network: Network, metapath: Metapath, vectors: Vectors) -> Means:
    """Average the instances from each node, along a metapath that goes there and back."""
    there, back = walks.hops(metapath)
    own, outward = vectors[there.start], network.matrix(there)
    ways_on = network.degrees(back)[:, None] - 1
    # Coming back reaches every neighbour of the middle node, the start among them.
    onward = outward.times(vectors[there.end] * ways_on + network.matrix(back).times(own))
    others = onward - own * network.degrees(there)[:, None]
    instances = outward.times(ways_on)
    joined = positions(instances[:, 0] > 0)
    return Means(joined, pick(own + others / instances.clamp(min=1), joined) / 3)


def pair_means(network: Network, metapath: Metapath, vectors: Vectors, pairs: Pairs) -> Means:
    joined, inner = walks.inner_nodes(network, metapath, *pairs)
    first, *middle, last = (vectors[kind] for kind in metapath.types)
    ends = pick(first, pick(pairs[0], joined)) + pick(last, pick(pairs[1], joined))
    sums = sum(passages.times(nodes) for passages, nodes in zip(inner, middle, strict=True))
    return Means(joined, (ends + sums / inner[0].sums()[:, None]) / len(metapath.types))


class InstanceEncoder(nn.Module):
    """Each metapath's own linear map (eq. 8), then the mean or attention (eq. 10 or 9).

    The map is linear, so the mean of the encoded instances is the map of their mean. A sample with
    no instance is completed by its own ends.
    """

    def __init__(self, paths: Sequence[Metapath], width: int, attended_instances: int = 0) -> None:
        super().__init__()
        self.paths = paths
        self.attended_instances = attended_instances
        self.maps = nn.Parameter(torch.randn(len(paths), width, width) * width**-0.5)
        self.theta = nn.Parameter(torch.zeros(len(paths), width)) if attended_instances else None

    def forward(self, network: Network, vectors: Vectors, pairs: Pairs | None = None) -> Tensor:
        """[pairs or nodes, metapaths, width]."""
        [whole] = self.in_parts(network, vectors, pairs)
        return whole

    def in_parts(
        self, network: Network, vectors: Vectors, pairs: Pairs | None, size: int | None = None
    ) -> Iterator[Tensor]:
        """Yield what `forward` returns, for `size` nodes or pairs at a time."""
        count, (ends, mapped) = len(self.paths), self._ends(network, vectors, pairs)
        found = [self.encoded(network, number, vectors, pairs) for number in range(count)]
        encoded = torch.cat([means.vectors for means in found])
        places = torch.cat([means.joined * count + number for number, means in enumerate(found)])
        sources = places.new_full((len(ends) * count,), -1)
        sources.scatter_(0, places, network.places(len(places)))
        size, width = size or len(ends), encoded.shape[1]
        for own, source in zip(ends.split(size), sources.split(size * count), strict=True):
            part = functional.embedding_bag(own, mapped, mode="sum").view(-1, width)
            joined = positions(source >= 0)
            part = part.index_copy(0, joined, pick(encoded, pick(source, joined)).to(part.dtype))
            yield part.relu_().view(len(own), count, width)

    def encoded(self, network: Network, path: int, vectors: Vectors, pairs: Pairs | None) -> Means:
        """Pool the instances of one metapath, and pass the result through its linear map."""
        metapath, matrix = self.paths[path], self.maps[path]
        if self.theta is not None:
            means = self._attended(network, metapath, vectors, pairs, matrix @ self.theta[path])
        elif pairs:
            means = pair_means(network, metapath, vectors, pairs)
        else:
            means = node_means(network, metapath, vectors)
        return Means(means.joined, means.vectors @ matrix)

    def _ends(
        self, network: Network, vectors: Vectors, pairs: Pairs | None
    ) -> tuple[Tensor, Tensor]:
        """Each sample's ends as rows of a table, and that table: their shares through all maps."""
        nodes, maps = vectors[self.paths[0].types[0]], self.maps.transpose(0, 1).flatten(1)
        if not pairs:
            return network.places(len(nodes))[:, None], nodes @ maps
        (heads, row), (tails, column) = (end.unique(return_inverse=True) for end in pairs)
        nodes = torch.cat([pick(nodes, heads), pick(vectors[network.task.tail], tails)])
        return torch.stack([row, column + len(heads)], dim=1), nodes / 2 @ maps

    def _attended(
        self, network: Network, path: Metapath, vectors: Vectors, pairs: Pairs | None, query: Tensor
    ) -> Means:
        starts, ends = pairs or (network.places(network.sizes[path.types[0]]), None)
        joined, nodes = walks.sampled_instances(
            network, path, starts, ends, self.attended_instances
        )
        members = map(pick, (vectors[kind] for kind in path.types), nodes)
        instances = torch.stack([*members]).mean(dim=0)  # [joined, instances, width]
        alpha = functional.leaky_relu(instances @ query).softmax(dim=1)
        return Means(joined, (alpha[..., None] * instances).sum(dim=1))


class SelfAttention(nn.Module):
    """Weighs the metapaths of each sample by self-attention among them (eq. 11)."""

    def __init__(self, paths: int, width: int, key_width: int) -> None:
        super().__init__()
        self.squash = nn.Linear(width, key_width)
        self.query, self.key, self.value = (
            nn.Linear(key_width, key_width, bias=False) for _ in range(3)
        )
        self.weigh = nn.Linear(key_width, 1)
        nn.init.constant_(self.weigh.bias, 1 / paths)

    def forward(self, encoded: Tensor) -> Tensor:
        """[samples, metapaths, width] to the weights beta, [samples, metapaths]."""
        x = _tanh(self.squash(encoded))
        # Linear maps are multiplied out first: Q K' = X (Wq' Wk) X', and W2 V = (W2 Wv) X.
        keyed = x @ (self.query.weight.T @ self.key.weight / x.shape[-1] ** 0.5)
        values = x @ (self.weigh.weight @ self.value.weight)[0]
        # Samples come last, since a softmax along a short last axis is slow. Passing through a
        # flat tensor makes the gradient contiguous, without which the product's becomes a loop.
        samples, paths, _ = x.shape
        affinity = (keyed @ x.mT).flatten().view(samples, -1).T.contiguous()
        attention = affinity.view(paths, paths, samples).softmax(dim=1)
        beta: Tensor = (attention * values.T.contiguous()).sum(dim=1).T + self.weigh.bias
        return beta


class BatchAttention(nn.Module):
    """MAGNN's additive attention: one weight for each metapath, shared by the batch.

    Outside training it is the running mean, so that a score does not depend on its batch.
    """

    importance: Tensor

    def __init__(self, paths: int, width: int, key_width: int) -> None:
        super().__init__()
        self.rate = nn.Sequential(nn.Linear(width, key_width), nn.Tanh(), nn.Linear(key_width, 1))
        self.register_buffer("importance", torch.zeros(paths))

    def forward(self, encoded: Tensor) -> Tensor:
        importance = self.importance
        if self.training:
            importance = self.rate(encoded).float().mean(dim=(0, 2))
            self.importance.lerp_(importance.detach(), 0.3)
        return importance.softmax(dim=0).expand(len(encoded), -1)


def combine(encoded: Tensor, beta: Tensor) -> Tensor:
    """[samples, width]: the metapaths' vectors, summed by their weights."""
    return (beta.contiguous()[:, None] @ encoded)[:, 0]


def _tanh(x: Tensor) -> Tensor:
    # A CPU's sigmoid is five times as fast, but in bfloat16 this form would lose the small values.
    return (2 * (2 * x).sigmoid_()).sub_(1) if x.is_cpu and x.dtype == torch.float32 else x.tanh()
