"""General heterogeneous networks as baselines: node vectors, and an MLP on their product."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn.functional import elu, normalize
from torch_geometric.nn import GATConv, HANConv, HGTConv

from mirlink.core.errors import InputError
from mirlink.core.metapaths import Metapath
from mirlink.gnn.graph import walks
from mirlink.gnn.graph.network import Network
from mirlink.gnn.models import metapath_encoder
from mirlink.gnn.models.base import Config, Inside, Model
from mirlink.gnn.models.layers import NodeInputs, RelationalConv, Vectors, mlp
from mirlink.gnn.sparse import pick


@dataclass(frozen=True)
class EncoderConfig(Config):
    width: int = 32
    layers: int = 2
    heads: int = 2
    dropout: float = 0.1
    id_dropout: float = 0.6

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.width % self.heads:
            raise InputError("The width must be a multiple of the number of heads.")


class Encoder(Model[EncoderConfig, Vectors]):
    """The inputs and the decoder are CoupleMDA's, so that only the message passing differs."""

    defaults = EncoderConfig()

    def __init__(self, network: Network, config: EncoderConfig) -> None:
        super().__init__(network, config)
        self.inputs = NodeInputs(network, config.width, config.id_dropout)
        self.convs = nn.ModuleList(self.layer(network) for _ in range(config.layers))
        self.decoder = mlp(config.width, config.width, 1, config.dropout)

    @abstractmethod
    def layer(self, network: Network) -> nn.Module: ...

    def decode(self, network: Network, state: Vectors, heads: Tensor, tails: Tensor) -> Tensor:
        logits: Tensor = self.decoder(self.inspect(network, state, heads, tails).vectors)[:, 0]
        return logits

    def inspect(self, network: Network, state: Vectors, heads: Tensor, tails: Tensor) -> Inside:
        task = network.task
        return Inside(pick(state[task.head], heads) * pick(state[task.tail], tails), {})


class RGCN(Encoder):
    def layer(self, network: Network) -> nn.Module:
        return RelationalConv(network, self.config.width)

    def encode(self, network: Network) -> Vectors:
        vectors: Vectors = self.inputs(network)
        for conv in self.convs:
            vectors = conv(network, vectors)
        return vectors


class HGT(Encoder):
    def layer(self, network: Network) -> nn.Module:
        metadata = list(network.sizes), [hop.edge_type for hop in network.hops]
        conv: nn.Module = HGTConv(self.config.width, self.config.width, metadata, self.config.heads)
        return conv

    def encode(self, network: Network) -> Vectors:
        vectors: Vectors = self.inputs(network)
        for conv in self.convs:
            vectors = vectors | conv(vectors, network.edge_indices())
        return vectors


class SimpleHGN(Encoder):
    """Graph attention that knows each edge's type, with residuals and unit-length outputs."""

    def layer(self, network: Network) -> nn.Module:
        width, heads = self.config.width, self.config.heads
        conv: nn.Module = GATConv(
            width, width // heads, heads, edge_dim=len(network.hops), fill_value=0, residual=True
        )
        return conv

    def encode(self, network: Network) -> Vectors:
        x = torch.cat(list(self.inputs(network).values()))
        edges = network.stacked_edges(network.hops)
        types = torch.cat([torch.full_like(e[0], number) for number, e in enumerate(edges)])
        one_hot = pick(torch.eye(len(edges), device=x.device), types)
        for conv in self.convs:
            x = elu(conv(x, torch.cat(edges, dim=1), one_hot))
        return dict(
            zip(network.sizes, normalize(x).split(list(network.sizes.values())), strict=True)
        )


class HAN(Encoder):
    """Attention over metapath neighbours, and over the node-specific metapaths."""

    defaults = EncoderConfig(layers=1)
    neighbours = 20

    def layer(self, network: Network) -> nn.Module:
        metadata = sorted({network.task.head, network.task.tail}), list(self._edges(network))
        conv: nn.Module = HANConv(self.config.width, self.config.width, metadata, self.config.heads)
        return conv

    def encode(self, network: Network) -> Vectors:
        inputs, edges = self.inputs(network), self._edges(network)
        vectors = {kind: inputs[kind] for kind in (network.task.head, network.task.tail)}
        for conv in self.convs:
            vectors = {kind: vectors[kind] + x for kind, x in conv(vectors, edges).items()}
        return vectors

    def _edges(self, network: Network) -> dict[tuple[str, str, str], Tensor]:
        def strongest(metapath: Metapath) -> Tensor:
            closest = walks.counts(network, metapath).strongest(self.neighbours)
            return torch.stack([closest.columns, closest.rows])

        return {
            (kind, path.relations[0].type.lower(), kind): network.remember(
                (HAN, path), partial(strongest, path), *path.relations
            )
            for kind in (network.task.head, network.task.tail)
            for path in metapath_encoder.node_specific(network, kind)
        }
