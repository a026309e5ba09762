"""Tables that are derived from the public data files: computed once, then read from the cache."""

import hashlib
from collections.abc import Callable, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pandas as pd
from filelock import FileLock

from mirlink.core import disk
from mirlink.loaders.downloads import DataFiles, pins


def tables(
    data: DataFiles, name: str, code: Sequence[str], build: Callable[[], Sequence[pd.DataFrame]]
) -> list[pd.DataFrame]:
    """Return the tables that `build` makes, calling it only if the cache lacks them.

    `code` names the modules and packages that decide what the tables hold. A change to one of
    them, or to a pinned file, has the tables built again.
    """
    folder = data.cache / "derived" / name / _digest(tuple(code))
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            built = build()
            with disk.drafted(folder) as draft:
                draft.mkdir()
                for number, table in enumerate(built):
                    table.to_parquet(draft / f"{number:02}.parquet")
    return [pd.read_parquet(file) for file in disk.files_in(folder)]


@cache
def _digest(code: tuple[str, ...]) -> str:
    digest = hashlib.sha256(repr(pins()).encode())
    for name in code:
        spec = find_spec(name)  # Without the import, which a reader of the cache does not need.
        source = Path(str(spec and spec.origin))
        files = sorted(source.parent.glob("*.*")) if source.stem == "__init__" else [source]
        for file in filter(Path.is_file, files):
            digest.update(file.read_bytes())
    return digest.hexdigest()[:16]
