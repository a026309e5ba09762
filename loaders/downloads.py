"""The public data files: a local copy where there is one, else a download, always checked.

`pinned.tsv` gives each file's name, its sha256, and the GitHub repository, commit and path at
which it is pinned.
"""

import logging
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Self
from urllib.parse import quote

from mirlink.core import disk
from mirlink.core.errors import DownloadError, InputError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class DataFiles:
    cache: Path
    host: str
    data_dir: Path | None = None
    edited: tuple[str, Path] | None = None
    """A user's own copy of one top-level folder, such as `zou`. It is read as it is."""

    def with_edited(self, top_folder: str, copy: Path | None) -> Self:
        return replace(self, edited=(top_folder, copy)) if copy else self

    def path(self, name: str) -> Path:
        if self.edited and name.startswith(self.edited[0]):
            path = self.edited[1] / Path(name).relative_to(self.edited[0])
            if not path.is_file():
                raise InputError(f"{path} is missing. --from needs a whole copy of the folder.")
            return path
        sha256, address = pins()[name]
        if self.data_dir and (path := self.data_dir / name).exists():
            if disk.sha256(path) != sha256:
                raise InputError(
                    f"{path} is damaged or edited: its checksum is not the published file's. "
                    "Delete it to have it downloaded again, or read an edited copy with --from."
                )
            return path
        return self._downloaded(name, sha256, f"{self.host}/{address}")

    def _downloaded(self, name: str, sha256: str, url: str) -> Path:
        path = self.cache / "data" / name
        if path.exists() and disk.sha256(path) == sha256:
            return path
        import pooch

        log.info("Downloading %s", name)
        pooch.get_logger().setLevel(logging.WARNING)
        try:
            pooch.retrieve(url, f"sha256:{sha256}", path.name, path.parent)
        except (OSError, ValueError) as error:
            cause = "its checksum is wrong" if type(error) is ValueError else type(error).__name__
            raise DownloadError(
                f"Could not download {url} ({cause}). Check the network, or put the file at "
                f"{name} in a folder and set MIRLINK_DATA_DIR to that folder."
            ) from error
        return path


@cache
def pins() -> dict[str, tuple[str, str]]:
    """Each file's sha256 and its address on the host."""
    lines = files(__package__).joinpath("pinned.tsv").read_text().splitlines()
    rows = (line.split("\t") for line in lines)
    return {name: (sha256, quote("/".join(place))) for name, sha256, *place in rows}
