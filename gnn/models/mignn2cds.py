"""MiGNN2CDS: a pair is a bag of pseudo-metapaths, head - similar head - similar tail - tail."""

from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor, nn
from torch_geometric.nn import GraphConv, HeteroConv

from mirlink.core.errors import InputError
from mirlink.gnn.graph import profiles, similarity
from mirlink.gnn.graph.network import Hop, Network
from mirlink.gnn.models.base import Config, Model
from mirlink.gnn.models.layers import largest, mlp
from mirlink.gnn.sparse import pick

_SIDES = ("head", "tail")


@dataclass(frozen=True)
class MiConfig(Config):
    epochs: int = 50
    patience: int = 20
    steps: int = 20
    learning_rate: float = 0.0005
    weight_decay: float = 1e-5
    precision: str = "auto"
    negatives: int = 4
    width: int = 64
    layers: int = 2
    neighbours: int = 5
    top_instances: int = 3
    dropout: float = 0.1
    projector: str = "bitrans"
    """How an instance is encoded: `bitrans`, `sum`, `mean` or `linear`."""
    residual: bool = True
    attention: bool = True
    instance_predictor: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.projector not in ("bitrans", "sum", "mean", "linear"):
            raise InputError("The projector is one of bitrans, sum, mean and linear.")


@dataclass(frozen=True)
class Halves:
    """Every projector is linear, so an instance is the sum of a head's half and a tail's half."""

    members: list[Tensor]
    """For heads and for tails, [nodes, 1 + neighbours]: each node, then those most like it."""
    vectors: list[Tensor]
    """For heads and for tails, [nodes, 1 + neighbours, 2 x width]."""
    keys: list[Tensor]
    """Those vectors, through the attention's linear map."""


