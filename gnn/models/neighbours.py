"""Messages from each head's closest heads, conditioned on the tail that is asked about.

A head hears which of its neighbours are linked to the tail, and which were expected to be. How much
a neighbour counts is learnt from what the two have in common, never from which they are.
"""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, softplus

from mirlink.gnn.graph import profiles, similarity
from mirlink.gnn.models.evidence import Block, compress
from mirlink.gnn.models.layers import largest
from mirlink.gnn.models.likeness import Likeness

_NEIGHBOURS = 12
_WIDTH = 32
_PRIOR = 0.1


@dataclass(frozen=True)
class Neighbourhood:
    places: Tensor
    """[heads, neighbours]: each neighbour's place among the landmarks."""
    traits: Tensor
    """[heads, neighbours, traits]: what the two have in common."""

    @classmethod
    def of(cls, alike: Likeness, regression: bool) -> Self:
        network, landmarks = alike.evidence.network, alike.landmarks
        closeness = alike.correlation + alike.cocitation + 0.4 * alike.kinship.sqrt()
        similarity.without_self(closeness, landmarks, -torch.inf)
        places = largest(closeness, min(_NEIGHBOURS, len(landmarks) - 1))

        def near(table: Tensor) -> Tensor:
            return table.gather(1, places)

        shared = near(profiles.overlaps(network.visible.matrix, landmarks))
        fames = alike.fame[:, None].expand_as(shared), alike.fame[landmarks][places]
        traits = [  # each scaled to about 1
            *map(near, alike.kinships),
            4 * near(alike.correlation),
            3 * near(alike.cocitation).sqrt(),
            *(fame / 2 - 1 for fame in fames),
            *(3 * shared / (fame.exp() + 2) for fame in fames),
            *([20 * near(alike.regression)] if regression else []),
        ]
        return cls(places, torch.stack(traits, dim=2))


class NeighbourMessages(nn.Module):
    def __init__(self, around: Neighbourhood, channels: int) -> None:
        super().__init__()
        self.weigh = nn.Sequential(
            nn.Linear(around.traits.shape[2], _WIDTH), nn.SiLU(), nn.Linear(_WIDTH, 2 * channels)
        )

    def forward(self, around: Neighbourhood, landmarks: Block, heads: Tensor) -> Tensor:
        """[2 x channels, tails, heads]: links against expected links, as ratios and as gaps."""
        weights = softplus(self.weigh(around.traits[heads]) - 2).mT
        linked, expected = (
            (weights @ embedding(around.places[heads], table.T.contiguous())).chunk(2, dim=1)
            for table in (landmarks.linked, landmarks.expected)
        )
        ratios = 2 * ((linked[0] + _PRIOR) / (expected[0] + _PRIOR)).log()
        return torch.cat([ratios, compress(3 * (linked[1] - expected[1]))], dim=1).permute(1, 2, 0)
