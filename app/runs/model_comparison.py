"""Comparing models on equal terms, always beside popularity."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from mirlink.core import disk
from mirlink.core.errors import InputError
from mirlink.core.graph import Benchmark
from mirlink.core.schema import MIRNA_DISEASE, Relation
from mirlink.gnn import models
from mirlink.gnn.eval import protocols
from mirlink.gnn.eval.trials import run_trial, summary
from mirlink.gnn.models import Recipe
from mirlink.gnn.train.loop import choose_device, memory_errors_explained
from mirlink.graph import export, lookup
from mirlink.loaders.datasets import catalogue
from mirlink.workspace import Workspace

log = logging.getLogger(__name__)

DEFAULT_SPLITS = 5


@dataclass(frozen=True)
class Data:
    """A dataset's files or, with no dataset, the workspace's graph."""

    dataset: str | None = None
    edited: Path | None = None
    task: Relation = MIRNA_DISEASE


@dataclass(frozen=True)
class Experiment:
    models: Sequence[str] = ()
    protocol: str = "paper"
    splits: int | None = None
    """Seeds or folds: by default five, or all `folds`."""
    folds: int | None = None
    device: str = "auto"
    leak_similarities: bool = False

    def recipes(self) -> list[Recipe]:
        names = dict.fromkeys(
            name.lower() for name in (*(self.models or [models.DEFAULT]), "popularity")
        )
        return [models.recipe(name) for name in names]


@dataclass(frozen=True)
class Comparison:
    summary: pd.DataFrame
    pairs: pd.DataFrame
    """The test pairs' scores, for each `model`, `protocol` and `split`."""


@memory_errors_explained()
def evaluate(workspace: Workspace, data: Data, experiment: Experiment) -> Comparison:
    if experiment.protocol not in protocols.PROTOCOLS:
        raise InputError(
            f"There is no protocol {experiment.protocol!r}. "
            f"Choose from: {', '.join(protocols.PROTOCOLS)}."
        )
    recipes, device = experiment.recipes(), choose_device(experiment.device)
    benchmark = _benchmark(workspace, data)
    if experiment.folds:
        benchmark = replace(benchmark, folds=experiment.folds, test_pairs=None)
    splits = experiment.splits or benchmark.folds or DEFAULT_SPLITS
    rows, pairs = [], []
    for protocol in (
        ("temporal", "temporal-dated")
        if experiment.protocol == "temporal"
        else (experiment.protocol,)
    ):
        for seed in range(splits):
            split = protocols.PROTOCOLS[protocol](benchmark, seed)
            for recipe in recipes:
                log.info("%s, %s, split %d of %d", recipe.name, protocol, seed + 1, splits)
                leak = experiment.leak_similarities and recipe.model.uses_similarities
                trial = run_trial(recipe, split, benchmark.task, seed, device, leak)
                label = {
                    "model": recipe.name,
                    "protocol": f"{protocol} (LEAKING)" if leak else protocol,
                }
                rows.append(label | trial.metrics)
                pairs.append(trial.pairs.assign(**label, split=seed))
    return Comparison(summary(pd.DataFrame(rows)), pd.concat(pairs, ignore_index=True))


def hide_disease(
    workspace: Workspace, data: Data, experiment: Experiment, name: str, share: float
) -> pd.DataFrame:
    """Hide what is known of a disease, retrain, and give each hidden miRNA's place in each list."""
    recipes, device = experiment.recipes(), choose_device(experiment.device)
    benchmark = _benchmark(workspace, data)
    if benchmark.task != MIRNA_DISEASE:
        raise InputError("--hide-disease needs miRNA-disease data.")
    if data.dataset:
        diseases, term = (
            benchmark.graph.nodes["disease"],
            workspace.resolver.resolve("disease", name).node,
        )
        found = (
            [name] if name in diseases.index else diseases.index[diseases["term"] == term].tolist()
        )
        if not found:
            raise InputError(
                f"{data.dataset} has no disease {name!r}. Try `mirlink resolve` on it."
            )
        linked = benchmark.graph.edges[MIRNA_DISEASE]["tail"]
        disease = max(found, key=lambda key: (linked == key).sum())
    else:
        disease = lookup.find(workspace, name, ["disease"]).id
    split = protocols.hidden_node(benchmark, 0, disease, share)
    log.info(
        "Hiding %d miRNAs of %s", len(split.test), benchmark.graph.nodes["disease"]["name"][disease]
    )
    table = pd.DataFrame({"mirna": benchmark.graph.nodes["mirna"].index[sorted(split.test.heads)]})
    for recipe in recipes:
        standings = run_trial(recipe, split, benchmark.task, 0, device).standings
        places = standings["above"] + (standings["tied"] + 1) / 2
        column = "rank" if recipe is recipes[0] else f"{recipe.name}_rank"
        table[column] = places
    return table.sort_values("rank", ignore_index=True)


def save(comparison: Comparison, folder: Path) -> None:
    """The per-pair scores as Parquet, and the ROC and PR curves as points and as a figure."""
    from mirlink.gnn.eval import curves

    points = curves.points(comparison.pairs)
    with disk.drafted(folder) as draft:
        draft.mkdir()
        comparison.pairs.to_parquet(draft / "scores.parquet")
        points.to_csv(draft / "curves.csv", index=False)
        curves.figure(points).savefig(draft / "curves.svg")


def _benchmark(workspace: Workspace, data: Data) -> Benchmark:
    if data.dataset:
        return catalogue.benchmark(data.dataset, workspace.data, workspace.resolver, data.edited)
    if data.edited:
        raise InputError("--from needs --dataset, to say what the folder is a copy of.")
    return Benchmark(export.for_models(workspace), data.task)
