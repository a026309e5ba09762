"""mirlink's own, model-labelled tables of names, which lie beside this module."""

from importlib.resources import files


def listed(table: str) -> list[tuple[str, str]]:
    """Each name in the table's second column, with the term that its row is about."""
    _, *lines = files(__package__).joinpath(table).read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines)
    return [(name, term) for term, names in rows for name in names.split("; ")]
