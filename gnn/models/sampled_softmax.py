"""Negative samples for a softmax over each tail's heads, weighted to stand for all heads."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from mirlink.gnn.graph.links import Links
from mirlink.gnn.graph.network import Network
from mirlink.gnn.graph.pyg import Indices

SAMPLED_TAILS = 256
_HEADS = 400
_NEGATIVES = 64


@dataclass(frozen=True)
class Batch:
    """The pairs that one training step scores. They are given as places in `heads` and `tails`."""

    heads: Tensor
    tails: Tensor
    negatives: Tensor
    """[tails, negatives]: heads that are not linked to each tail."""
    weights: Tensor
    """[tails, negatives]: how many heads each negative stands for; 0 where a row is padded."""
    positive_tails: Tensor
    positive_heads: Tensor


def draw(network: Network, visible: Links, hidden: Links, random: np.random.Generator) -> Batch:
    """Sample by degree: first heads for all tails, so that features are dense, then a few each."""
    tails = np.sort(random.permutation(hidden.tails.unique().numpy())[:SAMPLED_TAILS])
    positive, degrees = hidden.columns(tails).T, visible.head_degrees.numpy() + 2
    chance = np.minimum(_HEADS * degrees / degrees.sum(), 1)
    sampled = random.random(len(chance)) < chance
    [heads] = np.nonzero(sampled | positive.any(axis=0))
    negative = (sampled & ~positive & ~visible.columns(tails).T)[:, heads]
    places, weights = _priority_sample(negative * (degrees / chance)[heads], random)
    fields = heads, tails, places, weights / chance[heads][places], *np.nonzero(positive[:, heads])
    return Batch(*map(network.tensor, fields))


def _priority_sample(
    weights: NDArray[np.float64], random: np.random.Generator
) -> tuple[Indices, NDArray[np.float64]]:
    """Priority sampling in each row: the places, and multipliers that leave any sum unbiased."""
    priorities = weights / (1 - random.random(weights.shape))
    order = np.argsort(-priorities, axis=1)
    places = order[:, :_NEGATIVES]
    bar = np.take_along_axis(priorities, order[:, _NEGATIVES:], 1).max(1, keepdims=True, initial=0)
    own = np.take_along_axis(weights, places, 1)
    return places, np.divide(np.maximum(own, bar), own, out=np.zeros_like(own), where=own > 0)
