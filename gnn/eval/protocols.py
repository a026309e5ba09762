"""How known links are split for training, validation and test."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mirlink.core.errors import InputError
from mirlink.core.graph import Benchmark, Graph
from mirlink.core.schema import IS_A
from mirlink.gnn.graph import negatives
from mirlink.gnn.graph.links import Links

MIN_LINKS = 50
_VALIDATION = 0.1
_LATEST = 0.2
_COLD = 0.2

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Split:
    graph: Graph
    """Of this, models get the nodes and every relation but the task."""
    train: Links
    validation: Links
    test: Links
    known: Links
    """Every link of the data, dropped ones too. None of them is used as a negative in testing."""
    sampler: negatives.Sampler = negatives.same_tail
    cut: int | None = None
    """In a temporal split, the PMID from which on everything is held out."""

    @property
    def seen(self) -> Links:
        """The training and validation links, with all their papers from before any cut."""
        return self.known.as_of(self.cut) if self.cut else self.train + self.validation

    @property
    def forward(self) -> bool:
        return self.cut is not None


def paper(benchmark: Benchmark, seed: int) -> Split:
    """The dataset's own test pairs, else a fold, else a random share."""
    links = _links(benchmark)
    random = np.random.default_rng(seed)
    if benchmark.test_pairs is not None:
        edges = benchmark.graph.edges[benchmark.task][["head", "tail"]]
        test = pd.MultiIndex.from_frame(edges).isin(pd.MultiIndex.from_frame(benchmark.test_pairs))
    elif benchmark.folds:
        shuffle, fold = divmod(seed, benchmark.folds)
        test = np.random.default_rng([shuffle, 1]).permutation(len(links)) % benchmark.folds == fold
    else:
        test = _some(np.ones(len(links), bool), round(benchmark.test_share * len(links)), random)
    validation = _some(~test, round(_VALIDATION * len(links)), random)
    sampler = negatives.uniform if benchmark.uniform_negatives else negatives.same_tail
    return replace(_split(benchmark.graph, links, validation, test), sampler=sampler)


def matched(benchmark: Benchmark, seed: int) -> Split:
    return replace(paper(benchmark, seed), sampler=negatives.matched)


def temporal(benchmark: Benchmark, seed: int, undated: bool = True) -> Split:
    """The latest links by first PMID. Every relation is cut at the first of them."""
    links = _links(benchmark)
    dates = np.sort(links.first_pmids[links.first_pmids > 0])
    if len(np.unique(dates)) < MIN_LINKS:
        raise InputError("A temporal split needs links with PMIDs, as the dataset `human` has.")
    cut = int(dates[round((1 - _LATEST) * len(dates))])
    earlier = links.as_of(cut)
    last = int(np.quantile(earlier.first_pmids, 1 - _VALIDATION))
    edges = {
        relation: edges if relation == IS_A else _as_of(edges, cut, undated)
        for relation, edges in benchmark.graph.edges.items()
    }
    graph = replace(benchmark.graph, edges=edges)
    validation, test = earlier[earlier.first_pmids >= last], links[links.first_pmids >= cut]
    return Split(graph, earlier.as_of(last), validation, test, links, cut=cut)


def temporal_dated(benchmark: Benchmark, seed: int) -> Split:
    """Likewise, without the side edges that cite no paper and so may be later than the cut."""
    return temporal(benchmark, seed, undated=False)


def cold_tails(benchmark: Benchmark, seed: int) -> Split:
    links = _links(benchmark)
    return _cold(benchmark, links, benchmark.task.tail, links.tails, seed)


def cold_heads(benchmark: Benchmark, seed: int) -> Split:
    links = _links(benchmark)
    return _cold(benchmark, links, benchmark.task.head, links.heads, seed)


