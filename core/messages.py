"""Errors and notes that name a parameter, which each interface words in its own terms.

`Message("Choose a sheet with ", Parameter("sheet"), ".")` reads `--sheet` on the command line,
`sheet=` in Python and “Sheet” in the dashboard. Nothing is parsed, so a name from a user's file
is never taken for a parameter.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Parameter:
    """A parameter of an operation, by its name in Python, and perhaps a value to give it."""

    name: str
    value: str | float | bool | None = None


Part = str | Parameter
Wording = Callable[[Parameter], str]
"""How one interface writes a parameter."""


def in_python(parameter: Parameter) -> str:
    return f"`{parameter.name}={'' if parameter.value is None else repr(parameter.value)}`"


class Message(str):
    """A text in Python's wording that remembers its `parts`. A part may be another message."""

    parts: tuple[Part, ...]

    def __new__(cls, *parts: Part) -> Self:
        message = super().__new__(cls, "".join(worded(part, in_python) for part in parts))
        message.parts = parts
        return message


def worded(text: Part, wording: Wording) -> str:
    """Write a message, or any plain text, with its parameters in one interface's terms."""
    if isinstance(text, Parameter):
        return wording(text)
    if isinstance(text, Message):
        return "".join(worded(part, wording) for part in text.parts)
    return text


def counted(number: int, noun: str) -> str:
    """Write a number with its noun, as in `1 pair` and `1,200 pairs`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
