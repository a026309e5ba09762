"""The whole job in one go: load, train, publish, and choose a disease to show."""

import logging
from dataclasses import dataclass, replace

import pandas as pd

from mirlink.core.errors import DownloadError
from mirlink.core.node import Node
from mirlink.core.schema import MIRNA_DISEASE
from mirlink.core.settings import Settings
from mirlink.cypher import nodes, predicted
from mirlink.cypher.database import Transaction
from mirlink.graph import export
from mirlink.ingest import loading
from mirlink.loaders.datasets import catalogue, example
from mirlink.workspace import Workspace

log = logging.getLogger(__name__)

EXAMPLE_NOTICE = "EXAMPLE DATA: a generated graph with invented names. Nothing here is biology."
_SHOWCASE = "D000077192"  # Adenocarcinoma of Lung


@dataclass(frozen=True)
class Demo:
    workspace: Workspace
    is_example: bool
    metrics: pd.DataFrame
    disease: Node
    """A well studied disease, for a first shortlist."""


def run(settings: Settings) -> Demo:
    """Load and train on the managed server, whatever NEO4J_URI says, unless that is done."""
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
    is_example, disease = workspace.database.read(lambda t: (export.is_example(t), _showcase(t)))
    return Demo(workspace, is_example, metrics, disease)


def _showcase(transaction: Transaction) -> Node:
    for node in nodes.by_ids(transaction, "disease", [_SHOWCASE]):
        if nodes.partners(transaction, MIRNA_DISEASE, node):
            return node
    return nodes.best_studied(transaction, MIRNA_DISEASE, 1)[0]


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
