"""The reports on one pair, as the pair's page and the evidence page show them."""

from mirlink.core.node import Node
from mirlink.dashboard.page import Page
from mirlink.dashboard.parts import Content, card, notes, subtype_tabs
from mirlink.graph import known_links

_SHOWN = ("year", "pmid", "source", "kind", "arm", "direction", "effect", "text")


def reports_card(page: Page, first: Node, second: Node) -> Content:
    subtypes = bool(page.view["subtypes"])
    found = known_links.evidence(page.workspace, first.reference, second.reference, subtypes)
    rows = found.table
    shown = [*rows.filter(["disease_name"] * subtypes), *rows[[*_SHOWN]].dropna(axis=1, how="all")]
    return card(
        "Reports",
        notes(found.notes),
        page.table("evidence", rows, shown, lines=8) if len(rows) else None,
        beside="disease" in (first.type, second.type) and subtype_tabs(page.view),
    )
