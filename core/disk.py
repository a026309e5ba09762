"""Files that are whole or absent, whenever the process or the machine stops."""

import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mirlink.core.errors import InputError


@contextmanager
def drafted(target: Path) -> Iterator[Path]:
    """A path at which to write a file or a folder, which becomes `target` if all goes well."""
    draft = _hidden_beside(target)
    try:
        yield draft
        for written in {draft, *files_in(draft)}:
            _flush(written)
        _flush(draft.replace(target).absolute().parent)
    finally:
        _delete(draft)


def discard(path: Path) -> None:
    """Delete a folder, so that a part of it is never left under its name."""
    _delete(path.rename(_hidden_beside(path)))


def sweep(folder: Path) -> None:
    """Delete the drafts that killed processes left. The caller must be the only writer."""
    for leftover in folder.glob(".*.part"):
        _delete(leftover)


def require_new(path: Path) -> None:
    """Refuse, before any work is done, a path that `drafted` would overwrite or could not make."""
    parent = path.absolute().parent
    empty = path.is_dir() and not any(path.iterdir())
    if path.exists() and not (empty and not path.is_mount() and not path.samefile(Path.cwd())):
        raise InputError(f"{path} exists already, and is left as it is. Give a new name.")
    if not parent.is_dir() or not os.access(parent, os.W_OK):
        raise InputError(f"{parent} is no folder that you can write in.")


def write_json(path: Path, content: Any) -> None:
    with drafted(path) as draft:
        draft.write_text(json.dumps(content, indent=1))


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is damaged ({error}). Mend it, or restore a backup.") from error


def files_in(path: Path) -> list[Path]:
    """The file itself, or every file below the folder."""
    return sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _flush(path: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _hidden_beside(path: Path) -> Path:
    return path.absolute().with_name(f".{path.absolute().name}.{secrets.token_hex(4)}.part")


def _delete(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
