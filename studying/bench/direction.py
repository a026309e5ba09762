"""Is it up or down in the disease, and do I order a mimic or an inhibitor?

A level is no cause: a miRNA that is up may be the body's defence, and inhibiting it would do harm.
So a suggestion follows an experiment that changed the miRNA, wherever one is reported.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from mirlink.core.reports import REPORT_COLUMNS
from mirlink.core.schema import MIRNA_DISEASE
from mirlink.cypher import evidence, nodes
from mirlink.cypher.database import Transaction
from mirlink.loaders import derived
from mirlink.studying.bench import direction_model, disease_tree
from mirlink.studying.bench.direction_model import (
    EFFECT,
    INDIRECT,
    STUDY,
    SURE,
    TISSUE,
    DirectionModel,
    votes,
)
from mirlink.studying.bench.inquiry import Inquiry
from mirlink.studying.io import tcga

COHORT_WEIGHT, MAX_LOG2FC = 0.4, 2
"""What each doubling in TCGA's tumours adds to the log odds of up, and up to how many count.
benchmarks/directions.py measures the weight."""
OWN_EFFECT, RELATED_EFFECT = "effect", "effect in a related disease"
EXPRESSION_ALONE, DISPUTED = "expression alone", "effects disagree"

_FDR = 0.05
_SUREST = 0.95
"""Even where many papers agree, about one later study in twenty finds the opposite."""
_CLEAR = 2 / 3
"""The share of the papers on an effect that must agree."""
_WHERE = {
    STUDY: "in studies",
    TISSUE: "in looser reports",
    INDIRECT: "in blood or in worse disease",
}


class Disease(NamedTuple):
    id: str
    cancer: bool
    related: Collection[str] = ()
    """The ids of its subtypes and close parents."""


class Tumours(NamedTuple):
    """A miRNA's change in the matching cohort. The defaults mean that none is significant."""

    change: str = "none"
    """`up` or `down` if it is more than twofold."""
    log2fc: float = 0


class Direction(NamedTuple):
    direction: str | None = None
    direction_basis: str | None = None
    direction_confidence: float = np.nan
    direction_evidence: str | None = None
    suggestion: str | None = None
    suggestion_basis: str | None = None


def answer(inquiry: Inquiry, rows: pd.DataFrame) -> pd.DataFrame:
    """Return the fields of a `Direction` for each row, and keep the reports that they rest on."""
    disease, tree, genes = inquiry.disease, inquiry.tree, rows["mirna"].unique().tolist()

    def work(transaction: Transaction) -> tuple[pd.DataFrame, dict[str, str], DirectionModel]:
        related = nodes.subtypes(transaction, disease) + nodes.close_parents(transaction, disease)
        own = evidence.reports(transaction, MIRNA_DISEASE, genes, [disease.id])
        signed = evidence.reports(transaction, MIRNA_DISEASE, genes, signed=True)
        others = signed[(signed["tail"] != disease.id) & (signed["tier"] == "known")]
        names = {node.id: node.name for node in related}
        return pd.concat([own, others]), names, _model(inquiry, transaction)

    reports, related, model = inquiry.workspace.database.read(work)
    reports = _of_strands(reports, rows)
    cast = votes(reports.assign(head=reports["mature"]))
    pairs = pd.DataFrame({"head": rows["mature"], "tail": disease.id})
    asked = Disease(disease.id, tree.is_cancer(inquiry.term), related)
    strands = zip(rows["mature"], model.chance_up(pairs, cast, tree), in_tumours(rows), strict=True)
    answers = [
        of_strand(cast[cast["head"] == mature], chance, tumours, asked)
        for mature, chance, tumours in strands
    ]
    reports["disease"] = reports["tail"].map({disease.id: disease.name} | related)
    unsigned = reports[["direction", "effect"]].isna().all(axis=1)
    reports = pd.concat([reports[~unsigned], reports[unsigned]])
    inquiry.draft.more["evidence"] = reports.dropna(subset="disease")[
        ["mature", "disease", *REPORT_COLUMNS]
    ]
    table = pd.DataFrame(answers, rows.index, Direction._fields)
    _explain(inquiry, table, asked.cancer)
    return table


