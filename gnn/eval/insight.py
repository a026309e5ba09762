"""A look inside a model, at a sample of its test pairs, as in CoupleMDA's figures 4 and 5."""

import pandas as pd
import torch
from sklearn.manifold import TSNE

from mirlink.gnn.eval.trials import Trial

_OF_EACH_LABEL = 200


def sample(trial: Trial, seed: int) -> pd.DataFrame | None:
    """Test pairs with their t-SNE `x` and `y`, and a column of attention for each metapath.

    None for a model that has no vectors for pairs.
    """
    scorer, network = trial.scorer, trial.scorer.network
    pairs = trial.pairs.sample(frac=1, random_state=seed % 2**32)
    pairs = pairs.groupby("label").head(_OF_EACH_LABEL).reset_index(drop=True)
    tables = network.nodes[network.task.head], network.nodes[network.task.tail]
    heads, tails = (
        nodes.index.get_indexer(pd.Index(pairs[end]))
        for nodes, end in zip(tables, ("head", "tail"), strict=True)
    )
    with torch.no_grad():
        inside = scorer.model.inspect(network, scorer.state, *map(network.tensor, (heads, tails)))
    if inside is None:
        return None
    projection = TSNE(
        perplexity=min(30, len(pairs) / 3), max_iter=400, init="random", random_state=0
    )
    x, y = projection.fit_transform(inside.vectors.cpu().numpy()).T
    names = tables[0]["name"].to_numpy()[heads] + " and " + tables[1]["name"].to_numpy()[tails]
    attention = {path: weights.cpu().numpy() for path, weights in inside.attention.items()}
    return pairs[["label", "score"]].assign(pair=names, x=x, y=y, **attention)
