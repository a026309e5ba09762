"""The tables that particular tools write. Each reader gives None for a table of another form."""

import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from mirlink.core.errors import InputError
from mirlink.loaders.tables import frames, headings
from mirlink.loaders.tables.name_lists import mirna_column
from mirlink.loaders.tables.reader import Table
from mirlink.studying.io import qpcr
from mirlink.studying.io.matrices import Matrix, parsed

_SAMPLE = ["barcode|(sample|aliquot)(id|name|barcode)?", "cases|file(name|id)?"]
_COUNT = "(raw|read)?counts?|reads"
_LEVEL = [
    _COUNT,
    "c[tтqp]|crt",
    "(mean|avg|average)?c[tтqp](mean|value)?",
    "(neg|minus)?(d|delta)c[tтqp](mean)?",
    "value|expression|rq",
]
_READ = "uid|read|seq(uence)?"
_ISOMIR = rf"{_READ}|variant|iso([35]p|add([35]p)?|sn[pv])(nt)?|column\d+"
_MIRGE = (
    r"(unique)?sequence|annotflag|(exact|hairpin|isomir)mirna|(mature|primary)?trna|(sno|r|m)rna"
    r"|ncrnaothers|spikein|column\d+"
)
_TCGA_MEASURES = [re.compile(rf"{name}[\W_](.+)") for name in ("read.count", "reads.per.+?.mapped")]


def mirdeep2(frame: pd.DataFrame, path: Path) -> Matrix | None:
    """miRDeep2 has counts beside normalised values, and repeats a miRNA for each precursor."""
    if not _has(frame, "x?mirna", "precursor", "total|readcount"):
        return None
    after = frame.columns[frame.columns.tolist().index(_one(frame, "precursor")) + 1 :]
    samples = [title for title in after if not headings.fits("total|readcount", title)]
    raw = [title for title in samples if not re.search(r"[(._ ]norm[).]?$", title)]
    cells = frame[raw or samples].rename(columns=lambda t: re.sub(r"[(._ ]+norm[).]?$", "", t))
    values = parsed(cells, frame[_one(frame, "x?mirna")], path)
    weighted = bool(raw) and (values % 1 > 0).any(axis=None)  # Its option -W shares the reads out.
    by_name = values.groupby(level=0, sort=False)
    note = (
        f"The file is miRDeep2's, and its {'read counts' if raw else 'normalised values'} are "
        "used. "
        "A miRNA with several precursors has "
        + (
            "the sum of their weighted counts."
            if weighted
            else "the same reads in each row, and they count once."
        )
    )
    values = by_name.sum().round() if weighted else by_name.max()
    return Matrix(values, frame.columns.difference(raw or samples).tolist(), [note])


def isomirs(frame: pd.DataFrame, path: Path) -> Matrix | None:
    """mirtop and the isomiRs package have a row for each isomiR."""
    if not (_has(frame, "mirna", "uid|variant|iso5p") or _has(frame, "mir", "mism", "t5", "t3")):
        return None
    name = _one(frame, "mir|mirna")
    about = [name, *frames.headed(frame.columns, [_ISOMIR])]
    about += [title for title in ("mism", "add", "t5", "t3") if title in frame]  # `T3` is a sample.
    if _has(frame, _READ):  # A read that fits several precursors is listed for each.
        frame = frame.drop_duplicates([name, _one(frame, _READ), *frame.columns.drop(about)])
    return _summed(parsed(frame.drop(columns=about), frame[name], path), about, "mirtop")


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
    titles = frame.columns
    if headings.fits("mirnaid", str(frame.iat[0, 0])):
        titles, frame = pd.Index(frame.iloc[0] + "_" + titles), frame.iloc[1:]
    if _has(frame, "readcount"):
        return None
    for measure in _TCGA_MEASURES:
        if samples := {
            at: m[1] for at, title in enumerate(titles) if (m := measure.fullmatch(title))
        }:
            cells = frame.iloc[:, list(samples)].set_axis(list(samples.values()), axis="columns")
            what = "read counts" if measure is _TCGA_MEASURES[0] else "reads per million"
            note = f"The file has TCGA's columns for each sample, and its {what} are used."
            return Matrix(
                parsed(cells, frame.iloc[:, mirna_column(frame, path)], path), notes=[note]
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
