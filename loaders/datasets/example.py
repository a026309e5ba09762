"""A generated graph with planted structure and invented names, for when no real data can be had."""

import numpy as np

from mirlink.core.schema import BIOLOGICAL, MIRNA_DISEASE
from mirlink.loaders.datasets import releases
from mirlink.loaders.edges.claims import Claim, Claims
from mirlink.loaders.edges.identify import Parsed, identify

SOURCE = releases.EXAMPLE.source

_SIZES = {
    "mirna": 160,
    "disease": 120,
    "drug": 60,
    "mrna": 120,
    "protein": 80,
    "lncrna": 60,
    "microbe": 12,
    "circrna": 24,
}
_MODULES = 8
_WITHIN_MODULE = 40
"""How many times likelier an edge is between two nodes of one module."""


def generate(seed: int = 0, scale: float = 1) -> Parsed:
    """Nodes fall into modules and differ in how well studied they are; edges follow both."""
    random = np.random.default_rng(seed)
    sizes = {kind: max(round(size * scale), 3) for kind, size in _SIZES.items()}
    popularity = {kind: random.lognormal(sigma=0.7, size=size) for kind, size in sizes.items()}
    files = []
    for relation in (*BIOLOGICAL, MIRNA_DISEASE):
        heads, tails = sizes[relation.head], sizes[relation.tail]
        together = np.equal.outer(np.arange(heads) % _MODULES, np.arange(tails) % _MODULES)
        weights = (
            np.outer(popularity[relation.head], popularity[relation.tail])
            * _WITHIN_MODULE**together
        )
        count = min((heads + tails) * (5 if relation == MIRNA_DISEASE else 1), weights.size // 4)
        drawn = random.choice(weights.size, count, replace=False, p=weights.ravel() / weights.sum())
        rows = [
            Claim(
                line,
                f"example-{relation.head}-{cell // tails}",
                f"example-{relation.tail}-{cell % tails}",
            )
            for line, cell in enumerate(drawn, start=1)
        ]
        files.append(Claims(releases.EXAMPLE.origin(relation, SOURCE), rows))
    return identify(files, resolver=None)
