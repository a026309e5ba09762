"""Metapaths in sparse algebra, against listed instances and against hetmatpy, on Zou's graph."""

import tempfile
from collections import defaultdict
from functools import cache, partial
from itertools import accumulate, count
from unittest.mock import patch

import numpy as np
import torch
from scipy.sparse import issparse
from timing import timed, versus
from torch import Tensor
from torch.nn.functional import embedding_bag

from mirlink.core import dwpc, metapaths
from mirlink.core.metapaths import Metapath
from mirlink.gnn import models
from mirlink.gnn.eval import protocols
from mirlink.gnn.eval.protocols import Split
from mirlink.gnn.graph import negatives, walks
from mirlink.gnn.graph.network import Network
from mirlink.gnn.models.metapath_encoder import InstanceEncoder, Means
from mirlink.gnn.models.scorer import Scorer
from mirlink.gnn.sparse import pick, positions
from mirlink.gnn.train.loop import choose_device, fit
from mirlink.loaders.datasets import catalogue
from mirlink.workspace import Workspace

CAP = 1000
_ROUNDS = 7
_SMALL_BATCH = 16_384


def compare(workspace: Workspace, device: str) -> None:
    benchmark = catalogue.benchmark("zou", workspace.data, workspace.resolver)
    split = protocols.paper(benchmark, 0)
    network = partial(Network.of, split.graph, benchmark.task, device=choose_device(device))
    _against_hetmatpy(partial(network, split.known))
    _against_listing(partial(network, split.train), split)


def _against_hetmatpy(fresh_network) -> None:
    from hetmatpy import degree_weight, hetmat
    from hetnetpy import hetnet

    network = fresh_network()
    edges = {relation: held.to(torch.device("cpu")) for relation, held in network.edges.items()}
    letters = {kind: chr(ord("A") + place) for place, kind in enumerate(network.sizes)}
    schema = hetnet.MetaGraph.from_edge_tuples(
        [(r.head, r.tail, "links", "both") for r in edges], letters | {"links": "l"}
    )
    graph = hetnet.Graph(schema)
    for kind, size in network.sizes.items():
        for place in range(size):
            graph.add_node(kind, place)
    for relation, links in edges.items():
        for head, tail in zip(links.heads.tolist(), links.tails.tolist(), strict=True):
            graph.add_edge((relation.head, head), (relation.tail, tail), "links", "both")

    def ours() -> list:
        tails = network.places(network.links.shape[1])
        fresh = unused.pop()  # One that remembers no product.
        return [walks.weighted_counts(fresh, path, tails) for path in paths]

    def theirs(threshold: float) -> list:
        named = (schema.metapath_from_abbrev("l".join(map(letters.get, p.types))) for p in paths)
        return [degree_weight.dwpc(stored, p, dwpc.DAMPING, threshold)[2] for p in named]

    # Both start from adjacency matrices in memory.
    paths, unused = metapaths.COMMON, [fresh_network() for _ in range(_ROUNDS + 1)]
    _ = [held.matrix for fresh in unused for held in fresh.edges.values()]
    with (
        tempfile.TemporaryDirectory() as folder,
        patch.object(hetmat, "read_matrix", cache(hetmat.read_matrix)),
    ):
        stored = hetmat.hetmat_from_graph(graph, f"{folder}/zou.hetmat")
        found, expected = ours(), theirs(1)
        rounds = [
            (timed(ours), min(timed(partial(theirs, threshold)) for threshold in (0.1, 0.7, 1)))
            for _ in range(_ROUNDS)
        ]
    fastest, best = np.min(rounds, axis=0)
    for mine, other in zip(found, expected, strict=True):
        other = other.toarray() if issparse(other) else np.asarray(other)
        np.testing.assert_allclose(mine.to_scipy().toarray(), other, 1e-4, 1e-6)
    versus("13 DWPCs of all pairs, against hetmatpy, with equal values", fastest, best)


