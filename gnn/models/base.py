"""The interface that every model has."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from torch import Tensor, nn
from torch.nn.functional import softplus

from mirlink.gnn import sampling
from mirlink.gnn.data import Indices
from mirlink.gnn.links import Links
from mirlink.gnn.network import Network

_VALIDATION_NEGATIVES = 8
_GRID_TAILS = 200


@dataclass(frozen=True)
class Config:
    """How a model is trained. A model adds its own options in a subclass."""

    epochs: int = 40
    patience: int = 6
    """Training stops after this many epochs without a better validation score."""
    steps: int = 6
    """In each epoch. A step hides its share of the training links and learns to find them."""
    together: int = 1
    """The steps whose gradients make one update. Under `torchrun` the processes share them."""
    learning_rate: float = 0.01
    decay: float = 1.0
    """The learning rate is multiplied by this after each epoch."""
    weight_decay: float = 1e-4
    negatives: int = 2
    """For each hidden link."""


@dataclass(frozen=True)
class Step:
    visible: Links
    hidden: Links
    before: int | None = None
    """The PMID at which the side relations are cut too, if the step is a moment in the past."""


@dataclass(frozen=True)
class Inside:
    """What a model makes of some pairs, for figures."""

    vectors: Tensor
    """[pairs, width]."""
    attention: dict[str, Tensor]
    """By metapath, [pairs]."""


C = TypeVar("C", bound=Config)
State = TypeVar("State")


class Model(nn.Module, ABC, Generic[C, State]):
    """Scores a pair by the log of how much likelier its head is than a random one, for its tail.

    A model learns of links only through the `Network` that it is handed, and must rebuild in
    `encode` whatever it derives from them.
    """

    defaults: ClassVar[Config] = Config()
    variants: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    """Named sets of options, by the suffix that they add to the model's name."""
    uses_similarities: ClassVar[bool] = False
    """Whether it builds similarities from links, so that their leak can be measured."""
    batch_pairs: ClassVar[int] = 16_384

    def __init__(self, network: Network, config: C) -> None:
        super().__init__()
        self.config = config

    @abstractmethod
    def encode(self, network: Network) -> State:
        """Whatever the scores of all pairs share."""

    @abstractmethod
    def decode(self, network: Network, state: State, heads: Indices, tails: Indices) -> Tensor:
        """[pairs] logits, for pairs that are not visibly linked."""

    def grid(self, network: Network, state: State, heads: Indices, tails: Indices) -> Tensor:
        """[seeds, these heads, these tails] logits. Only an ensemble has several seeds."""
        pairs = np.tile(heads, len(tails)), np.repeat(tails, len(heads))
        return self.pairs(network, state, *pairs).view(1, len(tails), len(heads)).mT

    def inspect(
        self, network: Network, state: State, heads: Indices, tails: Indices
    ) -> Inside | None:
        return None

    def pairs(self, network: Network, state: State, heads: Indices, tails: Indices) -> Tensor:
        """`decode`, in batches that fit the processor's cache."""
        batches = (
            slice(at, at + self.batch_pairs) for at in range(0, len(heads), self.batch_pairs)
        )
        return torch.cat([self.decode(network, state, heads[b], tails[b]) for b in batches])

    def steps(self, network: Network, random: np.random.Generator) -> Iterator[Step]:
        """One epoch. A link is hidden while it is the one to find, as a test link will be."""
        links = network.links
        shares = random.permutation(len(links)) % self.config.steps
        for share in np.unique(shares):
            yield Step(links[shares != share], links[shares == share])

    def loss(
        self, network: Network, state: State, hidden: Links, random: np.random.Generator
    ) -> Tensor:
        positive, negative = self._contrast(network, state, hidden, self.config.negatives, random)
        return (softplus(-positive).mean() + softplus(negative).mean()) / 2

    def merit(self, network: Network, state: State, validation: Links) -> float:
        """What early stopping maximises: the AUC against heads drawn for the same tails."""
        random = np.random.default_rng(0)
        positive, negative = self._contrast(
            network, state, validation, _VALIDATION_NEGATIVES, random
        )
        labels = np.r_[np.ones(len(positive)), np.zeros(len(negative))]
        return float(roc_auc_score(labels, torch.cat([positive, negative]).cpu().numpy()))

    def _contrast(
        self, network: Network, state: State, links: Links, ratio: int, random: np.random.Generator
    ) -> tuple[Tensor, Tensor]:
        heads, tails = sampling.for_tails(links.tails.repeat(ratio), network.links + links, random)
        logits = self.pairs(network, state, np.r_[links.heads, heads], np.r_[links.tails, tails])
        return logits[: len(links)], logits[len(links) :]


class GridModel(Model[C, State]):
    """A model that finds it cheaper to score many heads of a tail at once."""

    @abstractmethod
    def grid(self, network: Network, state: State, heads: Indices, tails: Indices) -> Tensor: ...

    def decode(self, network: Network, state: State, heads: Indices, tails: Indices) -> Tensor:
        (some_heads, row), (some_tails, column) = (
            np.unique(end, return_inverse=True) for end in (heads, tails)
        )
        return self.grid(network, state, some_heads, some_tails).mean(dim=0)[row, column]

    def pairs(self, network: Network, state: State, heads: Indices, tails: Indices) -> Tensor:
        """`decode`, for a few tails at a time."""
        order = np.argsort(tails, kind="stable")
        starts = np.unique(tails[order], return_index=True)[1][_GRID_TAILS::_GRID_TAILS]
        logits = [self.decode(network, state, heads[b], tails[b]) for b in np.split(order, starts)]
        return torch.cat(logits)[np.argsort(order)]


AnyModel = Model[Any, Any]
