"""Lists of names, from a file or pasted."""

import re
from functools import lru_cache
from pathlib import Path

import pandas as pd

from mirlink.core.errors import InputError
from mirlink.core.names import mirna
from mirlink.core.names.text import fold, one_line
from mirlink.loaders import frames, headings, reader
from mirlink.loaders.body import TITLE_ROWS, is_comment
from mirlink.loaders.identify import MAX_NAME_LENGTH
from mirlink.loaders.numbers import is_number
from mirlink.loaders.reader import Row

MAX_NAMES = 50_000

_BULLET = re.compile(r"^(\d+[.)]|[-*•])\s+")
_WRAPPING = "\"'“”‘’[] "


@lru_cache(maxsize=2**16)
def is_mirna(cell: str) -> bool:
    """Whether it is shaped like a miRNA's name or accession, of any species."""
    if len(cell) > MAX_NAME_LENGTH or not re.search(r"(?i)mi|let", cell):
        return False
    return bool(re.fullmatch(r"mi(mat)?\d{7}", fold(cell)) or mirna.parse(cell))


def mirna_column(frame: pd.DataFrame, path: Path) -> int:
    """The position of the column with the most miRNA names, else of the one headed so."""
    merits = [
        (sum(map(is_mirna, column[:5000])), headings.fits(headings.OF_TYPE["mirna"], title))
        for title, column in zip(frame.columns[:20], frame.T.to_numpy(), strict=False)
    ]
    if not any(max(merits)):
        raise InputError(f"{path} has no column of miRNA names.")
    return merits.index(max(merits))


def read(path: Path, sheet: str | None = None, option: str = "--sheet") -> list[str]:
    """A file's names in order, with any repeats: its column of miRNAs, or else all its cells."""
    table = frames.read(path, sheet, option)
    rows = [row for row in table.rows if not is_comment(row)]
    first = next((row for row in rows if _mentions_mirna(row)), None)
    above = [row for row in table.rows[:TITLE_ROWS] if first is None or row.line < first.line]
    header = next((row for row in reversed(above) if headings.count(row)), None)
    rows = [
        row for row in rows if not header or (row.line > header.line and row.cells != header.cells)
    ]
    if first and not header:
        # One word above the first name may be a misspelt name, and is kept to be reported.
        rows = [row for row in rows if row.line >= first.line or _is_one_word(row)]
    cells = [cell for row in rows for cell in row.cells if cell.strip()]
    named_columns = header and len(header.cells) > 1
    several = any(sum(map(is_mirna, row.cells)) > 1 for row in rows)
    if table.separator == " " and not named_columns:
        lines = (" ".join(row.cells) for row in rows)
        return split("\n".join(lines))
    if all(len(row.cells) == 1 for row in rows) or (several and not named_columns):
        return split("\n".join(cell for cell in cells if not is_number(cell)))
    frame = frames.below(reader.Table(path, [*filter(None, [header]), *rows]), header)
    return split("\n".join(frame.iloc[:, mirna_column(frame, path)]))


def split(text: str) -> list[str]:
    """Names on lines, or between commas, semicolons, tabs or spaces. `miR 21` stays one name."""
    if len(text) > MAX_NAMES * 100:
        raise _too_many()
    names = []
    for piece in re.split(r"[\r\n\t,;|]+", text):
        name = _BULLET.sub("", one_line(piece)).strip(_WRAPPING)
        words = [word.strip(_WRAPPING) for word in name.split()]
        if len(words) > 1 and (sum(map(is_mirna, words)) > 1 or not is_mirna(name)):
            found = [word for word in words if word != "and" and not is_number(word)]
            names += found if any(map(is_mirna, words)) else [name]
        elif name:
            names.append(name)
    if names and headings.is_heading(names[0]):
        del names[0]
    if len(names) > MAX_NAMES:
        raise _too_many()
    if any(len(name) > MAX_NAME_LENGTH for name in names):
        raise InputError(f"A name has at most {MAX_NAME_LENGTH} characters.")
    return names


def read_of(kind: str, path: Path) -> list[str]:
    """Names of any node type: the column that is headed so, else the first that is not numbers."""
    if kind == "mirna":
        return read(path)
    table = reader.read(path)
    rows = [row for row in table.rows if not is_comment(row)]
    header = next((row for row in rows[:TITLE_ROWS] if headings.count(row)), None)
    rows = [row for row in rows if not header or row.line > header.line]
    if not header or len(header.cells) == 1:
        # In a list of one column, a comma or a space is part of a name.
        glue = table.separator if table.separator in (",", " ") else "\t"
        return split_of(kind, "\n".join(str(glue).join(row.cells) for row in rows))
    frame = frames.below(table, header)
    headed = [title for title in frame if headings.fits(headings.OF_TYPE[kind], str(title))]
    if not headed:
        raise InputError(f"{path.name} has several columns. Head the one of names {kind!r}.")
    return [name for name in frame[headed[:1]].iloc[:, 0] if name]


def split_of(kind: str, text: str) -> list[str]:
    """Names of any node type. Those of diseases, drugs and microbes may hold commas and spaces."""
    if kind == "mirna":
        return split(text)
    in_words = kind in ("disease", "drug", "microbe")
    between = r"[\r\n\t;|]+" if in_words else r"[\s,;|]+"
    lines = (_BULLET.sub("", line.strip()) for line in text.splitlines())
    pieces = (
        one_line(piece).strip(_WRAPPING) for line in lines for piece in re.split(between, line)
    )
    return [name for name in pieces if name]


def _mentions_mirna(row: Row) -> bool:
    return any(is_mirna(_BULLET.sub("", cell.strip())) for cell in row.cells)


def _is_one_word(row: Row) -> bool:
    return len(row.cells) == 1 and len(row.cells[0].split()) == 1


def _too_many() -> InputError:
    return InputError(f"A list has at most {MAX_NAMES:,} names.")
