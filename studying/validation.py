"""`study validate`: how many of a disease's best candidates an outside source confirms."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from mirlink.core.errors import InputError
from mirlink.core.graph import Graph, Identity
from mirlink.core.messages import counted
from mirlink.core.names.resolver import Status
from mirlink.core.names.text import listing
from mirlink.core.node import Node
from mirlink.core.reports import Origin
from mirlink.core.schema import MIRNA_DISEASE
from mirlink.graph import lookup
from mirlink.ingest import user_files
from mirlink.loaders.datasets.outside_databases import SOURCES, claims
from mirlink.loaders.edges.claims import Claim, Claims
from mirlink.loaders.edges.identify import Parsed, identify
from mirlink.loaders.tables import headings, name_lists, numbers, reader
from mirlink.loaders.tables.body import TITLE_ROWS
from mirlink.loaders.vocabularies.attributes import annotate
from mirlink.studying import candidates, figures
from mirlink.studying.candidates import Candidates
from mirlink.studying.result import Draft, Study
from mirlink.studying.stats import agreement
from mirlink.workspace import Workspace


@dataclass(frozen=True)
class ValidateOptions:
    top: int = 30
    hide: bool = False
    """Train again without the disease's links, so that its known miRNAs are candidates too."""
    model: str | None = None
    """The one to train, if not the default."""
    device: str = "auto"
    sheet: str | None = None


def validate(
    workspace: Workspace,
    disease: str,
    against: Sequence[str | Path],
    options: ValidateOptions | None = None,
) -> Study:
    """Text in `against` is one of the `SOURCES`; a path is a file of pairs, or of miRNAs alone.

    `confirmed` is missing where none of them covers the disease.
    """
    options, draft = options or ValidateOptions(), Draft()
    if options.top < 1 or not against or (options.model and not options.hide):
        raise InputError("Give a source and a --top of 1 or more. --model goes with --hide.")
    node = lookup.find(workspace, disease, ["disease"])
    reported: dict[str, set[str]] = defaultdict(set)
    for source in dict.fromkeys(against):
        title, mirnas = _reported(workspace, source, node, options.sheet, draft)
        reported[title] |= mirnas
        if options.hide and mirnas and isinstance(source, str) and SOURCES[source].gap:
            draft.say(SOURCES[source].gap)
    ranked = (
        candidates.hidden(workspace, node.id, options.model, options.device)
        if options.hide
        # A source's subtypes confirm, so what training knew of a subtype must not be a candidate.
        else candidates.published(workspace, node.id, new_to_subtypes=True)
    )
    draft.say(ranked.origin)
    covering = {title: mirnas for title, mirnas in reported.items() if mirnas}
    table = ranked.ranking.head(options.top)
    found_in = [[t for t, held in covering.items() if mirna in held] for mirna in table["mirna"]]
    confirmed = pd.array([bool(titles) if covering else None for titles in found_in], "boolean")
    table = table.assign(
        confirmed=confirmed,
        sources=pd.Series(found_in, table.index),
        known=table["mirna"].isin(ranked.known),
    )
    if covering:
        _summarise(ranked, covering, len(table), draft)
    if any(isinstance(source, str) for source in against) and covering:
        draft.say(
            "These databases never enter training, but they draw on the same literature as HMDD, "
            "so they are not independent of it. What they do not confirm, they do not refute."
        )
    first = ["rank", "mirna", "confirmed", "sources"]
    return draft.finish(table[[*first, *table.columns.drop(first)]])


def _summarise(ranked: Candidates, covering: dict[str, set[str]], top: int, draft: Draft) -> None:
    if len(covering) > 1:
        covering = covering | {"any of them": set().union(*covering.values())}
    rows = []
    for title, mirnas in covering.items():
        curves = agreement.gains(ranked.ranking.assign(hit=ranked.ranking["mirna"].isin(mirnas)))
        model, popularity, chance = curves.iloc[top - 1]
        rows.append((title, top, round(model), model / top, popularity / top, chance / top))
        draft.say(
            f"Confirmed by {title}: {model:.0f} of the top {top} ({model / top:.0%}). By "
            f"popularity it would be {popularity / top:.0%}, and the base rate among all "
            f"{len(curves):,} candidates is {chance / top:.1%}."
        )
    columns = ["source", "top", "confirmed", "share", "popularity_share", "base_rate"]
    draft.more["summary"] = pd.DataFrame(rows, columns=columns)
    draft.figures["confirmed"] = partial(
        figures.gains, curves.head(max(top, 100)), ranked.disease.name, f"confirmed by {title}"
    )


