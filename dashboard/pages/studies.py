"""The studies. Each has a form, and all show their results alike."""

import threading
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from dash import html

from mirlink import naming, runs, studying, uploads
from mirlink.core.errors import InputError
from mirlink.cypher.database import State
from mirlink.dashboard import forms
from mirlink.dashboard.grid import Links, heading
from mirlink.dashboard.page import Page
from mirlink.dashboard.pages.listing import names_in
from mirlink.dashboard.parts import Content, card, folded, link, note, notes, tabs
from mirlink.dashboard.view import View, address, node_address
from mirlink.loaders import name_lists, tcga
from mirlink.loaders.validation import SOURCES
from mirlink.studying import Study
from mirlink.workspace import Workspace

_ONE_AT_A_TIME = threading.Lock()
_PATIENCE_SECONDS = 5
_SCALES = {"": "by the values", "counts": "counts", "linear": "normalised", "log2": "log2"}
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


@dataclass(frozen=True)
class Kind:
    tab: str
    purpose: str
    needs: tuple[str, ...]
    """The parameters without which there is nothing to run."""
    fields: Callable[[Workspace, View], list[Content]]
    run: Callable[[Workspace, View], Study]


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
        with runs.turn(workspace) if view["hide"] else nullcontext():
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


def _file(workspace: Workspace, view: View, name: str) -> Path | None:
    return uploads.find(workspace, view[name]) if view[name] else None


def _given(view: View, *names: str) -> Mapping[str, str]:
    return {name: view[name].strip() for name in names if view[name].strip()}


def _fine_points(*fields: Content) -> Content:
    return folded("More options", html.Div(list(fields), className="fields"))


def _options(view: View, *names: str) -> list[Content]:
    """Fields named after the command line's options, as the error messages name them."""
    return [forms.text(view, name, f"--{name.replace('_', '-')}") for name in names]


def _expression_fields(workspace: Workspace, view: View) -> list[Content]:
    pairing = {"": "by the samples", "yes": "yes", "no": "no"}
    return [
        forms.upload(workspace, view, "matrix", "Matrix, or finished results"),
        forms.upload(workspace, view, "groups", "Groups (TCGA needs none)"),
        forms.text(view, "disease", "Join with the candidates of", "a disease", "long"),
        forms.text(view, "log2fc", "|log2FC| >", "1", "short"),
        forms.text(view, "fdr", "FDR <", "0.05", "short"),
        _fine_points(
            forms.select(view, "scale", "--scale", _SCALES),
            forms.select(view, "paired", "--paired", pairing),
            *_options(view, "case", "control", "group_column", "sheet", "groups_sheet"),
        ),
    ]


def _expression(workspace: Workspace, view: View) -> Study:
    options = studying.ExpressionOptions(
        log2fc=view.decimal("log2fc", 1),
        fdr=view.decimal("fdr", 0.05),
        paired=view.flag("paired"),
        **_given(view, "disease", "case", "control", "scale", "group_column"),
        **_given(view, "sheet", "groups_sheet"),
    )
    matrix = uploads.find(workspace, view["matrix"])
    return studying.expression(workspace, matrix, _file(workspace, view, "groups"), options)


def _survival_fields(workspace: Workspace, view: View) -> list[Content]:
    return [
        forms.upload(workspace, view, "matrix", "Expression matrix"),
        forms.upload(workspace, view, "clinical", "Clinical table"),
        forms.text(view, "mirnas", "For these miRNAs", "miR-21, miR-155"),
        forms.text(view, "disease", "Or for the candidates of", "a disease", "long"),
        forms.text(view, "top", "Top", "20", "short"),
        _fine_points(
            forms.select(view, "scale", "--scale", _SCALES),
            *_options(view, "time", "event", "sample_type", "sheet", "clinical_sheet"),
        ),
    ]


