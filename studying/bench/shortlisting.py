"""`shortlist`: a disease's candidates, each with what a biologist asks before she orders it."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from mirlink.core import pubmed
from mirlink.core.errors import InputError
from mirlink.core.messages import Parameter
from mirlink.core.node import Node
from mirlink.graph import export, lookup
from mirlink.studying.bench import (
    choosing,
    direction,
    mechanism,
    patients,
    shortlist_figures,
    strand,
    tissue,
)
from mirlink.studying.bench.inquiry import Inquiry
from mirlink.studying.bench.shortlist_columns import LISTS, MEANINGS
from mirlink.studying.result import Draft, Study
from mirlink.workspace import Workspace


@dataclass(frozen=True)
class ShortlistOptions:
    top: int = 20
    mirnas: Sequence[str] = ()
    """The miRNAs to describe in place of the top candidates. They may be known ones."""
    tissue: str | None = None
    """A tissue of the atlases. By default it is the disease's."""
    cohort: str | None = None
    """A TCGA cohort. By default it is the one that matches the disease, if any does."""
    unfiltered: bool = False
    """Keep what is known for a subtype, and what is barely expressed in the tissue."""


def shortlist(workspace: Workspace, disease: str, options: ShortlistOptions | None = None) -> Study:
    """Give each of a disease's best candidates its strand, direction, tissue level and targets.

    The table's columns are those of `shortlist_columns.MEANINGS`. `more` has the candidates
    `left_out`, the `evidence` behind the directions, and the `targets`, `pathways` and `tissues`.
    """
    options = options or ShortlistOptions()
    if options.top < 1:
        raise InputError(Parameter("top"), " must be at least 1.")
    node = lookup.find(workspace, disease, ["disease"])
    draft = Draft(f"Shortlist for {node.name}", {"Disease": f"{node.name} ({node.id})"})
    draft.describe(options)
    inquiry = Inquiry(workspace, node, draft)
    ranked = choosing.ranking(inquiry, needs_scores=not options.mirnas)
    if workspace.database.read(export.is_example):
        draft.say(
            "The example's names are invented, so they have no strands, tissues, patients or "
            "targets. The dataset `human` has those."
        )
    else:
        with inquiry.if_possible("strands, and so nothing but the ranking"):
            return _finished(inquiry, _described(inquiry, ranked, options))
    if options.mirnas:
        ids = [lookup.find(workspace, name, ["mirna"]).id for name in options.mirnas]
        return _finished(inquiry, pd.DataFrame({"mirna": ids}).merge(ranked, how="left"))
    return _finished(inquiry, ranked[ranked["novelty"] != choosing.KNOWN].head(options.top))


def _described(inquiry: Inquiry, ranked: pd.DataFrame, options: ShortlistOptions) -> pd.DataFrame:
    """Answer for all strands the questions on which the filters depend, and the rest for a few."""
    levels, where, outcomes = tissue.NO_ATLAS, None, pd.DataFrame()
    with inquiry.if_possible("tissue levels, and each strand is its gene's known guide"):
        levels = tissue.atlas(inquiry.workspace.data)
        where = tissue.chosen(inquiry, options.tissue, levels)
    with inquiry.if_possible("figures from patients"):
        outcomes = patients.answer(inquiry, options.cohort)
    strands = strand.ranked(inquiry.workspace.resolver, levels, where)
    strands = strands.join(
        tissue.expression(levels.reindex(strands["mature"].unique()), where), "mature"
    )
    strands = strands.join(outcomes.reindex(columns=patients.COLUMNS), "mirna")
    if options.mirnas:
        rows = choosing.named(inquiry, ranked, strands, options.mirnas)
    else:
        rows = choosing.best(inquiry, ranked, strands, options.top, options.unfiltered)
    if rows.empty:
        return rows
    strand.explain(inquiry, rows)
    tissue.explain(inquiry, rows, levels)
    uneven = rows["mirna"][rows["tumour_change"] == "uneven"].drop_duplicates()
    inquiry.warn("Uneven: a few samples make the change in tumours, so it is not counted", uneven)
    inquiry.draft.figures |= shortlist_figures.of(rows, levels, where)
    return rows.join(direction.answer(inquiry, rows)).join(mechanism.answer(inquiry, rows))


def _finished(inquiry: Inquiry, rows: pd.DataFrame) -> Study:
    """Give the table every column, whichever questions had an answer."""
    table = rows.reindex(columns=list(MEANINGS)).reset_index(drop=True)
    for column in LISTS:
        lists = [cell if isinstance(cell, list) else [] for cell in table[column]]
        table[column] = pd.Series(lists, dtype=object)
    mirnas = [Node("mirna", key, key) for key in table["mirna"]]
    table["pubmed"] = [pubmed.search(mirna, inquiry.disease) for mirna in mirnas]
    inquiry.draft.about["Methods"] = " ".join(inquiry.methods)
    whole = dict.fromkeys(("rank", "popularity_rank", "sources_end"), "Int64")
    return inquiry.draft.finish(table.astype(whole | {"in_mirgenedb": "boolean"}))
