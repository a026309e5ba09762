"""A node of the graph, as commands and pages refer to it."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Node:
    type: str
    id: str
    name: str
    arm: str | None = field(default=None, compare=False)
    """`5p` or `3p`, if the name by which a miRNA was found means one strand."""

    @property
    def label(self) -> str:
        """The name, with the arm if one was asked for."""
        return f"{self.name} ({self.arm})" if self.arm else self.name

    @property
    def reference(self) -> str:
        """The form that names this node and no other, wherever a name is asked for."""
        return f"{self.type}:{self.id}" + (f"-{self.arm}" if self.arm else "")
