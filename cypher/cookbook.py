"""The worked examples of `cookbook.md`, which the console offers and the tests run."""

import json
import re
from importlib.resources import files
from typing import Any

_RECIPE = re.compile(r"^## (.+?)\n+```cypher\n// (.*?)\n(.*?)\n```", re.MULTILINE | re.DOTALL)


def recipes() -> list[tuple[str, str, dict[str, Any]]]:
    """Each one's title, query and parameters."""
    text = files(__package__).joinpath("cookbook.md").read_text("utf-8")
    return [(title, query, json.loads(values)) for title, values, query in _RECIPE.findall(text)]
