"""Paths drawn from left to right."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import dash_cytoscape
from dash import html

from mirlink.core.schema import Node, spelled
from mirlink.cypher.paths import Instance
from mirlink.dashboard.parts import Content

# Okabe and Ito's palette, which colour-blind readers can tell apart.
_COLOURS = {
    "mirna": "#0072B2",
    "disease": "#D55E00",
    "drug": "#CC79A7",
    "mrna": "#009E73",
    "protein": "#56B4E9",
    "lncrna": "#E69F00",
    "microbe": "#000000",
    "circrna": "#F0E442",
}
_WIDTH, _ROW_HEIGHT = 760, 46
_STYLE = [
    {
        "selector": "node",
        "style": {
            "label": "data(label)",
            "background-color": "data(colour)",
            "width": 16,
            "height": 16,
            "font-size": 12,
            "text-wrap": "ellipsis",
            "text-max-width": 170,
            "text-margin-y": -2,
            "text-background-color": "#fff",
            "text-background-opacity": 0.85,
        },
    },
    {"selector": ".end", "style": {"width": 30, "height": 30, "font-weight": "bold"}},
    {
        "selector": "edge",
        "style": {"width": 1.5, "line-color": "#aab2bb", "curve-style": "straight"},
    },
]


def draw(instances: Sequence[Instance]) -> Content:
    """Each node stands once, in the column of the place at which it first occurs."""
    places: dict[Node, float] = {}
    for instance in instances:
        for place, node in enumerate(instance.nodes):
            places.setdefault(node, place / instance.metapath.hops)
    columns = defaultdict(list)
    for node, share in places.items():
        columns[share].append(node)
    # Paths of two hops get rows of their own, so that the others do not cross their nodes.
    short, long = len(columns[0.5]), max(len(columns[1 / 3]), len(columns[2 / 3]))
    height = max(short + long, 3) * _ROW_HEIGHT

    def top(share: float, row: int) -> float:
        if share in (0, 1):
            return (height - _ROW_HEIGHT) / 2
        return _ROW_HEIGHT * (
            row if share == 0.5 else short + row + (long - len(columns[share])) / 2
        )

    elements: list[dict[str, Any]] = [
        {
            "data": {"id": node.reference, "label": node.name, "colour": _COLOURS[node.type]},
            "position": {"x": share * _WIDTH, "y": top(share, row)},
            "classes": "end" if share in (0, 1) else "",
        }
        for share, nodes in list(columns.items())
        for row, node in enumerate(nodes)
    ]
    hops = {
        (a.reference, b.reference) for instance in instances for a, b in pairwise(instance.nodes)
    }
    elements += [{"data": {"source": source, "target": target}} for source, target in sorted(hops)]
    legend = [
        html.Span([html.I(style={"background": colour}), spelled(kind)])
        for kind, colour in _COLOURS.items()
        if any(node.type == kind for node in places)
    ]
    drawing = dash_cytoscape.Cytoscape(
        id="paths",
        elements=elements,
        stylesheet=_STYLE,
        layout={"name": "preset", "padding": 24},
        style={"width": "100%", "height": height + 40},
        maxZoom=1.2,
        userZoomingEnabled=False,
        responsive=True,
    )
    # A new key makes React draw afresh, instead of moving the last pair's nodes.
    return html.Div(
        [drawing, html.Div(legend, className="legend")], key="|".join(n.reference for n in places)
    )
