"""Times each feature through the interface that users call, in workspaces of its own.

python benchmarks/speed.py [zou] [human] [demo]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from mirlink import browsing, explanation, export, naming, predictions, restoring, runs
from mirlink.core.schema import MIRNA_DISEASE
from mirlink.core.settings import Settings
from mirlink.workspace import Workspace


def report(what: str, figure: str) -> None:
    print(f"{what:<58}{figure}", flush=True)


def command(workspace: Workspace, *arguments: str) -> str:
    """Run `mirlink`, and report its wall time."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("NEO4J_")}
    started = time.perf_counter()
    with tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen(
            [Path(sys.executable).with_name("mirlink"), *arguments],
            env=environment | {"MIRLINK_HOME": str(workspace.settings.home)},
            stdout=output,
            stderr=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"mirlink {' '.join(arguments)} failed")
        seconds = time.perf_counter() - started
        # A child's peak starts at its parent's, so only training's is its own.
        memory = f", {usage.ru_maxrss / 2**20:.1f} GiB" if arguments[0] == "train" else ""
        report(f"mirlink {' '.join(arguments)}", f"{seconds:.2f} s{memory}")
        output.seek(0)
        return output.read(10_000)


def latency(what: str, calls: list[partial[object]]) -> None:
    """The first call is left out, since it has the server plan the queries."""
    times = []
    for call in calls:
        started = time.perf_counter()
        call()
        times.append((time.perf_counter() - started) * 1000)
    median, p95 = np.percentile(times[1:], [50, 95])
    report(what, f"median {median:.0f} ms, p95 {p95:.0f} ms, first {times[0]:.0f} ms")


def sample_pairs(workspace: Workspace) -> list[tuple[str, str]]:
    """The 25 pairs of the five largest hubs on each side, and 75 drawn by degree."""
    links = export.to_graph(workspace, [MIRNA_DISEASE.name]).edges[MIRNA_DISEASE]
    mirnas, diseases = (links[end].value_counts().index[:5] for end in ("head", "tail"))
    drawn = (links[end].sample(75, random_state=seed) for seed, end in enumerate(("head", "tail")))
    return [*zip(*drawn, strict=True), *((m, d) for m in mirnas for d in diseases)]


def time_zou(workspace: Workspace) -> None:
    command(workspace, "--help")
    command(workspace, "db", "start")
    command(workspace, "load", "zou", "--as-published")
    queries = [browsing.PathQuery(*pair) for pair in sample_pairs(workspace)]
    latency(
        "13 counts for a pair", [partial(browsing.count_metapaths, workspace, q) for q in queries]
    )
    latency(
        "50 paths for a pair", [partial(browsing.list_paths, workspace, q, 50) for q in queries]
    )
    latency("export of the whole graph to PyG", [partial(export.to_pyg, workspace)] * 4)
    command(workspace, "metapaths", "hsa-mir-155-5p", "lung neoplasms")

    [trained] = json.loads(command(workspace, "train", "--model", "couplemda", "--format", "json"))
    run = runs.named(workspace, trained["run"])
    epochs = [epoch["seconds"] for epoch in run.facts()["history"]]
    report("a CoupleMDA epoch, with its validation", f"{np.median(epochs):.2f} s")
    scorer, started = restoring.restore(workspace, run), time.perf_counter()
    blocks = scorer.blocks(np.arange(scorer.network.links.shape[1]))
    pairs = sum(scorer.columns(block).size for block in blocks)
    report(f"CoupleMDA scoring all {pairs:,} pairs", f"{time.perf_counter() - started:.1f} s")


def time_human(workspace: Workspace) -> None:
    command(workspace, "db", "start")
    command(workspace, "load", "human")
    command(workspace, "train")
    pairs = sample_pairs(workspace)[::2]
    latency("explain", [partial(explanation.explain, workspace, *pair) for pair in pairs])
    latency(
        "predict a disease",
        [partial(predictions.predict, workspace, "disease", d) for _, d in pairs],
    )
    latency(
        "predict a miRNA",
        [partial(predictions.predict, workspace, "mirna", m) for m, _ in pairs[:8]],
    )
    nodes = [naming.find(workspace, disease) for _, disease in pairs]
    latency("a disease page's data", [partial(browsing.profile, workspace, node) for node in nodes])
    searches = [
        partial(naming.search, workspace, n.name[:7], ["mirna", "disease"], 10) for n in nodes
    ]
    latency("search", searches)
    command(workspace, "resolve", "HCC", "--type", "disease")
    command(workspace, "query", "MATCH (m:MiRNA) RETURN count(m)")
    command(workspace, "predict", "--disease", "lung adenocarcinoma")
    command(workspace, "explain", "miR-146a", "lung adenocarcinoma")


def time_demo(workspace: Workspace) -> None:
    command(workspace, "demo", "--no-serve")


if __name__ == "__main__":
    for name in sys.argv[1:] or ["zou", "human", "demo"]:
        with tempfile.TemporaryDirectory() as home:
            opened = Workspace(
                replace(Settings.from_environment(), home=Path(home), own_server=None)
            )
            try:
                {"zou": time_zou, "human": time_human, "demo": time_demo}[name](opened)
            finally:
                opened.stop_server()
