"""CoupleMDA: an R-GCN, metapath encoders for nodes and pairs, and a decoder coupling them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from mirlink.core.metapaths import Metapath
from mirlink.gnn.graph.network import Network
from mirlink.gnn.models import metapath_encoder
from mirlink.gnn.models.base import Config, Contrast, Inside, Model
from mirlink.gnn.models.layers import NodeInputs, RelationalConv, Vectors, mlp
from mirlink.gnn.models.metapath_encoder import (
    BatchAttention,
    InstanceEncoder,
    Pairs,
    SelfAttention,
)
from mirlink.gnn.sparse import pick

_CACHED_PAIRS = 2048
"""The vectors of so many pairs, for all metapaths, fit a CPU's cache."""


@dataclass(frozen=True)
class CoupleConfig(Config):
    width: int = 32
    key_width: int = 16
    dropout: float = 0.1
    id_dropout: float = 0.6
    pre_encoder: bool = True
    common_metapaths: bool = True
    self_attention: bool = True
    attended_instances: int = 0
    """If not 0, attend over this many instances (eq. 9) instead of averaging all (eq. 10)."""
    self_supervision: float = 0.0
    """The weight of the losses for telling node types and metapaths apart."""


@dataclass(frozen=True)
class Encoding:
    vectors: Vectors
    """The vectors of all nodes, from the pre-encoder."""
    ends: list[Tensor]
    """For heads and for tails, [nodes, width]."""
    by_metapath: list[Tensor]
    """For heads and for tails, [nodes, metapaths, width]."""


class Branch(nn.Module):
    """Equations 8 to 11 for one set of metapaths."""

    def __init__(self, paths: list[Metapath], config: CoupleConfig) -> None:
        super().__init__()
        attention = SelfAttention if config.self_attention else BatchAttention
        self.instances = InstanceEncoder(paths, config.width, config.attended_instances)
        self.attention = attention(len(paths), config.width, config.key_width)

    def forward(self, encoded: Tensor) -> Tensor:
        return metapath_encoder.combine(encoded, self.attention(encoded))

    def weights(self, encoded: Tensor) -> dict[str, Tensor]:
        """By metapath, its share in each sample's sum: its attention times its vector's length."""
        sizes = self.attention(encoded).abs() * encoded.norm(dim=2)
        shares = sizes / sizes.sum(dim=1, keepdim=True).clamp(min=1e-9)
        return dict(zip(map(str, self.instances.paths), shares.T, strict=True))


class CoupleMDA(Model[CoupleConfig, Encoding]):
    defaults = CoupleConfig()
    variants: ClassVar = {
        "-link": {"common_metapaths": False},
        "-attn": {"self_attention": False},
        "+iattn": {"attended_instances": 4},
        "+self_super": {"self_supervision": 0.05},
        "-hmpnn": {"pre_encoder": False},
    }
    batch_pairs = 65_536

    def __init__(self, network: Network, config: CoupleConfig) -> None:
        super().__init__(network, config)
        width, task = config.width, network.task
        node_paths = [
            metapath_encoder.node_specific(network, kind) for kind in (task.head, task.tail)
        ]
        self.inputs = NodeInputs(network, width, config.id_dropout)
        self.pre_encoder = RelationalConv(network, width) if config.pre_encoder else None
        self.head_branch, self.tail_branch = (Branch(paths, config) for paths in node_paths)
        self.f1 = mlp(width, width, width, config.dropout)
        self.f = mlp(width, width, 1, config.dropout)
        if config.common_metapaths:
            self.pair_branch = Branch(metapath_encoder.common(network), config)
            self.f2 = mlp(width, width, width, config.dropout)
            self.beta = nn.Parameter(torch.ones(()))
        if config.self_supervision:
            self.tell_type = nn.Linear(width, len(network.sizes))
            self.tell_metapath = nn.Linear(width, sum(map(len, node_paths)))

    def encode(self, network: Network) -> Encoding:
        vectors = self.inputs(network)
        if self.pre_encoder:
            vectors = self.pre_encoder(network, vectors)
        branches = self.head_branch, self.tail_branch
        by_metapath = [branch.instances(network, vectors) for branch in branches]
        ends = [branch(encoded) for branch, encoded in zip(branches, by_metapath, strict=True)]
        return Encoding(vectors, ends, by_metapath)

    def decode(self, network: Network, state: Encoding, heads: Tensor, tails: Tensor) -> Tensor:
        return torch.cat([*map(self.f, self._coupled(network, state, (heads, tails)))])[:, 0]

    def inspect(self, network: Network, state: Encoding, heads: Tensor, tails: Tensor) -> Inside:
        attention = {}
        if self.config.common_metapaths:
            encoded = self.pair_branch.instances(network, state.vectors, (heads, tails))
            attention = self.pair_branch.weights(encoded)
        return Inside(torch.cat([*self._coupled(network, state, (heads, tails))]), attention)

    def _coupled(self, network: Network, state: Encoding, pairs: Pairs) -> Iterator[Tensor]:
        """Equation 12, short of its last map, for a part of the pairs at a time."""
        size = _CACHED_PAIRS if pairs[0].is_cpu and not self.training else len(pairs[0])
        coupled = (
            self.f1(pick(state.ends[0], heads) * pick(state.ends[1], tails))
            for heads, tails in zip(pairs[0].split(size), pairs[1].split(size), strict=True)
        )
        if not self.config.common_metapaths:
            return coupled
        parts = self.pair_branch.instances.in_parts(network, state.vectors, pairs, size)
        return (
            of_ends + self.beta * self.f2(self.pair_branch(encoded))
            for of_ends, encoded in zip(coupled, parts, strict=True)
        )

    def loss(self, pairs: Contrast, network: Network, state: Encoding) -> Tensor:
        loss = super().loss(pairs, network, state)
        if not self.config.self_supervision:
            return loss
        by_type = [state.vectors[kind] for kind in network.sizes]
        by_metapath = [vectors for side in state.by_metapath for vectors in side.unbind(1)]
        telling = _class_loss(self.tell_type, by_type) + _class_loss(
            self.tell_metapath, by_metapath
        )
        return loss + self.config.self_supervision * telling


def _class_loss(classifier: nn.Module, classes: Sequence[Tensor]) -> Tensor:
    labels = [torch.full((len(x),), label, device=x.device) for label, x in enumerate(classes)]
    return cross_entropy(classifier(torch.cat(list(classes))), torch.cat(labels))
