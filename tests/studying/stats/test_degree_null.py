"""The null model of `compare`, against its definition."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirlink.studying.stats.degree_null import link_chances, overlap_distribution


def test_the_chances_give_every_node_its_degree():
    random = np.random.default_rng(0)
    linked = random.random((60, 40)) < np.outer(random.random(60), random.random(40))
    links = pd.DataFrame(np.argwhere(linked), columns=["head", "tail"])
    chances = link_chances(links, [*range(41)])
    assert chances.sum().tolist() == pytest.approx([*linked.sum(axis=0), 0], abs=1e-4)
    assert chances.sum(axis=1).tolist() == pytest.approx(
        linked.sum(axis=1)[chances.index], abs=1e-4
    )


@given(
    items=st.lists(st.tuples(st.floats(0.01, 0.99), st.booleans()), min_size=3, max_size=8),
    size=st.integers(0, 3),
)
def test_the_overlap_is_that_of_all_sets_listed(items, size):
    chances, held = map(np.array, zip(*items, strict=True))
    listed = np.zeros(size + 1)
    for drawn in map(list, combinations(range(len(items)), size)):
        listed[held[drawn].sum()] += np.prod(chances[drawn] / (1 - chances[drawn]))
    assert overlap_distribution(chances, held, size) == pytest.approx(listed / listed.sum())
