"""A folder or an archive with one file for each sample, as the GDC and NanoString deliver them."""

import logging
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd

from mirlink.core import disk
from mirlink.core.errors import InputError
from mirlink.core.names.text import listing
from mirlink.loaders.tables import body, frames, reader
from mirlink.loaders.tables.reader import Table
from mirlink.studying.io.expression_matrices import Matrix

log = logging.getLogger(__name__)

MAX_UNPACKED = 4 * 2**30
_ENDINGS = re.compile(r"(?i)(\.(txt|csv|tsv|tab|rcc|gff3?|xlsx?|gz|counts?))+$")
_NO_SAMPLE = re.compile(r"(?i)^\.|^manifest|^annotations|^readme|sample_sheet|\.parcel$")
_DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile, tarfile.TarError)
_SHEET = ["filename", "sampleid"]


def holds_files(path: Path) -> bool:
    """Whether it is a folder, a tar file, or a zip file of several files that is no workbook."""
    if not path.is_file():
        return path.is_dir()
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                names = archive.namelist()
            workbook = reader.WORKBOOK_PARTS & {*names}
            return not workbook and sum(_may_be_sample(Path(n)) for n in names if n[-1] != "/") > 1
        return tarfile.is_tarfile(path)
    except _DAMAGE:  # The reader of tables says why.
        return False


def read(path: Path, sheet: Table | None, read_one: Callable[[Table], Matrix | None]) -> Matrix:
    """Join the samples' files. They are named by the GDC's sample `sheet`, or else by file."""
    log.info("Reading the files in %s", path.name)
    sheets, found = [sheet] if sheet else [], {}
    for file, content in _files(path):
        if "sample_sheet" in file.name:
            sheets.append(reader.read(file, content=content))
        elif _may_be_sample(file) and not (sheet and file.name == sheet.path.name):
            found[file] = _sample(file, content, read_one)
    sheets += map(reader.read, sorted(path.absolute().parent.glob("gdc_sample_sheet*")))
    if any(".isoforms.quantification" in file.name for file in found):
        found = {file: found[file] for file in found if ".mirnas.quantification" not in file.name}
    samples = {file: matrix for file, matrix in found.items() if matrix}
    if len(samples) < 2:
        raise InputError(f"{path} does not hold a table of miRNAs for each of several samples.")
    names, sheet = _names(list(samples), sheets)
    notes = [f"Each of {len(samples):,} files is one sample."]
    if others := [file.name for file in found if file not in samples]:
        notes.append(f"No miRNAs could be read from {listing(others)}.")
    notes += dict.fromkeys(note for matrix in samples.values() for note in matrix.notes)
    labels = {text for m in samples.values() for text in (*m.labels, *m.values.columns)}
    frames.require_distinct(names, path)
    values = _joined([matrix.values.iloc[:, 0] for matrix in samples.values()], names)
    aliases = {name: file.name for name, file in zip(names, samples, strict=True)}
    return Matrix(values, [], notes, sorted(labels), sheet, aliases)


def is_gdc_sheet(table: Table) -> bool:
    return body.header_with(table, [*_SHEET, "fileid"]) is not None


def _may_be_sample(file: Path) -> bool:
    return not _NO_SAMPLE.search(file.name)


def _files(path: Path) -> Iterator[tuple[Path, bytes | None]]:
    """Each file's path and, if it lies in an archive, its content."""
    try:
        if path.is_dir():
            yield from ((file, None) for file in disk.files_in(path))
        elif zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                entries = [entry for entry in archive.filelist if not entry.is_dir()]
                _require_room(path, [entry.file_size for entry in entries])
                yield from ((path / entry.filename, archive.read(entry)) for entry in entries)
        else:
            with tarfile.open(path) as tar:
                members = [member for member in tar if member.isfile()]
                _require_room(path, [member.size for member in members])
                yield from ((path / m.name, f.read()) for m in members if (f := tar.extractfile(m)))
    except _DAMAGE as error:
        raise InputError(f"{path} cannot be unpacked ({error}). Fetch it again.") from error


def _require_room(path: Path, sizes: list[int]) -> None:
    reader.require_size(path, max(sizes, default=0))
    if sum(sizes) > MAX_UNPACKED:
        raise InputError(f"{path} unpacks to over {MAX_UNPACKED // 2**30} GiB. Give its folder.")


def _sample(
    file: Path, content: bytes | None, read_one: Callable[[Table], Matrix | None]
) -> Matrix | None:
    try:
        table = reader.read(file, content=content)
    except InputError:  # A folder also holds logs, figures and the like.
        return None
    matrix = read_one(table)
    if matrix and matrix.values.shape[1] > 1:
        raise InputError(
            f"{file} has several columns of values ({listing(matrix.values.columns, 3)}). "
            "Give that file itself, or a folder in which each file is one sample."
        )
    return matrix if matrix and matrix.values.shape[1] else None


def _names(files: list[Path], sheets: list[Table]) -> tuple[list[str], Table | None]:
    """The samples' names, and the GDC's sample sheet if they are from one."""
    for sheet in filter(is_gdc_sheet, sheets):
        frame = frames.below(sheet, body.header_with(sheet, _SHEET))
        file_names, samples = (frame[frames.headed(frame.columns, [h])[0]] for h in _SHEET)
        meant = dict(zip(file_names, samples, strict=True))
        if any(file.name in meant for file in files):
            names = pd.Series([meant.get(file.name, file.name) for file in files])
            again = names.groupby(names).cumcount()  # A sample may have been sequenced twice.
            return names.where(again == 0, names + "-" + (again + 1).astype(str)).tolist(), sheet
    stems = [_ENDINGS.sub("", file.name) for file in files]
    return stems if len({*stems}) == len(stems) else [
        f"{file.parent.name}/{stem}" for file, stem in zip(files, stems, strict=True)
    ], None


def _joined(columns: "list[pd.Series[float]]", names: list[str]) -> pd.DataFrame:
    """Side by side. A miRNA that a sample's counts do not list had no read there."""
    keyed = [c.set_axis([c.index, c.groupby(level=0).cumcount().to_numpy()]) for c in columns]
    values = pd.concat(keyed, axis="columns", keys=names).droplevel(1)
    return values if (values % 1 > 0).any(axis=None) else values.fillna(0)
