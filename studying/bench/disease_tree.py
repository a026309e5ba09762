"""Where a disease stands among the others, which decides its tissue and whose papers bear on it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache

from mirlink.core.reports import Pair
from mirlink.loaders.vocabularies.attributes import steps_up

NEOPLASMS = "D009369"
_CLOSE_STEPS = 1


class DiseaseTree:
    def __init__(self, links: Iterable[Pair], names: Mapping[str, str]) -> None:
        """Each link is a disease's id and that of a parent. `names` is by id."""
        parents = defaultdict(set)
        for child, parent in links:
            parents[child].add(parent)
        self._names = names
        self.ancestors = cache(lambda disease: steps_up(disease, parents))
        """A disease and its ancestors, each with the fewest steps that lead to it."""

    def named_ancestors(self, disease: str) -> dict[str, int]:
        """The same as `ancestors`, by name."""
        return {self._names.get(key, key): steps for key, steps in self.ancestors(disease).items()}

    def is_cancer(self, disease: str) -> bool:
        return NEOPLASMS in self.ancestors(disease)

    def is_close(self, disease: str, other: str) -> bool:
        """Whether the other disease is a subtype or a direct parent of this one."""
        return other != disease and (
            disease in self.ancestors(other) or self.ancestors(disease).get(other) == _CLOSE_STEPS
        )
