"""Neural common neighbours with completion (NCNC), on the graph with its types ignored."""

from dataclasses import dataclass

import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch_geometric.nn import GCNConv

from mirlink.gnn import walks
from mirlink.gnn.data import Indices
from mirlink.gnn.links import adjacency, lookup
from mirlink.gnn.models.base import Config, Model
from mirlink.gnn.models.encoders import strongest_entries
from mirlink.gnn.models.layers import NodeInputs, mlp, rows
from mirlink.gnn.network import Network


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
    joined: csr_array
    candidates: csr_array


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
        sources, targets = edges.cpu().numpy()
        joined = adjacency(sources, targets, (len(x), len(x)), symmetric=False).sign()
        by_degree = (joined * joined.sum(axis=0)[None, :]).tocsr()
        best = strongest_entries(by_degree, self.config.completed)
        return Neighbourhoods(
            x + self.conv(x, edges), joined, adjacency(*best, (len(x), len(x)), False)
        )

    def decode(
        self, network: Network, state: Neighbourhoods, heads: Indices, tails: Indices
    ) -> Tensor:
        heads = heads + network.offsets[network.task.head]
        tails = tails + network.offsets[network.task.tail]
        stack = state.stack
        pairs, common = state.joined[heads].multiply(state.joined[tails]).nonzero()
        pooled = stack.new_zeros(len(heads), stack.shape[1])
        pooled = pooled.index_add(0, network.tensor(pairs), rows(stack, common))
        for one, other in ((heads, tails), (tails, heads)):
            near = walks.neighbours(state.candidates, one)
            near = near.where(lookup(state.joined, other[near.pairs], near.nodes) == 0)
            vectors = rows(stack, near.nodes)
            with torch.no_grad():
                chance = self.decoder(
                    self.of_product(vectors * rows(stack, other[near.pairs]))
                ).sigmoid()
            pooled = pooled.index_add(0, network.tensor(near.pairs), chance * vectors)
        product = self.of_product(rows(stack, heads) * rows(stack, tails))
        logits: Tensor = self.decoder(product + self.of_neighbours(pooled))[:, 0]
        return logits
