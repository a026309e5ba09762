"""Neural common neighbours with completion (NCNC), on the graph with its types ignored."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch_geometric.nn import GCNConv

from mirlink.gnn.graph.network import Network
from mirlink.gnn.models.base import Config, Model
from mirlink.gnn.models.layers import NodeInputs, mlp
from mirlink.gnn.sparse import Sparse, pick


@dataclass(frozen=True)
class NcncConfig(Config):
    width: int = 32
    dropout: float = 0.1
    id_dropout: float = 0.6
    completed: int = 8
    """How many of each end's neighbours, the best connected, may be completed to common ones."""


@dataclass(frozen=True)
class Neighbourhoods:
    stack: Tensor
    joined: Sparse
    candidates: Sparse


class NCNC(Model[NcncConfig, Neighbourhoods]):
    defaults = NcncConfig()
    batch_pairs = 4096

    def __init__(self, network: Network, config: NcncConfig) -> None:
        super().__init__(network, config)
        width = config.width
        self.inputs = NodeInputs(network, width, config.id_dropout)
        self.conv = GCNConv(width, width)
        self.of_product = nn.Linear(width, width)
        self.of_neighbours = mlp(width, width, width, config.dropout)
        self.decoder = mlp(width, width, 1, config.dropout)

    def encode(self, network: Network) -> Neighbourhoods:
        x = torch.cat(list(self.inputs(network).values()))
        edges = torch.cat(network.stacked_edges(network.hops), dim=1)
        summed = Sparse.of(edges[0], edges[1], x.new_ones(edges.shape[1]), (len(x), len(x)))
        joined = summed.holding(summed.values.sign())
        best = joined.scaled(columns=joined.lengths).strongest(self.config.completed)
        return Neighbourhoods(x + self.conv(x, edges), joined, best)

    def decode(
        self, network: Network, state: Neighbourhoods, heads: Tensor, tails: Tensor
    ) -> Tensor:
        heads = heads + network.offsets[network.task.head]
        tails = tails + network.offsets[network.task.tail]
        stack = state.stack
        near = state.joined.take(heads)
        pooled = near.where(state.joined.at(pick(tails, near.rows), near.columns) > 0).times(stack)
        for one, other in ((heads, tails), (tails, heads)):
            near = state.candidates.take(one)
            near = near.where(state.joined.at(pick(other, near.rows), near.columns) == 0)
            with torch.no_grad():
                products = pick(stack, near.columns) * pick(stack, pick(other, near.rows))
                chance = self.decoder(self.of_product(products)).sigmoid()[:, 0]
            pooled = pooled + near.holding(chance.float()).times(stack)
        product = self.of_product(pick(stack, heads) * pick(stack, tails))
        logits: Tensor = self.decoder(product + self.of_neighbours(pooled))[:, 0]
        return logits
