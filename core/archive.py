"""Snapshots and backups are zip files, whose manifest says which they are and in what format."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from mirlink.core import disk, formats
from mirlink.core.errors import InputError

_MANIFEST = "manifest.json"


@contextmanager
def writing(path: Path, kind: formats.Kind, **facts: Any) -> Iterator[ZipFile]:
    """Write a new archive that only its owner can read, since it may hold unpublished edges."""
    disk.require_new(path)
    made_at = datetime.now(UTC).isoformat(timespec="seconds")
    manifest = {"kind": kind, "format": formats.VERSIONS[kind], "made_at": made_at, **facts}
    with disk.drafted(path) as draft:
        draft.touch(0o600)
        with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(_MANIFEST, json.dumps(manifest, indent=1))
            yield archive


@contextmanager
def reading(path: Path, kind: formats.Kind) -> Iterator[tuple[ZipFile, dict[str, Any]]]:
    """Open an archive whose checksums hold, and read its manifest."""
    try:
        with ZipFile(path) as archive:
            held = _MANIFEST in archive.namelist()
            manifest = json.loads(archive.read(_MANIFEST)) if held else {}
            if manifest.get("kind") != kind:
                raise InputError(f"{path} is a {manifest.get('kind', 'zip file')}, not a {kind}.")
            formats.require(kind, manifest["format"], path)
            if damaged := archive.testzip():
                raise BadZipFile(f"{damaged} fails its checksum")
            yield archive, manifest
    except (BadZipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is no mirlink {kind}, or is damaged ({error}).") from error
