"""Finding the Java process that serves a database folder.

There is no pid file to go stale or to be copied. A server's command line holds the path and the
inode of its folder. The inode stays with a folder that is renamed, and a copy gets another.
"""

import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

_HOME = "--home-dir="
_INODE = "-Dmirlink.folder="
_MAIN_CLASS = "org.neo4j.server.CommunityEntryPoint"


@dataclass(frozen=True)
class ServerProcess:
    process: psutil.Process
    folder: Path
    """Where its folder was when it started."""
    inode: str | None
    """None if the command line has none, as in a server that an earlier mirlink started."""

    @property
    def is_alive(self) -> bool:
        with suppress(psutil.NoSuchProcess):
            # A JVM's main thread turns zombie before its other threads let go of the store.
            return self.process.is_running() and (
                self.process.status() != psutil.STATUS_ZOMBIE or self.process.num_threads() > 1
            )
        return False

    @property
    def is_displaced(self) -> bool:
        """Whether its folder was moved, deleted or replaced since it started."""
        return self.inode is not None and self.inode != inode_of(self.folder)

    def stop(self, seconds: float) -> None:
        """Kill it after so many seconds. The next start recovers all commits from the log."""
        deadline = time.monotonic() + seconds
        with suppress(psutil.NoSuchProcess):
            if seconds:
                self.process.terminate()
            while self.is_alive:
                if time.monotonic() >= deadline:
                    self.process.kill()
                time.sleep(0.05)


def arguments(folder: Path) -> list[str]:
    """The arguments to Java that start Neo4j in the folder, and by which `serving` knows it."""
    return [f"{_INODE}{inode_of(folder)}", _MAIN_CLASS, f"{_HOME}{folder}"]


def serving(folder: Path, former_path: Path) -> list[ServerProcess]:
    """The folder's servers. A displaced one still uses a path that is no longer right."""
    inode, found = inode_of(folder), []
    for process in psutil.process_iter(["cmdline"]):
        words = process.info["cmdline"] or []
        if _MAIN_CLASS in words and (home := _value(words, _HOME)):
            server = ServerProcess(process, Path(home), _value(words, _INODE))
            renamed = inode is not None and server.inode == inode
            # A move to another disk makes a new inode, and leaves nothing at the former path.
            left_behind = server.folder == former_path and server.is_displaced
            if server.folder == folder or renamed or left_behind:
                found.append(server)
    return found


def inode_of(folder: Path) -> str | None:
    try:
        status = folder.stat()
    except OSError:
        return None
    return f"{status.st_dev}:{status.st_ino}"


def _value(words: list[str], prefix: str) -> str | None:
    return next((word.removeprefix(prefix) for word in words if word.startswith(prefix)), None)
