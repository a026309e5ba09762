"""The tables that particular tools write. Each reader gives None for a table of another form."""

import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from mirlink.core.errors import InputError
from mirlink.core.names.text import tidy
from mirlink.loaders.tables import frames, headings
from mirlink.loaders.tables.name_lists import mirna_column
from mirlink.loaders.tables.reader import Table
from mirlink.studying.io import qpcr
from mirlink.studying.io.expression_matrices import Matrix, down, parsed

_SAMPLE = [
    "barcode|(sample|aliquot)(id|name|barcode)?",
    ".*(barcode|submitterid)|(cases?|patient|file)(name|id)?",
]
_COUNT = "(raw|read)?counts?|reads"
_LEVEL = [
    _COUNT,
    "c[tтqp]|crt",
    "(mean|avg|average)?c[tтqp](mean|value)?",
    "(neg|minus)?(d|delta)c[tтqp](mean)?",
    "value|expression|rq",
]
_NORMALISED = re.compile(r"(?i)[\W_]+norm(\W?)$")
_READ = "uid|read|seq(uence)?"
_ISOMIR = rf"{_READ}|variant|parent|precursor|iso([35]p|add([35]p)?|sn[pv])(nt)?|column\d+"
_MIRGE = (
    r"(unique)?sequence|annotflag|(exact|hairpin|isomir)mirna|(mature|primary)?trna|(sno|r|m)rna"
    r"|ncrnaothers|spikein|column\d+"
)
_TCGA_MEASURES = {"read counts": "read.count", "reads per million": "reads.per.+?.mapped"}


def mirdeep2(frame: pd.DataFrame, path: Path) -> Matrix | None:
    """miRDeep2 has counts beside normalised values, and repeats a miRNA for each precursor."""
    if not _has(frame, "x?mirna", "precursor", "total|readcount"):
        return None
    about = frames.headed(frame.columns, [r"precursor|total|readcount|column\d+"])
    table = frame.drop(columns=about)
    # A sample may itself be called `P1_norm`, but then it has no bracket and no `P1` beside it.
    normalised = [
        title
        for title in table.columns
        if (mark := _NORMALISED.search(title)) and (mark[1] or title[: mark.start()] in table)
    ]
    if len(normalised) == table.shape[1] - 1:
        table, what = table.rename(columns=lambda t: _NORMALISED.sub("", t)), "normalised values"
    else:
        table, what = table.drop(columns=normalised), "read counts"
    matrix = down(table, path)
    by_name = matrix.values.groupby(level=0, sort=False)
    # Fractions come from its option -W, which shares the reads out among the precursors.
    if what == "read counts" and (matrix.values % 1 > 0).any(axis=None):
        values, fate = by_name.sum().round(), "their weighted counts are summed"
    else:
        values, fate = by_name.max(), "their rows hold the same reads, and count once"
    note = f"These are miRDeep2's {what}. Where a miRNA has several precursors, {fate}."
    return Matrix(values, matrix.annotations, [note])


def isomirs(frame: pd.DataFrame, path: Path) -> Matrix | None:
    """mirtop and the isomiRs package have a row for each isomiR."""
    if not (_has(frame, "mirna", "uid|variant|iso5p") or _has(frame, "mir", "mism", "t5", "t3")):
        return None
    about = frames.headed(frame.columns, [_ISOMIR])
    about += [title for title in ("mism", "add", "t5", "t3") if title in frame]  # `T3` is a sample.
    if _has(frame, _READ):  # A read that fits several precursors is listed for each.
        frame = frame.drop_duplicates([_one(frame, _READ), *frame.columns.drop(about)])
    matrix = down(frame.drop(columns=about), path)
    return _summed(matrix.values, about + matrix.annotations, "mirtop")


def mirge_reads(frame: pd.DataFrame, path: Path) -> Matrix | None:
    """miRge's `mapped.csv` has a row for each read, and a column for each kind of RNA."""
    if not _has(frame, "annotflag", "exactmirna", "isomirmirna"):
        return None
    exact, isomir = frame[_one(frame, "exactmirna")], frame[_one(frame, "isomirmirna")]
    names = exact.where(exact != "", isomir)
    about = frames.headed(frame.columns, [_MIRGE])
    cells = frame.drop(columns=about)[names != ""]
    return _summed(parsed(cells, names[names != ""], path), about, "miRge")


def tcgabiolinks(frame: pd.DataFrame, path: Path) -> Matrix | None:
    """TCGAbiolinks heads three columns with each barcode. Firehose has two rows of headings."""
    if _has(frame, "readcount"):
        return None
    titles = frame.columns
    if headings.fits("mirnaid", str(frame.iat[0, 0])):
        titles, frame = pd.Index(frame.iloc[0] + "_" + titles), frame.iloc[1:]
    for what, heading in _TCGA_MEASURES.items():
        samples = titles.str.extract(rf"(?i)^{heading}[\W_](.+)", expand=False)
        if samples.notna().any():
            cells = frame.loc[:, samples.notna()].set_axis(samples.dropna(), axis="columns")
            values = parsed(cells, frame.iloc[:, mirna_column(frame, path)], path)
            return Matrix(
                values, notes=[f"Of TCGA's columns for each sample, the {what} are used."]
            )
    return None


