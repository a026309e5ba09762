"""What is loaded, and how well the live runs do."""

from functools import partial

from dash import html

from mirlink.core.schema import Relation, spelled
from mirlink.cypher.predicted import LiveRun
from mirlink.dashboard import figures
from mirlink.dashboard.page import Page
from mirlink.dashboard.parts import (
    Content,
    card,
    chips,
    columns,
    folded,
    link,
    message,
    no_run,
    note,
    plain_table,
)
from mirlink.dashboard.view import address
from mirlink.graph import browsing
from mirlink.ops import schedules
from mirlink.runs import caveats


def show(page: Page) -> Content:
    overview = browsing.overview(page.workspace)
    counts = dict(overview.counts.to_numpy())

    schema = partial(figures.schema, counts)
    runs = [_run(task, run) for task, run in overview.runs.items()]
    return [
        html.H1("Which miRNAs should go to the bench next?"),
        html.P(["Search above by any name or id, or start with ", *chips(overview.examples)]),
        [message(job.summary, "bad") for job in schedules.troubles(page.workspace)],
        columns(
            runs or card("Predictions", message(no_run()), link("Go to the Data page", "/data")),
            card(
                "What is loaded",
                page.figure(
                    "schema", schema, "Nodes and known links. Models predict the bold ones."
                ),
                folded("As a table", page.table("counts", overview.counts)),
                beside=link("Sources", "/data"),
            ),
        ),
    ]


def _run(task: Relation, run: LiveRun) -> Content:
    metrics = [
        (caveats.METRICS[name], f"{ours:.3f}", f"{popularity:.3f}")
        for name, (ours, popularity) in caveats.headline(run.facts).items()
    ]
    found = {(row["model"], row["known"]): row for row in run.facts["recovery"]}
    recovery = [
        (known, f"{row['top20']:.0%}", f"{found['popularity', known]['top20']:.0%}")
        for (model, known), row in found.items()
        if model == run.model
    ]
    changed = link("What changed", address("/models/changes", a=run.run)) if run.earlier else None
    return card(
        f"The live {spelled(task.head)}-{spelled(task.tail)} run",
        note(
            f"Model {run.model}, trained on {run.facts['finished_at'][:10]}. {caveats.HYPOTHESES}"
        ),
        None if run.facts["gate"]["passed"] else message(run.facts["gate"]["reason"], "bad"),
        plain_table(["On held-out links", run.model, "popularity"], metrics),
        note(
            f"{caveats.testing(run.facts['protocol'])} Popularity ranks by the number of known links "
            "alone, so the gap between the two is what the model adds."
        ),
        plain_table(
            [f"Known {spelled(task.head)}s of a {spelled(task.tail)}", run.model, "popularity"],
            recovery,
        ),
        note("The share of held-out links that a top 20 held."),
        beside=html.Span([changed, link("Details", address("/models", a=run.run))]),
    )
