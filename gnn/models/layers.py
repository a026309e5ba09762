"""Layers that several models share."""

import torch
from torch import Tensor, nn
from torch_geometric.nn import HeteroConv, SAGEConv

from mirlink.gnn.graph.network import Network

Vectors = dict[str, Tensor]
"""By node type, [nodes, width]."""


def mlp(inputs: int, width: int, outputs: int, dropout: float = 0) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(inputs, width),
        nn.LayerNorm(width),
        nn.ReLU(),
        nn.Dropout(dropout),
        nn.Linear(width, outputs),
    )


def largest(table: Tensor, count: int) -> Tensor:
    """The columns of each row's largest values. Of equal ones the first, whatever the device."""
    handicap = torch.arange(table.shape[-1], dtype=torch.float64, device=table.device) * 1e-14
    return (table - handicap).topk(min(count, table.shape[-1])).indices


def log_degrees(network: Network, kind: str) -> Tensor:
    """[nodes, 1 + relations of the type]: a constant, and the log degree in each."""
    degrees = [network.degrees(hop).log1p() for hop in network.hops if hop.start == kind]
    return torch.stack([torch.ones(network.sizes[kind], device=network.device), *degrees], dim=1)


class NodeInputs(nn.Module):
    """One linear map for each type (CoupleMDA eq. 6), of a node's one-hot id and log degrees.

    Dropping whole ids in training keeps the model from learning them by heart.
    """

    def __init__(self, network: Network, width: int, id_dropout: float) -> None:
        super().__init__()
        self.of_degrees = nn.ModuleDict(
            {
                k: nn.Linear(log_degrees(network, k).shape[1], width, bias=False)
                for k in network.sizes
            }
        )
        self.of_ids = nn.ParameterDict(
            {
                kind: torch.zeros(size, width)
                for kind, size in network.sizes.items()
                if id_dropout < 1
            }
        )
        self.dropout = nn.Dropout1d(id_dropout)

    def forward(self, network: Network) -> Vectors:
        vectors = {
            kind: layer(log_degrees(network, kind)) for kind, layer in self.of_degrees.items()
        }
        return vectors | {
            kind: vectors[kind] + self.dropout(ids) for kind, ids in self.of_ids.items()
        }


class RelationalConv(nn.Module):
    """An R-GCN layer (CoupleMDA eq. 7): a node's own map, plus each relation's mapped mean."""

    def __init__(self, network: Network, width: int) -> None:
        super().__init__()
        self.own = nn.Linear(width, width)
        self.relations = HeteroConv(
            {
                hop.edge_type: SAGEConv(width, width, root_weight=False, bias=False)
                for hop in network.hops
            }
        )

    def forward(self, network: Network, vectors: Vectors) -> Vectors:
        gathered = self.relations(vectors, network.edge_indices())
        return {
            kind: nn.functional.elu(self.own(x) + gathered.get(kind, 0))
            for kind, x in vectors.items()
        }
