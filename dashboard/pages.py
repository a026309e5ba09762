"""What each view shows."""

from typing import Any

import pandas as pd
from dash import dcc, html

from mirlink import browsing, explanation, naming, trust
from mirlink.core.schema import spelled, task_of
from mirlink.dashboard import network
from mirlink.dashboard.parts import Content, address, card, link_grid, message, note, pubmed, table
from mirlink.workspace import Workspace

SEARCHED = ("mirna", "disease", "circrna", "drug")

_PATHS_OF_EACH_KIND = 5
_STATUS = {"unresolved": "in no vocabulary", "family": "a family of miRNAs"}
_METRICS = {"auc": "AUC", "mrr": "MRR", "hits10": "Hits@10", "precision20": "Precision@20"}
_THREE_DIGITS = {"valueFormatter": {"function": "d3.format('.3r')(params.value)"}}
_PREDICTED_COLUMNS: dict[str, dict[str, Any]] = {
    "score": {"headerName": "Score", **_THREE_DIGITS},
    "rank": {"headerName": "Rank"},
    "popularity_rank": {"headerName": "Rank by popularity", "minWidth": 100},
    "stability": {
        "headerName": "Stability",
        "minWidth": 88,
        "valueFormatter": {
            "function": "params.value == null ? '' : d3.format('.0%')(params.value)"
        },
    },
    "novelty": {"headerName": "Novelty", "minWidth": 140},
}


def home(workspace: Workspace) -> Content:
    overview = browsing.overview(workspace)
    examples = [
        dcc.Link(node.name, href=address(node.reference), className="chip")
        for node in overview.examples
    ]
    runs = [
        card(
            f"Published {task} run: {run.model}",
            table(
                ["On held-out links", *_METRICS.values()],
                [_metric_row(row) for row in run.facts["metrics"]],
            ),
            note(f"Run {run.run}. {trust.testing(run.facts['protocol'])} {trust.HYPOTHESES}"),
        )
        for task, run in overview.runs.items()
    ]
    nodes = [(spelled(kind), f"{count:,}") for kind, count in overview.nodes.items() if count]
    edges = [(relation.name, f"{count:,}") for relation, count in overview.edges.items() if count]
    first = [
        *(runs or [message("No run is published yet. Run `mirlink train`.")]),
        card("Nodes", table(["Type", "Count"], nodes)),
    ]
    return [
        html.H1("Which miRNAs should go to the bench next?"),
        html.P(["Search above, or start with ", *examples]),
        html.Div(
            [html.Div(first), card("Known links", table(["Relation", "Count"], edges))],
            className="columns",
        ),
    ]


def node(workspace: Workspace, name: str) -> Content:
    profile = browsing.profile(workspace, naming.find(workspace, name, SEARCHED))
    subject, task = profile.node, task_of(profile.node.type)
    partner = task.tail if subject.type == task.head else task.head
    named = {
        "name": {
            "headerName": spelled(partner),
            "flex": 2,
            "minWidth": 130,
            "filter": True,
            "tooltipField": "name",
        }
    }

    def rows(links: pd.DataFrame) -> pd.DataFrame:
        return links.assign(reference=[f"{partner}:{key}" for key in links["id"]])

    known = rows(profile.known).assign(
        papers=profile.known["pmids"].map(len), sources=profile.known["sources"].map(", ".join)
    )
    if profile.run is None:
        predicted = [message(f"No run is published yet. Run `mirlink train --task {task}`.")]
    elif profile.predicted.empty:
        predicted = [
            message("The published run has no list for it. If it is new, run `mirlink train`.")
        ]
    else:
        advice = " ".join(profile.advice)
        predicted = [
            link_grid("predicted", rows(profile.predicted), named | _PREDICTED_COLUMNS),
            note(advice),
        ]
    facts = [
        spelled(subject.type),
        subject.id if subject.id != subject.name else "",
        _STATUS.get(profile.properties["status"], ""),
    ]
    return [
        html.H1(subject.name),
        note(" · ".join(filter(None, [*facts, profile.properties.get("description", "")[:300]]))),
        html.Div(
            [
                card("Predicted", *predicted),
                card(
                    f"Known ({len(known):,})",
                    link_grid("known", known, named | {"papers": {}, "sources": {}}),
                ),
            ],
            className="columns wide-left",
        ),
    ]


def pair(workspace: Workspace, name: str, partner: str | None) -> Content:
    if partner is None:
        return note("Choose a row to see the paths between the two.")
    found = explanation.explain(workspace, name, partner, _PATHS_OF_EACH_KIND)
    parts = [note(found.verdict)]
    if found.pmids:
        parts.append(html.P(["Reported in ", *pubmed(found.pmids)]))
    if found.instances:
        metapaths = [
            (
                row["metapath"],
                row["kind"],
                f"{row['count']:,}",
                _number(row["p"]),
                _number(row["weight"]),
            )
            for row in found.metapaths.to_dict("records")
        ]
        paths = [(row["path"], pubmed(row["pmids"])) for row in found.paths.to_dict("records")]
        total = found.metapaths["count"].sum()
        parts += [
            network.draw(found.instances),
            note(
                f"Drawn: {len(found.instances)} of {total:,} paths, the heaviest of each kind. "
                "Paths through hubs count for less."
            ),
            html.Div(
                [
                    table(["Metapath", "Kind", "Paths", "p", "Weight"], metapaths),
                    table(["Path", "PubMed"], paths),
                ],
                className="columns",
            ),
        ]
    return card(f"Paths from {found.head.name} to {found.tail.name}", *parts)


def _number(value: float) -> str:
    return "" if pd.isna(value) else f"{value:.2g}"


def _metric_row(row: dict[str, Any]) -> list[str]:
    return [row["model"], *(f"{row.get(f'{name}_no_twins', row[name]):.3f}" for name in _METRICS)]
