"""The default model: CoupleMDA's metapath encoder, coupled with the structure around each pair.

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
from mirlink.gnn.graph import walks
from mirlink.gnn.graph.links import Links
from mirlink.gnn.graph.network import Network
from mirlink.gnn.models import metapath_encoder, pair_features, rivals
from mirlink.gnn.models.base import Config, GridModel, Inside, Step
from mirlink.gnn.models.couplemda import Branch, CoupleConfig
from mirlink.gnn.models.evidence import Block, Evidence
from mirlink.gnn.models.layers import NodeInputs, RelationalConv
from mirlink.gnn.models.likeness import Likeness
from mirlink.gnn.models.neighbours import Neighbourhood, NeighbourMessages
from mirlink.gnn.sparse import pick

_PAST = (0.5, 0.93)
"""A step in the past sees between these shares of the dated links..."""
_GROWTH = 1.25
"""...and learns to find those that came while the graph grew by this factor."""
_COLD_DEGREE = 150
"""Only a tail with fewer links is ever hidden whole, and its links then count for less."""
_COLD_WEIGHT = 0.3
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
    seeds: int = 4
    """The number of pair networks, each with its own start and its own resample of the tails."""
    width: int = 16
    channels: int = 6
    """The number of ways to weigh a head's neighbours, for each of the two kinds of message."""
    hidden_share: float = 0.12
    cold_share: float = 0.06
    encoder: bool = True
    paths: bool = True
    neighbours: bool = True
    regression: bool = True
    similarity: bool = True
    relations: bool = True
    forward: bool = True


@dataclass(frozen=True)
class Encoding:
    likeness: Likeness
    spreads: list[pair_features.Spread]
    around: Neighbourhood
    ends: list[Tensor]
    """For heads and for tails, [nodes, features]."""
    vectors: list[Tensor]
    """For heads and for tails, [nodes, width] from the metapath encoder, if there is one."""


