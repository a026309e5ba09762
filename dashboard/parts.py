"""Pieces that the pages share. Names go in as text, never as markup."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from dash import dcc, html

from mirlink.core import pubmed
from mirlink.core.errors import MirlinkError
from mirlink.core.messages import Parameter, worded
from mirlink.core.node import Node
from mirlink.core.schema import MIRNA_DISEASE, Relation
from mirlink.dashboard.view import View, node_address

Content = Any
"""Whatever Dash can render."""

_LABELS = {
    "log2fc": "Log2 fold change",
    "every": "All paths",
    "fdr": "FDR",
    "mirnas": "miRNAs",
    "names": "List",
    "own": "Your own file",
}


def flat(*parts: Content) -> list[Content]:
    """Dash renders a list, but no list within one."""
    nested = (flat(*part) if isinstance(part, list) else [part] for part in parts)
    return [piece for pieces in nested for piece in pieces if piece not in (None, False)]


def label_of(parameter: str) -> str:
    """The label of the form field that sets this parameter."""
    return _LABELS.get(parameter) or parameter.replace("_", " ").capitalize()


def as_field(parameter: Parameter) -> str:
    """Write a parameter as the dashboard has it, as in “Scale: log2”."""
    value = parameter.value
    setting = (
        ""
        if value is None
        else f": {'yes' if value is True else 'no' if value is False else value}"
    )
    return f"“{label_of(parameter.name)}{setting}”"


def explained(error: Exception) -> str:
    """An error's message, in the dashboard's terms."""
    return worded(error.message, as_field) if isinstance(error, MirlinkError) else str(error)


def message(text: str, tone: str = "info") -> Content:
    """A message in which `commands` are set as code. The tone is info, good, warning or bad."""
    role = "alert" if tone == "bad" else "status"
    return html.Div(_typeset(text), className=f"message {tone}", role=role)


def _typeset(text: str) -> list[Content]:
    """Set a note's `commands` as code, and a PubMed search at its end as a link."""
    words, search, term = worded(text, as_field).partition(pubmed.SEARCH)
    parts = [html.Code(part) if n % 2 else part for n, part in enumerate(words.split("`"))]
    return [*parts, link_out("PubMed", search + term)] if search else parts


def no_run(task: Relation = MIRNA_DISEASE) -> str:
    command = "mirlink train" + f" --task {task}" * (task != MIRNA_DISEASE)
    return f"No run is published yet. Start a training on the Data page, or run `{command}`."


def card(title: str, *children: Content, beside: Content = None) -> Content:
    heading = html.Div(flat(html.H2(title), beside), className="card-head")
    return html.Section(flat(heading, *children), className="card")


def columns(*children: Content, shares: str = "even") -> Content:
    """Side by side where there is room. The shares are even, wide-left or wide-right."""
    return html.Div([html.Div(flat(child)) for child in children], className=f"columns {shares}")


def note(*text: Content) -> Content:
    return html.P(list(text), className="note")


def notes(lines: Iterable[str]) -> Content:
    return html.Ul([html.Li(_typeset(line)) for line in lines], className="notes")


def link(text: Content, href: str, look: str = "") -> Content:
    return dcc.Link(text, href=href, className=look)


def link_out(text: str, href: str) -> Content:
    return html.A(text, href=href, target="_blank", rel="noreferrer", className="out")


def chips(nodes: Iterable[Node]) -> list[Content]:
    return [link(node.name, node_address(node.type, node.id), "chip") for node in nodes]


def tabs(choices: Mapping[str, str], current: str) -> Content:
    """Links by their labels, of which the `current` one is marked."""
    links = [link(text, href, "current" * (text == current)) for text, href in choices.items()]
    return html.Nav(links, className="tabs")


def subtype_tabs(view: View) -> Content:
    """Tabs that show a disease alone, or with its subtypes."""
    choices = {"This disease": view.but(subtypes=None), "With subtypes": view.but(subtypes=1)}
    return tabs(choices, [*choices][bool(view["subtypes"])])


def tiles(figures: Iterable[tuple[str, str, str]]) -> Content:
    """Each a label, a value and a remark."""
    return html.Div(
        [
            html.Div([html.Span(label), html.Strong(value), html.Small(remark)])
            for label, value, remark in figures
        ],
        className="tiles",
    )


def facts(entries: Mapping[str, Content]) -> Content:
    filled = ((html.Dt(term), html.Dd(value)) for term, value in entries.items() if value)
    return html.Dl([part for entry in filled for part in entry], className="facts")


def folded(summary: str, *children: Content, open: bool = False) -> Content:
    return html.Details([html.Summary(summary), *children], open=open)


def plain_table(headings: Sequence[str], rows: Iterable[Sequence[Content]]) -> Content:
    head = html.Thead(html.Tr([html.Th(heading) for heading in headings]))
    body = html.Tbody([html.Tr([html.Td(cell) for cell in row]) for row in rows])
    return html.Table([head, body])
