"""Similarities between nodes by their visible edges, rebuilt whenever those change.

Like those of `similarity.py`, each is a [nodes, landmarks] table.
"""

from torch import Tensor
from torch.nn.functional import normalize

from mirlink.gnn.graph import similarity
from mirlink.gnn.graph.network import Hop, Network
from mirlink.gnn.sparse import Sparse, pick


def overlaps(vectors: Sparse, chosen: Tensor) -> Tensor:
    """[rows, chosen rows]: the inner products of the vectors with the chosen ones."""
    return (vectors @ vectors.take(chosen).T).dense().float()


def gaussian(network: Network, kind: str) -> Tensor:
    """The Gaussian interaction profile kernel (GONNMDA eq. 10 and 11)."""
    links, chosen = _profiles(network, kind), similarity.landmarks(network, kind)
    degrees = links.lengths.float()
    of_chosen = pick(degrees, chosen)
    distances = degrees[:, None] + of_chosen - 2 * overlaps(links, chosen)
    # Far tails would be subnormal numbers, which slow every later product down.
    return (distances / of_chosen.mean().clamp(min=1e-6)).clamp_(max=30).neg_().exp_()


def functional(network: Network, kind: str, other: str) -> Tensor:
    """The cosine of two nodes' partners, smoothed over similar ones (GONNMDA eq. 12 to 16).

    It is unsigned, since the benchmark does not say whether a miRNA is up or down in a disease.
    """
    valued = _profiles(network, kind).scaled(columns=similarity.semantic_values(network, other))
    smoothed = normalize(valued.times(similarity.table(network, other, similarity.semantic)))
    return smoothed @ pick(smoothed, similarity.landmarks(network, kind)).T


def partners(network: Network, hop: Hop) -> Tensor:
    """Shared partners in a side relation, of which the rare count most."""
    matrix, chosen = network.matrix(hop), similarity.landmarks(network, hop.start)
    holders = matrix.take(chosen).column_lengths
    vectors = matrix.scaled(columns=(len(chosen) / (1 + holders)).log1p())
    lengths = vectors.holding(vectors.values.square()).sums().sqrt() + 3
    return overlaps(vectors.scaled(1 / lengths), chosen)


def _profiles(network: Network, kind: str) -> Sparse:
    """[nodes, nodes of the task's other type]."""
    matrix = (network.leaked or network.visible).matrix
    return matrix if kind == network.task.head else matrix.T
