"""Do scores come true? Calibrates on an earlier period of `human`, and checks on the next one."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mirlink.gnn import models
from mirlink.gnn.eval import protocols
from mirlink.gnn.eval.trials import run_trial
from mirlink.gnn.score.calibration import Calibration
from mirlink.gnn.train.loop import choose_device
from mirlink.loaders.datasets import catalogue
from mirlink.workspace import Workspace

BOUNDS = [0, 0.001, 0.01, 0.05, 0.1, 0.2, 0.4, 1]


def main(workspace: Workspace) -> None:
    human = catalogue.benchmark("human", workspace.data, workspace.resolver)
    later = protocols.temporal(human, 0)
    earlier = protocols.temporal(replace(human, graph=later.graph), 0)
    first, second = (
        run_trial(models.recipe(models.DEFAULT), split, human.task, 0, choose_device()).scorer
        for split in (earlier, later)
    )
    calibration, sums = Calibration.fit(first, earlier, 0), []
    for tails in second.blocks(np.arange(later.known.shape[1])):
        open_pairs = ~later.seen.columns(tails)
        scores = calibration.chances(second.columns(tails), later.seen, tails)[open_pairs]
        block = pd.DataFrame(
            {"pairs": 1, "score": scores, "came true": later.test.columns(tails)[open_pairs]}
        )
        sums.append(block.groupby(pd.cut(scores, BOUNDS), observed=False).sum())
    total = pd.concat(sums).groupby(level=0, observed=True).sum()
    print(total[["score", "came true"]].div(total["pairs"], axis=0).assign(pairs=total["pairs"]))


if __name__ == "__main__":
    main(Workspace())
