"""The forms in which names are compared and shown."""

import re
import unicodedata
from collections.abc import Iterable

_LOOK_ALIKES = str.maketrans(
    dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("‘’`´ʼ", "'")
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u2060\ufeff")
)
_CONTROLS_AND_SPACES = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_GREEK = str.maketrans({"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "κ": "kappa"})


def one_line(name: str) -> str:
    """The name as written, but trimmed, and with one space for any run of blanks or controls."""
    return _CONTROLS_AND_SPACES.sub(" ", name).strip()


def tidy(name: str) -> str:
    """The name with plain hyphens, apostrophes and spaces."""
    if not name.isascii():
        name = unicodedata.normalize("NFKC", name.translate(_LOOK_ALIKES))
    return one_line(name)


def fold(name: str) -> str:
    """The name without regard to case or accents."""
    if name.isascii() and name.isprintable() and "  " not in name:
        return name.strip().lower()  # The same result, several times faster.
    folded = tidy(name).casefold()
    if folded.isascii():
        return folded
    letters = unicodedata.normalize("NFD", folded.translate(_GREEK))
    return unicodedata.normalize("NFC", _ACCENTS.sub("", letters))


def listing(names: Iterable[object], most: int = 5) -> str:
    """The first few, for a message."""
    shown = [one_line(str(name))[:60] for name in names]
    more = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + more
