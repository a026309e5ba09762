"""The manual's worked example, and enrichment, on the demo's graph and model."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd

from mirlink import studying
from mirlink.studying import EnrichOptions

from support.cohorts import row
from support.workspaces import MIRLINK, Command


def test_the_worked_example(human, tmp_path):
    page = (Path(__file__).parents[2] / "docs/studies.md").read_text()
    shell = re.search("```sh\n(.*?)```", page, re.DOTALL)[1]
    environment = Command(human.settings.home).environment
    environment["PATH"] = f"{MIRLINK.parent}:{environment['PATH']}"
    done = subprocess.run(
        ["sh", "-ec", shell], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr

    changes = pd.read_csv(tmp_path / "expression/table.csv", index_col="mirna")
    in_r = pd.DataFrame(
        {
            "log2fc": [1.818886, 4.620307, -4.298899],
            "p": [4.576911e-52, 4.033960e-101, 5.980167e-82],
        },
        ["hsa-mir-21", "hsa-mir-210", "hsa-mir-486"],
    )
    assert np.allclose(changes.loc[in_r.index, "log2fc"], in_r["log2fc"], atol=1e-4)
    assert np.allclose(np.log(changes.loc[in_r.index, "p"]), np.log(in_r["p"]), rtol=0.005)
    calls = changes.loc[["hsa-mir-21", "hsa-mir-486", "hsa-mir-328"], "change"]
    assert calls.tolist() == ["up", "down", "uneven"]
    assert changes.loc[changes["known"].eq(True), "rank"].isna().all()
    agreement = pd.read_csv(tmp_path / "expression/agreement.csv")
    assert agreement["ranking"].tolist() == ["model", "popularity", "chance"]
    assert re.search(r"end in 20\d\d", (tmp_path / "expression/notes.txt").read_text())

    survival = pd.read_csv(tmp_path / "survival/table.csv")
    assert survival["rank"].is_monotonic_increasing
    assert survival["fdr"].min() > survival["p_logrank"].min()


def test_a_trained_source_confirms_nothing_and_a_reported_one_can(human):
    found = studying.validate(human, "breast cancer", ["mircancer", "dbdemc"])
    assert found.more["sources"]["counted"].tolist() == [False, True]
    assert set(found.table["sources"].explode().dropna()) == {"dbDEMC"}


def test_the_mir200_family_points_to_zeb1_and_its_passengers_do_not(human):
    family = ["miR-200a", "miR-200b", "miR-200c", "miR-141"]
    genes, guides, passengers = (
        studying.enrich(human, [name + arm for name in family], None, EnrichOptions("genes"))
        for arm in ("", "-3p", "-5p")
    )
    assert row(genes, "ZEB1")["overlap"] == row(guides, "ZEB1")["overlap"] == 4
    assert row(guides, "ZEB1")["fdr"] < 0.001
    assert passengers.table.set_index("name")["overlap"].get("ZEB1", 0) <= 1
