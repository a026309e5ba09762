"""What an operation returns, for the command line, Python and the dashboard to present."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Result:
    """An operation's rows and notes. One that has more to give returns a subclass."""

    table: pd.DataFrame
    notes: list[str]
    """What a reader of the table must know. A note that names a parameter is a `Message`."""
