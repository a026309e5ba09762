"""Studies that join outside data to a graph and its ranking."""

import re
import subprocess
import sys
from functools import partial
from itertools import product
from math import comb
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mirlink import studying
from mirlink.core.errors import NotReadyError
from mirlink.cypher import cookbook
from mirlink.graph import browsing
from mirlink.ingest import loading, sources, user_files
from mirlink.runs import train_and_publish
from mirlink.studying import EnrichOptions, ValidateOptions, figures

from support import cohorts
from support.cohorts import fates, row
from support.workspaces import MIRLINK, emptied

DISEASES = ("gout", "asthma", "psoriasis", "sepsis", "obesity", "stroke", "epilepsy", "glioma", "melanoma", "HCC", "AML", "CLL")  # fmt: skip


@pytest.fixture
def save(tmp_path):
    return partial(cohorts.save, tmp_path)


@pytest.fixture(scope="module")
def small(shared_workspace, data, tmp_path_factory):
    """The nth of twelve miRNAs is known for 13 - n diseases, so popularity keeps their order."""
    pairs = [(cohorts.NAMES[m], DISEASES[d]) for m, d in product(range(12), repeat=2) if m + d < 12]
    pairs += [(cohorts.NAMES[0], "lung cancer"), ("miR-34", "gout")]
    path = tmp_path_factory.mktemp("small") / "links.csv"
    pd.DataFrame(pairs, columns=["miRNA", "disease"]).to_csv(path, index=False)
    loading.load_file(emptied(shared_workspace), path, user_files.FileOptions("mirna-disease"))
    train_and_publish.train(shared_workspace, train_and_publish.TrainOptions(model="popularity"))
    return shared_workspace


def test_subtypes_confirm_and_parents_do_not(small, save):
    own = save(
        "miRNA,disease\nmiR-155-5p,NSCLC\nmiR-210,cancer\nmiR-145,Lung Neoplasms\nmmu-miR-143,lung cancer\n"
    )
    found = studying.validate(small, "lung cancer", [own], ValidateOptions(3))
    assert found.table["confirmed"].tolist() == [True, False, False]
    [summary] = found.more["summary"].to_dict("records")
    assert [summary[k] for k in ("share", "popularity_share", "base_rate")] == pytest.approx(
        [1 / 3, 1 / 3, 2 / 12]
    )
    listed = studying.validate(small, "lung cancer", [save("miR-210\n")], ValidateOptions(3))
    assert listed.table["confirmed"].tolist() == [False, True, False]


def test_what_training_knew_of_a_subtype_confirms_nothing(small, save):
    """The first seven miRNAs are known for stroke, a subtype of the disease that is asked for."""
    path = save("miRNA,disease\nmiR-122,cerebrovascular disorders\n")
    loading.load_file(small, path, user_files.FileOptions("mirna-disease", "wider"))
    loading.load_file(
        small,
        save("child,parent\nstroke,cerebrovascular disorders\n"),
        user_files.FileOptions("is-a", "wider"),
    )
    try:
        train_and_publish.train(small, train_and_publish.TrainOptions(model="popularity"))
        own = save("miRNA,disease\nmiR-21,stroke\nmiR-31,stroke\n")
        found = studying.validate(
            small, "cerebrovascular disorders", [own], ValidateOptions(2)
        ).table
    finally:
        sources.remove(small, "wider")
    assert found[["mirna", "confirmed"]].to_numpy().tolist() == [
        ["hsa-mir-31", True],
        ["hsa-mir-96", False],
    ]


def test_a_disease_that_a_source_lacks_is_not_covered(small, cli):
    arguments = (
        "study",
        "validate",
        "--disease",
        "epilepsy",
        "--against",
        "dbDEMC",
        "--top",
        "2",
    )
    assert [found["confirmed"] for found in cli.rows(*arguments)] == [None, None]
    done = cli.run(*arguments)
    assert done.stdout.count("not covered") == 2
    assert "Confirmed" not in done.stderr


def test_a_hidden_diseases_links_reach_no_ranking(small):
    options = ValidateOptions(99, hide=True, model="popularity")
    table = studying.validate(small, "asthma", ["mir2disease"], options).table.set_index("mirna")
    assert table["known"].sum() == 11
    assert table.loc["hsa-mir-21", "rank"] == 1
    # With asthma hidden, the first of these is left with one link, like the other two.
    assert table.loc[[*cohorts.NAMES[10:12], "hsa-mir-34"], "popularity_rank"].tolist() == [
        11,
        11,
        11,
    ]


