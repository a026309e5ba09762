"""Paths drawn from left to right: to handle in the page, and as a figure to take away."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import mean
from textwrap import shorten
from typing import Any

import dash_cytoscape
from dash import html
from matplotlib.figure import Figure

from mirlink.core import palette
from mirlink.core.node import Node
from mirlink.core.schema import spelled
from mirlink.cypher.paths import Instance
from mirlink.dashboard.parts import Content


@dataclass(frozen=True)
class Look:
    colour: str
    shape: str
    """Cytoscape's name for it; `marker` is Matplotlib's, and `sign` a character like it."""
    marker: str
    sign: str


LOOKS = {
    "mirna": Look(palette.BLUE, "ellipse", "o", "●"),
    "disease": Look(palette.VERMILION, "rectangle", "s", "■"),
    "drug": Look(palette.PURPLE, "diamond", "D", "◆"),
    "mrna": Look(palette.GREEN, "triangle", "^", "▲"),
    "protein": Look(palette.SKY, "rectangle", "s", "■"),
    "lncrna": Look(palette.ORANGE, "diamond", "D", "◆"),
    "microbe": Look(palette.BLACK, "triangle", "^", "▲"),
    "circrna": Look("#B8A900", "ellipse", "o", "●"),  # The palette's yellow is too pale on white.
}
_WIDTH, _ROW_HEIGHT = 560, 42
_LINE = "#9aa4af"
_STYLE = [
    {
        "selector": "node",
        "style": {
            "label": "data(label)",
            "background-color": "data(colour)",
            "shape": "data(shape)",
            "width": 15,
            "height": 15,
            "font-size": 12,
            "text-wrap": "ellipsis",
            "text-max-width": 160,
            "text-margin-y": -2,
            "text-background-color": "#fff",
            "text-background-opacity": 0.85,
        },
    },
    {
        "selector": ".end",
        "style": {
            "width": 28,
            "height": 28,
            "text-background-opacity": 1,
            "text-margin-y": -5,
            "font-weight": "bold",
            "text-wrap": "wrap",
            "text-max-width": 110,
        },
    },
    {
        "selector": "edge",
        "style": {"width": "data(width)", "line-color": _LINE, "curve-style": "straight"},
    },
]


@dataclass(frozen=True)
class Diagram:
    places: dict[Node, tuple[float, float]]
    """Each node's place: from 0 to 1 across, and in rows down."""
    widths: dict[tuple[Node, Node], float]

    @property
    def rows(self) -> float:
        return max(2, *(row for _, row in self.places.values())) + 1

    @property
    def kinds(self) -> list[str]:
        return [kind for kind in LOOKS if any(node.type == kind for node in self.places)]


def arrange(instances: Sequence[Instance]) -> Diagram:
    """Each node stands once. Paths of two hops get rows of their own, above the others."""
    across: dict[Node, float] = {}
    paths_of = defaultdict(list)
    by_length = sorted(instances, key=lambda instance: -instance.metapath.hops)
    for number, instance in enumerate(by_length):
        for place, node in enumerate(instance.nodes):
            across.setdefault(node, place / instance.metapath.hops)
            paths_of[node].append(number)
    columns = defaultdict(list)
    # Standing where its paths come on average keeps a node's lines short.
    for node in sorted(across, key=lambda node: mean(paths_of[node])):
        columns[across[node]].append(node)
    short, long = len(columns[1 / 2]), max(len(columns[1 / 3]), len(columns[2 / 3]))

    def down(share: float, row: int) -> float:
        if share in (0, 1):
            return (short + long - 1) / 2 + (short + long == 1) * 0.5
        return row if share == 1 / 2 else short + (row + 0.5) * long / len(columns[share]) - 0.5

    heaviest = max(instance.dwpc for instance in instances)
    widths: dict[tuple[Node, Node], float] = {}
    for instance in sorted(instances, key=lambda instance: instance.dwpc):
        width = 0.8 + 2.4 * (instance.dwpc / heaviest) ** 0.5
        widths |= dict.fromkeys(pairwise(instance.nodes), width)
    places = {
        node: (share, down(share, row))
        for share, nodes in list(columns.items())
        for row, node in enumerate(nodes)
    }
    return Diagram(places, widths)


def interactive(diagram: Diagram, address_of: Callable[[Node, bool], str]) -> Content:
    """`address_of` says where a click leads, given the node and whether it is an end."""
    elements: list[dict[str, Any]] = [
        {
            "data": {"id": node.reference, "label": node.name, **vars(LOOKS[node.type])}
            | {"to": address_of(node, share in (0, 1))},
            "position": {"x": share * _WIDTH, "y": row * _ROW_HEIGHT},
            "classes": "end" if share in (0, 1) else "",
        }
        for node, (share, row) in diagram.places.items()
    ]
    elements += [
        {"data": {"source": first.reference, "target": second.reference, "width": width}}
        for (first, second), width in diagram.widths.items()
    ]
    drawing = dash_cytoscape.Cytoscape(
        id={"network": "paths"},
        elements=elements,
        stylesheet=_STYLE,
        layout={"name": "preset", "padding": 12},
        style={"width": "100%", "height": diagram.rows * _ROW_HEIGHT + 30},
        maxZoom=1.2,
        userZoomingEnabled=False,
        userPanningEnabled=False,
        responsive=True,
    )
    legend = [
        html.Span([html.I(LOOKS[kind].sign, style={"color": LOOKS[kind].colour}), spelled(kind)])
        for kind in diagram.kinds
    ]
    return html.Div([drawing, html.Div(legend, className="legend")], id="network")


def figure(diagram: Diagram) -> Figure:
    drawing = Figure(figsize=(9, 0.42 * diagram.rows + 0.8), layout="constrained")
    axes = drawing.subplots()
    for ends, width in diagram.widths.items():
        axes.plot(*zip(*map(diagram.places.get, ends), strict=True), c=_LINE, lw=width * 0.7)
    for kind in diagram.kinds:
        places, look = [at for n, at in diagram.places.items() if n.type == kind], LOOKS[kind]
        x, y = zip(*places, strict=True)
        axes.scatter(x, y, 70, look.colour, marker=look.marker, label=spelled(kind), zorder=3)
    for node, place in diagram.places.items():
        axes.annotate(
            shorten(node.name, 36, placeholder="…"),
            place,
            (0, 7),
            textcoords="offset points",
            ha="center",
            fontsize=8,
            parse_math=False,
            bbox={"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 0.5},
        )
    axes.set(xlim=(-0.15, 1.15), ylim=(diagram.rows - 0.5, -0.8))
    axes.axis("off")
    drawing.legend(loc="outside lower center", ncols=len(diagram.kinds), frameon=False)
    return drawing
