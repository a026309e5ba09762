"""Similarities between the nodes of one type.

Each is a dense [nodes, landmarks] table. The landmarks are all nodes where there are few, as in
the papers' datasets, and otherwise the best connected, so that memory grows in step with the graph.
"""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein
from scipy.sparse import csr_array
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from mirlink.gnn.data import Indices
from mirlink.gnn.network import Network

T = TypeVar("T")
Similarity = NDArray[np.float32]

MAX_LANDMARKS = 1000
_SEMANTIC_DECAY = 0.5


def landmarks(network: Network, kind: str) -> Indices:
    """Chosen once, by the links in view when a model is first built."""
    links = network.links
    degrees = links.head_degrees if kind == network.task.head else links.tail_degrees
    return network.remember(
        (landmarks, kind), lambda: np.sort(np.argsort(-degrees, kind="stable")[:MAX_LANDMARKS])
    )


def lasting(compute: Callable[[Network, str], T]) -> Callable[[Network, str], T]:
    """For what does not depend on the links, and so is computed once."""

    @wraps(compute)
    def kept(network: Network, kind: str) -> T:
        return network.remember((compute, kind), lambda: compute(network, kind))

    return kept


def profiles(network: Network, kind: str) -> csr_array:
    """[nodes, nodes of the task's other type]: the links that similarities are built from."""
    matrix = network.similarity_links.matrix
    return matrix if kind == network.task.head else matrix.T.tocsr()


def gaussian(network: Network, kind: str) -> Similarity:
    """The Gaussian interaction profile kernel (GONNMDA eq. 10 and 11)."""
    links, chosen = profiles(network, kind), landmarks(network, kind)
    degrees = np.asarray(links.sum(axis=1), np.float32)
    distances = degrees[:, None] + degrees[chosen] - 2 * (links @ links[chosen].T).toarray()
    # Far tails would be subnormal numbers, which slow every later product down.
    return np.asarray(
        np.exp(-np.minimum(distances / max(degrees[chosen].mean(), 1e-6), 30)), np.float32
    )


def functional(network: Network, kind: str, other: str) -> Similarity:
    """The cosine between two nodes' partners, each spread over its like (GONNMDA eq. 12 to 16).

    It is unsigned, since the data do not say whether a miRNA is up or down in a disease.
    """
    value = _contributions(network, other).sum(axis=1)
    spread = normalize((profiles(network, kind) * value[None, :]) @ semantic(network, other))
    return np.asarray(spread @ spread[landmarks(network, kind)].T, np.float32)


@lasting
def semantic(network: Network, kind: str) -> Similarity:
    """Shared ancestors, each counting half for every step up (GONNMDA eq. 5 to 7)."""
    return _shared(_contributions(network, kind), landmarks(network, kind))


@lasting
def semantic_by_rarity(network: Network, kind: str) -> Similarity:
    """Shared ancestors, each counting by how few diseases have it (GONNMDA eq. 8 and 9)."""
    held = _contributions(network, kind).sign()
    return _shared(held * -np.log(held.mean(axis=0))[None, :], landmarks(network, kind))


@lasting
def sequence(network: Network, kind: str) -> Similarity:
    """Needleman-Wunsch scores at unit costs, scaled from 0 to 1 (GONNMDA eq. 17)."""
    chosen = landmarks(network, kind)
    sequences = _column(network, kind, "sequence").to_numpy(object)
    scores = -process.cdist(sequences, sequences[chosen], scorer=Levenshtein.distance).astype(float)
    both = np.outer(sequences != "", sequences[chosen] != "")
    low = scores[both].min() if both.any() else 0
    similarity = np.where(both, 1 - scores / min(low, -1), 0)
    similarity[chosen, np.arange(len(chosen))] = 1
    return similarity.astype(np.float32)


@lasting
def intrinsic(network: Network, kind: str) -> Similarity:
    """The best that is known without links: a source's own, else by ancestry, else by sequence."""
    nodes = network.nodes[kind]
    if "similarity" not in nodes:
        return semantic(network, kind) if "ancestors" in nodes else sequence(network, kind)
    chosen = nodes.index[landmarks(network, kind)].tolist()
    return np.array(
        [[given.get(other, 0) for other in chosen] for given in nodes["similarity"]], np.float32
    )


@lasting
def family(network: Network, kind: str) -> Similarity:
    return _shared_words(network, kind, _column(network, kind, "family"), token_pattern=r"\S+")


@lasting
def cluster(network: Network, kind: str) -> Similarity:
    """Neighbours in the genome are transcribed, and so reported, together."""
    return _shared_words(network, kind, _column(network, kind, "clusters"), token_pattern=r"\S+")


@lasting
def name(network: Network, kind: str) -> Similarity:
    return _shared_words(network, kind, network.nodes[kind]["name"], token_pattern=r"\w+")


@lasting
def text(network: Network, kind: str) -> Similarity:
    texts = network.nodes[kind]["name"] + " " + _column(network, kind, "description")
    return _shared_words(network, kind, texts, stop_words="english", sublinear_tf=True)


def _column(network: Network, kind: str, attribute: str) -> "pd.Series[str]":
    nodes = network.nodes[kind]
    return nodes[attribute] if attribute in nodes else pd.Series("", nodes.index)


def _shared_words(
    network: Network, kind: str, texts: "pd.Series[str]", **options: object
) -> Similarity:
    """The cosine of TF-IDF vectors."""
    vectors = TfidfVectorizer(dtype=np.float32, **options).fit_transform([*texts, "placeholder"])[
        :-1
    ]
    return np.asarray((vectors @ vectors[landmarks(network, kind)].T).toarray())


@lasting
def _contributions(network: Network, kind: str) -> csr_array:
    """[nodes, terms]: what each of a node's ancestors adds to its semantic value."""
    nodes = network.nodes[kind]
    ancestry = nodes.get("ancestors", [{key: 0} for key in nodes.index])
    shares = ({term: _SEMANTIC_DECAY**n for term, n in steps.items()} for steps in ancestry)
    return csr_array(DictVectorizer(dtype=np.float32).fit_transform(shares))


def _shared(contributions: csr_array, chosen: Indices) -> Similarity:
    own = contributions.tocsr()
    held, totals = own.sign(), own.sum(axis=1)
    common = (own @ held[chosen].T + held @ own[chosen].T).toarray()
    return np.asarray(common / np.maximum(totals[:, None] + totals[chosen], 1e-9), np.float32)
