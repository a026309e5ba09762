"""Why a pair is predicted: the paths that carry its score."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from math import nan
from typing import Any, cast

import numpy as np
import pandas as pd
from scipy.special import gammaincc

from mirlink.core import dwpc
from mirlink.core.errors import InputError, NotReadyError
from mirlink.core.metapaths import Metapath
from mirlink.core.node import Node
from mirlink.core.results import Result
from mirlink.core.run_record import RunRecord
from mirlink.core.schema import Relation, task_of
from mirlink.cypher import nodes, paths
from mirlink.cypher.database import Transaction
from mirlink.cypher.paths import Ends, Instance, Survey, Total
from mirlink.cypher.predicted import live_run
from mirlink.graph import browsing, lookup
from mirlink.runs import predictions, saved_runs
from mirlink.runs.run_folder import Run
from mirlink.workspace import Workspace

log = logging.getLogger(__name__)


def kinds(task: Relation) -> tuple[str, str, str]:
    """Of paths: those that use no link of the predicted kind, those that use one, and the rest."""
    return "biological", f"related {task.tail}", "similar profile"


@dataclass(frozen=True)
class Explanation(Result):
    """The table has a row for each instance. Its `weight` is its share of its metapath's."""

    head: Node
    tail: Node
    evidence: pd.DataFrame
    """Each report of the link, if it is a known one."""
    run: RunRecord | None
    prediction: dict[Any, Any] | None
    """The pair's row of the run's scores, if it has one."""
    metapaths: pd.DataFrame
    """Those with any instance: `count`, `dwpc`, its `p`, and its `weight` in the logit."""
    instances: list[Instance]
    matching: int
    """How many paths there are of the kind asked for, shown or not."""

    @property
    def verdict(self) -> str:
        """The pair's standing, in a sentence or two."""
        text = f"{self.head.name} and {self.tail.name}: "
        if len(self.evidence):
            text += "a known link, so it has no score."
        elif row := self.prediction:
            text += f"score {row['score']:.3g}, rank {row['rank']} "
            text += f"(by popularity, {row['popularity_rank']})."
        else:
            text += "no published run has scored it."
        return f"{text} {self.caveat}".rstrip()

    @property
    def caveat(self) -> str:
        """A sentence, if the paths that would matter most are missing."""
        if self.metapaths.empty:
            return "No path joins them, so any score rests on popularity and similarity."
        return (
            "" if "biological" in set(self.metapaths["kind"]) else "No biological path joins them."
        )


def explain(
    workspace: Workspace,
    first: str,
    second: str,
    limit: int = 5,
    metapath: str | None = None,
    through: str | None = None,
) -> Explanation:
    """Up to `limit` paths of each of the `kinds`, the heaviest first.

    `metapath` and `through` narrow the paths; the table of metapaths stays whole. With no published
    run there are still paths, but no weights and no p-values.
    """
    browsing.require_limit(limit)
    task, head, tail = _pair(workspace, first, second)
    ends, metapaths = Ends(head, tail), dwpc.explaining(task)
    wanted = [Metapath.parse(metapath)] if metapath else metapaths
    if wanted[0] not in metapaths:
        raise InputError(f"Choose a metapath from: {', '.join(map(str, metapaths))}.")
    narrowed = Ends(head, tail, tuple(lookup.find_all(workspace, through))) if through else None

    def work(
        transaction: Transaction,
    ) -> tuple[RunRecord | None, pd.DataFrame, dict[Metapath, Survey], list[Survey]]:
        surveys = {path: paths.survey(transaction, path, ends, limit) for path in metapaths}
        joined = {path: survey for path, survey in surveys.items() if survey.total.instances}
        shown = [
            paths.survey(transaction, path, narrowed, limit) if narrowed else joined[path]
            for path in wanted
            if path in joined
        ]
        evidence = nodes.evidence(transaction, task, head, tail)
        live = live_run(transaction, task)
        return live.record if live else None, evidence, joined, shown

    live, evidence, joined, shown = workspace.database.read(work)
    run = saved_runs.named(workspace, live.run) if live else None
    totals = {path: survey.total for path, survey in joined.items()}
    summary = _metapath_table(totals, task, live.metapath_weights if live else {}, run)
    found = [instance for survey in shown for instance in survey.heaviest]
    table = _path_table(found, summary, task, limit)
    instances = [found[place] for place in table.index]
    prediction = None
    if live and run and evidence.empty:
        scored = run.table("scores", tail=tail.id, head=head.id)
        scored = workspace.database.read(
            lambda t: predictions.candidates(workspace, t, task, scored)
        )
        prediction = next(iter(scored.to_dict("records")), None)
        if live.model.startswith("mignn2cds") and not (metapath or through):
            table = pd.concat([_attended_paths(workspace, run, head, tail), table])
    table = table.reset_index(drop=True)
    summary.attrs["cypher"] = [survey.statement for survey in joined.values()]
    table.attrs["cypher"] = [survey.statement for survey in shown]
    matching = sum(survey.total.instances for survey in shown)
    return Explanation(
        table, [], head, tail, evidence, live, prediction, summary, instances, matching
    )


