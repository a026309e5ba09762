"""A sample of the heads that a hidden link competes with, weighted to stand for them all."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from mirlink.gnn.graph.links import Links
from mirlink.gnn.graph.network import Network
from mirlink.gnn.graph.pyg import Indices

SAMPLED_TAILS = 256
_HEADS = 400
_RIVALS = 64


@dataclass(frozen=True)
class Contest:
    heads: Tensor
    tails: Tensor
    """The nodes in play. The other fields give places among these."""
    rivals: Tensor
    """[tails, rivals]."""
    stands_for: Tensor
    """[tails, rivals]: how many heads each stands for; 0 for a filler."""
    won: Tensor
    """The hidden links' tails, and `winners` their heads."""
    winners: Tensor


def draw(network: Network, visible: Links, hidden: Links, random: np.random.Generator) -> Contest:
    """By fame, twice: heads for all tails, so that features are dense, then a few for each tail."""
    tails = np.sort(random.permutation(np.unique(hidden.tails))[:SAMPLED_TAILS])
    wanted, fame = hidden.columns(tails).T, visible.head_degrees + 2
    chance = np.minimum(_HEADS * fame / fame.sum(), 1)
    sampled = random.random(len(chance)) < chance
    [heads] = np.nonzero(sampled | wanted.any(axis=0))
    is_rival = (sampled & ~wanted & ~visible.columns(tails).T)[:, heads]
    rivals, stands_for = _priority_sample(is_rival * (fame / chance)[heads], random)
    fields = heads, tails, rivals, stands_for / chance[heads][rivals], *np.nonzero(wanted[:, heads])
    return Contest(*map(network.tensor, fields))


def _priority_sample(
    weights: NDArray[np.float64], random: np.random.Generator
) -> tuple[Indices, NDArray[np.float64]]:
    """Priority sampling in each row: the places, and multipliers that leave any sum unbiased."""
    priorities = weights / (1 - random.random(weights.shape))
    order = np.argsort(-priorities, axis=1)
    places = order[:, :_RIVALS]
    bar = np.take_along_axis(priorities, order[:, _RIVALS:], 1).max(1, keepdims=True, initial=0)
    own = np.take_along_axis(weights, places, 1)
    return places, np.divide(np.maximum(own, bar), own, out=np.zeros_like(own), where=own > 0)
