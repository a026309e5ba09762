"""The default model: a small network on the links around each pair, and on its ends' metapaths.

It has no parameter of any one node, so it cannot learn pairs by heart, and it can rank for a node
that it has never seen linked.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import silu, softplus

from mirlink.core.schema import BIOLOGICAL
from mirlink.gnn.graph.links import Links, Mask
from mirlink.gnn.graph.network import Network
from mirlink.gnn.graph.pyg import Indices
from mirlink.gnn.models import metapath_encoder, pair_features
from mirlink.gnn.models.base import Config, GridModel, Inside, Step
from mirlink.gnn.models.couplemda import Branch, CoupleConfig
from mirlink.gnn.models.layers import NodeInputs
from mirlink.gnn.models.link_statistics import Block, LinkStatistics
from mirlink.gnn.sparse import pick

_PAST = (0.5, 0.93)
"""A step in the past sees between these shares of the dated links."""
_GROWTH = 1.25
"""It learns to find the links that came while their number grew by this factor."""
_LEAST_TARGETS = 500
"""Where it has fewer links than this to find, it also hides some undated ones."""
_COLD_DEGREE = 150
"""Only a tail with fewer links is ever hidden whole, and its links then count for less."""
_COLD_WEIGHT = 0.3
_SAMPLED_HEADS, _SAMPLED_TAILS = 300, 256
_ENCODER_WIDTH = 8
_IMPOSSIBLE = -1e4


@dataclass(frozen=True)
class MirlinkConfig(Config):
    epochs: int = 14
    patience: int = 5
    steps: int = 10
    learning_rate: float = 0.025
    decay: float = 0.85
    weight_decay: float = 1e-5
    precision: str = "auto"
    width: int = 16
    hidden_share: float = 0.12
    """The share of the links that a step hides, where it cannot go by their dates."""
    cold_share: float = 0.06
    """The share of the tails that a step hides whole."""
    encoder: bool = True
    neighbours: bool = True
    regression: bool = True
    similarity: bool = True
    relations: bool = True
    forward: bool = True


@dataclass(frozen=True)
class Encoding:
    statistics: LinkStatistics
    propagations: list[pair_features.Propagation]
    ends: list[Tensor]
    """For heads and for tails, [nodes, features]."""
    vectors: list[Tensor]
    """For heads and for tails, [nodes, width] from the metapath encoder, if there is one."""


class Batch(NamedTuple):
    """The pairs that a loss is taken over."""

    heads: Tensor
    tails: Tensor
    positives: Tensor
    """[heads, tails]: true for the links to find."""
    negatives: Tensor
    """[heads, tails]: how many unlinked heads each pair stands for."""

    @classmethod
    def of(
        cls,
        network: Network,
        visible: Links,
        hidden: Links,
        tails: Indices,
        weights: NDArray[np.float64],
    ) -> "Batch":
        """These tails, with their hidden links and with the heads that have a weight."""
        positives = hidden.columns(tails)
        [heads] = np.nonzero(weights + positives.any(axis=1))
        unlinked = ~positives[heads] & ~visible.columns(tails, heads)
        return cls(
            *map(network.tensor, (heads, tails, positives[heads], unlinked * weights[heads, None]))
        )

    @classmethod
    def draw(
        cls, network: Network, visible: Links, hidden: Links, random: np.random.Generator
    ) -> "Batch":
        """Sample tails, and heads by their degree. Inverse weights leave every sum unbiased."""
        tails = np.sort(random.permutation(hidden.tails.unique().numpy())[:_SAMPLED_TAILS])
        degrees = visible.head_degrees.numpy() + 2
        chance = np.minimum(_SAMPLED_HEADS * degrees / degrees.sum(), 1)
        return cls.of(
            network, visible, hidden, tails, (random.random(len(chance)) < chance) / chance
        )


class MetapathEncoder(nn.Module):
    """CoupleMDA's equations 8 to 11 for nodes, fed with each node's degree in each relation."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        config = CoupleConfig(width=_ENCODER_WIDTH, key_width=_ENCODER_WIDTH // 2)
        self.inputs = NodeInputs(network, config.width, id_dropout=1)
        self.head_branch, self.tail_branch = (
            Branch(metapath_encoder.node_specific(network, kind), config)
            for kind in (network.task.head, network.task.tail)
        )
        self.norm = nn.LayerNorm(config.width)

    def forward(self, network: Network) -> list[Tensor]:
        return [self.norm(branch(encoded)) / 4 for branch, encoded in self._encoded(network)]

    def attention(self, network: Network, *ends: Tensor) -> dict[str, Tensor]:
        """By metapath, the weight that each of these heads or tails gives it."""
        return {
            path: weights[nodes]
            for (branch, encoded), nodes in zip(self._encoded(network), ends, strict=True)
            for path, weights in branch.weights(encoded).items()
        }

    def _encoded(self, network: Network) -> list[tuple[Branch, Tensor]]:
        vectors = self.inputs(network)
        return [(b, b.instances(network, vectors)) for b in (self.head_branch, self.tail_branch)]


