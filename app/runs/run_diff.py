"""What changed between two runs' top lists."""

import pandas as pd

from mirlink.core.errors import InputError
from mirlink.core.messages import Parameter
from mirlink.core.results import Result
from mirlink.core.schema import TOP_FOR_TAIL
from mirlink.cypher import store
from mirlink.graph import export, lookup
from mirlink.runs import caveats, saved_runs
from mirlink.runs.run_folder import Run
from mirlink.workspace import Workspace

KINDS = ("confirmed", "entered", "left")


def diff(
    workspace: Workspace, before: str, after: str, top: int = 20, only: str | None = None
) -> Result:
    """A row for each pair that entered or left a top list, with its rank in both runs.

    A pair that `before` listed and that the graph now knows is `confirmed`, and has the `pmids`
    that report it. It compares each disease or drug that has a known link, or `only` one.
    """
    if not 1 <= top <= TOP_FOR_TAIL:
        raise InputError(Parameter("top"), f" must be from 1 to {TOP_FOR_TAIL}.")
    old, new = saved_runs.existing(workspace, before), saved_runs.existing(workspace, after)
    records = old.record(), new.record()
    task = records[0].relation
    if records[1].relation != task:
        raise InputError(f"{before} and {after} predict different relations.")
    graph = export.to_graph(workspace, [task.name])
    if task not in graph.edges:
        raise InputError(f"The graph no longer has any {task} link.")
    known = graph.edges[task]
    if only:
        tail = lookup.find(workspace, only, [task.tail]).id
        tables = [run.table("scores", tail=tail) for run in (old, new)]
    else:
        tables = [_top_lists(run, known["tail"].unique().tolist(), top) for run in (old, new)]
    ranks = [t[["head", "tail", "rank"]].astype({"head": "str", "tail": "str"}) for t in tables]
    rows = ranks[0].merge(ranks[1], "outer", ["head", "tail"], suffixes=("_before", "_after"))
    rows = rows.merge(known, "left", ["head", "tail"])
    was, is_now = rows["rank_before"] <= top, rows["rank_after"] <= top
    rows["change"] = pd.Series(None, rows.index, object).case_when(
        list(zip([was & rows["pmids"].notna(), ~was & is_now, was & ~is_now], KINDS, strict=True))
    )
    rows = rows.dropna(subset="change").assign(open=lambda table: table["change"] != "confirmed")
    rows = rows.sort_values(["open", "tail", "change", "rank_after", "rank_before"])
    names = {
        f"{kind}_name": rows[end].map(graph.nodes[kind]["name"]).fillna(rows[end])
        for end, kind in (("head", task.head), ("tail", task.tail))
    }
    table = {"change": rows["change"], task.head: rows["head"], task.tail: rows["tail"], **names}
    table |= {name: rows[name].astype("Int64") for name in ("rank_before", "rank_after")}
    table["pmids"] = rows["pmids"].map(lambda cited: cited if isinstance(cited, list) else [])
    counts = ", ".join(f"{(rows['change'] == kind).sum():,} {kind}" for kind in KINDS)
    year = workspace.database.read(lambda transaction: store.last_year(transaction, task))
    end = f" The sources that confirm a pair end in {year}." * bool(year)
    notes = [f"{counts}.{end}", *caveats.on_comparing(records)]
    return Result(pd.DataFrame(table).reset_index(drop=True), notes)


def _top_lists(run: Run, tails: list[str], top: int) -> pd.DataFrame:
    """At least the `top` places of each tail. The shortlist is far quicker to read than all scores,
    but has only a few places for a tail that had no known link at the time."""
    rows = run.table("shortlist", ("tail", "in", tails))
    places = rows["tail"][rows["rank"] <= top].value_counts()
    short = [tail for tail in tails if places.get(tail, 0) < top]
    if not short:
        return rows
    more = run.table("scores", ("tail", "in", short), ("rank", "<=", TOP_FOR_TAIL))
    return pd.concat([rows, more]).drop_duplicates(["head", "tail"])