def _metapath_table(
    totals: Mapping[Metapath, Total],
    task: Relation,
    weights: Mapping[str, float],
    run: Run | None,
) -> pd.DataFrame:
    null = run.table("null") if run else None
    rows = [
        (
            str(path),
            kinds(task)[min(path.relations.count(task), 2)],
            total.instances,
            total.dwpc,
            p_value(null, path, total) if null is not None and str(path) in weights else nan,
            weights.get(str(path), nan) * dwpc.strength(total.dwpc).item(),
        )
        for path, total in totals.items()
    ]
    table = pd.DataFrame(rows, columns=["metapath", "kind", "count", "dwpc", "p", "weight"])
    return table.sort_values("weight", ascending=False, kind="stable", ignore_index=True)


def _path_table(
    found: list[Instance], summary: pd.DataFrame, task: Relation, limit: int
) -> pd.DataFrame:
    """Indexed by place in `found`."""
    table = browsing.path_table(found).assign(dwpc=[instance.dwpc for instance in found])
    whole = summary.set_index("metapath").reindex(table["metapath"]).set_axis(table.index)
    table = table.assign(
        weight=whole["weight"] * table["dwpc"] / whole["dwpc"],
        kind=pd.Categorical(whole["kind"], kinds(task)),
        metapath_weight=whole["weight"],
        p=whole["p"],
    )
    table = table.sort_values(["kind", "weight", "dwpc"], ascending=[True, False, False])
    return table.groupby("kind", observed=True).head(limit)


def _pair(workspace: Workspace, first: str, second: str) -> tuple[Relation, Node, Node]:
    one = lookup.find(workspace, first, browsing.PREDICTED_TYPES)
    task = task_of(one.type)
    if one.type == task.head:
        return task, one, lookup.find(workspace, second, [task.tail])
    return task, lookup.find(workspace, second, [task.head]), one


def p_value(null: pd.DataFrame, metapath: Metapath, total: Total) -> float:
    """The chance of so high a DWPC between nodes of these degrees in a permuted graph.

    As in Hetionet, the null is the share of pairs with any path times a gamma fitted to theirs.
    """
    head_group, tail_group = dwpc.degree_group([total.start_degree, total.end_degree])
    rows = null[null["metapath"] == str(metapath)]
    groups = rows[["head_group", "tail_group"]].to_numpy()
    distance = np.abs(groups - [head_group, tail_group]).sum(axis=1)
    sums = rows[["pairs", "nonzero", "total", "squares"]].to_numpy()
    pairs, nonzero, summed, squares = sums[distance == distance.min(initial=10**9)].sum(axis=0)
    any_path = float((nonzero + 1) / (pairs + 1))
    variance = (squares - summed**2 / nonzero) / (nonzero - 1) if nonzero > 2 else 0
    if variance <= 1e-6 * squares / max(nonzero, 1):
        return any_path
    mean = summed / nonzero
    return any_path * float(gammaincc(mean**2 / variance, total.dwpc * mean / variance))


def _attended_paths(workspace: Workspace, run: Run, head: Node, tail: Node) -> pd.DataFrame:
    """MiGNN2CDS's own explanation. Its instances are not in the graph, so the model is rerun."""
    from mirlink.gnn.models.mignn2cds import MiGNN2CDS
    from mirlink.runs.saved_model import restore

    try:
        scorer = restore(workspace, run)
    except NotReadyError as error:
        log.warning("%s Until then, the model's own attention is left out.", error)
        return pd.DataFrame()
    model, task = cast(MiGNN2CDS, scorer.model), scorer.network.task
    heads, tails = scorer.network.nodes[task.head], scorer.network.nodes[task.tail]
    pair = heads.index.tolist().index(head.id), tails.index.tolist().index(tail.id)
    rows: list[tuple[object, ...]] = []
    for like_head, like_tail, weight in model.top_instances(scorer.state, *pair):
        ids = [head.id, heads.index[like_head], tails.index[like_tail], tail.id]
        names = [head.name, heads["name"].iloc[like_head], tails["name"].iloc[like_tail], tail.name]
        metapath = "-".join([task.head, task.head, task.tail, task.tail])
        rows.append((metapath, ids, names, [], " > ".join(names), weight, "attended"))
    return pd.DataFrame(
        rows, columns=["metapath", "nodes", "names", "pmids", "path", "weight", "kind"]
    )
