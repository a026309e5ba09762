"""Real parts: Neo4j servers, the installed command, and the public data where it can be had."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings

from mirlink import loading, parsing, runs
from mirlink.core.errors import DownloadError
from mirlink.core.graph import Identity
from mirlink.core.settings import Settings
from mirlink.loaders import example
from mirlink.loaders.files import pins
from mirlink.workspace import Workspace

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

for variable in [name for name in os.environ if name.startswith(("NEO4J_", "MIRLINK_DASHBOARD"))]:
    del os.environ[variable]

# The tests' tensors are tiny, and a second thread would only spin against Neo4j for its core.
os.environ.setdefault("OMP_NUM_THREADS", "1")

# The tests run on the smallest heap that a machine gets by default.
os.environ["MIRLINK_NEO4J_HEAP"] = "3g"
# Their servers are too short-lived for Java's optimising compiler to pay.
os.environ["JAVA_TOOL_OPTIONS"] = "-XX:TieredStopAtLevel=1"

MIRLINK = Path(sys.executable).with_name("mirlink")


class Command:
    """Runs `mirlink` in a workspace."""

    def __init__(self, home):
        self.environment = os.environ | {"MIRLINK_HOME": str(home)}

    def run(self, *arguments, **environment):
        return subprocess.run(
            [MIRLINK, *map(str, arguments)],
            env=self.environment | environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )

    def start(self, *arguments, **environment):
        return subprocess.Popen(
            [MIRLINK, *map(str, arguments)],
            env=self.environment | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    @contextmanager
    def running(self, *arguments, **environment):
        process = self.start(*arguments, **environment)
        try:
            yield process
        finally:
            process.terminate()
            process.communicate()

    def rows(self, *arguments, **environment):
        done = self.run(*arguments, "--format", "json", **environment)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def error(self, *arguments, **environment):
        done = self.run(*arguments, **environment)
        assert done.returncode != 0
        assert "Traceback" not in done.stderr
        return done.stderr


def settings_for(home):
    return replace(Settings.from_environment(), home=home)


def dump(workspace):
    """Everything that is stored of the graph, in a form that compares."""
    nodes = "MATCH (n) WHERE NOT n:Mirlink RETURN labels(n)[0], n.id, properties(n)"
    edges = "MATCH (a)-[e]->(b) RETURN type(e), a.id, b.id, properties(e)"
    return workspace.database.read(
        lambda t: (
            sorted(t.rows(nodes), key=lambda r: r[:2]),
            sorted(t.rows(edges), key=lambda r: r[:3]),
        ),
        empty_ok=True,
    )


def execute(workspace, statement):
    return workspace.database.write(lambda transaction: transaction.rows(statement))


def add_edges(workspace, path, text, relation="mirna-disease"):
    path.write_text(text)
    loading.load_file(workspace, path, parsing.FileOptions(relation), Identity.AS_PUBLISHED)


def published(workspace):
    """The live run's name, once PREDICTED is seen to be that run's shortlist, whole and alone."""
    [[name]] = execute(workspace, "MATCH (run:MirlinkRun) RETURN run.run")
    stored = execute(workspace, "MATCH ()-[p:PREDICTED]->() RETURN p.run, count(*)")
    assert stored == [[name, len(runs.named(workspace, name).table("shortlist"))]]
    return name


def eventually(condition):
    """Wait for it to be true. The limit only keeps a fault from hanging the tests."""
    deadline = time.monotonic() + 180
    while not (outcome := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return outcome


@pytest.fixture(scope="session")
def shared_workspace(tmp_path_factory):
    with Workspace(settings_for(tmp_path_factory.mktemp("a work space"))) as opened:
        yield opened
        opened.stop_server()


def emptied(workspace):
    workspace.database.write(lambda t: t.rows("MATCH (n) WHERE NOT n:Mirlink DETACH DELETE n"))
    workspace.database.write(loading.store.erase)
    for folder in ("runs", "jobs"):
        shutil.rmtree(workspace.folder(folder))
    return workspace


@pytest.fixture
def workspace(shared_workspace):
    """An empty graph. Tests that share a loaded one take `shared_workspace` for a whole module."""
    return emptied(shared_workspace)


@pytest.fixture(scope="module")
def example_workspace(shared_workspace):
    loading.load_parsed(emptied(shared_workspace), example.generate())
    return shared_workspace


@pytest.fixture(scope="session")
def cli(shared_workspace):
    return Command(shared_workspace.settings.home)


@pytest.fixture(scope="session")
def data(shared_workspace):
    """The public data files."""
    try:
        for name in pins():
            shared_workspace.data.path(name)
    except DownloadError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(f"The public data is neither in MIRLINK_DATA_DIR nor downloadable: {error}")
    return shared_workspace.data


@pytest.fixture(scope="session")
def resolver(shared_workspace, data):
    return shared_workspace.resolver