class _Listing:
    """Stands in for `InstanceEncoder.encoded`, and encodes instance by instance (eq. 8 and 10).

    The lists are made in a first pass and replayed in the second.
    """

    def __init__(self) -> None:
        self.lists, self.calls = {}, count()

    def rewind(self) -> None:
        self.calls = count()

    def encoded(self, encoder: InstanceEncoder, network: Network, number, vectors, pairs) -> Means:
        path = encoder.paths[number]
        starts, ends = pairs or (network.places(network.sizes[path.types[0]]), None)
        lasting = not pairs and network.task not in path.relations
        if (call := path if lasting else next(self.calls)) not in self.lists:
            self.lists[call] = _instances(network, path, starts, ends)
        joined, owners, sizes, nodes = self.lists[call]
        stack = torch.cat([vectors[kind] for kind in path.types])
        encoded = embedding_bag(nodes, stack, mode="mean") @ encoder.maps[number]
        summed = encoded.new_zeros(len(joined), stack.shape[1]).index_add(0, owners, encoded)
        return Means(joined, summed / sizes[:, None])


def _instances(network: Network, path: Metapath, starts, ends) -> tuple[Tensor, ...]:
    """Up to `CAP` for each start or pair: who has any, whose each is, how many, and their nodes."""
    hops = walks.hops(path)
    if ends is None:
        second = network.matrix(hops[0]).take(starts)
    else:
        second = walks.second_nodes(network, path, starts, ends)
        earlier = second.values.double().cumsum(0) - second.values
        second = second.where(earlier - pick(earlier, pick(second.starts, second.rows)) < CAP)
    owners, places = second.rows, [pick(starts, second.rows), second.columns]
    if ends is None or path.hops == 3:
        third = (
            network.matrix(hops[1]).take(second.columns)
            if ends is None
            else walks.second_nodes(network, walks.rest(path), second.columns, pick(ends, owners))
        )
        if path.types[0] == path.types[2]:
            third = third.where(third.columns != pick(places[0], third.rows))
        owners, *places = [*(pick(p, third.rows) for p in (owners, *places)), third.columns]
    places += [] if ends is None else [pick(ends, owners)]
    joined, owners, sizes = owners.unique_consecutive(return_inverse=True, return_counts=True)
    kept = positions(network.places(len(owners)) - pick(sizes.cumsum(0) - sizes, owners) < CAP)
    offsets = accumulate((network.sizes[kind] for kind in path.types), initial=0)
    nodes = [(pick(p, kept) + offset).int() for p, offset in zip(places, offsets, strict=False)]
    return joined, pick(owners, kept), sizes.clamp(max=CAP), torch.stack(nodes, dim=1)


def _require_same_means(scorer: Scorer, pairs) -> None:
    """Wherever the cap leaves no instance out."""
    network, encoder = scorer.network, scorer.model.pair_branch.instances
    for number in range(len(encoder.paths)):
        listing, given = _Listing(), (network, number, scorer.state.vectors, pairs)
        listed, ours = listing.encoded(encoder, *given), encoder.encoded(*given)
        whole = listing.lists[0][2] < CAP
        torch.testing.assert_close(listed.vectors[whole], ours.vectors[whole], atol=1e-3, rtol=0)


def _against_listing(fresh_network, split: Split) -> None:
    recipe, listing = models.recipe("couplemda:epochs=1"), _Listing()
    everything = np.arange(split.known.shape[1])
    drawn = negatives.same_tail(split.test, split.known, split.train, np.random.default_rng(0))
    held_out = np.r_[split.test.heads, drawn[0]], np.r_[split.test.tails, drawn[1]]

    def all_pairs(scorer: Scorer) -> None:
        for block in scorer.blocks(everything):
            scorer.columns(block)

    def measure() -> dict[str, float]:
        listing.rewind()
        trained = fit(recipe, network := fresh_network(), 0)
        scorer = partial(Scorer, trained.model, network)
        return {
            "a CoupleMDA epoch": trained.history[0].seconds,
            "scoring the test pairs": timed(lambda: scorer().pairs(*held_out)),
            "scoring all pairs": timed(lambda: all_pairs(scorer())),
        }

    _, ours, network = measure(), measure(), fresh_network()
    _require_same_means(Scorer(recipe.build(network), network), (*map(network.tensor, held_out),))
    theirs = defaultdict(list)
    for size in (recipe.model.batch_pairs, _SMALL_BATCH):  # The listing gets the better of two.
        listing.lists.clear()
        with (
            patch.object(InstanceEncoder, "encoded", lambda *given: listing.encoded(*given)),
            patch.object(recipe.model, "batch_pairs", size),
        ):
            for how in ("listing as it goes", "ready lists"):
                theirs[how].append(measure())
    for how, tries in theirs.items():
        for work, seconds in ours.items():
            versus(f"{work}, against {how}", seconds, min(times[work] for times in tries))
