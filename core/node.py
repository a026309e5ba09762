"""A node of the graph, as commands and pages refer to it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Node:
    type: str
    id: str
    name: str

    @property
    def reference(self) -> str:
        """The form that names this node and no other, wherever a name is asked for."""
        return f"{self.type}:{self.id}"
