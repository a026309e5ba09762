"""The dashboard, over HTTP from the real `mirlink serve`, as the browser asks for its data."""

import os
import re
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import requests
from timing import MIRLINK, latency, peak_memory, report, timed

from mirlink.dashboard.view import address
from mirlink.graph import browsing, lookup
from mirlink.ingest import uploads
from mirlink.runs import saved_runs
from mirlink.workspace import Workspace

USERS = 20


class Client:
    def __init__(self, printed_address: str) -> None:
        self.site, _, token = printed_address.partition("/?token=")
        self.auth = ("", token or os.environ["MIRLINK_DASHBOARD_PASSWORD"])

    def page(self, view: str) -> None:
        outputs = [("page", "children"), ("menu", "children"), ("title", "data")]
        answer = self._callback(outputs, [("url", "href", view), ("again", "data", None)])
        if "message bad" in answer and "popularity's" not in answer:
            raise RuntimeError(f"{view} shows an error: {answer[:600]}")

    def search(self, text: str) -> None:
        if "node?id" not in self._callback([("found", "children")], [("search", "value", text)]):
            raise RuntimeError(f"{text!r} finds nothing")

    def _callback(self, outputs: list[tuple[str, str]], inputs: list[tuple]) -> str:
        named = [{"id": key, "property": name} for key, name in outputs]
        joined = "...".join(".".join(output) for output in outputs)
        body = {
            "output": f"..{joined}.." if len(outputs) > 1 else joined,
            "outputs": named if len(outputs) > 1 else named[0],
            "inputs": [
                {"id": key, "property": name, "value": value} for key, name, value in inputs
            ],
        }
        answer = requests.post(f"{self.site}/_dash-update-component", json=body, auth=self.auth)
        answer.raise_for_status()
        return answer.text


def views(workspace: Workspace, pairs: list[tuple[str, str]]) -> dict[str, list[str]]:
    names = browsing.query(workspace, "MATCH (m:MiRNA) RETURN m.id AS id LIMIT 1000")["id"]
    lists = ("\n".join(names.sample(200, random_state=seed)).encode() for seed in range(30))
    query = "MATCH (m)-[p:PREDICTED]->(:Disease {id: '%s'}) RETURN m.name, p.score LIMIT 100"
    found = {
        "home": ["/"] * 30,
        "a disease": [address("/node", id=f"disease:{d}") for _, d in pairs],
        "a disease with subtypes": [
            address("/node", id=f"disease:{d}", subtypes=1) for _, d in pairs
        ],
        "a miRNA": [address("/node", id=f"mirna:{m}") for m, _ in pairs],
        "a pair": [address("/pair", a=f"mirna:{m}", b=f"disease:{d}") for m, d in pairs],
        "a list of 200": [
            address("/list", names=uploads.keep(workspace, "l.txt", t)) for t in lists
        ],
        "models": ["/models"] * 30,
        "data": ["/data"] * 30,
        "the console": [address("/cypher", query=query % d.replace("'", "\\'")) for _, d in pairs],
    }
    if len(saved_runs.saved(workspace).records) > 1:
        found["what changed"] = [address("/models/changes", only=f"disease:{d}") for _, d in pairs]
        found["what changed, in all"] = ["/models/changes"] * 20
    return found


def time_dashboard(workspace: Workspace, pairs: list[tuple[str, str]]) -> None:
    server = subprocess.Popen(
        [MIRLINK, "serve", "--port", "0"],
        env=workspace.settings.environment(),
        stderr=subprocess.PIPE,
        text=True,
    )
    try:
        client = Client(
            next(m[0] for line in server.stderr if (m := re.search(r"http://\S+", line)))
        )
        threading.Thread(target=server.stderr.read, daemon=True).start()
        names = [lookup.find(workspace, f"disease:{disease}").name for _, disease in pairs]
        misspelt = [name[:-3] + name[-2:] for name in names if len(name) > 12]
        searches = [partial(client.search, t) for t in [*(n[:6] for n in names), *names, *misspelt]]
        latency("Dashboard: search", searches)
        calls = []
        for name, addresses in views(workspace, pairs).items():
            visits = [partial(client.page, view) for view in addresses]
            latency(f"Dashboard: {name}", visits)
            calls += visits[:20]
        mixed = np.random.default_rng(0).permutation([*calls, *searches[:100]])
        with ThreadPoolExecutor(USERS) as users:
            times = list(users.map(timed, mixed))  # An error would end the benchmark.
        report(
            f"Dashboard: {USERS} users with no pause, {len(times)} requests",
            f"no error, median {np.median(times):.1f} s, p95 {np.percentile(times, 95):.1f} s",
        )
        report("Dashboard: peak memory", peak_memory(server.pid))
    finally:
        server.terminate()
        server.wait()
