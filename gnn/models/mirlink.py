"""The default model: CoupleMDA's metapath encoder, coupled with the structure around each pair.

It has no parameter of any one node, so it cannot learn pairs by heart, and it can rank for a node
that it has never seen linked.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import silu, softplus

from mirlink.core.schema import BIOLOGICAL
from mirlink.gnn import walks
from mirlink.gnn.data import Indices
from mirlink.gnn.links import Links
from mirlink.gnn.models import metapath_encoder, pair_features
from mirlink.gnn.models.base import ColumnModel, Config, Step
from mirlink.gnn.models.couplemda import Branch, CoupleConfig
from mirlink.gnn.models.layers import NodeInputs, RelationalConv, rows
from mirlink.gnn.network import Network

_PAST = (0.5, 0.93)
"""A step in the past sees between these shares of the dated links..."""
_GROWTH = 1.25
"""...and learns to find those that came while the graph grew by this factor."""
_COLD_DEGREE = 150
"""Only a tail with fewer links is ever hidden whole, and its links then count for less."""
_COLD_WEIGHT = 0.3
_SAMPLED_TAILS = 256
_SAMPLED_HEADS = 600
_IMPOSSIBLE = -1e4


@dataclass(frozen=True)
class MirlinkConfig(Config):
    epochs: int = 14
    patience: int = 5
    steps: int = 10
    learning_rate: float = 0.025
    decay: float = 0.85
    weight_decay: float = 1e-5
    seeds: int = 4
    """The number of pair networks, each with its own start and its own resample of the tails."""
    width: int = 16
    hidden_share: float = 0.12
    cold_share: float = 0.06
    encoder: bool = True
    paths: bool = True
    regression: bool = True
    similarity: bool = True
    relations: bool = True
    forward: bool = True


@dataclass(frozen=True)
class Encoding:
    network: Network
    structure: pair_features.Structure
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
        stack = torch.cat(list(self.conv(network, self.inputs(network)).values()))
        return [
            self.norm(branch(branch.instances(network, stack))) / 4
            for branch in (self.head_branch, self.tail_branch)
        ]


class SeedLinear(nn.Module):
    """A linear map for each seed: from [(seeds,) rows, inputs] to [seeds, rows, outputs]."""

    def __init__(self, seeds: int, inputs: int, outputs: int) -> None:
        super().__init__()
        bound = max(inputs, 1) ** -0.5
        self.weight = nn.Parameter(torch.empty(seeds, inputs, outputs).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.zeros(seeds, 1, outputs))

    def forward(self, x: Tensor) -> Tensor:
        return torch.baddbmm(self.bias, x.expand(len(self.weight), -1, -1), self.weight)


class Mirlink(ColumnModel[MirlinkConfig, Encoding]):
    defaults = MirlinkConfig()
    variants: ClassVar = {
        f"-{part}": {part: False}
        for part in ("encoder", "paths", "regression", "similarity", "relations", "forward")
    }
    batch_pairs = 8192

    resample: Tensor

    def __init__(self, network: Network, config: MirlinkConfig) -> None:
        super().__init__(network, config)
        network, seeds, width = self._in_view(network), config.seeds, config.width
        self.paths = walks.explaining(network) if config.paths else []
        self.encoder = (
            MetapathEncoder(network, width).to(network.device) if config.encoder else None
        )
        with torch.no_grad():
            state = self.encode(network)
        head_features, tail_features = (end.shape[1] for end in state.ends)
        self.of_pair = SeedLinear(
            seeds, len(state.structure.spreads) + len(self.paths) + config.encoder, width
        )
        self.of_head = SeedLinear(seeds, head_features, width)
        self.of_tail = SeedLinear(seeds, tail_features, width)
        self.deeper = SeedLinear(seeds, width, width)
        self.gate = SeedLinear(seeds, tail_features, width)
        self.out = nn.Parameter(torch.randn(seeds, 1, width) * 0.1)
        self.popularity = nn.Parameter(torch.full((seeds, 1, 1), 2.0))
        weights = torch.empty(network.links.shape[1], seeds).exponential_().sqrt()
        self.register_buffer("resample", weights, persistent=False)

    def encode(self, network: Network) -> Encoding:
        network = self._in_view(network)
        vectors = self.encoder(network) if self.encoder else []
        ends = [
            torch.cat(
                [pair_features.node_features(network, of_heads), *vectors[side : side + 1]], dim=1
            )
            for side, of_heads in enumerate((True, False))
        ]
        structure = pair_features.structure(network, self.config.regression, self.config.similarity)
        return Encoding(network, structure, ends, vectors)

    def columns(self, network: Network, state: Encoding, tails: Indices) -> Tensor:
        return self.members(network, state, tails).mean(dim=0)

    def members(self, network: Network, state: Encoding, tails: Indices) -> Tensor:
        size = network.links.shape[0]
        logits = self._logits(state, np.arange(size), tails)
        rivals = logits.masked_fill(network.tensor(network.links.columns(tails)), _IMPOSSIBLE)
        return logits - rivals.logsumexp(dim=1, keepdim=True) + float(np.log(size))

    def steps(self, network: Network, random: np.random.Generator) -> Iterator[Step]:
        """Each hides later links, or a random share, and all links of a few tails."""
        links, first = network.links, network.links.first_pmids
        dates = np.sort(first[first > 0])
        for _ in range(self.config.steps):
            if network.forward and self.config.forward:
                past = int(random.uniform(*_PAST) * len(dates))
                before, until = int(dates[past]), dates[min(int(past * _GROWTH), len(dates) - 1)]
                used = (
                    links.as_of(before)
                    + links[(first == 0) | ((before <= first) & (first <= until))]
                )
                hidden = used.first_pmids >= before
            else:
                before, used = None, links
                hidden = random.permutation(len(links)) < max(
                    self.config.hidden_share * len(links), 1
                )
            cold = random.random(links.shape[1]) < self.config.cold_share
            hidden |= (cold & (links.tail_degrees < _COLD_DEGREE))[used.tails]
            yield Step(used[~hidden], used[hidden], before)

    def loss(
        self, network: Network, state: Encoding, hidden: Links, random: np.random.Generator
    ) -> Tensor:
        """A softmax over each tail's heads, of which the little studied are only sampled."""
        visible = network.links
        tails = np.sort(random.permutation(np.unique(hidden.tails))[:_SAMPLED_TAILS])
        wanted, fame = hidden.columns(tails), visible.head_degrees + 2
        chance = np.minimum(_SAMPLED_HEADS * fame / fame.sum(), 1)
        sampled = random.random(len(chance)) < chance
        [heads] = np.nonzero(sampled | wanted.any(axis=1))
        logits = self._logits(state, heads, tails)
        is_rival = sampled[heads, None] & ~(wanted | visible.columns(tails))[heads]
        stands_for = network.tensor(np.where(is_rival, -np.log(chance[heads, None]), _IMPOSSIBLE))
        rivals = (logits + stands_for).logsumexp(dim=1).T  # [tails, seeds]
        row, column = np.nonzero(wanted[heads])
        losses = softplus(
            rows(rivals, column) - rows(logits.flatten(1).T, row * len(tails) + column)
        )
        weights = network.tensor(np.where(visible.tail_degrees[tails[column]] > 0, 1, _COLD_WEIGHT))
        return (losses * self.resample[tails[column]] * weights[:, None]).mean()

    def merit(self, network: Network, state: Encoding, validation: Links) -> float:
        """The mean logit of the validation links, which is their log likelihood against chance."""
        return float(self.decode(network, state, validation.heads, validation.tails).mean())

    def _in_view(self, network: Network) -> Network:
        if self.config.relations:
            return network
        return replace(
            network, side={r: edges for r, edges in network.side.items() if r not in BIOLOGICAL}
        )

    def _logits(self, state: Encoding, heads: Indices, tails: Indices) -> Tensor:
        """[seeds, heads, tails]."""
        features = pair_features.of_pairs(state.network, state.structure, self.paths, heads, tails)
        if state.vectors:
            features.append(rows(state.vectors[1], tails) @ rows(state.vectors[0], heads).T)
        head, tail = rows(state.ends[0], heads), rows(state.ends[1], tails)
        stacked = (
            torch.stack(features, dim=2) if features else head.new_zeros(len(tails), len(heads), 0)
        )
        head_part, out = self.of_head(head)[:, None], self.out * (1 + self.gate(tail).tanh())
        step, blocks = max(self.batch_pairs // len(heads), 1), []
        for block, tail_part, weights in zip(
            stacked.split(step), self.of_tail(tail).split(step, 1), out.split(step, 1), strict=True
        ):
            hidden = self.of_pair(block.flatten(0, 1)).unflatten(1, block.shape[:2])
            hidden = silu(
                hidden + head_part + tail_part[:, :, None]
            )  # [seeds, tails, heads, width]
            hidden = hidden + silu(self.deeper(hidden.flatten(1, 2))).view_as(hidden)
            blocks.append((hidden @ weights[..., None])[..., 0])
        return torch.cat(blocks, dim=1).transpose(1, 2) + self.popularity * head[:, :1]
