"""Runs on disk. A run's folder is complete or absent."""

import json
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow
import pyarrow.parquet
from filelock import FileLock

from mirlink.core.errors import InputError, NotReadyError
from mirlink.core.schema import Relation
from mirlink.cypher import predictions
from mirlink.cypher.database import Transaction
from mirlink.workspace import Workspace

FORMAT = 1


@dataclass(frozen=True)
class Run:
    folder: Path

    @property
    def weights(self) -> Path:
        return self.folder / "weights.safetensors"

    def facts(self) -> dict[str, Any]:
        facts: dict[str, Any] = json.loads((self.folder / "run.json").read_text())
        if facts["format"] > FORMAT:
            raise InputError(f"{self.folder} is from a newer mirlink. Upgrade mirlink to open it.")
        return facts

    def write_facts(self, facts: dict[str, Any]) -> None:
        (self.folder / "run.json").write_text(json.dumps({"format": FORMAT, **facts}, indent=1))

    def table(self, name: str, **equal: str) -> pd.DataFrame:
        """A table's rows in which these columns have these values."""
        path = self.folder / f"{name}.parquet"
        try:
            return pd.read_parquet(path, filters=[(k, "==", v) for k, v in equal.items()] or None)
        except (OSError, pyarrow.ArrowException) as error:
            raise NotReadyError(
                f"The published run's file {path} is missing or damaged. Use the workspace that "
                "trained it, or run `mirlink train`."
            ) from error

    def write_table(self, name: str, blocks: Iterable[pd.DataFrame]) -> None:
        tables = (pyarrow.Table.from_pandas(block, preserve_index=False) for block in blocks)
        first = next(tables)
        path = self.folder / f"{name}.parquet"
        with pyarrow.parquet.ParquetWriter(path, first.schema, compression="zstd") as writer:
            writer.write_table(first)
            for table in tables:
                writer.write_table(table)


def named(workspace: Workspace, run: str) -> Run:
    return Run(workspace.settings.home / "runs" / Path(run).name)


@contextmanager
def drafting(workspace: Workspace) -> Iterator[tuple[str, Run]]:
    """A new run's name and a folder to fill, which takes that name only if all goes well.

    Trainings in one workspace take turns, so a draft that is already there is a dead one's.
    """
    draft = workspace.settings.home / "runs" / ".draft"
    draft.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{draft}.lock"):
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        name = f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(1)}"
        try:
            yield name, Run(draft)
            draft.rename(named(workspace, name).folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def live(transaction: Transaction, task: Relation) -> predictions.LiveRun:
    run = predictions.live_run(transaction, task)
    if run is None:
        raise NotReadyError(f"No run is published for {task}. Run `mirlink train --task {task}`.")
    return run
