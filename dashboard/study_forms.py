"""Each study's form, and how its values become a call of that study."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from dash import html

from mirlink import studying
from mirlink.dashboard import forms
from mirlink.dashboard.parts import Content, folded, link
from mirlink.dashboard.view import View, address
from mirlink.graph import lookup
from mirlink.ingest import uploads
from mirlink.loaders.datasets.outside_databases import SOURCES
from mirlink.loaders.tables import name_lists
from mirlink.studying import Study
from mirlink.workspace import Workspace

_SCALES = {"": "by the values", "counts": "counts", "linear": "normalised", "log2": "log2"}


@dataclass(frozen=True)
class Kind:
    tab: str
    purpose: str
    needs: tuple[str, ...]
    """The parameters without which there is nothing to run."""
    fields: Callable[[Workspace, View], list[Content]]
    run: Callable[[Workspace, View], Study]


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
    names = uploads.names_in(workspace, view["names"], "mirna")
    measured = (
        uploads.names_in(workspace, view["background"], "mirna") if view["background"] else None
    )
    return studying.enrich(
        workspace, names, measured, studying.EnrichOptions(**_given(view, "links"))
    )


def _recovery_fields(_: Workspace, view: View) -> list[Content]:
    return [
        forms.text(view, "disease", "Disease", "one that you know well", "long"),
        forms.select(view, "hide", "Hide", {"all": "all of its miRNAs", "half": "half of them"}),
    ]


def _recovery(workspace: Workspace, view: View) -> Study:
    disease = lookup.find(workspace, view["disease"], ["disease"])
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
