"""The default model: a small network on the links around each pair, and on its ends' metapaths.

It has no parameter of any one node, so it cannot learn pairs by heart, and it can rank for a node
that it has never seen linked.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import silu, softplus

from mirlink.core.schema import BIOLOGICAL
from mirlink.gnn.graph.links import Links, Mask
from mirlink.gnn.graph.network import Network
from mirlink.gnn.models import metapath_encoder, pair_features, sampled_softmax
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
        degrees, ranked = (
            network.visible.head_degrees + 1,
            network.tensor(network.links.ranked_heads),
        )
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
        return (torch.cat([x @ self.out for x in hidden]) + self.popularity * head[:, 0]).T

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
            batch = sampled_softmax.draw(
                network, links[used & ~hidden], links[used & hidden], random
            )
            yield Step(network.tensor(used & ~hidden), partial(self.softmax_loss, batch), before)

    def softmax_loss(
        self, batch: sampled_softmax.Batch, network: Network, state: Encoding
    ) -> Tensor:
        """The loss of a softmax over each tail's heads, of which only a sample is scored.

        A head with no edge in view takes no part. It is in the graph only because of a hidden or
        later edge, and the model would learn to bet on such heads.
        """
        heads, tails, own_tails = batch.heads, batch.tails, batch.positive_tails
        columns = network.places(len(tails)).repeat_interleave(batch.negatives.shape[1])
        of_heads = torch.cat([batch.positive_heads, batch.negatives.flatten()])
        logits = self._logits(state, heads, tails, of_heads, torch.cat([own_tails, columns]))
        positive, negative = logits[: len(own_tails)], logits[len(own_tails) :]
        exists = network.has_edge(network.task.head)[heads]
        log_weights = (batch.weights * exists[batch.negatives]).log().clamp(min=_IMPOSSIBLE)
        against = (negative.view_as(log_weights) + log_weights).logsumexp(dim=1)
        weights = torch.where(network.visible.tail_degrees[tails[own_tails]] > 0, 1, _COLD_WEIGHT)
        losses = softplus(pick(against, own_tails) - positive)
        return (losses * weights * exists[batch.positive_heads]).mean()

    def validation_score(self, network: Network, state: Encoding, validation: Links) -> float:
        """Minus the loss, over all heads: a link does not compete with its tail's other links."""
        tails, ranked = validation.tails.unique().numpy(), network.links.ranked_heads
        if len(ranked) < network.links.shape[0]:
            tails = tails[:: max(len(tails) // sampled_softmax.SAMPLED_TAILS, 1)]
        heads = np.union1d(ranked, validation.heads.numpy())
        logits = self.order(network, state, network.tensor(heads), network.tensor(tails))
        asked = validation.columns(tails, heads)
        taken = asked | network.links.columns(tails, heads) | ~np.isin(heads, ranked)[:, None]
        against = logits.masked_fill(network.tensor(taken), _IMPOSSIBLE).logsumexp(dim=0)
        row, column = map(network.tensor, np.nonzero(asked))
        return -float(softplus(against[column] - logits[row, column]).mean())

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

    def _logits(
        self, state: Encoding, heads: Tensor, tails: Tensor, of_heads: Tensor, of_tails: Tensor
    ) -> Tensor:
        """[pairs] logits, for the pairs at these places among the heads and the tails."""
        head, tail = pick(state.ends[0], heads), pick(state.ends[1], tails)
        features = self._features(state, heads, tails).flatten(0, 1).T
        features = features.index_select(1, of_tails * len(heads) + of_heads).T
        ends = pick(self.of_head(head), of_heads) + pick(self.of_tail(tail), of_tails)
        with self.training_precision(ends.device):
            logits = self._hidden(features, ends) @ self.out
        return logits.float() + self.popularity * pick(head[:, 0], of_heads)

    def _hidden(self, features: Tensor, ends: Tensor) -> Tensor:
        hidden = silu(self.of_pair(features) + ends)
        return hidden + silu(self.deeper(hidden))
