"""Which strands a shortlist has: the best candidates that pass its filters, or those asked for."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mirlink.core.errors import InputError, NotReadyError, UnknownNameError
from mirlink.core.messages import Parameter, counted
from mirlink.core.names.text import listing
from mirlink.core.schema import MIRNA_DISEASE
from mirlink.cypher import nodes
from mirlink.graph import lookup
from mirlink.runs import predictions
from mirlink.studying.bench import tissue
from mirlink.studying.bench.inquiry import Inquiry

KNOWN = "known"

_ALL = 10**6
_NO_STRAND = "a family, or no miRNA of today's miRBase"


def ranking(inquiry: Inquiry, needs_scores: bool) -> pd.DataFrame:
    """Return every candidate, the best first, and then the known miRNAs."""
    workspace, disease = inquiry.workspace, inquiry.disease
    linked = workspace.database.read(lambda t: nodes.partners(t, MIRNA_DISEASE, disease))
    known = pd.DataFrame({"mirna": linked, "novelty": KNOWN}, dtype="str")
    try:
        found = predictions.predict(workspace, "disease", disease.reference, _ALL)
    except (InputError, NotReadyError) as error:
        if needs_scores:
            raise
        inquiry.draft.say("This shortlist has no scores. ", error.message)
        return known
    inquiry.draft.notes += found.notes
    inquiry.draft.about["Run"] = found.run.run
    inquiry.methods.append(found.methods)
    candidates = found.table.astype(dict.fromkeys(("mirna", "novelty", "reported_for"), "str"))
    return pd.concat([candidates, known], ignore_index=True)


def best(
    inquiry: Inquiry, ranked: pd.DataFrame, strands: pd.DataFrame, top: int, unfiltered: bool
) -> pd.DataFrame:
    """Return the top candidates' dominant strands, and name the better ranked that are left out."""
    rows = _by_gene(inquiry, ranked)
    rows = rows[rows["novelty"] != KNOWN].merge(
        strands[strands["dominant"]], how="left", on="mirna"
    )
    reasons = {_NO_STRAND: rows["mature"].isna()} | ({} if unfiltered else filters(rows))
    inquiry.methods.append(f"A candidate was left out if it was {'; or '.join(reasons)}.")
    rows["reason"] = np.select(list(reasons.values()), list(reasons), "")
    passed = rows["reason"] == ""
    reached = passed.cumsum().shift(fill_value=0) < top
    left_out = rows[reached & ~passed]
    for reason, names in left_out.groupby("reason")["mirna"]:
        way_back = (" ", Parameter("unfiltered", True), " keeps such candidates.")
        inquiry.draft.say(
            f"Left out as {reason}: {counted(len(names), 'candidate')} ({listing(names)}).",
            *(way_back if reason != _NO_STRAND else ()),
        )
    inquiry.draft.more["left_out"] = left_out[["mirna", "rank", "score", "reason"]].astype(
        {"rank": int}
    )
    return rows[reached & passed].reset_index(drop=True)


def filters(rows: pd.DataFrame) -> dict[str, "pd.Series[bool]"]:
    """Return the rows that each default filter removes. benchmarks/filters.py gives their cost."""
    in_tumours = rows["tumour_level"] >= tissue.BARELY_EXPRESSED
    return {
        "known for a subtype": rows["novelty"] == "known for subtype",
        "barely expressed in the tissue": (rows["tissue_status"] == tissue.LOW) & ~in_tumours,
    }


def named(
    inquiry: Inquiry, ranked: pd.DataFrame, strands: pd.DataFrame, names: Sequence[str]
) -> pd.DataFrame:
    """Return the strands that the names mean, in their order, with their scores."""
    rows = pd.concat(_meant(inquiry, name, strands) for name in names).drop_duplicates("mature")
    rows = rows.merge(_by_gene(inquiry, ranked), how="left", on="mirna")
    inquiry.warn("Neither known for this disease nor ranked", rows["mirna"][rows["novelty"].isna()])
    return rows


def _by_gene(inquiry: Inquiry, ranked: pd.DataFrame) -> pd.DataFrame:
    """Names that were loaded as published may be several for one gene, which is known if any is."""
    resolver = inquiry.workspace.resolver
    others = set(ranked["mirna"].tolist()) - set(resolver.matures["mirna"].tolist())
    renamed = {key: resolver.resolve("mirna", key).node or key for key in others}
    genes, known = (
        ranked["mirna"].map(lambda key: renamed.get(key, key)),
        ranked["novelty"] == KNOWN,
    )
    return ranked.assign(mirna=genes)[known | ~genes.isin(genes[known])].drop_duplicates("mirna")


def _meant(inquiry: Inquiry, name: str, strands: pd.DataFrame) -> pd.DataFrame:
    """The strands that a typed name means: the arm that it names, or else the dominant one."""
    found = inquiry.workspace.resolver.resolve("mirna", name)
    own = strands[strands["mirna"].isin(found.candidates or [found.node])]
    if own.empty:
        [why] = lookup.resolve(inquiry.workspace, [name], "mirna")["note"]
        raise UnknownNameError(f"{name!r} has no strand to order ({why}).")
    if found.mature:
        return own[own["mature"] == found.mature]
    fitting = own[own["arm"] == found.arm] if found.arm else own[own["dominant"]]
    if fitting.empty:
        raise UnknownNameError(f"miRBase has no {name!r}, only {listing(own['mature'])}.")
    fitting = fitting.sort_values("mature")
    if len(fitting) > 1:
        inquiry.draft.say(f"{name!r} can mean {listing(fitting['mature'], 12)}. Each has a row.")
    return fitting
