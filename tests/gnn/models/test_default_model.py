"""The default model's fast paths, each against its slow and obvious twin."""

import numpy as np
import pandas as pd
import pytest
import torch

from mirlink.core import limits
from mirlink.core.schema import MIRNA_DISEASE
from mirlink.gnn import models
from mirlink.gnn.graph import similarity
from mirlink.gnn.models import rivals
from mirlink.gnn.models.evidence import Block, Evidence
from mirlink.gnn.models.likeness import ridge_weights
from mirlink.gnn.models.scorer import Scorer
from mirlink.gnn.train.loop import fit

from support.graphs import random_graph, whole_network


def network_of(size, density=0.2):
    graph = random_graph([MIRNA_DISEASE], 0, size=size, density=density)
    return whole_network(graph, MIRNA_DISEASE)


def test_expected_links_add_up_to_the_degrees():
    network = network_of(60)
    expected = Block(Evidence(network), torch.arange(60), torch.arange(60)).expected
    np.testing.assert_allclose(expected.sum(1), network.links.tail_degrees, rtol=0.02)
    np.testing.assert_allclose(expected.sum(0), network.links.head_degrees, atol=0.5)


def test_ridge_weights_are_those_of_each_regression_without_the_node_itself():
    profiles = torch.randn(7, 20, generator=torch.Generator().manual_seed(0))
    regressors = torch.tensor([5, 0, 2, 3])
    weights = ridge_weights(profiles @ profiles[regressors].T, regressors, 3)
    for node in range(7):
        used = regressors != node
        others = profiles[regressors[used]]
        gram = others @ others.T + 3 * torch.eye(len(others))
        slow = np.zeros(4)
        slow[used] = torch.linalg.solve(gram, others @ profiles[node]).numpy()
        np.testing.assert_allclose(weights[node], slow, atol=1e-5)


@pytest.mark.parametrize("size", [20, 500])
def test_sampled_rivals_stand_for_all_heads_that_are_not_linked(size):
    network, random = network_of(size, 0.05), np.random.default_rng(0)
    links = network.links
    tails = np.unique(links.tails[::3])[:4]
    hide = (np.arange(len(links)) % 3 == 0) & np.isin(links.tails, tails)
    visible, hidden = links[~hide], links[hide]
    values, sums = torch.as_tensor(random.random(size)), []
    for _ in range(150):
        contest = rivals.draw(network, visible, hidden, random)
        sums.append((values[contest.heads[contest.rivals]] * contest.stands_for).sum(dim=1).numpy())
    np.testing.assert_allclose(
        np.mean(sums, axis=0), values.numpy() @ ~links.columns(tails), rtol=0.04
    )
    assert hidden.contains(contest.heads[contest.winners].numpy().copy(), tails[contest.won]).all()
    assert len(contest.won) == len(hidden)


def test_the_training_loss_is_the_validation_score_when_every_rival_is_sampled():
    whole = network_of(30)
    hide = np.arange(len(whole.links)) % 5 == 0
    network, hidden = whole.showing(whole.tensor(~hide)), whole.links[hide]
    assert network.links.tail_degrees.all()
    model = fit(models.recipe("mirlink:epochs=1,seeds=1"), network, 0).model
    model.resample.fill_(1)
    with torch.no_grad():
        state = model.encode(network)
        contest = rivals.draw(network, network.links, hidden, np.random.default_rng(0))
        loss = model.contest_loss(contest, network, state)
        assert -float(loss) == pytest.approx(model.merit(network, state, hidden), abs=1e-4)


@pytest.mark.parametrize("landmarks", [1, 8, 1000])
def test_a_head_is_never_its_own_neighbour(landmarks, monkeypatch):
    monkeypatch.setattr(limits, "_LANDMARKS", landmarks)
    network = network_of(12, 0.4)
    scorer = Scorer(fit(models.recipe("mirlink:epochs=1,steps=2"), network, 0).model, network)
    neighbours = scorer.state.likeness.landmarks[scorer.state.around.places].numpy()
    assert neighbours.shape == (12, min(landmarks, 12) - 1)
    assert (neighbours != np.arange(12)[:, None]).all()
    assert np.isfinite(scorer.columns(np.arange(12))).all()


def test_namesakes_share_a_number_and_a_prefix():
    network = network_of(5, 0.5)
    terms = ["hsa-mir-29a", "hsa-mir-29", "hsa-mir-296", "hsa-let-7a", "hsa-mir-7"]
    network.nodes["mirna"] = pd.DataFrame({"term": terms}, network.nodes["mirna"].index)
    expected = np.eye(5)
    expected[0, 1] = expected[1, 0] = 1
    np.testing.assert_array_equal(similarity.namesake(network, "mirna"), expected)