class MetapathEncoder(nn.Module):
    """CoupleMDA's equations 6 to 11 for nodes, fed with degrees alone."""

    def __init__(self, network: Network, width: int) -> None:
        super().__init__()
        config = CoupleConfig(width=width, key_width=max(width // 2, 1))
        self.inputs = NodeInputs(network, width, id_dropout=1)
        self.conv = RelationalConv(network, width)
        self.head_branch, self.tail_branch = (
            Branch(metapath_encoder.node_specific(network, kind), config)
            for kind in (network.task.head, network.task.tail)
        )
        self.norm = nn.LayerNorm(width)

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
        vectors = self.conv(network, self.inputs(network))
        return [(b, b.instances(network, vectors)) for b in (self.head_branch, self.tail_branch)]


class SeedLinear(nn.Module):
    """A linear map for each seed: from [(seeds,) rows, inputs] to [seeds, rows, outputs]."""

    def __init__(self, seeds: int, inputs: int, outputs: int) -> None:
        super().__init__()
        bound = max(inputs, 1) ** -0.5
        self.weight = nn.Parameter(torch.empty(seeds, inputs, outputs).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.zeros(seeds, 1, outputs))

    def forward(self, x: Tensor) -> Tensor:
        return torch.baddbmm(self.bias, x.expand(len(self.weight), -1, -1), self.weight)


class Mirlink(GridModel[MirlinkConfig, Encoding]):
    defaults = MirlinkConfig()
    variants: ClassVar = {
        f"-{part}": {part: False}
        for part in (
            "encoder",
            "paths",
            "neighbours",
            "regression",
            "similarity",
            "relations",
            "forward",
        )
    }
    batch_pairs = 4096

    resample: Tensor

    def __init__(self, network: Network, config: MirlinkConfig) -> None:
        super().__init__(network, config)
        network, seeds, width = self._in_view(network), config.seeds, config.width
        paths = walks.explaining(network) if config.paths else []
        self.paths = [path for path in paths if network.task not in path.relations]
        self.encoder = (
            MetapathEncoder(network, width).to(network.device) if config.encoder else None
        )
        with torch.no_grad():
            state = self.encode(network)
        self.messages = (
            NeighbourMessages(state.around, config.channels) if config.neighbours else None
        )
        learnt = config.encoder + config.neighbours * 2 * config.channels
        self.of_pair = SeedLinear(seeds, 1 + len(state.spreads) + bool(self.paths) + learnt, width)
        self.of_head, self.of_tail = (SeedLinear(seeds, end.shape[1], width) for end in state.ends)
        self.deeper = SeedLinear(seeds, width, width)
        self.out = nn.Parameter(torch.randn(seeds, width, 1) * 0.05)
        self.popularity = nn.Parameter(torch.full((seeds, 1), 2.0))
        weights = torch.empty(network.links.shape[1], seeds).exponential_().sqrt()
        self.register_buffer("resample", weights, persistent=False)

    def encode(self, network: Network) -> Encoding:
        network, config = self._in_view(network), self.config
        evidence = Evidence(network)
        alike = Likeness(evidence, config.similarity)
        vectors = self.encoder(network) if self.encoder else []
        ends = [
            torch.cat(
                [pair_features.node_features(evidence, of_heads), *vectors[side : side + 1]], dim=1
            )
            for side, of_heads in enumerate((True, False))
        ]
        spreads = pair_features.spreads(alike, config.regression, config.similarity)
        return Encoding(alike, spreads, Neighbourhood.of(alike, config.regression), ends, vectors)

    def grid(self, network: Network, state: Encoding, heads: Tensor, tails: Tensor) -> Tensor:
        """Scaled so that a tail's open contenders share the chance that their links would have."""
        links, contenders = network.visible, network.tensor(network.links.ranked_heads)
        scored = torch.cat([heads, contenders]).unique()
        logits = self._all_logits(state, scored, tails)
        linked = Block(state.likeness.evidence, scored, tails).linked.T > 0
        out = linked | ~torch.isin(scored, contenders)[:, None]
        total = logits.masked_fill(out, _IMPOSSIBLE).logsumexp(dim=1, keepdim=True)
        share = (links.head_degrees[contenders] + 1).sum() / (links.head_degrees + 1).sum()
        return logits[:, torch.searchsorted(scored, heads)] - total + (share * links.shape[0]).log()

    def inspect(self, network: Network, state: Encoding, heads: Tensor, tails: Tensor) -> Inside:
        (some_heads, row), (some_tails, column) = (
            torch.unique(end, return_inverse=True) for end in (heads, tails)
        )
        features = self._features(state, some_heads, some_tails)[:, column, row]
        ends = self.of_head(pick(state.ends[0], heads)) + self.of_tail(pick(state.ends[1], tails))
        vectors = self._hidden(features, ends).transpose(0, 1).flatten(1)
        attention = (
            self.encoder.attention(self._in_view(network), heads, tails) if self.encoder else {}
        )
        return Inside(vectors, attention)

    def steps(self, network: Network, random: np.random.Generator) -> Iterator[Step]:
        """Each hides later links, or a random share, and all links of a few tails."""
        links, first = network.links, network.links.first_pmids
        dates = np.sort(first[first > 0])
        for _ in range(self.config.steps):
            if network.forward and self.config.forward:
                past = int(random.uniform(*_PAST) * len(dates))
                before, until = int(dates[past]), dates[min(int(past * _GROWTH), len(dates) - 1)]
                used, hidden = first <= until, first >= before
            else:
                before, used = None, np.ones(len(links), bool)
                hidden = random.permutation(len(links)) < max(
                    self.config.hidden_share * len(links), 1
                )
            cold = random.random(links.shape[1]) < self.config.cold_share
            hidden |= (cold & (links.tail_degrees < _COLD_DEGREE))[links.tails]
            contest = rivals.draw(network, links[used & ~hidden], links[used & hidden], random)
            yield Step(network.tensor(used & ~hidden), partial(self.contest_loss, contest), before)

    def contest_loss(self, contest: rivals.Contest, network: Network, state: Encoding) -> Tensor:
        """A softmax over each tail's heads, of which only a sample is scored."""
        heads, tails, won = contest.heads, contest.tails, contest.won
        columns = network.places(len(tails)).repeat_interleave(contest.rivals.shape[1])
        places = torch.cat([contest.winners, contest.rivals.flatten()]), torch.cat([won, columns])
        logits = self._logits(state, heads, tails, *places).T  # [pairs, seeds]
        stands_for = contest.stands_for[..., None].log().clamp(min=_IMPOSSIBLE)
        against = logits[len(won) :].unflatten(0, contest.rivals.shape) + stands_for
        losses = softplus(pick(against.logsumexp(dim=1), won) - logits[: len(won)])
        weights = torch.where(network.visible.tail_degrees[tails[won], None] > 0, 1, _COLD_WEIGHT)
        return (losses * self.resample[tails[won]] * weights).mean()

    def merit(self, network: Network, state: Encoding, validation: Links) -> float:
        """Minus the loss, over all heads: a link does not compete with its tail's other links."""
        tails, contenders = np.unique(validation.tails), network.links.ranked_heads
        if len(contenders) < network.links.shape[0]:
            tails = tails[:: max(len(tails) // rivals.SAMPLED_TAILS, 1)]
        asked = validation[np.isin(validation.tails, tails)]
        heads = np.union1d(contenders, asked.heads)
        logits = self.grid(network, state, network.tensor(heads), network.tensor(tails)).mean(dim=0)
        taken = (network.links + validation).columns(tails, heads) | ~np.isin(heads, contenders)[
            :, None
        ]
        against = logits.masked_fill(network.tensor(taken), _IMPOSSIBLE).logsumexp(dim=0)
        row = network.tensor(np.searchsorted(heads, asked.heads))
        column = network.tensor(np.searchsorted(tails, asked.tails))
        return -float(softplus(against[column] - logits[row, column]).mean())

    def _in_view(self, network: Network) -> Network:
        if self.config.relations:
            return network
        return replace(
            network, edges={r: edges for r, edges in network.edges.items() if r not in BIOLOGICAL}
        )

    def _features(self, state: Encoding, heads: Tensor, tails: Tensor) -> Tensor:
        """[features, tails, heads]."""
        evidence = state.likeness.evidence
        features = pair_features.of_pairs(evidence, state.spreads, self.paths, heads, tails)
        if state.vectors:
            features.append(pick(state.vectors[1], tails) @ pick(state.vectors[0], heads).T)
        groups = [feature[None] for feature in features]
        if self.messages:
            landmarks = Block(evidence, state.likeness.landmarks, tails)
            groups.append(self.messages(state.around, landmarks, heads))
        return torch.cat(groups)

    def _all_logits(self, state: Encoding, heads: Tensor, tails: Tensor) -> Tensor:
        """[seeds, heads, tails]."""
        features, head = self._features(state, heads, tails), pick(state.ends[0], heads)
        head_part, tail_parts = (
            self.of_head(head)[:, None],
            self.of_tail(pick(state.ends[1], tails)),
        )
        step, blocks = max(self.batch_size(state.likeness.evidence.network) // len(heads), 1), []
        for block, tail_part in zip(
            features.split(step, 1), tail_parts.split(step, 1), strict=True
        ):
            ends = head_part + tail_part[:, :, None]
            blocks.append(self._judge(block.flatten(1), ends.flatten(1, 2)))
        logits: Tensor = torch.cat(blocks, dim=1).unflatten(1, (len(tails), len(heads))).mT
        return logits + (self.popularity * head[:, 0])[:, :, None]

    def _logits(
        self, state: Encoding, heads: Tensor, tails: Tensor, of_heads: Tensor, of_tails: Tensor
    ) -> Tensor:
        """[seeds, pairs], for the pairs at these places among the heads and the tails."""
        head, tail = pick(state.ends[0], heads), pick(state.ends[1], tails)
        features = self._features(state, heads, tails).flatten(1)
        ends = self.of_head(head).index_select(1, of_heads)
        ends = ends + self.of_tail(tail).index_select(1, of_tails)
        with self.training_precision(ends.device):
            logits = self._judge(features.index_select(1, of_tails * len(heads) + of_heads), ends)
        return logits.float() + (self.popularity * head[:, 0]).index_select(1, of_heads)

    def _judge(self, features: Tensor, ends: Tensor) -> Tensor:
        """From [features, pairs] and [seeds, pairs, width] to [seeds, pairs]."""
        return (self._hidden(features, ends) @ self.out)[..., 0]

    def _hidden(self, features: Tensor, ends: Tensor) -> Tensor:
        hidden = silu(self.of_pair(features.T) + ends)
        return hidden + silu(self.deeper(hidden))
