"""A table file, as people really save it, read into rows of text."""

import csv
import gzip
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import charset_normalizer

from mirlink.core.errors import InputError

MAX_BYTES = 256 * 2**20
"""Of a file, and of what a gzip, xlsx or Parquet file unpacks to."""
MAX_ROWS = 2_000_000
MAX_CELLS = 20_000_000

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "mac_roman", "gb18030"]
_SEPARATORS = "\t;|,"
_SAMPLE_ROWS = 500
_STRAY_QUOTE = re.compile(r'(?:^|\t)"(?![\t\r\n])(?!(?:[^"\t]|"")*+"(?:[\t\r\n]|\Z))', re.MULTILINE)
"""A quote that opens a cell but does not enclose it."""


class Row(NamedTuple):
    line: int
    cells: list[str]
    """Up to the last one that is not blank."""

    def cell(self, column: int | None) -> str:
        return self.cells[column].strip() if column is not None and column < len(self.cells) else ""


@dataclass(frozen=True)
class Table:
    path: Path
    rows: list[Row]
    """Those that are not empty."""
    separator: str | None = None


def read(
    path: Path, sheet: str | None = None, separator: str | None = None, encoding: str | None = None
) -> Table:
    """CSV, TSV, xlsx or Parquet, gzipped or not, known by its content rather than its name."""
    content = _content(path)
    if content.startswith(b"PK\x03\x04"):
        rows = _workbook_rows(path, content, sheet)
    elif content.startswith(b"PAR1"):
        rows = _parquet_rows(path, content)
    elif content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{path} is an old .xls or a locked workbook. Save it as xlsx or CSV.")
    else:
        text = _decode(path, content, encoding)
        separator = separator or _find_separator(text)
        rows = _text_rows(path, text, separator)
    return Table(path, _bounded(path, rows), separator)


def _content(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if content.startswith(b"\x1f\x8b") and len(content) <= MAX_BYTES:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise _damaged(path, "gzip", error) from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    require_size(path, len(content))
    return content


def _decode(path: Path, content: bytes, encoding: str | None) -> str:
    encodings = [encoding.lower().removesuffix("-sig")] if encoding else _ENCODINGS
    matches = charset_normalizer.from_bytes(content, cp_isolation=encodings, threshold=1)
    # They come best first, but bytes that are valid UTF-8 never are by chance.
    match = max(matches, key=lambda match: match.encoding == "utf_8", default=None)
    if match is None or "\0" in str(match):
        raise InputError(
            f"{path} is not text in {encoding or 'a common encoding'}, nor xlsx or Parquet. "
            "Save it as UTF-8 CSV, or name its encoding with --encoding."
        )
    return str(match)


def _find_separator(text: str) -> str:
    """The one that splits the most lines, and splits them alike. Spaces are the last resort."""
    lines = [line for line in islice(io.StringIO(text, newline=""), _SAMPLE_ROWS) if line.strip()]
    unquoted = [re.sub(r'"[^"]*"', "quoted", line).strip("\r\n ") for line in lines]

    def merit(separator: str) -> tuple[int, bool, int]:
        rows = [line.split(separator) for line in unquoted if separator in line]
        # Commas and semicolons also occur inside names, but there a space follows them.
        tight = separator == "\t" or not any(row[1].startswith(" ") for row in rows)
        return len(rows), tight, max(Counter(map(len, rows)).values(), default=0)

    best = max(_SEPARATORS, key=merit)
    split = merit(best)[0]
    spaced = lines and merit(" ")[0] == len(lines) > 2 * split and best not in unquoted[-1]
    return " " if spaced else best


def _text_rows(path: Path, text: str, separator: str) -> Iterator[Row]:
    if max(text.count("\n"), text.count("\r")) > MAX_ROWS + 1:
        raise _too_many(path)
    # Providers write tab-separated prose with no quoting at all, in which a quote is just a mark.
    literal = separator == "\t" and _STRAY_QUOTE.search(text)
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=separator,
        quoting=csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL,
        skipinitialspace=separator == " " or f'{separator} "' in text,
        strict=True,
    )
    line = 1
    try:
        for cells in reader:
            yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: {error}. A quotation mark is probably left open or stray."
        ) from error


def _workbook_rows(path: Path, content: bytes, wanted: str | None) -> Iterator[Row]:
    import openpyxl

    try:
        require_size(path, sum(m.file_size for m in zipfile.ZipFile(io.BytesIO(content)).filelist))
        sheets = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        filled = {
            s.title: s
            for s in sheets.worksheets
            if any(map(any, s.iter_rows(1, 100, values_only=True)))
        }
        if wanted not in filled and (wanted or len(filled) > 1):
            raise InputError(f"{path} has the sheets {', '.join(filled)}. Choose one with --sheet.")
        for title, sheet in filled.items():
            if wanted in (None, title):
                sheet.reset_dimensions()  # The stated extent can be wrong, or vast.
                yield from _numbered(sheet.iter_rows(values_only=True))
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise _damaged(path, "xlsx", error) from error


def _parquet_rows(path: Path, content: bytes) -> Iterator[Row]:
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(content))
        facts = file.metadata
        if facts.num_rows > MAX_ROWS:
            raise _too_many(path)
        require_size(
            path, sum(facts.row_group(n).total_byte_size for n in range(facts.num_row_groups))
        )
        yield Row(0, list(file.schema_arrow.names))
        records = (record for batch in file.iter_batches(256) for record in batch.to_pylist())
        yield from _numbered(record.values() for record in records)
    except (pyarrow.ArrowException, OSError) as error:
        raise _damaged(path, "Parquet", error) from error


def _bounded(path: Path, rows: Iterable[Row]) -> list[Row]:
    kept, cell_count, size = [], 0, 0
    for row in rows:
        line, cells = row
        cell_count += len(cells)
        size += sum(map(len, cells))
        if line > MAX_ROWS + 1 or cell_count > MAX_CELLS:
            raise _too_many(path)
        require_size(path, size)
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            kept.append(row)
    if not kept:
        raise InputError(f"{path} is empty.")
    return kept


def _numbered(rows: Iterable[Iterable[object]]) -> Iterator[Row]:
    return (Row(line, [*map(_text, values)]) for line, values in enumerate(rows, start=1))


def _text(value: object) -> str:
    if isinstance(value, float):
        return "" if value != value else str(value).removesuffix(".0")
    if isinstance(value, list):
        return ";".join(map(_text, value))
    return "" if value is None else str(value)


def require_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{path} holds more than the limit of {MAX_BYTES // 2**20} MiB. "
            "Drop the columns that are not needed, or split it."
        )


def _too_many(path: Path) -> InputError:
    return InputError(
        f"{path} has more than the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells. Split it."
    )


def _damaged(path: Path, kind: str, error: Exception) -> InputError:
    return InputError(f"{path} is not a readable {kind} file ({error}). Save or fetch it again.")
