"""The managed Neo4j server: one process for each workspace, on loopback."""

import logging
import os
import re
import secrets
import shutil
import socket
import subprocess
import time
from contextlib import suppress

import psutil
from filelock import FileLock

from mirlink.core.errors import DatabaseError
from mirlink.core.settings import Connection, Settings
from mirlink.cypher import runtime

log = logging.getLogger(__name__)

START_SECONDS = 180
STOP_SECONDS = 60

_CONFIG = """\
# Written by mirlink at each start.
server.bolt.enabled=true
server.bolt.listen_address=127.0.0.1:{port}
server.bolt.advertised_address=127.0.0.1:{port}
server.http.enabled=false
server.https.enabled=false
server.memory.pagecache.size=512m
dbms.security.auth_enabled=true
dbms.security.allow_csv_import_from_file_urls=false
internal.dbms.cypher_ip_blocklist=0.0.0.0/0,::/0
dbms.usage_report.enabled=false
db.tx_log.preallocate=false
db.tx_log.rotation.retention_policy=keep_none
db.transaction.timeout=1h
db.transaction.monitor.check.interval=500ms
"""
_REPAIRING = "internal.dbms.tx_log.fail_on_corrupted_log_files=false\n"
_OPENED_PACKAGES = ("java.nio", "java.io", "sun.nio.ch")


class ManagedServer:
    """The server outlives the command that starts it.

    There is no pid file to go stale: the process is known by the folder on its command line.
    """

    def __init__(self, settings: Settings) -> None:
        self.folder = settings.home.resolve() / "neo4j"
        self.password_file = self.folder / "password"
        self._cache = settings.cache
        self._config = self.folder / "conf" / "neo4j.conf"
        self._output = self.folder / "output.log"
        self._home_argument = f"--home-dir={self.folder}"

    @property
    def pid(self) -> int | None:
        process = self._process()
        return process.pid if process else None

    @property
    def uri(self) -> str | None:
        port = self._last_port()
        return f"bolt://127.0.0.1:{port}" if port else None

    def start(self, port: int | None = None) -> Connection:
        """Start the server unless it runs, and wait until it answers."""
        with self._lock():
            process = self._process()
            if process is None:
                process = self._launch(self._choose_port(port))
            elif port not in (None, self._last_port()):
                raise DatabaseError(
                    f"Neo4j already runs at {self.uri}. To move it, run `mirlink db stop` first."
                )
            self._wait_until_ready(process)
            if not self.password_file.exists():
                raise DatabaseError(
                    f"The database's password file {self.password_file} is gone. Restore it, "
                    "or start afresh with `mirlink db reset`."
                )
            return Connection(str(self.uri), "neo4j", self.password_file.read_text().strip())

    def stop(self) -> None:
        with self._lock():
            self._stop(STOP_SECONDS)

    def repair(self) -> None:
        """Restart a server that has given up on its store.

        A full disk can leave a torn transaction at the end of the log, which was never committed.
        This start cuts the log there, and Neo4j keeps what it cuts in a zip file beside the store.
        """
        with self._lock():
            self._stop(seconds=0)
            self._wait_until_ready(self._launch(self._choose_port(None), _REPAIRING))

    def erase(self) -> None:
        """Stop the server and delete its store."""
        with self._lock():
            self._stop(seconds=0)
            if self.folder.exists():
                shutil.rmtree(self.folder)

    def _lock(self) -> FileLock:
        self.folder.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        return FileLock(f"{self.folder}.lock")

    def _process(self) -> psutil.Process | None:
        for process in psutil.process_iter(["cmdline"]):
            if self._home_argument in (process.info["cmdline"] or ()):
                return process
        return None

    def _last_port(self) -> int | None:
        text = self._config.read_text() if self._config.exists() else ""
        match = re.search(r"listen_address=.*:(\d+)", text)
        return int(match[1]) if match else None

    def _choose_port(self, wanted: int | None) -> int:
        """The port asked for; else the last one, so that the address stays; else any free one."""
        for port in [wanted] if wanted else [self._last_port() or 0, 0]:
            with suppress(OSError), socket.create_server(("127.0.0.1", port)) as probe:
                return int(probe.getsockname()[1])
        raise DatabaseError(f"Port {wanted} is in use. Choose another, or leave out --port.")

    def _launch(self, port: int, settings: str = "") -> psutil.Process:
        classpath = runtime.jars(self._cache) / "*"
        java = [str(runtime.java(self._cache)), "-cp", str(classpath)]
        log.info("Starting Neo4j")
        self.folder.mkdir(mode=0o700, exist_ok=True)
        self._config.parent.mkdir(exist_ok=True)
        self._config.write_text(_CONFIG.format(port=port) + settings)
        if not (self.folder / "data" / "databases" / "system").exists():
            self._set_first_password(java)
        command = [
            *java,
            f"-Xmx{os.environ.get('MIRLINK_NEO4J_HEAP') or _default_heap()}",
            "-XX:+UseParallelGC",
            "-XX:+ExitOnOutOfMemoryError",
            *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in _OPENED_PACKAGES),
            "org.neo4j.server.CommunityEntryPoint",
            self._home_argument,
            f"--config-dir={self._config.parent}",
            "--console-mode",
        ]
        with self._output.open("w") as output:
            return psutil.Popen(
                command,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )

    def _set_first_password(self, java: list[str]) -> None:
        self.password_file.touch(mode=0o600)
        self.password_file.write_text(secrets.token_hex(16))
        # `@file` keeps the password off the command line, which other users can see.
        command = ["dbms", "set-initial-password", f"@{self.password_file.name}"]
        done = subprocess.run(
            [*java, "org.neo4j.cli.AdminTool", *command],
            cwd=self.folder,
            env={
                **os.environ,
                "NEO4J_HOME": str(self.folder),
                "NEO4J_CONF": str(self._config.parent),
            },
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise self._failure("Neo4j could not be set up", done.stderr)

    def _wait_until_ready(self, process: psutil.Process) -> None:
        deadline = time.monotonic() + START_SECONDS
        while "INFO  Started." not in (output := self._output.read_text(errors="replace")):
            if not _alive(process):
                raise self._failure("Neo4j stopped while starting", output)
            if time.monotonic() > deadline:
                raise self._failure(f"Neo4j did not start within {START_SECONDS} s", output)
            time.sleep(0.05)

    def _failure(self, what: str, output: str) -> DatabaseError:
        causes = [line for line in output.splitlines() if line and not line[0].isspace()]
        return DatabaseError(
            f"{what}: {causes[-1] if causes else 'it printed nothing'}\n"
            f"Its logs are in {self.folder}. If its program files are damaged, delete "
            f"{self._cache} and they are fetched again."
        )

    def _stop(self, seconds: float) -> None:
        process = self._process()
        if process is None:
            return
        log.info("Stopping Neo4j")
        deadline = time.monotonic() + seconds
        with suppress(psutil.NoSuchProcess):
            process.terminate()
            while _alive(process):
                if time.monotonic() > deadline:
                    process.kill()  # Committed work is recovered from the log at the next start.
                time.sleep(0.05)


def _default_heap() -> str:
    """A ceiling, not a reservation. Replacing the predictions of `human` takes over 2 GB."""
    return f"{min(max(round(psutil.virtual_memory().total / 3 / 2**30), 3), 8)}g"


def _alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        # A JVM's main thread turns zombie before its other threads let go of the store.
        return process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
    return False
