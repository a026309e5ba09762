"""Metapaths in sparse algebra, against listed instances and against hetmatpy, on Zou's graph."""

import tempfile
from functools import partial
from itertools import count

import numpy as np
import torch
from scipy.sparse import issparse
from timing import report, timed, versus
from torch import Tensor

from mirlink.core import dwpc, metapaths
from mirlink.core.metapaths import Metapath
from mirlink.gnn import models, protocols, walks
from mirlink.gnn.models.metapath_encoder import InstanceEncoder
from mirlink.gnn.network import Network
from mirlink.gnn.scoring import Scorer
from mirlink.gnn.training import choose_device, fit
from mirlink.loaders import datasets
from mirlink.workspace import Workspace

CAP = 1000
_SCORED_TAILS = 40


def compare(workspace: Workspace, device: str) -> None:
    benchmark = datasets.benchmark("zou", workspace.data, workspace.resolver)
    split = protocols.paper(benchmark, 0)
    network = partial(Network.of, split.graph, benchmark.task, device=choose_device(device))
    _against_hetmatpy(partial(network, split.known))
    _against_listing(partial(network, split.train))


def _against_hetmatpy(fresh_network) -> None:
    from hetmatpy import degree_weight, hetmat
    from hetnetpy import hetnet

    network = fresh_network()
    edges = {**network.side, network.task: network.links}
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
        tails = np.arange(network.links.shape[1])
        fresh = unused.pop()  # One with nothing remembered, as hetmatpy has no cache here.
        return [walks.weighted_counts(fresh, path, tails) for path in paths]

    def theirs(threshold: float) -> list:
        named = (schema.metapath_from_abbrev("l".join(map(letters.get, p.types))) for p in paths)
        return [degree_weight.dwpc(stored, p, dwpc.DAMPING, threshold)[2] for p in named]

    paths, unused = metapaths.COMMON, [fresh_network() for _ in range(4)]
    with tempfile.TemporaryDirectory() as folder:
        stored = hetmat.hetmat_from_graph(graph, f"{folder}/zou.hetmat")
        found, fastest = ours(), min(timed(ours) for _ in range(3))
        best = min(
            timed(partial(theirs, threshold)) for threshold in (0.1, 0.7, 1) for _ in range(2)
        )
        expected = theirs(1)
    unlinked = network.links.matrix.toarray() == 0
    for mine, other in zip(found, expected, strict=True):
        other = other.toarray() if issparse(other) else np.asarray(other)
        np.testing.assert_allclose(mine.toarray()[unlinked], other[unlinked], 1e-4, 1e-9)
    versus("13 DWPCs of all pairs, against hetmatpy; equal if unlinked", fastest, best)


class _Listing:
    """Stands in for `InstanceEncoder.forward`, and encodes instance by instance (eq. 8 and 10).

    The lists are made in a first pass and replayed in the second.
    """

    def __init__(self) -> None:
        self.lists, self.calls = {}, count()

    def rewind(self) -> None:
        self.calls = count()

    def encode(
        self, encoder: InstanceEncoder, network: Network, stack: Tensor, pairs=None
    ) -> Tensor:
        kind = encoder.paths[0].types[0]
        starts, ends = pairs or (np.arange(network.sizes[kind]), None)
        if (call := next(self.calls)) not in self.lists:
            self.lists[call] = [_instances(network, path, starts, ends) for path in encoder.paths]
        alone = stack[network.offsets[kind] + starts]
        if pairs:
            alone = (alone + stack[network.offsets[network.task.tail] + ends]) / 2
        means = []
        for (owners, nodes), matrix in zip(self.lists[call], encoder.maps, strict=True):
            encoded = torch.nn.functional.embedding_bag(nodes, stack, mode="mean") @ matrix
            sizes = torch.bincount(owners, minlength=len(starts))[:, None]
            summed = torch.zeros_like(alone).index_add(0, owners, encoded)
            means.append(torch.where(sizes > 0, summed / sizes.clamp(min=1), alone @ matrix))
        return torch.stack(means).relu()


def _instances(network: Network, path: Metapath, starts, ends) -> tuple[Tensor, Tensor]:
    """Up to `CAP` for each start or pair: whose each is, and its nodes' rows in the stack."""
    hops = walks.hops(path)
    if ends is None:
        second = walks.neighbours(network.matrix(hops[0]), starts)
    else:
        second = walks.second_nodes(network, path, starts, ends)
    owners, places = second.pairs, [starts[second.pairs], second.nodes]
    if ends is None or path.hops == 3:
        third = (
            walks.neighbours(network.matrix(hops[1]), second.nodes)
            if ends is None
            else walks.second_nodes(network, walks.rest(path), second.nodes, ends[owners])
        )
        if path.types[0] == path.types[2]:
            third = third.where(third.nodes != places[0][third.pairs])
        owners, places = owners[third.pairs], [*(p[third.pairs] for p in places), third.nodes]
    places += [] if ends is None else [ends[owners]]
    kept = np.arange(len(owners)) - np.searchsorted(owners, owners) < CAP
    rows = [place[kept] + network.offsets[k] for place, k in zip(places, path.types, strict=True)]
    return network.tensor(owners[kept]), network.tensor(np.stack(rows, axis=1).astype(np.int32))


def _against_listing(fresh_network) -> None:
    recipe, listing = models.recipe("couplemda:epochs=1"), _Listing()
    everything = np.arange(fresh_network().links.shape[1])
    tails = np.sort(np.random.default_rng(0).permutation(everything)[:_SCORED_TAILS])

    def measure() -> tuple[float, float]:
        listing.rewind()
        network = fresh_network()
        trained = fit(recipe, network, 0)
        scoring = timed(partial(Scorer(trained.model, network).columns, tails))
        return trained.history[0].seconds, scoring

    _, ours = measure(), measure()
    scorer = Scorer(recipe.build(network := fresh_network()), network)
    seconds = timed(lambda: [scorer.columns(block) for block in scorer.blocks(everything)])
    report("CoupleMDA scoring all pairs", f"{seconds:.1f} s")
    algebra, InstanceEncoder.forward = (
        InstanceEncoder.forward,
        lambda *given: listing.encode(*given),
    )
    try:
        theirs = {"listing as it goes": measure(), "on ready lists": measure()}
    finally:
        InstanceEncoder.forward = algebra
    for how, (epoch, scoring) in theirs.items():
        versus(f"a CoupleMDA epoch, against {how}", ours[0], epoch)
        versus(f"CoupleMDA scoring {_SCORED_TAILS} diseases, against {how}", ours[1], scoring)
