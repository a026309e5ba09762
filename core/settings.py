"""Where things are kept and which server to use, as the environment has it."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import platformdirs

_GITHUB = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class Connection:
    """How to reach a Neo4j server."""

    uri: str
    username: str
    password: str = field(repr=False)
    database: str | None = None


@dataclass(frozen=True)
class Settings:
    home: Path
    """The workspace: the managed database and the runs."""
    cache: Path
    """Downloads, which workspaces share."""
    data_dir: Path | None = None
    """Local copies of the public data, used instead of downloading them."""
    data_url: str = _GITHUB
    """Where the pinned files are downloaded from."""
    mapping: Path | None = None
    """The user's own table of names, if it is not `names.csv` in the workspace."""
    own_server: Connection | None = None
    """The user's own Neo4j, used instead of the managed one."""

    @classmethod
    def from_environment(cls) -> Self:
        uri = os.environ.get("NEO4J_URI")
        return cls(
            home=_folder("MIRLINK_HOME") or platformdirs.user_data_path("mirlink"),
            cache=_folder("MIRLINK_CACHE_DIR") or platformdirs.user_cache_path("mirlink"),
            data_dir=_folder("MIRLINK_DATA_DIR"),
            data_url=os.environ.get("MIRLINK_DATA_URL") or _GITHUB,
            own_server=Connection(
                uri,
                os.environ.get("NEO4J_USERNAME") or "neo4j",
                os.environ.get("NEO4J_PASSWORD", ""),
                os.environ.get("NEO4J_DATABASE") or None,
            )
            if uri
            else None,
        )

    def environment(self) -> dict[str, str]:
        """The environment in which another process gets these settings."""
        own = self.own_server
        variables = {
            "MIRLINK_HOME": self.home,
            "MIRLINK_CACHE_DIR": self.cache,
            "MIRLINK_DATA_DIR": self.data_dir,
            "MIRLINK_DATA_URL": self.data_url,
            "NEO4J_URI": own and own.uri,
            "NEO4J_USERNAME": own and own.username,
            "NEO4J_PASSWORD": own and own.password,
            "NEO4J_DATABASE": own and own.database,
        }
        return os.environ | {name: str(value or "") for name, value in variables.items()}


def _folder(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return Path(value).expanduser().resolve() if value else None
