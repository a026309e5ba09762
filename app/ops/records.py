"""Typed records in JSON files, such as those of jobs and schedules."""

from pathlib import Path
from typing import TypeVar

import msgspec

from mirlink.core import disk
from mirlink.core.errors import InputError

T = TypeVar("T")


def read(path: Path, kind: type[T]) -> T:
    """Read a record, and refuse a file that does not hold one of this kind."""
    try:
        return msgspec.convert(disk.read_json(path), kind)
    except msgspec.ValidationError as error:
        raise InputError(f"{path} is damaged ({error}). Mend it, or restore a backup.") from error


def write(path: Path, record: object) -> None:
    """Write a record whole, or leave the file as it was."""
    disk.write_json(path, msgspec.to_builtins(record))
