"""The small model-labelled tables that come with mirlink."""

from importlib.resources import files


def labelled(package: str, table: str) -> list[tuple[str, str]]:
    """Read each name of a package's table with its label, in the file's order.

    Below the headings, a line has a label, a tab, and names separated by semicolons.
    """
    _, *lines = files(package).joinpath(table).read_text("utf-8").splitlines()
    rows = (line.split("\t") for line in lines)
    return [(name, label) for label, names in rows for name in names.split("; ")]