class Mirlink(GridModel[MirlinkConfig, Encoding]):
    defaults = MirlinkConfig()
    variants: ClassVar = {
        f"-{part}": {part: False}
        for part in ("encoder", "neighbours", "regression", "similarity", "relations", "forward")
    }
    retired = frozenset({"paths", "seeds", "channels"})

    def __init__(self, network: Network, config: MirlinkConfig) -> None:
        super().__init__(network, config)
        network, width = self._in_view(network), config.width
        self.encoder = MetapathEncoder(network).to(network.device) if config.encoder else None
        with torch.no_grad():
            state = self.encode(network)
        self.of_pair = nn.Linear(1 + len(state.propagations) + config.encoder, width)
        self.of_head, self.of_tail = (nn.Linear(end.shape[1], width) for end in state.ends)
        self.deeper = nn.Linear(width, width)
        self.out = nn.Parameter(torch.randn(width) * 0.05)
        self.popularity = nn.Parameter(torch.tensor(2.0))

    def encode(self, network: Network) -> Encoding:
        network, config = self._in_view(network), self.config
        statistics = LinkStatistics(network)
        vectors = self.encoder(network) if self.encoder else []
        ends = [
            torch.cat([pair_features.of_nodes(statistics, of_heads), *vectors[side : side + 1]], 1)
            for side, of_heads in enumerate((True, False))
        ]
        propagations = [pair_features.by_degree(network)]
        if config.neighbours:
            propagations.append(pair_features.by_correlation(statistics))
        if config.regression and "ancestors" not in network.nodes[network.task.tail]:
            propagations.append(pair_features.by_regression(network))
        if config.similarity:
            propagations += pair_features.by_similarity(network)
        return Encoding(statistics, propagations, ends, vectors)

    def grid(self, network: Network, state: Encoding, heads: Tensor, tails: Tensor) -> Tensor:
        """[heads, tails] logits, shifted so that a tail's unlinked heads have a mean odds of 1."""
        degrees = network.visible.head_degrees + 1
        ranked = network.tensor(network.links.ranked_heads)
        scored = torch.cat([heads, ranked]).unique()
        logits = self.order(network, state, scored, tails)
        linked = Block(state.statistics, scored, tails).linked.T > 0
        out = linked | ~torch.isin(scored, ranked)[:, None]
        total = logits.masked_fill(out, _IMPOSSIBLE).logsumexp(dim=0)
        share = degrees[ranked].sum() / degrees.sum()
        return logits[torch.searchsorted(scored, heads)] - total + (share * len(degrees)).log()

    def order(self, network: Network, state: Encoding, heads: Tensor, tails: Tensor) -> Tensor:
        """[heads, tails] logits, computed for as many tails at a time as make one batch."""
        head, step = pick(state.ends[0], heads), max(self.batch_size(network) // len(heads), 1)
        head_part, tail_parts = self.of_head(head), self.of_tail(pick(state.ends[1], tails))
        blocks = zip(
            self._features(state, heads, tails).split(step), tail_parts.split(step), strict=True
        )
        hidden = (self._hidden(features, head_part + part[:, None]) for features, part in blocks)
        return (torch.cat([x @ self.out for x in hidden]).float() + self.popularity * head[:, 0]).T

    def inspect(self, network: Network, state: Encoding, heads: Tensor, tails: Tensor) -> Inside:
        (some_heads, row), (some_tails, column) = (
            torch.unique(end, return_inverse=True) for end in (heads, tails)
        )
        features = self._features(state, some_heads, some_tails)[column, row]
        ends = self.of_head(pick(state.ends[0], heads)) + self.of_tail(pick(state.ends[1], tails))
        attention = (
            self.encoder.attention(self._in_view(network), heads, tails) if self.encoder else {}
        )
        return Inside(self._hidden(features, ends), attention)

    def steps(self, network: Network, random: np.random.Generator) -> Iterator[Step]:
        """Draw one epoch. A step hides later links or a random share, and a few tails whole."""
        links, config = network.links, self.config
        first, tails = links.first_pmids.numpy(), links.tails.numpy()
        dates, small = np.sort(first[first > 0]), links.tail_degrees.numpy() < _COLD_DEGREE
        for _ in range(config.steps):
            before, used = None, np.ones(len(links), bool)
            hidden: Mask = random.permutation(len(links)) < max(config.hidden_share * len(links), 1)
            if network.forward and config.forward and len(dates):
                past = int(random.uniform(*_PAST) * len(dates))
                before, until = int(dates[past]), dates[min(int(past * _GROWTH), len(dates) - 1)]
                used, later = first <= until, first >= before
                hidden = later | (hidden & (first == 0) & ((used & later).sum() < _LEAST_TARGETS))
            hidden |= (small & (random.random(len(small)) < config.cold_share))[tails]
            batch = Batch.draw(network, links[used & ~hidden], links[used & hidden], random)
            yield Step(network.tensor(used & ~hidden), partial(self.softmax_loss, batch), before)

    def softmax_loss(self, batch: Batch, network: Network, state: Encoding) -> Tensor:
        """The mean loss of the hidden links, each against a sample of its tail's unlinked heads.

        A head with no edge in view takes no part. It is in the graph only because of a hidden or
        later edge, and the model would learn to bet on such heads.
        """
        with self.training_precision(network.device):
            logits = self.order(network, state, batch.heads, batch.tails)
        exists = network.has_edge(network.task.head)[batch.heads, None]
        losses = _losses(logits, batch.positives * exists, batch.negatives * exists)
        weights = torch.where(network.visible.tail_degrees[batch.tails] > 0, 1, _COLD_WEIGHT)
        return losses @ weights / batch.positives.sum().clamp(min=1)

    def validation_score(self, network: Network, state: Encoding, validation: Links) -> float:
        """Minus the mean loss of the validation links, each against all unlinked heads."""
        tails, ranked = validation.tails.unique().numpy(), network.links.ranked_heads
        if len(ranked) < network.links.shape[0]:
            tails = tails[:: max(len(tails) // _SAMPLED_TAILS, 1)]
        weights = np.isin(np.arange(network.links.shape[0]), ranked).astype(float)
        batch = Batch.of(network, network.links, validation, tails, weights)
        logits = self.order(network, state, batch.heads, batch.tails)
        return -float(
            _losses(logits, batch.positives, batch.negatives).sum() / batch.positives.sum()
        )

    def _in_view(self, network: Network) -> Network:
        if self.config.relations:
            return network
        return replace(
            network, edges={r: edges for r, edges in network.edges.items() if r not in BIOLOGICAL}
        )

    def _features(self, state: Encoding, heads: Tensor, tails: Tensor) -> Tensor:
        """[tails, heads, features]."""
        features = pair_features.of_pairs(state.statistics, state.propagations, heads, tails)
        if state.vectors:
            features.append(pick(state.vectors[1], tails) @ pick(state.vectors[0], heads).T)
        return torch.stack(features).permute(1, 2, 0)

    def _hidden(self, features: Tensor, ends: Tensor) -> Tensor:
        hidden = silu(self.of_pair(features) + ends)
        return hidden + silu(self.deeper(hidden))


def _losses(logits: Tensor, positives: Tensor, negatives: Tensor) -> Tensor:
    """[tails]: summed softmax losses. A link does not compete with its tail's other links."""
    against = (logits + negatives.log().clamp(min=_IMPOSSIBLE)).logsumexp(dim=0)
    return (softplus(against - logits) * positives).sum(dim=0)
