"""A paragraph for a paper's methods section, from a run's record."""

from typing import Any

from mirlink.core.schema import TASKS, spelled
from mirlink.runs import caveats

_TITLES = {
    "couplemda": "CoupleMDA: Metapath-Induced Structural-Semantic Coupling Network for "
    "miRNA-Disease Association Prediction",
    "gonnmda": "GONNMDA: A Ordered Message Passing GNN Approach for miRNA-Disease Association "
    "Prediction",
    "mignn2cds": "Interpretable multi-instance heterogeneous graph network learning modelling "
    "CircRNA-drug sensitivity association prediction",
}


def paragraph(facts: dict[str, Any]) -> str:
    task, metrics = TASKS[facts["task"]], caveats.headline(facts)
    mrr, auc = metrics["mrr"], metrics["auc"]
    versions = dict.fromkeys(source["version"] for source in facts["sources"])
    basis = next((name for name in _TITLES if facts["model"].startswith(name)), None)
    others = " and ".join(f'"{title}"' for name, title in _TITLES.items() if name != "couplemda")
    model = (
        f'which implements "{_TITLES[basis]}"'
        if basis
        else f'on the graph schema and metapaths of "{_TITLES["couplemda"]}" (mirlink also '
        f"implements {others})"
    )
    return (
        f"Candidate {spelled(task.head)}-{spelled(task.tail)} links were ranked with mirlink "
        f"{facts['versions']['mirlink']} (run {facts['run']}, seed {facts['seed']}, graph "
        f"fingerprint {facts['fingerprint']}), using the model {facts['model']}, {model}. "
        f"The graph was built from: {'; '.join(versions)}. "
        f"{caveats.testing(facts['protocol'])} There the model had a mean reciprocal rank of "
        f"{mrr.ours:.3f} and an AUC of {auc.ours:.3f}, against {mrr.popularity:.3f} and "
        f"{auc.popularity:.3f} for ranking by the number of known links. It was then trained on "
        f"all known links. {caveats.meaning(facts['protocol'])} {caveats.HYPOTHESES}"
    )
