"""Timely-MDA's pickle gives its positives, and can run no code."""

import os

import numpy as np
import pytest

from mirlink.core.errors import InputError
from mirlink.loaders.datasets import timely


def test_only_the_positives_are_read(tmp_path):
    periods = {
        period: {"posi": [(f"MI000000{n}", "D001249")], "nega": [("MI0000077", "D001249")]}
        for n, period in enumerate(("train", "val", "test"))
    }
    np.save(tmp_path / "pairs.npy", periods)
    claims = timely.claims(tmp_path / "pairs.npy")
    assert [row.head for row in claims.rows] == ["MI0000000", "MI0000001", "MI0000002"]
    assert claims.origin.tier == "reported"


def test_a_pickle_that_calls_a_function_is_refused(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    np.save(tmp_path / "pairs.npy", {"train": MakesAFolder()})
    with pytest.raises(InputError, match="mkdir"):
        timely.claims(tmp_path / "pairs.npy")
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize("content", [{"train": {}}, [1, 2], "text"])
def test_another_array_is_refused(tmp_path, content):
    np.save(tmp_path / "pairs.npy", content)
    with pytest.raises(InputError, match="not in Timely-MDA's format"):
        timely.claims(tmp_path / "pairs.npy")