def gdc(frame: pd.DataFrame, path: Path) -> Matrix | None:
    """The GDC has a file for each sample, by hairpin or by isoform. They may be stacked."""
    if not _has(frame, "mirnaid", "readcount"):
        return None
    if not _has(frame, "mirnaregion"):
        names, note = frame[_one(frame, "mirnaid")], "The read counts are the GDC's, by hairpin."
    else:
        names = frame[_one(frame, "mirnaregion")].str.extract(r"(MIMAT\d+)", expand=False)
        note = (
            "The read counts are the GDC's isoforms, summed for each mature miRNA. "
            "Reads from other parts of a hairpin are left out."
        )
    values = _pivoted(frame[names.notna()], names.dropna(), _one(frame, "readcount"), path)
    return Matrix(values, notes=[note])


def stacked(frame: pd.DataFrame, path: Path) -> Matrix | None:
    """A row for each sample and miRNA, as qPCR instruments export their wells."""
    names = frame.iloc[:, mirna_column(frame, path)]
    level = frames.headed(frame.columns, _LEVEL)
    if not level or not frames.headed(frame.columns.drop([names.name]), _SAMPLE):
        return None
    if _has(frame, "omit(ted)?"):
        frame = frame[~frame[_one(frame, "omit(ted)?")].str.lower().isin(["true", "yes"])]
    note = f"The file has a row for each sample and miRNA, and {level[0]} is read from it."
    if not headings.fits(_COUNT, level[0]):
        note += " Replicate wells are averaged."
    return Matrix(_pivoted(frame, names[frame.index], level[0], path), [], [note], level[:1])


FORMS: tuple[Callable[[pd.DataFrame, Path], Matrix | None], ...] = (
    mirdeep2,
    isomirs,
    mirge_reads,
    tcgabiolinks,
    gdc,
    stacked,
)


def mirgff(table: Table) -> Matrix | None:
    """mirtop's GFF has a line for each isomiR, and names its samples in a comment."""
    if not table.rows[0].cell(0).startswith("##"):
        return None
    lines = ((table.separator or "\t").join(row.cells) for row in table.rows)
    samples = next((m[1] for line in lines if (m := re.match(r"## ?COLDATA: ?(.+)", line))), None)
    if samples is None:
        return None
    attributes = [dict(re.findall(r"(\w+)[= ]([^;\t]*)", line)) for line in lines]
    reads = pd.DataFrame(attributes, columns=["UID", "Name", "Expression"]).dropna()
    reads = reads.drop_duplicates()
    cells = reads["Expression"].str.split(",", expand=True)
    if cells.shape[1] != len(titles := [title.strip() for title in samples.split(",")]):
        raise InputError(f"{table.path} does not have one `Expression` for each sample of COLDATA.")
    values = parsed(cells.fillna("").set_axis(titles, axis="columns"), reads["Name"], table.path)
    return _summed(values, [], "mirtop")


def _summed(values: pd.DataFrame, annotations: list[str], tool: str) -> Matrix:
    totals = values.groupby(level=0, sort=False).sum()
    note = (
        f"The file has {tool}'s form: {len(values):,} isomiRs are summed to {len(totals):,} miRNAs."
    )
    return Matrix(totals, annotations, [note])


def _pivoted(frame: pd.DataFrame, names: "pd.Series[str]", level: str, path: Path) -> pd.DataFrame:
    """miRNAs by samples: counts are summed, and are 0 without a row; other values are averaged."""
    sample = frames.headed(frame.columns.drop([names.name]), _SAMPLE)
    samples = frame[sample[0]] if sample else pd.Series(path.name, frame.index)
    levels = parsed(frame[[level]], names, path).set_axis(frame.index)
    values = (qpcr.detected(levels) if qpcr.stated([level]) == "ct" else levels)[level]
    names, samples = names.map(tidy), samples.map(tidy)
    named = (names != "") & (samples != "")
    cells = values[named].groupby([names[named], samples[named]], sort=False)
    table = (
        cells.sum().unstack(fill_value=0)
        if headings.fits(_COUNT, level)
        else cells.mean().unstack()
    )
    return table.rename_axis(index=None, columns=None)


def _has(frame: pd.DataFrame, *patterns: str) -> bool:
    return all(frames.headed(frame.columns, [pattern]) for pattern in patterns)


def _one(frame: pd.DataFrame, pattern: str) -> str:
    return frames.headed(frame.columns, [pattern])[0]
