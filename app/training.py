"""Training on the workspace's graph: test, learn from everything, score, save and publish."""

import json
import logging
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from importlib.metadata import version

import pandas as pd
from safetensors.torch import save_file

from mirlink import export, publishing, runs, trust
from mirlink.core.graph import Benchmark
from mirlink.core.schema import MIRNA_DISEASE, Relation
from mirlink.gnn import attribution, calibration, models, protocols, ranking
from mirlink.gnn.evaluation import run_trial
from mirlink.gnn.network import Network
from mirlink.gnn.scoring import Scorer
from mirlink.gnn.training import choose_device, fit
from mirlink.workspace import Workspace

log = logging.getLogger(__name__)

_LIBRARIES = ("mirlink", "torch", "torch-geometric", "numpy", "scipy", "scikit-learn")


@dataclass(frozen=True)
class TrainOptions:
    task: Relation = MIRNA_DISEASE
    model: str = models.DEFAULT
    seed: int = 0
    device: str = "auto"
    publish: bool = True


@dataclass(frozen=True)
class Trained:
    run: str
    model: str
    status: str
    metrics: pd.DataFrame
    """On held-out links, for the model and for popularity."""


def train(workspace: Workspace, options: TrainOptions) -> Trained:
    task, seed = options.task, options.seed
    recipe, device = models.recipe(options.model), choose_device(options.device)
    with runs.drafting(workspace) as (name, run):
        graph = export.for_models(workspace)
        benchmark = Benchmark(graph, task)
        protocol = protocols.most_realistic(benchmark)
        split = protocols.PROTOCOLS[protocol](benchmark, seed)
        log.info(
            "Testing %s on %s, with %s links held out", recipe.name, device, f"{len(split.test):,}"
        )
        log.info("%s", trust.testing(protocol))
        recipes = {r.name: r for r in (recipe, models.recipe("popularity"))}
        trials = {key: run_trial(r, split, task, seed, device) for key, r in recipes.items()}
        trial = trials[recipe.name]
        calibrated = calibration.Calibration.fit(trial.scorer, split, seed)

        log.info("Learning from all %s known links", f"{len(split.known):,}")
        network = Network.of(graph, task, split.known, device, split.forward)
        scorer = Scorer(fit(recipe, network, seed, epochs=trial.fit.best_epoch).model, network)
        save_file(scorer.model.state_dict(), run.weights)

        log.info("Scoring all pairs")
        shortlist = publishing.Shortlist(
            graph.nodes[task.tail].index[split.known.tail_degrees == 0]
        )
        run.write_table("scores", map(shortlist.sift, ranking.tables(scorer, calibrated)))
        run.write_table("shortlist", [shortlist.rows()])
        run.write_table("null", [attribution.null_distributions(network, seed)])

        metrics = [{"model": key, "protocol": protocol, **t.metrics} for key, t in trials.items()]
        recovery = pd.concat(
            calibration.recovery(t.standings, t.scorer.network.links).assign(model=key)
            for key, t in trials.items()
        )
        run.write_facts(
            {
                "run": name,
                "task": task.name,
                "model": recipe.name,
                "config": asdict(recipe.config),
                "seed": seed,
                "device": str(device),
                "finished_at": datetime.now(UTC).isoformat(timespec="seconds"),
                "versions": {library: version(library) for library in _LIBRARIES},
                "fingerprint": graph.fingerprint(),
                "protocol": protocol,
                "metrics": metrics,
                "recovery": json.loads(recovery.to_json(orient="records")),
                "calibration": asdict(calibrated),
                "metapath_weights": attribution.metapath_weights(scorer, seed),
                "epochs": trial.fit.best_epoch,
                "history": [asdict(epoch) for epoch in trial.fit.history],
            }
        )
    if options.publish:
        publishing.publish(workspace, name)
    return Trained(
        name, recipe.name, "published" if options.publish else "saved", pd.DataFrame(metrics)
    )
