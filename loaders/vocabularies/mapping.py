"""A user's own table of names, which overrides the resolver."""

from pathlib import Path

from mirlink.core.errors import InputError
from mirlink.core.names.text import fold
from mirlink.core.schema import LABELS
from mirlink.loaders.tables import reader
from mirlink.loaders.tables.body import Body, header_with, is_comment

_COLUMNS = ("type", "name", "id")


def read(path: Path) -> dict[tuple[str, str], str]:
    """Read the id, or other name, that each type and name is to mean."""
    table = reader.read(path)
    header = header_with(table, _COLUMNS)
    rows = [row for row in Body.below(table, header).rows if not is_comment(row)]
    body = Body(table, header, rows)
    columns = [body.headed(name)[0] for name in _COLUMNS] if header else [0, 1, 2]
    body.require_whole_names(columns)
    mapping: dict[tuple[str, str], str] = {}
    for row in body.rows:
        kind, name, meant = map(row.cell, columns)
        place = f"{path}, line {row.line}"
        if fold(kind) not in LABELS or not name or not meant:
            raise InputError(
                f"{place}: a mapping has the columns type, name and id, and its type is one of "
                f"{', '.join(LABELS)}."
            )
        if mapping.setdefault((fold(kind), fold(name)), meant) != meant:
            raise InputError(f"{place}: {name!r} is already mapped to something else.")
    return mapping
