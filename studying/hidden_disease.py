"""`evaluate --hide-disease` as a study: whether the model finds again what it was not told."""

from functools import partial

from mirlink.graph import lookup
from mirlink.studying import figures
from mirlink.studying.result import Draft, Study
from mirlink.workspace import Workspace

_TOP = 50


def recovery(workspace: Workspace, disease: str, share: float = 1) -> Study:
    """Hide this share of the disease's miRNAs, for its subtypes too, and train again."""
    from mirlink.runs import model_comparison

    node = lookup.find(workspace, disease, ["disease"])
    found = model_comparison.hide_disease(
        workspace, model_comparison.Data(), model_comparison.Experiment(), node.id, share
    )
    about = {"Disease": node.name, "Settings": f"share hidden = {share:g}"}
    draft, table = Draft(f"Hidden miRNAs of {node.name}", about), found.table
    ranks = table[["rank", "popularity_rank"]]
    (median, base_median), (top, base_top) = ranks.median(), (ranks <= _TOP).sum()
    draft.say(
        f"Of the {len(table):,} hidden miRNAs, the model puts {top:,} in its top {_TOP}, and "
        f"popularity {base_top:,}. Their median ranks are {median:g} and {base_median:g}."
    )
    draft.say(found.notes[0])
    draft.figures["recovery"] = partial(figures.recovery, table)
    return draft.finish(table)
