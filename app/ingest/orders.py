"""What a load reads and how. It is stored with each source, so that the load can be repeated."""

import hashlib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import msgspec

from mirlink.core import disk
from mirlink.core.reports import Origin
from mirlink.cypher.store import Provenance
from mirlink.ingest.user_files import FileOptions
from mirlink.loaders.datasets import catalogue


@dataclass(frozen=True)
class Order:
    dataset: str = ""
    path: str = ""
    """The user's file, or their edited copy of the dataset's folder."""
    options: FileOptions = field(default_factory=FileOptions)
    mapping: str = ""
    digest: str = ""
    """The checksum of what was at `path`."""

    @classmethod
    def parse(cls, text: str) -> Self:
        return msgspec.json.decode(text, type=cls)

    def current(self) -> Self:
        """This order, with the checksum of what is at `path` now."""
        files = disk.files_in(Path(self.path)) if self.path else []
        sums = [disk.sha256(file) for file in files if file.is_file() and file.name != ".DS_Store"]
        whole = sums[0] if len(sums) == 1 else hashlib.sha256("".join(sums).encode()).hexdigest()
        return replace(self, digest=whole if sums else "")

    def provenance(self, origin: Origin) -> Provenance:
        version = f"{Path(self.path).name}, sha256 {self.digest[:12]}"
        if not self.path:
            version = catalogue.version(origin)
        return Provenance(version, msgspec.json.encode(self).decode())
