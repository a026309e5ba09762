"""The default model against PyKEEN's RotatE and PyG's HGT, on one split of Zou's graph.

Each trains until its validation score stops rising. Times are of training alone.
"""

import time
from functools import partial

import numpy as np
import pandas as pd
import torch
from timing import report

from mirlink.gnn import models
from mirlink.gnn.eval import metrics, protocols
from mirlink.gnn.eval.protocols import Split
from mirlink.gnn.eval.trials import run_trial
from mirlink.gnn.graph.links import Links
from mirlink.gnn.graph.network import Network
from mirlink.gnn.train.loop import choose_device
from mirlink.loaders.datasets import catalogue
from mirlink.workspace import Workspace

_CHECK_EVERY, _PATIENCE = 5, 3


def compare(workspace: Workspace, device: str) -> None:
    benchmark = catalogue.benchmark("zou", workspace.data, workspace.resolver)
    split, chosen = protocols.paper(benchmark, 0), choose_device(device)
    for name in ("popularity", "mirlink:epochs=1", "mirlink", "hgt"):
        trial = run_trial(models.recipe(name), split, benchmark.task, 0, chosen)
        seconds = [epoch.seconds for epoch in trial.fit.history]
        _report(name, trial.metrics["mrr"], sum(seconds[: trial.fit.best_epoch]), sum(seconds))
    _rotate(Network.of(split.graph, benchmark.task, split.train, chosen), split)


def _report(name: str, mrr: float, to_best: float, in_all: float) -> None:
    report(name, f"test MRR {mrr:.3f}, best after {to_best:.0f} s, stopped after {in_all:.0f} s")


def _rotate(network: Network, split: Split) -> None:
    from pykeen.losses import NSSALoss
    from pykeen.models import RotatE
    from pykeen.training import SLCWATrainingLoop
    from pykeen.triples import CoreTriplesFactory

    task, offsets = network.task, network.offsets
    edges = {
        relation: held.to(torch.device("cpu"))
        for relation, held in ({task: network.visible} | network.edges).items()
    }
    triples = np.concatenate(
        [
            np.c_[
                offsets[r.head] + e.heads, torch.full((len(e),), number), offsets[r.tail] + e.tails
            ]
            for number, (r, e) in enumerate(edges.items())
        ]
    )
    factory = CoreTriplesFactory.create(torch.as_tensor(triples), sum(network.sizes.values()))
    model = RotatE(triples_factory=factory, embedding_dim=64, loss=NSSALoss(6), random_seed=0)
    loop = SLCWATrainingLoop(
        model=model.to(network.device),
        triples_factory=factory,
        optimizer_kwargs={"lr": 0.01},
        negative_sampler_kwargs={"num_negs_per_pos": 8},
    )
    train = partial(loop.train, factory, batch_size=2048, use_tqdm=False, use_tqdm_batch=False)

    def mrr(held_out: Links, known: Links) -> float:
        standings = []
        for tail in held_out.tails.unique().numpy()[:, None]:
            heads = offsets[task.head] + np.arange(known.shape[0])
            asked = np.c_[
                heads, np.zeros_like(heads), np.full_like(heads, offsets[task.tail] + tail)
            ]
            with torch.no_grad():
                scores = model.predict_hrt(network.tensor(asked)).cpu().numpy()
            masks = (links.columns(tail) for links in (held_out, known))
            standings.append(metrics.standings(scores, *masks, tail))
        return float((1 / pd.concat(standings)["rank"]).mean())

    seconds, checks = 0.0, []
    while not checks or len(checks) - checks.index(max(checks)) <= _PATIENCE:
        started = time.perf_counter()
        train(_CHECK_EVERY * (len(checks) + 1), continue_training=bool(checks))
        seconds += time.perf_counter() - started
        checks.append((mrr(split.validation, split.seen), mrr(split.test, split.known), seconds))
    _report("PyKEEN's RotatE", *max(checks)[1:], seconds)
