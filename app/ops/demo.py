"""The whole job in one go: load, train, publish, and a first ranking."""

import logging
from dataclasses import dataclass, replace

import pandas as pd

from mirlink.core.errors import DownloadError
from mirlink.core.schema import MIRNA_DISEASE
from mirlink.core.settings import Settings
from mirlink.cypher import predicted
from mirlink.graph import export
from mirlink.ingest import loading
from mirlink.loaders.datasets import catalogue, example
from mirlink.runs import predictions
from mirlink.workspace import Workspace

log = logging.getLogger(__name__)

EXAMPLE_NOTICE = "EXAMPLE DATA: a generated graph with invented names. Nothing here is biology."
_SHOWCASE = "D000077192"  # Adenocarcinoma of Lung


@dataclass(frozen=True)
class Demo:
    workspace: Workspace
    is_example: bool
    metrics: pd.DataFrame
    top_ten: predictions.Ranking


def run(settings: Settings) -> Demo:
    """On the managed server, whatever NEO4J_URI says. It adds nothing to a graph that is there."""
    workspace = _loaded_workspace(replace(settings, own_server=None))
    live = workspace.database.read(
        lambda transaction: predicted.live_run(transaction, MIRNA_DISEASE)
    )
    if live:
        log.info("Using the published run %s; `mirlink train` makes a new one.", live.record.run)
        metrics = pd.DataFrame(live.record.metrics)
    else:
        from mirlink.runs import train_and_publish

        metrics = train_and_publish.train(workspace, train_and_publish.TrainOptions()).table
    diseases = export.to_graph(workspace, [MIRNA_DISEASE.name]).edges[MIRNA_DISEASE]["tail"]
    disease = _SHOWCASE if (diseases == _SHOWCASE).any() else diseases.mode()[0]
    top_ten = predictions.predict(workspace, "disease", f"disease:{disease}", top=10)
    return Demo(workspace, workspace.database.read(export.is_example), metrics, top_ten)


def _loaded_workspace(settings: Settings) -> Workspace:
    workspace = Workspace(settings)
    if workspace.database.state().identity:
        log.info("Using the graph that is already in %s.", settings.home)
        return workspace
    log.info("Loading the human knowledge base into %s", settings.home)
    try:
        parsed = catalogue.read("human", workspace.data, workspace.resolver)
    except DownloadError as error:
        workspace.stop_server()
        workspace = Workspace(replace(settings, home=settings.home / "example"))
        log.warning("%s\n%s Its workspace is %s.", error, EXAMPLE_NOTICE, workspace.settings.home)
        parsed = example.generate()
    report = loading.load_parsed(workspace, parsed).table
    log.info(
        "Loaded %s pairs from %d sources", f"{report['loaded'].sum():,}", report["source"].nunique()
    )
    return workspace
