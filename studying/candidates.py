"""A disease's ranked candidates, under the ids by which outside data is joined to them."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from mirlink.core.node import Node
from mirlink.core.schema import MIRNA_DISEASE
from mirlink.cypher import store
from mirlink.graph import browsing, lookup
from mirlink.runs import caveats, predictions
from mirlink.studying.result import Draft
from mirlink.workspace import Workspace

_ALL = 10**6


@dataclass(frozen=True)
class Candidates:
    disease: Node
    ranking: pd.DataFrame
    """The best first: `mirna`, `rank`, `popularity_rank`; a run adds `score` and `novelty`."""
    known: set[str]
    origin: str
    """Sentences on where the ranking is from."""
    run: str = ""
    warnings: Sequence[str] = ()

    def introduce(self, draft: Draft) -> None:
        """Say in a study which ranking it uses."""
        draft.about |= {"Disease": self.disease.name, "Run": self.run}
        draft.notes += [self.origin, *self.warnings]


def published(workspace: Workspace, name: str, new_to_subtypes: bool = False) -> Candidates:
    """Every miRNA that is not known for the disease and, if asked, for none of its subtypes."""
    disease = lookup.find(workspace, name, ["disease"])
    ranked = predictions.predict(workspace, "disease", disease.id, _ALL)
    run, rows = ranked.run, ranked.table
    ranking = rows[["mirna", "rank", "popularity_rank", "score", "novelty"]]
    known = _known(workspace, disease)
    origin = (
        f"The candidates for {disease.name} are those of run {run.run} ({run.model}). "
        f"Its {len(known):,} known miRNAs are none of them."
    )
    if new_to_subtypes:
        below = _known(workspace, disease, subtypes=True) - known
        origin += f" Nor are the {len(below):,} that are known for a subtype." * bool(below)
        known |= below
    ranking, origin = _by_gene(workspace, ranking), origin + _sources_end(workspace)
    return Candidates(
        disease,
        ranking[~ranking["mirna"].isin(known)],
        known,
        origin,
        run.run,
        caveats.on_gate(run.gate),
    )


def hidden(workspace: Workspace, name: str, model: str | None, device: str) -> Candidates:
    """Every miRNA, ranked by a model that has seen no link of the disease or of its subtypes."""
    from mirlink.runs.model_comparison import Data, Experiment, hide_disease

    disease = lookup.find(workspace, name, ["disease"])
    experiment = Experiment([model] if model else [], device=device)
    found = hide_disease(workspace, Data(), experiment, disease.id)
    popularity = found.ranking.get("popularity_rank", found.ranking["rank"])
    ranking = found.ranking[["mirna"]].assign(
        rank=found.ranking.index + 1, popularity_rank=popularity.rank(method="min").astype(int)
    )
    origin = (
        f"The model is {experiment.recipes()[0].name}. {found.notes[0]}{_sources_end(workspace)}"
    )
    return Candidates(disease, _by_gene(workspace, ranking), _known(workspace, disease), origin)


def genes(workspace: Workspace, ids: "pd.Series[str]") -> "pd.Series[str]":
    """The graph's miRNA ids at gene level, which they already are unless loaded as published."""
    return ids.astype(str).map(lambda key: workspace.resolver.resolve("mirna", key).node or key)


def _sources_end(workspace: Workspace) -> str:
    year = workspace.database.read(lambda transaction: store.last_year(transaction, MIRNA_DISEASE))
    return f" The sources end in {year}, so a later paper is not known." if year else ""


def _by_gene(workspace: Workspace, ranking: pd.DataFrame) -> pd.DataFrame:
    ranking = ranking.assign(mirna=genes(workspace, ranking["mirna"]))
    return ranking.drop_duplicates("mirna", ignore_index=True)


def _known(workspace: Workspace, disease: Node, subtypes: bool = False) -> set[str]:
    links = browsing.known_links(workspace, "disease", [disease.id], [MIRNA_DISEASE], subtypes)
    return set(genes(workspace, links["id"]))
