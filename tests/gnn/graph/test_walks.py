"""The sparse algebra, held against instances listed one by one."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from mirlink.core import metapaths
from mirlink.core.schema import BIOLOGICAL, IS_A, MIRNA_DISEASE, Relation
from mirlink.gnn import models
from mirlink.gnn.graph import walks
from mirlink.gnn.models import couplemda, metapath_encoder
from mirlink.gnn.score import attribution

from support.graphs import BruteForce, random_graph, whole_network

BIOMEDICAL = [MIRNA_DISEASE, *BIOLOGICAL, IS_A]
ONE_TYPE = [Relation("bought", "item", "item"), Relation("viewed", "item", "item")]
graphs = st.tuples(
    st.sampled_from([BIOMEDICAL, ONE_TYPE]), st.integers(0, 10**6), st.floats(0.1, 0.8)
)


def setting(relations, seed, density):
    graph = random_graph(relations, seed, density=density)
    network = whole_network(graph, relations[0])
    torch.manual_seed(seed)
    heads, tails = (~torch.eye(5, dtype=bool)).nonzero().T
    return (
        BruteForce(graph),
        network,
        {kind: torch.randn(5, 3) for kind in graph.nodes},
        heads,
        tails,
    )


def listed_mean(vectors, instances):
    return torch.stack(
        [torch.stack([vectors[node] for node in path]).mean(0) for path in instances]
    ).mean(0)


def assert_means_of(listed, means, vectors):
    by_id = {f"{kind}{n}": x for kind, table in vectors.items() for n, x in enumerate(table)}
    assert means.joined.tolist() == [n for n, instances in enumerate(listed) if instances]
    for instances, mean in zip(filter(None, listed), means.vectors, strict=True):
        assert torch.allclose(mean, listed_mean(by_id, instances), atol=1e-5), instances


@settings(max_examples=20)
@given(graphs)
def test_pair_means_are_the_means_of_listed_instances(case):
    slow, network, vectors, heads, tails = setting(*case)
    for path in metapath_encoder.common(network):
        pairs = zip(heads, tails, strict=True)
        listed = [
            slow.instances(path, f"{path.types[0]}{h}", f"{path.types[-1]}{t}") for h, t in pairs
        ]
        assert_means_of(
            listed, metapath_encoder.pair_means(network, path, vectors, (heads, tails)), vectors
        )


@settings(max_examples=20)
@given(graphs)
def test_node_means_are_the_means_of_listed_instances(case):
    slow, network, vectors, _, _ = setting(*case)
    for kind in (network.task.head, network.task.tail):
        for path in metapath_encoder.node_specific(network, kind):
            listed = [slow.instances(path, start) for start in network.nodes[kind].index]
            assert_means_of(listed, metapath_encoder.node_means(network, path, vectors), vectors)


@settings(max_examples=10)
@given(graphs)
def test_instances_for_attention_are_real_ones(case):
    slow, network, _, heads, tails = setting(*case)
    own = metapath_encoder.node_specific(network, network.task.head)
    for path, ends in [
        *((p, tails) for p in metapath_encoder.common(network)),
        *((p, None) for p in own),
    ]:
        joined, nodes = walks.sampled_instances(network, path, heads, ends, 3)
        drawn = dict(zip(joined.tolist(), torch.stack(nodes, dim=2).tolist(), strict=True))
        for pair, head in enumerate(heads):
            end = None if ends is None else f"{path.types[-1]}{ends[pair]}"
            real = slow.instances(path, f"{path.types[0]}{head}", end)
            named = {tuple(map("{}{}".format, path.types, row)) for row in drawn.get(pair, [])}
            assert named <= set(real)
            assert bool(named) == bool(real)


@settings(max_examples=10)
@given(st.integers(0, 10**6))
def test_weighted_counts_are_sums_over_instances(seed):
    slow, network, *_ = setting(BIOMEDICAL, seed, 0.4)
    tails = torch.tensor([4, 0, 1])
    for path in metapaths.derive("mirna", "disease", (2, 3), BIOMEDICAL):
        counts = walks.weighted_counts(network, path, tails).dense()
        for head, column in np.ndindex(5, 3):
            instances = slow.instances(path, f"mirna{head}", f"disease{tails[column]}")
            assert counts[head, column] == pytest.approx(
                sum(slow.dwpc(path, i) for i in instances), abs=1e-6
            )


def test_zous_schema_gives_the_papers_metapaths():
    network = whole_network(random_graph([MIRNA_DISEASE, *BIOLOGICAL], 0), MIRNA_DISEASE)
    own = [
        p for kind in ("mirna", "disease") for p in metapath_encoder.node_specific(network, kind)
    ]
    assert (set(own), len(own)) == (set(metapaths.NODE_SPECIFIC), 12)
    assert len(metapath_encoder.common(network)) == 13


def test_couplemda_follows_the_papers_equations_written_out(monkeypatch):
    monkeypatch.setattr(couplemda, "_CACHED_PAIRS", 7)
    relations = [MIRNA_DISEASE, *BIOLOGICAL]
    graph = random_graph(relations, 3)
    slow, network = BruteForce(graph), whole_network(graph, MIRNA_DISEASE)
    torch.manual_seed(0)
    model = (
        models.recipe("couplemda:width=8,key_width=4").build(network).eval().requires_grad_(False)
    )
    for ids in model.inputs.of_ids.values():
        ids.normal_()
    inputs = model.inputs(network)
    h0 = {
        key: x
        for kind in inputs
        for key, x in zip(graph.nodes[kind].index, inputs[kind], strict=True)
    }

    def pre_encoded(kind, node):  # Eq. 7
        total = model.pre_encoder.own(h0[node])
        for hop in network.hops:
            if hop.start == kind and (others := slow.neighbours[hop.relation, node]):
                weight = model.pre_encoder.relations.convs[hop.edge_type].lin_l.weight
                total = total + sum(weight @ h0[other] for other in others) / len(others)
        return torch.nn.functional.elu(total)

    h = {
        node: pre_encoded(kind, node) for kind, nodes in graph.nodes.items() for node in nodes.index
    }

    def encoded(branch, *ends):
        by_path = []
        for path, weight in zip(branch.instances.paths, branch.instances.maps, strict=True):
            instances = [
                listed_mean(h, [i]) @ weight for i in slow.instances(path, *ends) or [ends]
            ]  # Eq. 8
            by_path.append(torch.stack(instances).mean(0).relu())  # Eq. 10
        by_path, layer = torch.stack(by_path), branch.attention
        x = layer.squash(by_path).tanh()
        attention = (layer.query(x) @ layer.key(x).T / 4**0.5).softmax(dim=1)
        return (layer.weigh(attention @ layer.value(x)) * by_path).sum(0)  # Eq. 11

    scores = model.grid(network, model.encode(network), torch.arange(5), torch.arange(5))
    for head, tail in np.ndindex(5, 5):
        u, v = f"mirna{head}", f"disease{tail}"
        product = encoded(model.head_branch, u) * encoded(model.tail_branch, v)
        y = model.f(
            model.f1(product) + model.beta * model.f2(encoded(model.pair_branch, u, v))
        )  # Eq. 12
        assert scores[head, tail].item() == pytest.approx(y.item(), abs=1e-4)


@given(st.integers(0, 10**6), st.booleans())
def test_permutation_keeps_degrees_and_repeats_no_edge(seed, symmetric):
    random = np.random.default_rng(seed)
    linked = random.random((30, 30)) < 0.15
    heads, tails = np.nonzero(np.triu(linked, 1) if symmetric else linked)
    new = attribution.swapped(heads, tails, symmetric, random)
    assert sorted(new) == sorted(tails)
    pairs = {frozenset(pair) if symmetric else pair for pair in zip(heads, new, strict=True)}
    assert len(pairs) == len(heads)
    assert all(len(pair) == 2 for pair in pairs)
    assert (new != tails).mean() > 0.6
