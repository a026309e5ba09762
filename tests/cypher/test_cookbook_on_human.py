"""The cookbook's queries, as they stand, on the demo's graph and model."""

from mirlink.cypher import cookbook
from mirlink.graph import browsing


def test_every_recipe_finds_rows(human):
    recipes = cookbook.recipes()
    assert len(recipes) >= 9
    for title, query, parameters in recipes:
        assert len(browsing.query(human, query, parameters)), title
