"""A list of names and its background, from lists, from files, or from a table of results."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mirlink.core.errors import InputError
from mirlink.core.messages import Parameter
from mirlink.loaders.tables import body, cells, name_lists, reader
from mirlink.studying.io import result_tables
from mirlink.studying.io.result_tables import Results
from mirlink.studying.result import Draft

Names = Sequence[str] | Path

_CALLS = "(is)?(sig|significan(t|ce)|deg?|diffexpressed)|regulation|change"
"""The headings of columns that say which rows changed."""


@dataclass(frozen=True)
class Cuts:
    """Which rows of a table of results make the list."""

    fdr: float = 0.05
    log2fc: float = 0
    change: str | None = None
    """`up` or `down`. By default, both."""

    def __post_init__(self) -> None:
        result_tables.require_cuts(self.log2fc, self.fdr)
        if self.change not in (None, "up", "down"):
            raise InputError(Parameter("change"), f" is up or down, not {self.change!r}.")

    def __str__(self) -> str:
        size = f", |log2FC| > {self.log2fc:g}" * bool(self.log2fc)
        return f"FDR < {self.fdr:g}{size}, {self.change or 'up or down'}"


@dataclass(frozen=True)
class Selection:
    names: list[str]
    background: list[str] | None
    files: list[Path]
    """The files that they came from, if any."""


def select(
    kind: str,
    names: Names,
    background: Names | None,
    cuts: Cuts,
    sheet: str | None,
    background_sheet: str | None,
    draft: Draft,
) -> Selection:
    """Read a list of names of this node type, and what was measured.

    A table of results gives its significant rows as the list and, unless there is another
    `background`, its tested rows as that.
    """
    listed, tested = _listed(kind, names, cuts, sheet, draft)
    if isinstance(background, Path):
        tested = _measured(kind, background, background_sheet)
    elif background is not None:
        tested = list(background)
    if not 0 < len(listed) <= name_lists.MAX_NAMES or len(tested or ()) > 2 * name_lists.MAX_NAMES:
        raise InputError(f"A list has from 1 to {name_lists.MAX_NAMES:,} names.")
    files = [given for given in (names, background) if isinstance(given, Path)]
    return Selection(listed, tested, files)


def _listed(
    kind: str, names: Names, cuts: Cuts, sheet: str | None, draft: Draft
) -> tuple[list[str], list[str] | None]:
    """The list and, if it is from a table that has other rows too, the names that were tested."""
    table = reader.read(names, sheet) if isinstance(names, Path) else None
    results = result_tables.find_p_values(table) if table else None
    if results is None:
        if table:
            _require_only_hits(table)
        if cuts != Cuts():
            raise InputError(
                "Cuts need a table of results with a log2 fold change and a p-value. Leave out ",
                *(Parameter("fdr"), ", ", Parameter("log2fc"), " and ", Parameter("change"), "."),
            )
        return name_lists.read_of(kind, names, sheet) if isinstance(names, Path) else [*names], None
    tested, passes = _tested(kind, results), results.significant(cuts.fdr, cuts.log2fc, cuts.change)
    listed = results.names(kind)[passes].tolist()
    if not listed:
        raise InputError(
            f"No row of {results.path} passes the cuts ({cuts}). Loosen ",
            Parameter("fdr"),
            ", or give the names alone.",
        )
    draft.say(
        f"{results.path.name} is a table of results. The list is the {len(listed):,} of its "
        f"{len(tested):,} tested rows that pass the cuts ({cuts})."
    )
    # A table that was cut down to its hits cannot be their background.
    return listed, tested if (
        results.values["p"].fillna(results.values["padj"]) > 0.1
    ).any() else None


def _require_only_hits(table: reader.Table) -> None:
    """Refuse to take every name of a table that marks some as not significant."""
    header = body.header_with(table, [_CALLS])
    if header is None or header is table.rows[-1]:
        return
    rows = body.Body.below(table, header)
    for column in rows.headed(_CALLS):
        if denial := next(filter(cells.denial, rows.values(column)), None):
            raise InputError(
                f"{table.path} has no p-values, and {rows.label(column)} says {denial!r} of some "
                "rows. Add a column of p-values, or give only the rows that changed."
            )


def _measured(kind: str, path: Path, sheet: str | None) -> list[str]:
    if results := result_tables.find(reader.read(path, sheet, sheet_parameter="background_sheet")):
        return _tested(kind, results)
    return name_lists.read_of(kind, path, sheet, "background_sheet")


def _tested(kind: str, results: Results) -> list[str]:
    return results.names(kind)[results.values["padj"].notna()].tolist()
