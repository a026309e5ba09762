"""Training a model on a split and testing it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import torch
from numpy.typing import ArrayLike

from mirlink.core.schema import Relation
from mirlink.gnn.eval import metrics
from mirlink.gnn.eval.protocols import Split
from mirlink.gnn.graph import negatives
from mirlink.gnn.graph.links import Links, Mask
from mirlink.gnn.graph.network import Network
from mirlink.gnn.models import Recipe
from mirlink.gnn.models.counting import log_popularity
from mirlink.gnn.models.scorer import Scorer, Scores, tail_prior
from mirlink.gnn.train.loop import Fit, fit

MAX_RANKED_PAIRS = 4_000_000
"""Past this, ranking metrics use a random sample of the tails."""


@dataclass(frozen=True)
class Trial:
    """One model on one split."""

    fit: Fit
    scorer: Scorer
    metrics: dict[str, float]
    """By name. If training has test links under twin names, also as `<metric>_no_twins`."""
    pairs: pd.DataFrame
    """The test pairs: `head`, `tail`, `label`, `score` and `twin`, which a negative takes from its
    positive."""
    standings: pd.DataFrame
    """Each test link's `metrics.standings`, `twin`, and `specific`: top 20 by lift."""


def run_trial(
    recipe: Recipe,
    split: Split,
    task: Relation,
    seed: int,
    device: torch.device,
    leak: bool = False,
) -> Trial:
    """Train and test. Once training has stopped, the validation links join the graph."""
    network = Network.of(split.graph, task, split.train, device, split.forward)
    if leak:
        network = replace(network, leaked=split.known.to(device))
    trained = fit(recipe, network, seed, split.validation)
    seen, test_heads, test_tails = split.seen, split.test.heads.numpy(), split.test.tails.numpy()

    _, *validation = _contrast(Scorer(trained.model, network), split, split.validation, seen, seed)
    threshold = metrics.best_threshold(*validation)
    scorer = Scorer(trained.model, network.with_links({task: seen}))
    (heads, tails), positive, negative = _contrast(scorer, split, split.test, split.known, seed)
    standings = _standings(scorer, split, seed)
    results = metrics.separation(positive, negative, threshold) | metrics.ranking(standings)

    twins = _twins(network, seen, test_heads, test_tails)
    twins &= not twins.all()
    standings["twin"] = _twins(network, seen, standings["head"], standings["tail"]) & twins.any()
    # A negative stands or falls with its positive. A tail linked to every head has none.
    paired = ~split.known.is_full(test_tails) | (split.sampler is negatives.uniform)
    if twins.any():
        honest = standings[~standings["twin"]]
        without = metrics.separation(positive[~twins], negative[~twins[paired]], threshold)
        without |= metrics.ranking(honest)
        results |= {f"{name}_no_twins": value for name, value in without.items()}
        results["twin_share"] = float(twins.mean())
    pairs = pd.DataFrame(
        {
            "head": network.nodes[task.head].index[np.r_[test_heads, heads]],
            "tail": network.nodes[task.tail].index[np.r_[test_tails, tails]],
            "label": np.r_[np.ones(len(positive), int), np.zeros(len(negative), int)],
            "score": np.r_[positive, negative],
            "twin": np.r_[twins, twins[paired]],
        }
    )
    return Trial(trained, scorer, results, pairs, standings)


def summary(rows: pd.DataFrame) -> pd.DataFrame:
    """From a row for each trial to one for each model and protocol: means, and `<metric>_sd`."""
    groups = rows.groupby(["model", "protocol"], sort=False)
    means, deviations = groups.mean(), groups.std().fillna(0).add_suffix("_sd")
    columns = [name for metric in means.columns for name in (metric, f"{metric}_sd")]
    return means.join(deviations)[columns].assign(splits=groups.size()).reset_index()


def _contrast(
    scorer: Scorer, split: Split, links: Links, known: Links, seed: int
) -> tuple[negatives.Pairs, Scores, Scores]:
    """The protocol's negatives, which are the same for every model, and both sets of scores."""
    visible = scorer.network.links
    heads, tails = split.sampler(links, known, visible, np.random.default_rng([seed, 2]))
    all_tails = np.r_[links.tails.numpy(), tails]
    scores = scorer.pairs(np.r_[links.heads.numpy(), heads], all_tails)
    if split.sampler is negatives.uniform:
        scores = scores + tail_prior(visible)[all_tails]
    return (heads, tails), scores[: len(links)], scores[len(links) :]


def _standings(scorer: Scorer, split: Split, seed: int) -> pd.DataFrame:
    tails = np.random.default_rng([seed, 3]).permutation(split.test.tails.unique().numpy())
    tails = np.sort(tails[: max(MAX_RANKED_PAIRS // split.test.shape[0], 1)])
    by_score, by_lift = [], []
    popularity = log_popularity(scorer.network.links).astype(np.float32)[:, None]
    for block in scorer.blocks(tails):
        scores = scorer.columns(block)
        test, known = split.test.columns(block), split.known.columns(block)
        if split.known.symmetric:
            known[block, np.arange(len(block))] = True
        by_score.append(metrics.standings(scores, test, known, block))
        by_lift.append(metrics.standings(scores - popularity, test, known, block))
    specific = metrics.in_top(pd.concat(by_lift, ignore_index=True), metrics.TOP)
    return pd.concat(by_score, ignore_index=True).assign(specific=specific)


def _twins(network: Network, seen: Links, heads: ArrayLike, tails: ArrayLike) -> Mask:
    """Which pairs are among the seen links under other names."""
    ends = (network.nodes[kind] for kind in (network.task.head, network.task.tail))
    head_terms, tail_terms = (pd.factorize(nodes.get("term", nodes.index))[0] for nodes in ends)
    width = len(tail_terms)
    seen_terms = head_terms[seen.heads.numpy()] * width + tail_terms[seen.tails.numpy()]
    return np.isin(
        head_terms[np.asarray(heads)] * width + tail_terms[np.asarray(tails)], seen_terms
    )