def test_enrichment_and_its_background(small, cli, save):
    names = ["miR-21-5p", "miR-21-3p", "MIR155", "miR-34", "nonsense", "miR-122"]
    found = studying.enrich(small, names)
    assert row(found, "Leukemia, Myeloid, Acute")["p"] == pytest.approx(1 / comb(12, 2))
    assert fates(found).keys() == {"miR-21-3p", "miR-34", "nonsense", "hsa-mir-122"}
    files = save("\n".join([*names, "miR-182"])), save("\n".join(cohorts.NAMES[:6]))
    best = cli.rows("study", "enrich", files[0], "--background", files[1])[0]
    assert (best["disease"], best["overlap"], best["p"]) == (
        "D015470",
        2,
        pytest.approx(1 / comb(6, 2)),
    )
    assert figures.render(found.figures["enrichment"](), "png").startswith(b"\x89PNG")


def test_known_and_predicted_links_are_never_pooled(small):
    names = cohorts.NAMES[1:4]
    known, predicted = (
        set(
            studying.enrich(small, names, None, EnrichOptions(links))
            .table.explode("mirnas")[["disease", "mirnas"]]
            .itertuples(index=False)
        )
        for links in ("diseases", "predicted")
    )
    assert ("D008175", "hsa-mir-155") in predicted
    assert known
    assert not known & predicted
    with pytest.raises(NotReadyError, match="no mirna-mrna link"):
        studying.enrich(small, names, None, EnrichOptions("genes"))


def test_the_worked_example(workspace, data, cli, tmp_path):
    """Runs the code on the page as it stands, but for a shorter training."""
    page = (Path(__file__).parents[2] / "docs/studies.md").read_text()
    shell, python = (
        re.search(f"```{kind}\n(.*?)```", page, re.DOTALL)[1] for kind in ("sh", "python")
    )
    shell = shell.replace("mirlink train", "mirlink train --model popularity")
    environment = cli.environment | {"PATH": f"{MIRLINK.parent}:{cli.environment['PATH']}"}
    for command in (["sh", "-ec", shell], [sys.executable, "-c", python]):
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr

    # The cookbook needs this graph too, and loading it is the costliest part of either test.
    for title, query, parameters in cookbook.recipes():
        if "popularity would miss" in title:  # Popularity is the model here.
            query = query.replace("> 2 * p.rank", "> 0")
        assert len(browsing.query(workspace, query, parameters)), title
    assert len(cookbook.recipes()) == 9

    changes = pd.read_csv(tmp_path / "expression/table.csv", index_col="mirna")
    in_r = pd.DataFrame(
        {
            "log2fc": [1.821454, 4.606594, -4.312415],
            "p": [2.554391e-52, 2.276510e-100, 1.672259e-82],
        },
        ["hsa-mir-21", "hsa-mir-210", "hsa-mir-486"],
    )
    assert np.allclose(changes.loc[in_r.index, "log2fc"], in_r["log2fc"], atol=1e-4)
    assert np.allclose(np.log(changes.loc[in_r.index, "p"]), np.log(in_r["p"]), rtol=0.005)
    assert changes.loc[["hsa-mir-21", "hsa-mir-486", "hsa-mir-328"], "change"].tolist() == [
        "up",
        "down",
        "uneven",
    ]
    assert changes.loc[changes["known"], "rank"].isna().all()
    assert pd.read_csv(tmp_path / "expression/agreement.csv")["ranking"].tolist() == [
        "model",
        "popularity",
        "chance",
    ]

    shortlist = pd.read_csv(tmp_path / "shortlist.csv")
    assert len(shortlist) >= 5
    assert shortlist["rank"].is_monotonic_increasing
    assert shortlist["log2fc"].abs().min() > 1
    assert shortlist["fdr"].between(0, 1).all()
    assert shortlist["path"].str.endswith("Adenocarcinoma of Lung").all()
    survival_rows = pd.read_csv(tmp_path / "survival/table.csv")
    assert survival_rows["fdr"].min() > survival_rows["p_logrank"].min()

    targets = studying.enrich(
        workspace,
        ["miR-200a", "miR-200b", "miR-200c", "miR-141", "miR-429"],
        None,
        EnrichOptions("genes"),
    )
    assert row(targets, "ZEB1")["overlap"] == 5
    assert row(targets, "ZEB1")["fdr"] < 0.001
