"""From a snapshot to a run's folder: test, learn from everything, and score. No database."""

import json
import logging
import secrets
from collections import deque
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
import psutil
from safetensors.torch import save

from mirlink.core import disk, limits
from mirlink.core.graph import Benchmark
from mirlink.core.schema import MIRNA_DISEASE, Relation
from mirlink.core.snapshot import Snapshot
from mirlink.gnn import models
from mirlink.gnn.eval import curves, gate, insight, protocols
from mirlink.gnn.eval.trials import Trial, run_trial
from mirlink.gnn.graph.network import Network
from mirlink.gnn.score import attribution, calibration, ranking
from mirlink.gnn.score.scoring import Scorer
from mirlink.gnn.score.top_pairs import Shortlist
from mirlink.gnn.train import distributed
from mirlink.gnn.train.loop import choose_device, fit, memory_errors_explained
from mirlink.runs.run_folder import Run

log = logging.getLogger(__name__)

_LIBRARIES = ("mirlink", "torch", "torch-geometric", "numpy", "scipy", "scikit-learn")


@dataclass(frozen=True)
class TrainOptions:
    task: Relation = MIRNA_DISEASE
    model: str = models.DEFAULT
    seed: int = 0
    device: str = "auto"
    publish: bool = True
    gated: bool = False
    """Whether it is published only if it passes the gate."""

    def __post_init__(self) -> None:
        models.recipe(self.model)
        choose_device(self.device)


@dataclass(frozen=True)
class Trained:
    run: str
    model: str
    status: str
    metrics: pd.DataFrame
    """On held-out links, for the model and for popularity."""
    verdict: gate.Verdict


def new_name() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(1)}"


def learn_elsewhere(snapshot: Path, options: TrainOptions, out: Path) -> Trained:
    """Under `torchrun`, every process calls this, and the first writes the run."""
    disk.require_new(out)
    with distributed.joined(choose_device(options.device)):
        if distributed.size() > 1 and "together=" not in options.model:
            joint = "," if ":" in options.model else ":"
            options = replace(options, model=f"{options.model}{joint}together={distributed.size()}")
        if distributed.rank():
            logging.getLogger("mirlink").setLevel(logging.WARNING)
        return learn(Snapshot.load(snapshot), options, out, new_name())


@memory_errors_explained()
def learn(
    snapshot: Snapshot,
    options: TrainOptions,
    folder: Path,
    name: str,
    live: dict[str, Any] | None = None,
) -> Trained:
    """The folder is complete or absent. `live` is the record of the run to be held against."""
    graph, task, seed = snapshot.graph, options.task, options.seed
    recipe, device = models.recipe(options.model), choose_device(options.device)
    benchmark = Benchmark(graph, task)
    protocol = protocols.most_realistic(benchmark)
    split = protocols.PROTOCOLS[protocol](benchmark, seed)

    edges = sum(map(len, graph.edges.values()))
    limits.require_trainable(split.known.shape, edges, psutil.virtual_memory().total)

    def tested(model: models.Recipe) -> Trial:
        log.info(
            "Testing %s on %s, on %s held-out links", model.name, device, f"{len(split.test):,}"
        )
        return run_trial(model, split, task, seed, device)

    trials = {r.name: tested(r) for r in dict.fromkeys([recipe, models.recipe("popularity")])}
    trial, rival = trials[recipe.name], live and models.recorded(live["model"], live["config"])
    verdict = gate.judge(
        trial, trials["popularity"], tested(rival) if rival and rival != recipe else None
    )
    calibrated = calibration.Calibration.fit(trial.scorer, split, seed)
    metrics = [{"model": key, "protocol": protocol, **t.metrics} for key, t in trials.items()]

    log.info("Learning from all %s known links", f"{len(split.known):,}")
    network = Network.of(graph, task, split.known, device, split.forward)
    scorer = Scorer(fit(recipe, network, seed, epochs=trial.fit.best_epoch).model, network)

    trained = Trained(name, recipe.name, "saved", pd.DataFrame(metrics), verdict)
    if distributed.rank():
        deque(ranking.scored_blocks(scorer), maxlen=0)
        return trained
    with disk.drafted(folder) as draft:
        draft.mkdir()
        run = Run(draft)
        extent = _write_scores(run, scorer, calibrated, seed)
        _write_test(run, trials, protocol, seed)
        recovery = pd.concat(
            calibration.recovery(t.standings, t.scorer.network.links).assign(model=key)
            for key, t in trials.items()
        )
        run.seal(
            {
                "run": name,
                "task": task.name,
                **settings(options),
                "device": str(device),
                "versions": {library: version(library) for library in _LIBRARIES},
                "fingerprint": graph.fingerprint(),
                "sources": snapshot.sources,
                "protocol": protocol,
                "metrics": metrics,
                "gated": options.gated,
                "gate": asdict(verdict),
                "recovery": json.loads(recovery.to_json(orient="records")),
                "calibration": asdict(calibrated),
                "metapath_weights": attribution.metapath_weights(scorer, seed),
                **extent,
                "epochs": trial.fit.best_epoch,
                "history": [asdict(epoch) for epoch in trial.fit.history],
                "finished_at": datetime.now(UTC).isoformat(timespec="milliseconds"),
            }
        )
    return trained


def settings(options: TrainOptions) -> dict[str, Any]:
    """What decides a run's scores, beside the graph."""
    recipe = models.recipe(options.model)
    return {"model": recipe.name, "config": asdict(recipe.config), "seed": options.seed}


def _write_scores(
    run: Run, scorer: Scorer, calibrated: calibration.Calibration, seed: int
) -> dict[str, Any]:
    """Returns how many places of each head are published, and any limit on the heads ranked."""
    log.info("Scoring all pairs")
    network = scorer.network
    run.weights.write_bytes(save(scorer.model.state_dict()))
    shortlist = Shortlist(network.links.shape[0], network.links.tail_degrees)
    run.write_table("scores", map(shortlist.sift, ranking.tables(scorer, calibrated)))
    run.write_table("shortlist", [shortlist.rows()])
    run.write_table("heads", [shortlist.of_heads()])
    run.write_table("null", [attribution.null_distributions(network, seed)])
    heads, contenders = network.links.shape[0], len(network.links.contenders)
    return {
        "head_top": shortlist.head_top,
        "contenders": contenders if contenders < heads else None,
    }


def _write_test(run: Run, trials: dict[str, Trial], protocol: str, seed: int) -> None:
    honest = (t.pairs[~t.pairs["twin"]].assign(model=key) for key, t in trials.items())
    run.write_table("curves", [curves.points(pd.concat(honest).assign(protocol=protocol, split=0))])
    if (sample := insight.sample(next(iter(trials.values())), seed)) is not None:
        run.write_table("insight", [sample])
