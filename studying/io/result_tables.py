"""Finished tables of differential expression, as limma, DESeq2 and edgeR write them."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from mirlink.core.errors import InputError
from mirlink.core.messages import Parameter
from mirlink.core.names.text import listing, tidy
from mirlink.loaders.tables import body, frames, headings, name_lists, numbers
from mirlink.loaders.tables.reader import Row, Table
from mirlink.studying.stats.fdr import benjamini_hochberg

_MINUS_LOG = "((neg|minus)?log(10)?)?"
_IS_LOG = re.compile(r"(?i)(?<![a-z])(neg|minus)?log[\W_]*(10)?[\W_]*(p|q|fdr|adj|$)")
_POWER = re.compile(r" ?[x×*·] ?10\^?(?=-)")
_HEADINGS = {
    "log2fc": "(avg)?log2?(fc|foldchange|ratio)|l2?fc",
    "p": f"{_MINUS_LOG}(p|pval(ue)?)",
    "padj": f"{_MINUS_LOG}(p(val(ue)?)?adj(ust(ed)?)?|adj(usted)?p(val(ue)?)?|fdr(pval(ue)?)?"
    "|q(val(ue)?)?|(p(val(ue)?)?)?(bh|fdr|benjamini(hochberg)?))",
}
_LOOSE = {
    "log2fc": ".*log2?(fc|foldchange).*",
    "p": "p|(?!.*(adj|fdr|correct)).*pval.*",
    "padj": ".*(padj|adj(usted)?p|pval(ue)?adj|correctedp|fdr|qval).*",
}


@dataclass(frozen=True)
class Results:
    path: Path
    frame: pd.DataFrame
    """Every cell as text, by line."""
    values: pd.DataFrame
    """By line: `log2fc`, `p` and `padj`. Without adjusted p-values, `padj` is computed from `p`."""
    columns: dict[str, str]
    """The headings from which the `values` were read."""

    def names(self, kind: str) -> "pd.Series[str]":
        """Each row's name, of this node type: in the column headed so, or the first with words."""
        if kind == "mirna" and {"mirna", "arm", "name"} <= {*self.frame.columns}:
            return self.frame["name"]  # In the table of `study expression`, this has the arm.
        if kind == "mirna":
            return self.frame.iloc[:, name_lists.mirna_column(self.frame, self.path)]
        titles = frames.headed(self.frame.columns, [headings.OF_TYPE[kind].pattern])
        worded = [t for t, cells in self.frame.items() if not cells.map(numbers.is_number).any()]
        return self.frame[[*titles, *worded, self.frame.columns[0]][:1]].iloc[:, 0]

    def significant(
        self, fdr: float, log2fc: float, change: str | None = None
    ) -> "pd.Series[bool]":
        """Which rows pass both cuts. `change` keeps only those that are `up`, or `down`."""
        changes = self.values["log2fc"]
        if "log2fc" not in self.columns:
            if log2fc or change:
                raise InputError(
                    f"{self.path} has no column of log2 fold changes to choose rows by."
                )
            return self.values["padj"] < fdr
        size = {"up": changes, "down": -changes}[change] if change else changes.abs()
        return (self.values["padj"] < fdr) & (size > log2fc)


def find(table: Table) -> Results | None:
    """Read the table if it has a log2 fold change and a p-value."""
    header = body.header_with(table, [_HEADINGS["log2fc"], f"{_HEADINGS['p']}|{_HEADINGS['padj']}"])
    return _read(table, header, _HEADINGS) if header else None


def find_p_values(table: Table) -> Results | None:
    """Read any table that has p-values, under looser headings. Its `log2fc` may be missing."""
    if results := find(table):
        return results
    header = body.header_with(table, [f"{_LOOSE['p']}|{_LOOSE['padj']}"])
    if not header or len(header.cells) < 2:
        return None
    results = _read(table, header, _LOOSE)
    return results if results.values["padj"].notna().any() else None  # A title may name an FDR too.


def _read(table: Table, header: Row, patterns: dict[str, str]) -> Results:
    frame = frames.below(table, header)
    found = {field: frames.headed(frame.columns, [heading]) for field, heading in patterns.items()}
    found["p"] = [title for title in found["p"] if title not in found["padj"]]
    for field in ("p", "padj"):  # A volcano plot's logarithms may stand beside the p-values.
        found[field] = [t for t in found[field] if not _IS_LOG.search(t)] or found[field]
    if several := next((fitting for fitting in found.values() if len(fitting) > 1), None):
        raise InputError(f"{table.path} has both {listing(several)}. Keep one of them.")
    columns = {field: titles[0] for field, titles in found.items() if titles}
    values = numbers.parse(frame[list(columns.values())].map(_as_number), table.path)
    values = values.set_axis(list(columns), axis="columns").reindex(columns=list(_HEADINGS))
    for field in ("p", "padj"):
        if _IS_LOG.search(columns.get(field, "")):
            values[field] = 10 ** -values[field].abs()
    chances = values[["p", "padj"]]
    if (wrong := ((chances < 0) | (chances > 1)).any(axis="columns")).any():
        raise InputError(f"{table.path}, line {wrong.idxmax()}: a p-value is not from 0 to 1.")
    if "padj" not in columns:
        values["padj"] = benjamini_hochberg(values["p"])
    return Results(table.path, frame, values, columns)


def _as_number(cell: str) -> str:
    """A number as papers print it: `0.01*`, `1.2 x 10-5`, or `<0.05`, read as just below."""
    text = _POWER.sub("e", tidy(cell).replace("−", "-")).rstrip("* ")
    if bound := re.fullmatch(r"< ?([\d.,]+(e-\d+)?)", text, re.IGNORECASE):
        with suppress(ValueError):
            below = float(bound[1].replace(",", ".")) * (1 - 1e-9)
            return repr(below).replace(".", "," if "," in text else ".")
    return text


def require_cuts(log2fc: float, fdr: float) -> None:
    """Refuse cuts by which no row, or every row, would be significant."""
    if not (log2fc >= 0 and 0 < fdr <= 1):
        raise InputError(
            Parameter("log2fc"), " must be 0 or more, and ", Parameter("fdr"), " from 0 to 1."
        )
