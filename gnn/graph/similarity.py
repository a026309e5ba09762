"""Similarities between the nodes of one type, by what the nodes are. Each is computed once.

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
from scipy.sparse import csr_array, hstack
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize
from torch import Tensor

from mirlink.core import limits
from mirlink.gnn.graph.links import best_studied
from mirlink.gnn.graph.network import Network
from mirlink.gnn.graph.pyg import Indices

T = TypeVar("T")
Similarity = NDArray[np.float32]
Measure = Callable[[Network, str], Similarity]

_SEMANTIC_DECAY = 0.5


def landmarks(network: Network, kind: str) -> Tensor:
    """The positions of a type's landmarks, chosen by the links in view when first asked for."""
    return network.remember((landmarks, kind), lambda: network.tensor(_chosen(network, kind)))


def lasting(compute: Callable[[Network, str], T]) -> Callable[[Network, str], T]:
    """Cache a function of a node type that does not depend on the links."""

    @wraps(compute)
    def kept(network: Network, kind: str) -> T:
        return network.remember((compute, kind), lambda: compute(network, kind))

    return kept


def table(network: Network, kind: str, measure: Measure) -> Tensor:
    """A similarity, on the device."""
    return network.remember((table, kind, measure), lambda: network.tensor(measure(network, kind)))


def to_others(network: Network, kind: str, measure: Measure, power: int = 1) -> Tensor:
    """A power of a similarity, as weights for all landmarks but oneself."""

    def compute() -> Tensor:
        weights = network.tensor(measure(network, kind)) ** power
        return without_self(weights * (weights > 1e-6), landmarks(network, kind))

    return network.remember((to_others, kind, measure, power), compute)


def without_self(weights: Tensor, chosen: Tensor, fill: float = 0) -> Tensor:
    """Sets each landmark's entry for itself, in place."""
    return weights.scatter_(0, chosen[None], fill)


@lasting
def semantic_values(network: Network, kind: str) -> Tensor:
    """[nodes]: what all of a node's ancestors add up to (GONNMDA eq. 6)."""
    return network.tensor(_contributions(network, kind).sum(axis=1))


@lasting
def semantic(network: Network, kind: str) -> Similarity:
    """Shared ancestors, each counting half for every step up (GONNMDA eq. 5 to 7)."""
    return _shared(_contributions(network, kind), _chosen(network, kind))


@lasting
def semantic_by_rarity(network: Network, kind: str) -> Similarity:
    """Shared ancestors, each counting by how few diseases have it (GONNMDA eq. 8 and 9)."""
    held = _contributions(network, kind).sign()
    return _shared(held * -np.log(held.mean(axis=0))[None, :], _chosen(network, kind))


@lasting
def sequence(network: Network, kind: str) -> Similarity:
    """Needleman-Wunsch scores at unit costs, scaled from 0 to 1 (GONNMDA eq. 17)."""
    chosen = _chosen(network, kind)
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
    chosen = nodes.index[_chosen(network, kind)].tolist()
    return np.array(
        [[given.get(other, 0) for other in chosen] for given in nodes["similarity"]], np.float32
    )


def same_number(network: Network, kind: str) -> Similarity:
    """1 for miRNAs of one number, such as miR-29a, miR-29b and their family node miR-29."""
    numbers = _column(network, kind, "term").str.extract(r"([a-z]+-\d+)", expand=False)
    return _shared_labels(network, kind, numbers.fillna(""))


def seed(network: Network, kind: str) -> Similarity:
    """1 for miRNAs with the same bases 2 to 8, which decide a miRNA's targets."""
    return _shared_labels(network, kind, _column(network, kind, "sequence").str[1:8])


def family(network: Network, kind: str) -> Similarity:
    """1 for miRNAs of one miRBase family."""
    return _shared_labels(network, kind, _column(network, kind, "family"))


def cluster(network: Network, kind: str) -> Similarity:
    """1 for neighbours in the genome, which are transcribed, and so reported, together."""
    return _shared_labels(network, kind, _column(network, kind, "clusters"))


@lasting
def text(network: Network, kind: str) -> Similarity:
    """The mean of three TF-IDF cosines between diseases: of ancestors, names and definitions."""
    nodes = network.nodes[kind]
    texts = nodes["name"] + " " + _column(network, kind, "description")
    views = [
        _tf_idf(nodes["ancestors"], analyzer=list),
        _tf_idf(nodes["name"], analyzer="char_wb", ngram_range=(4, 5)),
        _tf_idf(texts, stop_words="english", sublinear_tf=True),
    ]
    return _products(hstack(views, format="csr") / np.sqrt(len(views)), _chosen(network, kind))


def branch(network: Network, kind: str) -> Similarity:
    """Shared ancestors, of which the broadest count most: above all, cancer or not."""
    held, chosen = _contributions(network, kind).sign(), _chosen(network, kind)
    return _products(normalize(held * held[chosen].sum(axis=0)[None, :]), chosen)


@lasting
def _chosen(network: Network, kind: str) -> Indices:
    links = network.links
    degrees = links.head_degrees if kind == network.task.head else links.tail_degrees
    return best_studied(degrees, limits.landmarks(len(degrees)))


def _products(vectors: csr_array, chosen: Indices) -> Similarity:
    return np.asarray((vectors @ vectors[chosen].T).toarray(), np.float32)


def _column(network: Network, kind: str, attribute: str) -> "pd.Series[str]":
    nodes = network.nodes[kind]
    return nodes[attribute] if attribute in nodes else pd.Series("", nodes.index)


def _shared_labels(network: Network, kind: str, labels: "pd.Series[str]") -> Similarity:
    """1 where two nodes have a label in common. Spaces part a node's labels."""
    return np.sign(_products(_tf_idf(labels, analyzer=str.split), _chosen(network, kind)))


def _tf_idf(documents: "pd.Series[str]", **options: object) -> csr_array:
    # The placeholder keeps the vocabulary from being empty.
    vectors = TfidfVectorizer(dtype=np.float32, **options).fit_transform(
        [*documents, "placeholder"]
    )
    return csr_array(vectors[:-1])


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
