"""One run's folder. It needs no database, so a GPU host can write it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import msgspec
import pandas as pd
import pyarrow
import pyarrow.parquet

from mirlink.core import disk, formats
from mirlink.core.errors import InputError, NotReadyError
from mirlink.core.run_record import RunRecord

NAME = re.compile(r"\d{8}-\d{6}-[0-9a-f]+")
RECORD = "run.json"

_ROW_GROUP = 100_000
"""Scores are in order of their tails, so one tail's are read from one or two such groups."""


@dataclass(frozen=True)
class Run:
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def weights(self) -> Path:
        return self.folder / "weights.safetensors"

    def record(self) -> RunRecord:
        if not (self.folder / RECORD).is_file():
            raise InputError(f"{self.folder} is no run's folder: it has no {RECORD}.")
        stored = disk.read_json(self.folder / RECORD)
        formats.require("run", stored["format"], self.folder)
        return msgspec.convert(stored, RunRecord)

    def seal(self, record: RunRecord) -> None:
        """Write the record, last of all, with the checksums of the other files."""
        files = {file.name: disk.sha256(file) for file in disk.files_in(self.folder)}
        (self.folder / RECORD).write_text(msgspec.structs.replace(record, files=files).to_json())

    def verified_files(self) -> list[Path]:
        """All of the run's files, once each is seen to be as it was written."""
        sums = {self.folder / Path(name).name: s for name, s in self.record().files.items()}
        for file, sha256 in sums.items():
            if not file.is_file() or disk.sha256(file) != sha256:
                raise InputError(f"{file} is missing or damaged. Copy the run's folder again.")
        return [*sums, self.folder / RECORD]

    def has(self, table: str) -> bool:
        return self._path(table).exists()

    def table(self, name: str, *conditions: tuple[str, str, object], **equal: str) -> pd.DataFrame:
        """The rows that meet conditions such as `("rank", "<=", 20)`, and have these values."""
        filters = [*conditions, *((column, "==", value) for column, value in equal.items())]
        coded = [] if equal else ["head", "tail", "novelty"]
        try:
            return pd.read_parquet(self._path(name), filters=filters or None, read_dictionary=coded)
        except (OSError, pyarrow.ArrowException) as error:
            raise NotReadyError(
                f"The run's file {self._path(name)} is missing or damaged. Use the workspace that "
                "trained it, or run `mirlink train`."
            ) from error

    def write_table(self, name: str, blocks: Iterable[pd.DataFrame]) -> None:
        tables = (pyarrow.Table.from_pandas(block, preserve_index=False) for block in blocks)
        first = next(tables)
        with pyarrow.parquet.ParquetWriter(
            self._path(name), first.schema, compression="zstd", store_schema=False
        ) as writer:
            writer.write_table(first, _ROW_GROUP)
            for table in tables:
                writer.write_table(table, _ROW_GROUP)

    def _path(self, table: str) -> Path:
        return self.folder / f"{table}.parquet"
