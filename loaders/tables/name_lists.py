"""Lists of names, from a file or pasted."""

import re
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import pandas as pd

from mirlink.core.errors import InputError
from mirlink.core.names import mirna
from mirlink.core.names.text import fold, one_line
from mirlink.loaders.tables import frames, headings, reader
from mirlink.loaders.tables.body import TITLE_ROWS, is_comment
from mirlink.loaders.tables.numbers import is_number
from mirlink.loaders.tables.reader import MAX_NAME_LENGTH, Row

MAX_NAMES = 50_000

_IN_WORDS = ("disease", "drug", "microbe")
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


def read(path: Path, sheet: str | None = None, sheet_parameter: str = "sheet") -> list[str]:
    """A file's names in order, with any repeats: its column of miRNAs, or else all its cells."""
    table = reader.read(path, sheet, sheet_parameter=sheet_parameter)
    if table.separator == " ":
        table = replace(table, rows=[*map(_mended, table.rows)])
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
    """Names of any node type: the column that is headed so, else all but the columns of numbers."""
    if kind == "mirna":
        return read(path)
    table = reader.read(path)
    rows = [row for row in table.rows if not is_comment(row)]
    if table.separator == " " and kind in _IN_WORDS:
        rows = [Row(row.line, [" ".join(row.cells)]) for row in rows]
    header = _header(kind, rows)
    if header and len(header.cells) > 1:
        frame = frames.below(table, header)
        headed = [title for title in frame if headings.fits(headings.OF_TYPE[kind], str(title))]
        if not headed:
            raise InputError(f"{path.name} has several columns. Head the one of names {kind!r}.")
        return [name for name in frame[headed[:1]].iloc[:, 0] if name]
    rows = [row for row in rows if not header or row.line > header.line]
    # With no columns named, a comma may be part of a name.
    glue = "," if table.separator == "," else "\t"
    return split_of(kind, "\n".join(map(glue.join, _without_numbers(rows))))


def split_of(kind: str, text: str) -> list[str]:
    """Names of any node type. Those of diseases, drugs and microbes may hold commas and spaces."""
    if kind == "mirna":
        return split(text)
    between = r"[\r\n\t;|]+" if kind in _IN_WORDS else r"[\s,;|]+"
    lines = (_BULLET.sub("", line.strip()) for line in text.splitlines())
    pieces = (
        one_line(piece).strip(_WRAPPING) for line in lines for piece in re.split(between, line)
    )
    return [name for name in pieces if name]


def _mended(row: Row) -> Row:
    """`miR 21` and `miRNA name` are one cell each, even where spaces separate."""
    whole = " ".join(row.cells)
    is_one = not _mentions_mirna(row) and (is_mirna(whole) or headings.is_heading(whole))
    return Row(row.line, [whole]) if is_one else row


def _header(kind: str, rows: list[Row]) -> Row | None:
    """A heading that is also a name, as `cancer` is, counts only at the top of several columns."""
    for row in rows[:TITLE_ROWS]:
        titles = [cell for cell in row.cells if headings.is_heading(cell)]
        tops_columns = row is rows[0] and len(row.cells) > 1 and not row.cells[1].startswith(" ")
        if not all(map(headings.is_also_a_name, titles)) or (
            tops_columns and any(headings.fits(headings.OF_TYPE[kind], title) for title in titles)
        ):
            return row
    return None


def _without_numbers(rows: list[Row]) -> list[list[str]]:
    """Scores or row numbers beside names would be taken for Entrez ids."""
    columns = range(max((len(row.cells) for row in rows), default=0))
    numeric = {
        column
        for column in columns
        if len(rows) > 1
        and is_number(rows[0].cell(column) or "0")  # R leaves its corner blank.
        and all(is_number(row.cell(column)) for row in rows[1:])
    }
    dropped = numeric if len(numeric) < len(columns) else set()
    return [[c for column, c in enumerate(row.cells) if column not in dropped] for row in rows]


def _mentions_mirna(row: Row) -> bool:
    return any(is_mirna(_BULLET.sub("", cell.strip())) for cell in row.cells)


def _is_one_word(row: Row) -> bool:
    return len(row.cells) == 1 and len(row.cells[0].split()) == 1


def _too_many() -> InputError:
    return InputError(f"A list has at most {MAX_NAMES:,} names.")
