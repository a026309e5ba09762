"""What every study returns, and the record that is kept on the way to it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import pandas as pd
from matplotlib.figure import Figure

from mirlink.core.messages import counted
from mirlink.core.names.text import listing
from mirlink.core.results import Result


@dataclass(frozen=True)
class Study(Result):
    """Its notes give the method, the main figures, then what was left out and why."""

    figures: dict[str, Callable[[], Figure]]
    """Each is drawn when it is called. The names here and in `more` can serve as file names."""
    more: dict[str, pd.DataFrame]
    """Further tables. `reported` has every name that the notes only count."""
    findings: int
    """How many of the notes come before those on what was left out."""


@dataclass
class Draft:
    notes: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    """The notes on single samples and names, which come last."""
    figures: dict[str, Callable[[], Figure]] = field(default_factory=dict)
    more: dict[str, pd.DataFrame] = field(default_factory=dict)
    _reported: list[tuple[str, str, str]] = field(default_factory=list)

    def say(self, note: str) -> None:
        self.notes.append(note)

    def report(self, kind: str, names: Iterable[str], fate: str) -> None:
        """Say what became of these samples, rows or names, if there are any."""
        if names := list(names):
            self.remarks.append(f"{counted(len(names), kind)} {fate}: {listing(names)}.")
            self._reported += [(kind, name, fate) for name in names]

    def report_each(self, kind: str, fates: "pd.Series[str]") -> None:
        """Likewise, from each name's own fate. An empty one is no news."""
        for fate, names in fates[fates != ""].pipe(lambda told: told.groupby(told.to_numpy())):
            self.report(kind, names.index, str(fate))

    def finish(self, table: pd.DataFrame) -> Study:
        reported = pd.DataFrame(self._reported, columns=["kind", "name", "fate"])
        more = self.more | ({"reported": reported} if len(reported) else {})
        return Study(
            table.reset_index(drop=True),
            self.notes + self.remarks,
            self.figures,
            more,
            len(self.notes),
        )
