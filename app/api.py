"""The Python API. Each method does what the command of its name does, and returns a DataFrame."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from mirlink import studying
from mirlink.core.graph import Identity
from mirlink.core.results import Result
from mirlink.core.schema import node_type, task_named
from mirlink.core.settings import Settings
from mirlink.graph import browsing, export, links, lookup
from mirlink.ingest import loading, sources
from mirlink.ingest.user_files import FileOptions
from mirlink.runs import explanation, predictions, publishing, run_diff, run_list
from mirlink.workspace import Workspace

if TYPE_CHECKING:
    from torch_geometric.data import HeteroData

log = logging.getLogger(__name__)


class KnowledgeBase:
    """A node is given by any of its names or ids, or as `type:name`."""

    def __init__(self, home: str | PathLike[str] | None = None) -> None:
        settings = Settings.from_environment()
        if home is not None:
            settings = replace(settings, home=Path(home).expanduser().resolve())
        self.workspace = Workspace(settings)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.workspace.close()

    def load(
        self,
        what: str | PathLike[str],
        relation: str | None = None,
        source: str | None = None,
        as_published: bool = False,
        dry_run: bool = False,
    ) -> pd.DataFrame:
        """A dataset, by its name, or a file."""
        identity = Identity.AS_PUBLISHED if as_published else Identity.RESOLVED
        named, options = (
            what if isinstance(what, str) else Path(what),
            FileOptions(relation, source),
        )
        return _rows(loading.load_named(self.workspace, named, options, identity, dry_run=dry_run))

    def sources(self) -> pd.DataFrame:
        return sources.listing(self.workspace)

    def resolve(self, names: str | Iterable[str], type: str) -> pd.DataFrame:
        return lookup.resolve(self.workspace, _listed(names), node_type(type))

    def known(self, node: str, relation: str | None = None, subtypes: bool = False) -> pd.DataFrame:
        """A node's known links, with their sources and PMIDs."""
        return _rows(links.known(self.workspace, node, relation, subtypes))

    def evidence(self, first: str, second: str, subtypes: bool = False) -> pd.DataFrame:
        return _rows(links.evidence(self.workspace, first, second, subtypes))

    def predict(self, node: str, top: int = 20, specific: bool = False) -> pd.DataFrame:
        """The candidates of a disease, a miRNA, a drug or a circRNA."""
        found = lookup.find(self.workspace, node, browsing.PREDICTED_TYPES)
        return _rows(
            predictions.predict(self.workspace, found.type, found.reference, top, specific)
        )

    def shortlist(
        self,
        disease: str,
        top: int = 20,
        mirna: Sequence[str] = (),
        tissue: str | None = None,
        cohort: str | None = None,
        unfiltered: bool = False,
    ) -> pd.DataFrame:
        """A disease's candidates for the bench, with a row for each strand to order.

        `mirna` names the miRNAs to describe in place of the `top` candidates, known ones too.
        `tissue` and `cohort` replace the disease's own. `unfiltered` keeps what is known for a
        subtype or barely expressed. Among the columns are `mature`, `sequence`, `score`, `novelty`,
        `direction`, `suggestion`, `tissue_level`, `tumour_log2fc` and `targets`.
        """
        options = studying.ShortlistOptions(top, _listed(mirna), tissue, cohort, unfiltered)
        return _rows(studying.shortlist(self.workspace, disease, options))

    def predict_all(self, task: str = "mirna-disease", top: int | None = None) -> pd.DataFrame:
        return _rows(predictions.predict_all(self.workspace, task_named(task), top))

    def explain(self, first: str, second: str, limit: int = 5, every: bool = False) -> pd.DataFrame:
        return _rows(explanation.explain(self.workspace, first, second, limit, every=every))

    def metapaths(self, start: str, end: str | None = None, every: bool = False) -> pd.DataFrame:
        return browsing.count_metapaths(self.workspace, browsing.PathQuery(start, end, every=every))

    def paths(
        self,
        start: str,
        end: str | None = None,
        metapath: str | None = None,
        through: str | None = None,
        limit: int = 50,
    ) -> pd.DataFrame:
        query = browsing.PathQuery(start, end, [metapath] if metapath else [], through)
        return _rows(browsing.list_paths(self.workspace, query, limit))

    def query(self, cypher: str, /, **parameters: Any) -> pd.DataFrame:
        return browsing.query(self.workspace, cypher, parameters).infer_objects()

    def train(
        self,
        model: str = "mirlink",
        task: str = "mirna-disease",
        seed: int = 0,
        device: str = "auto",
        publish: bool = True,
    ) -> pd.DataFrame:
        """Returns the run's test metrics, and popularity's."""
        from mirlink.runs import train_and_publish

        options = train_and_publish.TrainOptions(task_named(task), model, seed, device, publish)
        return _rows(train_and_publish.train(self.workspace, options))

    def runs(self) -> pd.DataFrame:
        return _rows(run_list.listing(self.workspace))

    def diff(self, before: str, after: str, top: int = 20, only: str | None = None) -> pd.DataFrame:
        return _rows(run_diff.diff(self.workspace, before, after, top, only))

    def promote(self, run: str) -> list[str]:
        """Returns any warnings."""
        return publishing.promote(self.workspace, run).notes

    def to_pyg(
        self, relations: Sequence[str] = (), around: Sequence[str] = (), hops: int = 2
    ) -> "HeteroData":
        """These relations (by default all), whole or within so many hops of the nodes `around`."""
        return export.to_pyg(self.workspace, _listed(relations), _listed(around), hops)

    def to_py2neo(
        self, relations: Sequence[str] = (), around: Sequence[str] = (), hops: int = 2
    ) -> Any:
        """Likewise, as a py2neo `Subgraph`."""
        from mirlink.cypher import notebooks

        graph = export.to_graph(self.workspace, _listed(relations), _listed(around), hops)
        return notebooks.subgraph(graph)

    def py2neo_graph(self) -> Any:
        """A py2neo `Graph` on the live database. Unlike `query`, it can write."""
        from mirlink.cypher import notebooks

        return notebooks.connect(self.workspace.database.connection)


def _rows(result: Result) -> pd.DataFrame:
    """A result's table, which carries the notes in `attrs["notes"]`. They are logged too."""
    for note in result.notes:
        log.warning("%s", note)
    result.table.attrs["notes"] = result.notes
    return result.table


def _listed(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
