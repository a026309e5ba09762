"""The page of the studies, which shows the results of all alike."""

import threading
from contextlib import nullcontext
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from dash import html

from mirlink.core.errors import InputError
from mirlink.cypher.database import State
from mirlink.dashboard import forms
from mirlink.dashboard.grid import Links, heading
from mirlink.dashboard.page import Page
from mirlink.dashboard.parts import Content, card, folded, note, notes, tabs
from mirlink.dashboard.study_forms import KINDS, Kind
from mirlink.dashboard.view import View, address, node_address
from mirlink.ingest import uploads
from mirlink.runs import saved_runs
from mirlink.studying import Study
from mirlink.studying.io import tcga
from mirlink.workspace import Workspace

_ONE_AT_A_TIME = threading.Lock()
_PATIENCE_SECONDS = 5
_LINKED = {"mirna": "mirna", "disease": "disease", "gene": "mrna"}
_ONLY_IN_FILES = ("listed", "background", "expected_matched", "p_matched", "arm")
_FIGURES = {
    "volcano": "Fold change against significance.",
    "heatmap": "The most significant miRNAs in each sample.",
    "agreement": "Going down the ranking, beside popularity's.",
    "confirmed": "Going down the ranking, beside popularity's.",
    "survival": "Kaplan-Meier curves with 95% bands.",
    "recovery": "Where the hidden miRNAs land.",
}


def show(page: Page) -> Content:
    view, kind = page.view, KINDS.get(page.view.path) or KINDS["/studies/expression"]
    page.title, results = f"{kind.tab} study", None
    with page.faults() as faults:
        if all(view[name] for name in kind.needs):
            asked = tuple(sorted(view.parameters.items()))
            study = _study(page.workspace, page.workspace.database.state(), kind, asked)
            results = _results(page, study)
    choices = {other.tab: address(path, disease=view["disease"]) for path, other in KINDS.items()}
    form = forms.form(*kind.fields(page.workspace, view), button="Run")
    example = forms.form(button="Try it on TCGA's lung adenocarcinoma", action="example")
    return [
        html.Div([html.H1("Studies"), tabs(choices, kind.tab)], className="title"),
        note(kind.purpose),
        html.Section(
            [form, example if "matrix" in kind.needs and not view["matrix"] else None],
            className="card",
        ),
        *faults,
        results,
    ]


def example(workspace: Workspace, view: View) -> str:
    with TemporaryDirectory() as folder:
        matrix, clinical = (
            uploads.keep(workspace, path.name, path.read_bytes())
            for path in tcga.write_example(workspace.data, Path(folder))
        )
    if "survival" not in view.path:
        return view.but(matrix=matrix, groups=None)
    return view.but(matrix=matrix, clinical=clinical, mirnas=None if view["disease"] else "miR-21")


@lru_cache(maxsize=16)
def _study(workspace: Workspace, _: State, kind: Kind, asked: tuple[tuple[str, str], ...]) -> Study:
    """Kept while the graph stays the same, since each of its figures and files asks for it."""
    # Waiting studies would hold the server's threads, and stall every other page.
    if not _ONE_AT_A_TIME.acquire(timeout=_PATIENCE_SECONDS):
        raise InputError("Another study is running. Run this one again in a minute.")
    try:
        view = View("", dict(asked))
        with saved_runs.turn(workspace) if view["hide"] else nullcontext():
            return kind.run(workspace, view)
    finally:
        _ONE_AT_A_TIME.release()


def _results(page: Page, study: Study) -> Content:
    figures = [
        page.figure(name, draw, _FIGURES.get(name.partition("-")[0], heading(name)))
        for name, draw in study.figures.items()
    ]
    more = [
        folded(f"{heading(name)} ({len(rows):,})", _table(page, f"more-{name}", rows))
        for name, rows in study.more.items()
    ]
    remarks = study.notes[study.findings :]
    text = page.offer("notes.txt", "\n".join(study.notes).encode)
    return [
        card(
            "Findings",
            html.Ul(
                [html.Li(line) for line in study.notes[: study.findings]], className="findings"
            ),
            remarks and folded(f"What was left out or merged ({len(remarks)})", notes(remarks)),
            beside=html.A("Save as text", href=text),
        ),
        card("Table", _table(page, "results", study.table), *more),
        figures and card("Figures", html.Div(figures, className="gallery")),
    ]


def _table(page: Page, name: str, rows: pd.DataFrame) -> Content:
    # An enrichment has the id of each disease or gene beside its name.
    key = next((column for column in _LINKED if column in rows), None)
    named = key if key == "mirna" or "name" not in rows else "name"

    def links(first: pd.DataFrame) -> Links:
        return {named: [node_address(_LINKED[key], i) for i in first[key]]} if key and named else {}

    gaps = rows.select_dtypes("boolean").columns
    shown = rows.astype(dict.fromkeys(gaps, object)).fillna(dict.fromkeys(gaps, "not covered"))
    columns = [c for c in rows.columns if c not in _ONLY_IN_FILES and (c != key or c == named)]
    return page.table(name, shown, columns, links)