def _survival(workspace: Workspace, view: View) -> Study:
    mirnas = name_lists.split(view["mirnas"])
    options = studying.SurvivalOptions(
        mirnas,
        view["disease"] or None,
        view.number("top", 20, 5000),
        sample_type=view.number("sample_type", 1, 99) if view["sample_type"] else None,
        **_given(view, "time", "event", "scale", "sheet", "clinical_sheet"),
    )
    matrix, clinical = (uploads.find(workspace, view[name]) for name in ("matrix", "clinical"))
    return studying.survival(workspace, matrix, clinical, options)


def _validation_fields(workspace: Workspace, view: View) -> list[Content]:
    sources = (
        {"": "all three databases"}
        | {key: s.title for key, s in SOURCES.items()}
        | {"none": "no database"}
    )
    hiding = {"": "the live candidates", "yes": "all, with the disease hidden (a minute)"}
    return [
        forms.text(view, "disease", "Disease", "any of its names", "long"),
        forms.select(view, "against", "Against", sources),
        forms.upload(workspace, view, "own", "And your own file"),
        forms.select(view, "hide", "Rank", hiding),
        forms.text(view, "top", "Top", "30", "short"),
        _fine_points(*_options(view, "sheet")),
    ]


def _validation(workspace: Workspace, view: View) -> Study:
    own, chosen = _file(workspace, view, "own"), view["against"]
    against: list[str | Path] = [*SOURCES] if not chosen else [chosen] if chosen in SOURCES else []
    against += [own] if own else []
    options = studying.ValidateOptions(
        view.number("top", 30, 5000), bool(view.flag("hide")), sheet=view["sheet"] or None
    )
    return studying.validate(workspace, view["disease"], against, options)


def _enrichment_fields(workspace: Workspace, view: View) -> list[Content]:
    kinds = {"": "known diseases", "genes": "known target genes", "predicted": "predicted diseases"}
    return [
        forms.upload(workspace, view, "names", "List of miRNAs"),
        link("Or paste one", address("/list", names=view["names"]), "button"),
        forms.upload(workspace, view, "background", "What your assay measured"),
        forms.select(view, "links", "Enriched for", kinds),
    ]


def _enrichment(workspace: Workspace, view: View) -> Study:
    names = names_in(workspace, view["names"], "mirna")
    measured = names_in(workspace, view["background"], "mirna") if view["background"] else None
    return studying.enrich(
        workspace, names, measured, studying.EnrichOptions(**_given(view, "links"))
    )


def _recovery_fields(_: Workspace, view: View) -> list[Content]:
    return [
        forms.text(view, "disease", "Disease", "one that you know well", "long"),
        forms.select(view, "hide", "Hide", {"all": "all of its miRNAs", "half": "half of them"}),
    ]


def _recovery(workspace: Workspace, view: View) -> Study:
    disease = naming.find(workspace, view["disease"], ["disease"])
    return studying.recovery(workspace, disease.reference, 0.5 if view["hide"] == "half" else 1)


KINDS = {
    "/studies/expression": Kind(
        "Expression",
        "Which miRNAs differ between two groups of samples, and which of those are candidates. "
        "Counts can take half a minute.",
        ("matrix",),
        _expression_fields,
        _expression,
    ),
    "/studies/survival": Kind(
        "Survival",
        "Whether patients with more of a miRNA live longer or shorter, split at the median.",
        ("matrix", "clinical"),
        _survival_fields,
        _survival,
    ),
    "/studies/validate": Kind(
        "Other databases",
        "How many of a disease's best candidates a source confirms that training never saw.",
        ("disease",),
        _validation_fields,
        _validation,
    ),
    "/studies/enrich": Kind(
        "Enrichment",
        "The diseases or target genes that a list of miRNAs points to.",
        ("names",),
        _enrichment_fields,
        _enrichment,
    ),
    "/studies/recovery": Kind(
        "Hide a disease",
        "Train again without what is known of a disease, and see where those miRNAs land. It takes "
        "about a minute, and changes nothing.",
        ("disease", "hide"),
        _recovery_fields,
        _recovery,
    ),
}
