"""Baselines that count: known links, and degree-weighted paths."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from mirlink.core import dwpc
from mirlink.gnn.graph import walks
from mirlink.gnn.graph.links import Links
from mirlink.gnn.graph.network import Network
from mirlink.gnn.models import metapath_encoder
from mirlink.gnn.models.base import Config, GridModel, Model
from mirlink.gnn.sparse import pick


def log_popularity(links: Links) -> NDArray[np.float64]:
    """[heads]: the log of each head's degree + 1, over the mean of that."""
    smoothed = links.head_degrees.numpy() + 1
    return np.asarray(np.log(smoothed / smoothed.mean()))


class Popularity(Model[Config, Tensor]):
    """The head's number of known links. With the tail's prior, it is (head + 1) x (tail + 1)."""

    defaults = Config(epochs=0)

    def encode(self, network: Network) -> Tensor:
        return network.tensor(log_popularity(network.links))

    def decode(self, network: Network, state: Tensor, heads: Tensor, tails: Tensor) -> Tensor:
        return pick(state, heads)


class PathCounts(GridModel[Config, None]):
    """Logistic regression on the degree-weighted path counts of the common metapaths, and on the
    degrees, as in Hetionet's Project Rephetio."""

    defaults = Config(learning_rate=0.1, steps=4)

    def __init__(self, network: Network, config: Config) -> None:
        super().__init__(network, config)
        self.paths = metapath_encoder.common(network)
        self.weights = nn.Parameter(torch.zeros(len(self.paths)))
        self.of_degrees = nn.Linear(2, 1)

    def encode(self, network: Network) -> None:
        return None

    def grid(self, network: Network, state: None, heads: Tensor, tails: Tensor) -> Tensor:
        counts = (walks.weighted_counts(network, path, tails) for path in self.paths)
        dwpcs = torch.stack([table.take(heads).dense() for table in counts])
        paths = torch.einsum("m,mht->ht", self.weights, (dwpc.SCALE * dwpcs).log1p())
        links, (of_head, of_tail) = network.visible, self.of_degrees.weight[0]
        head_part = of_head * pick(links.head_degrees, heads).log1p()[:, None]
        tail_part = of_tail * pick(links.tail_degrees, tails).log1p()
        logits: Tensor = paths + head_part + tail_part + self.of_degrees.bias
        return logits