def hidden_node(benchmark: Benchmark, seed: int, tail: str, share: float) -> Split:
    """A share of one tail's links, and with each the same head's links to its subtypes."""
    links, nodes = _links(benchmark), benchmark.graph.nodes[benchmark.task.tail]
    random = np.random.default_rng(seed)
    within = with_subtypes(nodes, nodes.index.tolist().index(tail))[links.tails]
    own = within & (nodes.index[links.tails] == tail)
    if not own.any():
        raise InputError(f"No link is known for {nodes['name'][tail]}, so none can be hidden.")
    test = _some(own, max(round(share * own.sum()), 1), random)
    hidden = within if share == 1 else within & np.isin(links.heads, links.heads[test])
    validation = _some(~within, round(_VALIDATION * (~within).sum()), random)
    return replace(
        _split(benchmark.graph, links, validation, test), train=links[~hidden & ~validation]
    )


def with_subtypes(nodes: pd.DataFrame, position: int) -> Mask:
    """Which nodes are this one, its twins by another name, its subtypes or its family node."""
    terms = nodes.get("term", nodes.index.to_series())
    term = terms.iloc[position]
    if "ancestors" in nodes:
        return np.array([term in ancestors for ancestors in nodes["ancestors"]])
    umbrellas = nodes.get("umbrella", terms)
    return np.asarray((terms == term) | (umbrellas == term) | (terms == umbrellas.iloc[position]))


PROTOCOLS: dict[str, Callable[[Benchmark, int], Split]] = {
    "paper": paper,
    "matched": matched,
    "temporal": temporal,
    "temporal-dated": temporal_dated,
    "cold-disease": cold_tails,
    "cold-mirna": cold_heads,
}


def most_realistic(benchmark: Benchmark) -> str:
    """Users want later discoveries, so the test is temporal wherever most links have dates."""
    dates = _links(benchmark).first_pmids
    return (
        "temporal" if (dates > 0).mean() >= 0.8 and len(np.unique(dates)) > MIN_LINKS else "paper"
    )


def _links(benchmark: Benchmark) -> Links:
    held = len(benchmark.graph.edges.get(benchmark.task, ()))
    if held < MIN_LINKS:
        raise InputError(
            f"The graph has {held} {benchmark.task} links, and learning and testing need at least "
            f"{MIN_LINKS}. Load more first."
        )
    return Links.of(benchmark.graph, benchmark.task)


def _split(graph: Graph, links: Links, validation: Mask, test: Mask) -> Split:
    if not (validation.any() and test.any() and (~validation & ~test).any()):
        raise InputError("The graph has too few links or nodes for this protocol.")
    return Split(graph, links[~validation & ~test], links[validation], links[test], links)


def _some(among: Mask, number: int, random: np.random.Generator) -> Mask:
    chosen = np.zeros_like(among)
    chosen[random.permutation(np.flatnonzero(among))[:number]] = True
    return chosen


def _as_of(edges: pd.DataFrame, cut: int, undated: bool) -> pd.DataFrame:
    kept = edges[[pmids[0] < cut if pmids else undated for pmids in edges["pmids"]]]
    return kept.assign(
        pmids=kept["pmids"].map(lambda pmids: [pmid for pmid in pmids if pmid < cut])
    )


def _cold(
    benchmark: Benchmark, links: Links, kind: str, ends: NDArray[np.int64], seed: int
) -> Split:
    """Hide nodes at random, each with its subtypes, while they fit into a share of the links."""
    order = iter(np.random.default_rng(seed).permutation(np.unique(ends)))

    def hide(share: float, free: Mask) -> Mask:
        hidden = np.zeros(len(links), bool)
        for node in order:
            wider = hidden | (free & with_subtypes(benchmark.graph.nodes[kind], node)[ends])
            if wider.mean() <= share:
                hidden = wider
            if hidden.mean() >= 0.9 * share:
                break
        return hidden

    test = hide(_COLD, np.ones(len(links), bool))
    return _split(benchmark.graph, links, hide(_VALIDATION, ~test), test)