def _reported(
    workspace: Workspace, source: str | Path, disease: Node, sheet: str | None, draft: Draft
) -> tuple[str, set[str]]:
    """The source's title, and the miRNAs that it has for the disease or any subtype."""
    resolver = workspace.resolver
    title, parsed = _read(workspace, source, disease, sheet)
    draft.notes += parsed.notices
    [evidence] = parsed.contribution.reports.values()
    pairs = pd.DataFrame(list(evidence), columns=["mirna", "disease"])
    nodes = parsed.contribution.nodes
    term = resolver.resolve("disease", disease.id).node or disease.id
    names = {key: about["name"] for key, about in nodes["disease"].items()} | {term: disease.name}
    tree = annotate(Graph({"disease": pd.DataFrame({"name": names})}, {}), resolver).nodes[
        "disease"
    ]
    within = tree[[term in ancestors for ancestors in tree["ancestors"]]]
    pairs = pairs[pairs["disease"].isin(within.index)]

    skipped = parsed.skipped
    fates = f"of {title} not used (" + skipped["reason"] + ")"
    draft.report_each(
        "row", fates.set_axis("line " + skipped["line"].astype(str) + " " + skipped["head"])
    )
    unresolved = [
        str(about["name"]) for about in nodes["disease"].values() if about["status"] != "resolved"
    ]
    draft.report("disease name", unresolved, f"of {title} not resolved, and so no subtype of any")
    mirnas = set(pairs["mirna"])
    vague = sorted(key for key in mirnas if nodes["mirna"][key]["status"] != "resolved")
    draft.report("name", vague, f"of {title} not resolved to one miRNA, confirming only that name")
    if mirnas:
        under = listing(within["name"][pairs["disease"].value_counts().index])
        draft.say(f"{title} has {counted(len(mirnas), 'miRNA')} for this disease, under {under}.")
    else:
        wider = [names[key] for key in tree["ancestors"][term] if key in names and key != term]
        hint = f" It has the wider {listing(wider)}, which is not counted." if wider else ""
        draft.say(f"{disease.name} is not covered by {title}.{hint}")
    return title, mirnas


def _read(
    workspace: Workspace, source: str | Path, disease: Node, sheet: str | None
) -> tuple[str, Parsed]:
    if isinstance(source, str):
        if source not in SOURCES:
            raise InputError(f"{source} is neither a file nor a source ({', '.join(SOURCES)}).")
        found = claims(SOURCES[source], workspace.data)
    elif _names_diseases(workspace, reader.read(source, sheet)):
        options = user_files.FileOptions(MIRNA_DISEASE.name, sheet=sheet)
        return source.name, user_files.parse_file(workspace, source, options, Identity.RESOLVED)
    else:
        names = enumerate(name_lists.read(source, sheet), start=1)
        found = Claims(
            Origin(source.name, MIRNA_DISEASE, str(source)),
            [Claim(number, name, disease.id) for number, name in names],
            notices=[f"{source.name} names no disease, so all of it counts for {disease.name}."],
        )
    return found.origin.source, identify([found], workspace.resolver)


def _names_diseases(workspace: Workspace, table: reader.Table) -> bool:
    """Whether a column is headed so, or a disease stands beside a miRNA."""
    for row in table.rows[: 10 * TITLE_ROWS]:
        others = [c for c in row.cells if not name_lists.is_mirna(c) and not numbers.is_number(c)]
        if any(map(name_lists.is_mirna, row.cells)):
            if any(
                workspace.resolver.resolve("disease", c).status is not Status.UNKNOWN
                for c in others
            ):
                return True
        elif len(others) > 1 and any(headings.fits(headings.OF_TYPE["disease"], c) for c in others):
            return True
    return False
