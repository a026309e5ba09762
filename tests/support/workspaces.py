"""Driving a real workspace from a test: the installed command, and what the database holds."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from mirlink.core.graph import Identity
from mirlink.core.settings import Settings
from mirlink.cypher import store
from mirlink.ingest import loading, user_files
from mirlink.runs import saved_runs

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
            sorted(t.rows(edges), key=lambda r: (r[:3], repr(sorted(r[3].items())))),
        ),
        empty_ok=True,
    )


def execute(workspace, statement):
    return workspace.database.write(lambda transaction: transaction.rows(statement))


def add_edges(workspace, path, text, relation="mirna-disease"):
    path.write_text(text)
    loading.load_file(workspace, path, user_files.FileOptions(relation), Identity.AS_PUBLISHED)


def published(workspace):
    """The live run's name, once PREDICTED is seen to be that run's shortlist, whole and alone."""
    [[name]] = execute(workspace, "MATCH (run:MirlinkRun) RETURN run.run")
    stored = execute(workspace, "MATCH ()-[p:PREDICTED]->() RETURN p.run, count(*)")
    assert stored == [[name, len(saved_runs.named(workspace, name).table("shortlist"))]]
    return name


def eventually(condition):
    """Wait for it to be true. The limit only keeps a fault from hanging the tests."""
    deadline = time.monotonic() + 180
    while not (outcome := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return outcome


def emptied(workspace):
    workspace.database.write(lambda t: t.rows("MATCH (n) WHERE NOT n:Mirlink DETACH DELETE n"))
    workspace.database.write(store.erase)
    for folder in ("runs", "jobs"):
        shutil.rmtree(workspace.folder(folder))
    return workspace