def of_strand(
    cast: pd.DataFrame, chance_up: float, tumours: Tumours, disease: Disease
) -> Direction:
    """Answer for one strand, from its votes in all diseases and the model's chance that it is up.

    Outside cancers, neither the model's sign nor a suggestion from expression is better than a
    guess, so neither is given. Nor is either given against a significant change in the tumours.
    """
    chance_up = float(np.clip(with_cohort(chance_up, tumours.log2fc), 1 - _SUREST, _SUREST))
    chances = {"up": chance_up, "down": 1 - chance_up}
    against = {"up": tumours.log2fc < 0, "down": tumours.log2fc > 0}
    sure = [
        sign for sign in chances if disease.cancer and chances[sign] >= SURE and not against[sign]
    ]
    own = cast[cast["tail"] == disease.id]
    papers = {kind: own["up"][own["kind"] == kind] for kind in _WHERE}
    signs = {kind: _majority(up) for kind, up in papers.items()}
    # HMDD files "the drug lowers miR-21" under down, so such a sign must fit the other evidence.
    looser = {kind: None if sign and chances[sign] < 0.5 else sign for kind, sign in signs.items()}
    in_order = [
        (signs[STUDY], "reported"),
        (looser[TISSUE], "reported"),
        (tumours.change, "measured"),
        *((sign, "predicted") for sign in sure),
        (looser[INDIRECT], "reported"),
    ]
    answers = (Direction(sign, basis, chances[sign]) for sign, basis in in_order if sign in chances)
    tallies = (
        f"{up.sum()} up and {(~up).sum()} down {_WHERE[k]}" for k, up in papers.items() if len(up)
    )
    found = next(answers, Direction())._replace(direction_evidence="; ".join(tallies) or None)

    effects = cast[cast["kind"] == EFFECT]
    for basis, diseases in ((OWN_EFFECT, [disease.id]), (RELATED_EFFECT, disease.related)):
        if len(promotes := effects["up"][effects["tail"].isin(diseases)]):
            if max(promotes.mean(), (~promotes).mean()) < _CLEAR:
                return found._replace(suggestion_basis=DISPUTED)
            return _suggesting(found, promotes.mean() > 0.5, basis)
    if found.direction in sure:
        return _suggesting(found, found.direction == "up", EXPRESSION_ALONE)
    return found


def in_tumours(rows: pd.DataFrame) -> list[Tumours]:
    """Return what each row's cohort shows, if that can be trusted and is about the row's strand.

    TCGA's counts are a gene's, and so they are mostly its dominant strand's.
    """
    usable = rows["dominant"] & ~rows["cohort"].isin(tcga.CAVEATS)
    usable &= (rows["tumour_fdr"] < _FDR) & (rows["tumour_change"] != "uneven")
    shown = zip(usable, rows["tumour_change"], rows["tumour_log2fc"], strict=True)
    return [Tumours(change, log2fc) if counts else Tumours() for counts, change, log2fc in shown]


def with_cohort(chance_up: float, log2fc: float) -> float:
    """Add a significant change in tumours to the model's chance that a miRNA is up."""
    change = np.clip(log2fc, -MAX_LOG2FC, MAX_LOG2FC)
    odds = chance_up / (1 - chance_up) * np.exp(COHORT_WEIGHT * change)
    return float(odds / (1 + odds))


def _model(inquiry: Inquiry, transaction: Transaction) -> DirectionModel:
    """Fit the model to the graph's known reports, once for each revision of the graph."""

    def fit() -> list[pd.DataFrame]:
        reports = evidence.reports(transaction, MIRNA_DISEASE, signed=True)
        return [
            DirectionModel.fit(votes(reports[reports["tier"] == "known"]), inquiry.tree).weights
        ]

    name, code = f"directions/{transaction.state.revision}", [direction_model, disease_tree]
    data = inquiry.workspace.data
    return DirectionModel(*derived.tables(data, name, [module.__name__ for module in code], fit))


def _of_strands(reports: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """Give each report the `mature` that it is about. One without an arm is no passenger's."""
    strands = rows[["mirna", "mature"]].assign(
        own_arm=rows["arm"], main=rows["dominant"] | rows["guide"]
    )
    met = strands.merge(reports, left_on="mirna", right_on="head")
    about = (met["arm"] == met["own_arm"]) | (met["arm"].isna() & met["main"])
    return met[about].reset_index(drop=True)


def _explain(inquiry: Inquiry, table: pd.DataFrame, cancer: bool) -> None:
    inquiry.methods.append(
        "Each direction was taken from the papers on the disease."
        if not cancer
        else "Each direction was taken from the papers on the disease, else from the cohort (over "
        f"twofold, FDR < {_FDR}), else from a logistic regression on the miRNA's reports in other "
        f"diseases, if its confidence was at least {SURE}."
    )
    if not cancer:
        inquiry.draft.say(
            "Outside cancers, a direction is given only where it is reported, and a mimic or an "
            "inhibitor is suggested only where an experiment showed an effect. Predictions were no "
            "better than a guess, and a miRNA that is merely up may be protective."
        )
    if (table["suggestion_basis"] == EXPRESSION_ALONE).any():
        inquiry.draft.say(
            f"A suggestion from {EXPRESSION_ALONE} would bring the level back to normal. No loaded "
            "paper shows that this helps: a changed level is not a cause."
        )
    if (table["direction_confidence"] < 0.5).any():
        inquiry.draft.say(
            "A direction's confidence is below 0.5 where papers on other diseases contradict it."
        )


def _majority(up: "pd.Series[bool]") -> str | None:
    lead = up.sum() - (~up).sum()
    return "up" if lead > 0 else "down" if lead < 0 else None


def _suggesting(found: Direction, harmful: bool, basis: str) -> Direction:
    return found._replace(suggestion="inhibitor" if harmful else "mimic", suggestion_basis=basis)