class MiGNN2CDS(Model[MiConfig, Halves]):
    defaults = MiConfig()
    uses_similarities = True
    variants: ClassVar = {
        "-sum": {"projector": "sum"},
        "-mean": {"projector": "mean"},
        "-linear": {"projector": "linear"},
        "-hgcn": {"layers": 0},
        "-res": {"residual": False},
        "-attn": {"attention": False},
        "-multi": {"instance_predictor": False},
        "-paper": {"width": 128, "dropout": 0.4, "learning_rate": 0.001},
    }
    batch_pairs = 2048

    def __init__(self, network: Network, config: MiConfig) -> None:
        super().__init__(network, config)
        width = config.width
        self.kinds = network.task.head, network.task.tail
        sizes = [len(similarity.landmarks(network, kind)) for kind in self.kinds]
        edge_types = [(source, "to", target) for source in _SIDES for target in _SIDES]
        self.inputs = nn.ModuleList(nn.Linear(size, width) for size in sizes)
        self.convs = nn.ModuleList(
            HeteroConv({edge_type: GraphConv(width, width) for edge_type in edge_types})
            for _ in range(config.layers)
        )
        kept_layers = config.layers + 1 if config.residual else 1
        self.merge = nn.ModuleList(nn.Linear(kept_layers * width, width) for _ in _SIDES)
        self.dropout = nn.Dropout(config.dropout)
        if config.projector == "bitrans":
            self.project = nn.ModuleList(nn.Linear(width, width) for _ in _SIDES)
        elif config.projector == "linear":
            self.project = nn.ModuleList(nn.Linear(2 * width, 2 * width) for _ in _SIDES)
        if config.attention:
            self.key = nn.Linear(2 * width, max(width // 4, 1))
            self.query = nn.Linear(self.key.out_features, 1, bias=False)
        self.bag_predictor = mlp(2 * width, width, 1)
        if config.instance_predictor:
            self.bilinear = nn.Linear(width, width, bias=False)

    def encode(self, network: Network) -> Halves:
        fused = [_fused_similarity(network, kind) for kind in self.kinds]
        members = [
            self._members(network, k, table) for k, table in zip(self.kinds, fused, strict=True)
        ]
        nodes = self._embed(network, fused, members)
        vectors = [self._half(side, nodes[side], members[side]) for side in (0, 1)]
        return Halves(
            members, vectors, [self.key(v) for v in vectors] if self.config.attention else []
        )

    def decode(self, network: Network, state: Halves, heads: Tensor, tails: Tensor) -> Tensor:
        of_head, of_tail = pick(state.vectors[0], heads), pick(state.vectors[1], tails)
        weights = self.bag_weights(state, heads, tails)
        bag = (
            weights.sum(dim=2)[:, None] @ of_head + weights.sum(dim=1)[:, None] @ of_tail
        )  # Eq. 21
        logits: Tensor = self.bag_predictor(bag[:, 0])[:, 0]
        if not self.config.instance_predictor:
            return logits
        top = largest(weights.detach().flatten(1), self.config.top_instances)
        pair, size = torch.arange(len(heads), device=logits.device)[:, None], weights.shape[2]
        instances = of_head[pair, top // size] + of_tail[pair, top % size]
        forward, backward = instances.chunk(2, dim=2)
        scores = (self.bilinear(forward) * backward).sum(dim=2)  # Eq. 23
        shares = weights.flatten(1).gather(1, top)
        shares = shares / shares.sum(dim=1, keepdim=True)
        return torch.add(logits, (shares * scores).sum(dim=1)) / 2  # Eq. 24 and 25

    def bag_weights(self, state: Halves, heads: Tensor, tails: Tensor) -> Tensor:
        """[pairs, head's members, tail's members]: the attention over each bag (eq. 19 and 20)."""
        shape = len(heads), state.members[0].shape[1], state.members[1].shape[1]
        if not self.config.attention:
            return state.vectors[0].new_full(shape, 1 / (shape[1] * shape[2]))
        keys = pick(state.keys[0], heads)[:, :, None] + pick(state.keys[1], tails)[:, None]
        weights: Tensor = self.query(keys.tanh()).flatten(1).softmax(dim=1).view(shape)
        return weights

    @torch.no_grad()
    def top_instances(self, state: Halves, head: int, tail: int) -> list[tuple[int, int, float]]:
        """For one pair, the two inner nodes and the attention of the instances with the most."""
        of_head, of_tail = state.members[0][head], state.members[1][tail]
        weights = self.bag_weights(state, of_head[:1], of_tail[:1]).flatten()
        best = largest(weights, self.config.top_instances)
        inner = of_head[best // len(of_tail)], of_tail[best % len(of_tail)]
        return list(zip(inner[0].tolist(), inner[1].tolist(), weights[best].tolist(), strict=True))

    def _members(self, network: Network, kind: str, fused: Tensor) -> Tensor:
        chosen = similarity.landmarks(network, kind)
        others = similarity.without_self(fused.clone(), chosen, -torch.inf)
        nearest = largest(others, min(self.config.neighbours, len(chosen) - 1))
        return torch.column_stack([network.places(len(fused)), pick(chosen, nearest)])

    def _embed(self, network: Network, fused: list[Tensor], members: list[Tensor]) -> list[Tensor]:
        """Embed heads and tails by graph convolutions (eq. 11 to 13)."""
        linked = network.edge_index(Hop(network.task, network.task.head))
        edges = {("tail", "to", "head"): linked, ("head", "to", "tail"): linked.flip(0)}
        for side, table in zip(_SIDES, members, strict=True):
            alike = table[:, 1:]
            edges[side, "to", side] = torch.stack([alike, table[:, :1].expand_as(alike)]).flatten(1)
        layers = [{s: f(x) for s, f, x in zip(_SIDES, self.inputs, fused, strict=True)}]
        # Eq. 12 sums over neighbours. Dividing by the mean degree keeps the sums in range.
        sizes = dict(zip(_SIDES, map(len, members), strict=True))
        scales = {
            kind: torch.full(
                (index.shape[1],), sizes[kind[2]] / max(index.shape[1], 1), device=network.device
            )
            for kind, index in edges.items()
        }
        for conv in self.convs:
            layers.append(
                {s: self.dropout(x.relu()) for s, x in conv(layers[-1], edges, scales).items()}
            )
        kept = layers if self.config.residual else layers[-1:]
        return [
            merge(torch.cat([x[s] for x in kept], dim=1))
            for s, merge in zip(_SIDES, self.merge, strict=True)
        ]

    def _half(self, side: int, nodes: Tensor, members: Tensor) -> Tensor:
        """One end's and its neighbour's terms in the two directed vectors of eq. 16 to 18."""
        member = pick(nodes, members)
        end = nodes[:, None].expand_as(member)
        match self.config.projector:
            case "bitrans":
                leaving, arriving = self.project[side]((end + member) / 2) / 4, member / 4 + end / 2
                return torch.cat([leaving, arriving] if side == 0 else [arriving, leaving], dim=2)
            case "linear":
                projected: Tensor = self.project[side](torch.cat([end, member], dim=2))
                return projected
            case projector:
                return (end + member).repeat(1, 1, 2) / (4 if projector == "mean" else 1)


def _fused_similarity(network: Network, kind: str) -> Tensor:
    """Add the similarity by links to the one that is known without them (eq. 8 and 9)."""
    return similarity.table(network, kind, similarity.intrinsic) + profiles.gaussian(network, kind)
