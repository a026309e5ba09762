"""MiGNN2CDS's own explanation of a pair: the instances to which it pays the most attention."""

from typing import cast

import pandas as pd

from mirlink.core.node import Node
from mirlink.gnn.models.mignn2cds import MiGNN2CDS
from mirlink.runs import saved_model
from mirlink.runs.run_folder import Run
from mirlink.workspace import Workspace

_VERBS = ["resembles", "is linked to", "resembles"]


def table(workspace: Workspace, run: Run, head: Node, tail: Node) -> pd.DataFrame:
    """Rows like those of `explain`. These paths are not in the graph, so the model is run again."""
    scorer = saved_model.restore(workspace, run)
    model, task = cast(MiGNN2CDS, scorer.model), scorer.network.task
    heads, tails = scorer.network.nodes[task.head], scorer.network.nodes[task.tail]
    pair = heads.index.tolist().index(head.id), tails.index.tolist().index(tail.id)
    rows = []
    for like_head, like_tail, weight in model.top_instances(scorer.state, *pair):
        names = [head.name, heads["name"].iloc[like_head], tails["name"].iloc[like_tail], tail.name]
        hops = (f"{name} [{verb}] " for name, verb in zip(names, _VERBS, strict=False))
        row = {
            "metapath": "-".join([task.head, task.head, task.tail, task.tail]),
            "nodes": [head.id, heads.index[like_head], tails.index[like_tail], tail.id],
            "names": names,
            "pmids": [],
            "path": "".join(hops) + tail.name,
            "verbs": _VERBS,
            "hop_pmids": [[] for _ in _VERBS],
            "weight": weight,
            "kind": "attended",
            "arms": [],
        }
        rows.append(row)
    return pd.DataFrame(rows)
