"""The default model: CoupleMDA's metapath encoder, coupled with the structure around each pair.

It has no parameter of any one node, so it cannot learn pairs by heart, and it can rank for a node
that it has never seen linked.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import silu, softplus

from mirlink.core import metapaths
from mirlink.core.schema import IS_A
from mirlink.gnn import attribution, similarity
from mirlink.gnn.data import Indices
from mirlink.gnn.links import Links
from mirlink.gnn.models import metapath_encoder, pair_features
from mirlink.gnn.models.base import ColumnModel, Config, Step
from mirlink.gnn.models.couplemda import Branch, CoupleConfig
from mirlink.gnn.models.layers import NodeInputs, RelationalConv, log_degrees, rows
from mirlink.gnn.network import Network

_GROWTH = 1.25
"""A step in the past learns to find the links that came while the graph grew by this factor."""
_SAMPLED_HEADS = 300


@dataclass(frozen=True)
class MirlinkConfig(Config):
    epochs: int = 10
    patience: int = 4
    steps: int = 10
    learning_rate: float = 0.03
    decay: float = 0.8
    weight_decay: float = 1e-5
    seeds: int = 4
    width: int = 16
    hidden_share: float = 0.15
    cold_share: float = 0.1
    tails: int = 256
    ridge: float = 50
    encoder: bool = True
    paths: bool = True
    regression: bool = True
    head_similarity: bool = True
    tail_similarity: bool = True
    forward: bool = True


@dataclass(frozen=True)
class Encoding:
    structure: pair_features.Structure
    ends: list[Tensor]
    """For heads and for tails, [nodes, features]."""
    vectors: list[Tensor]
    """For heads and for tails, [nodes, width] from the metapath encoder, if there is one."""


class MetapathEncoder(nn.Module):
    def __init__(self, network: Network, width: int) -> None:
        super().__init__()
        config = CoupleConfig(width=width, key_width=width // 2)
        self.inputs = NodeInputs(network, width, id_dropout=1)
        self.conv = RelationalConv(network, width)
        kinds = network.task.head, network.task.tail
        self.branches = nn.ModuleList(Branch(metapath_encoder.node_specific(network, k), config) for k in kinds)
        self.norm = nn.LayerNorm(width)

    def forward(self, network: Network) -> list[Tensor]:
        stack = torch.cat(list(self.conv(network, self.inputs(network)).values()))
        return [self.norm(branch(branch.instances(network, stack))) / 4 for branch in self.branches]


class Mirlink(ColumnModel[MirlinkConfig, Encoding]):
    defaults = MirlinkConfig()
    variants: ClassVar = {}

    def __init__(self, network: Network, config: MirlinkConfig) -> None:
        super().__init__(network, config)
        task = network.task
        self.paths = attribution.explaining(network) if config.paths else []
        self.measures = {
            True: _measures(network, task.head) if config.head_similarity else [],
            False: _measures(network, task.tail) if config.tail_similarity else [],
        }
        self.ridges = (config.ridge, config.ridge * 8) if config.regression else ()
        self.encoder = MetapathEncoder(network, config.width) if config.encoder else None
        with torch.no_grad():
            state = self.encode(network)
        features = len(state.structure.spreads) + len(self.paths) + config.encoder
        units = config.seeds * config.width
        self.of_pair = nn.Linear(features, units)
        self.of_ends = nn.ModuleList(nn.Linear(end.shape[1], units) for end in state.ends)
        self.gate = nn.Linear(state.ends[1].shape[1], units)
        self.out = nn.Parameter(torch.randn(config.seeds, config.width) * 0.1)
        self.skip = nn.Parameter(torch.tensor(2.0))
        self.resample = torch.empty(config.seeds, network.links.shape[1]).exponential_().sqrt()

    def encode(self, network: Network) -> Encoding:
        links, task = network.links, network.task
        vectors = self.encoder(network) if self.encoder else []
        ends = []
        for side, (kind, *nodes) in enumerate(((task.head, links.heads, links.tails), (task.tail, links.tails, links.heads))):
            studied = network.tensor(pair_features.attention_paid(links, *nodes, network.sizes[kind]))
            ends.append(torch.cat([studied, log_degrees(network, kind) / 2, *vectors[side : side + 1]], dim=1))
        return Encoding(pair_features.structure(network, self.measures, self.ridges), ends, vectors)

    def columns(self, network: Network, state: Encoding, tails: Indices) -> Tensor:
        return self.members(network, state, tails).mean(dim=0)

    def members(self, network: Network, state: Encoding, tails: Indices) -> Tensor:
        heads = np.arange(network.links.shape[0])
        logits = self._logits(network, state, heads, tails)
        rivals = logits.masked_fill(network.tensor(network.links.columns(tails)), -1e4)
        return logits - rivals.logsumexp(dim=1, keepdim=True) + np.log(len(heads))

    def steps(self, network: Network, random: np.random.Generator) -> Iterator[Step]:
        links = network.links
        dates = np.sort(links.first_pmids[links.first_pmids > 0])
        for _ in range(self.config.steps):
            before, seen = None, links
            if network.forward and self.config.forward:
                past = int(random.uniform(0.5, 0.93) * len(dates))
                before, until = int(dates[past]), dates[min(int(past * _GROWTH), len(dates) - 1)]
                seen = links.as_of(before) + links[links.first_pmids == 0] + links[(links.first_pmids >= before) & (links.first_pmids <= until)]
                hidden = seen.first_pmids >= before
            else:
                hidden = random.random(len(links)) < self.config.hidden_share
            cold = random.random(links.shape[1]) < self.config.cold_share
            hidden |= (cold & (links.tail_degrees < 150))[seen.tails]
            hidden[random.integers(len(hidden))] |= not hidden.any()
            yield Step(seen[~hidden], seen[hidden], before)

    def loss(self, network: Network, state: Encoding, hidden: Links, random: np.random.Generator) -> Tensor:
        """A softmax over each tail's heads, of which the little studied are only sampled."""
        tails = np.sort(random.permutation(np.unique(hidden.tails))[: self.config.tails])
        wanted = hidden.columns(tails)
        fame = network.links.head_degrees + 2
        chance = np.minimum(_SAMPLED_HEADS * 2 * fame / fame.sum(), 1)
        sampled = random.random(len(chance)) < chance
        [heads] = np.nonzero(sampled | wanted.any(axis=1))
        logits = self._logits(network, state, heads, tails)
        rival = sampled[heads, None] & ~(wanted | network.links.columns(tails))[heads]
        rivals = (logits + network.tensor(np.where(rival, -np.log(chance[heads, None]), -1e4))).logsumexp(dim=1)
        row, column = np.nonzero(wanted[heads])
        losses = softplus(rows(rivals.T, column) - rows(logits.flatten(1).T, row * len(tails) + column))
        cold = network.tensor(np.where(network.links.tail_degrees[tails[column]] > 0, 1, 0.3))
        return (losses * self.resample.to(losses.device).T[tails[column]] * cold[:, None]).mean()

    def merit(self, network: Network, state: Encoding, validation: Links) -> float:
        """The mean logit of the validation links: their log likelihood, against chance."""
        return float(self.decode(network, state, validation.heads, validation.tails).mean())

    def _logits(self, network: Network, state: Encoding, heads: Indices, tails: Indices) -> Tensor:
        """[seeds, heads, tails]."""
        features = pair_features.pair_features(network, state.structure, self.paths, heads, tails)
        if state.vectors:
            features = torch.cat([features, (rows(state.vectors[0], heads) @ rows(state.vectors[1], tails).T)[None]])
        of_head, of_tail = rows(state.ends[0], heads), rows(state.ends[1], tails)
        head_part, tail_part = self.of_ends[0](of_head), self.of_ends[1](of_tail) + self.of_pair.bias
        out = (self.out.flatten() * (1 + self.gate(of_tail).tanh())).unflatten(1, self.out.shape)
        features, logits = features.permute(2, 1, 0), []
        for block in torch.arange(len(tails)).split(max(self.batch_pairs // len(heads), 1)):
            at = slice(int(block[0]), int(block[-1]) + 1)
            hidden = silu(features[at] @ self.of_pair.weight.T + head_part + tail_part[at, None])
            logits.append(hidden @ (out[at, :, :, None] * torch.eye(len(self.out), device=out.device)[:, None]).flatten(1, 2))
        return torch.cat(logits).permute(2, 1, 0) + self.skip * of_head[:, :1]


def _measures(network: Network, kind: str) -> list[pair_features.Measure]:
    by_attribute: dict[str, list[pair_features.Measure]] = {
        "similarity": [(similarity.intrinsic, 2), (similarity.intrinsic, 8)],
        "sequence": [(similarity.sequence, 8)],
        "family": [(similarity.family, 1)],
        "clusters": [(similarity.cluster, 1)],
        "ancestors": [(similarity.semantic, 1), (similarity.semantic, 4), (similarity.name, 3)],
        "description": [(similarity.text, 2)],
    }
    return [m for attribute, measures in by_attribute.items() if attribute in network.nodes[kind] for m in measures]
