"""Real parts: Neo4j servers, the installed command, and the public data where it can be had."""

import os

import pytest
from hypothesis import settings as hypothesis_settings

from mirlink.core.errors import DownloadError
from mirlink.ingest import loading
from mirlink.loaders.datasets import example
from mirlink.loaders.downloads import pins
from mirlink.workspace import Workspace

from support.workspaces import Command, emptied, settings_for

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


@pytest.fixture(scope="session")
def shared_workspace(tmp_path_factory):
    with Workspace(settings_for(tmp_path_factory.mktemp("a work space"))) as opened:
        yield opened
        opened.stop_server()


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
