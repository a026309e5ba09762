"""Numbers as spreadsheets in any country write them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mirlink.core.errors import InputError
from mirlink.loaders.tables import numbers


@pytest.mark.parametrize(
    ("cells", "meant"),
    [
        (["1,234", "0,5", "NA"], [1.234, 0.5, np.nan]),
        (["1,234", "1,234.5", "−2"], [1234, 1234.5, -2]),
        (["-1,76", "5.02e-42", "[Not Available]"], [-1.76, 5.02e-42, np.nan]),
        (["31.5", "Undet.", "No Ct", ">40"], [31.5, np.nan, np.nan, np.nan]),
        (["1,234", "567"], "decimal or thousands"),
        (["1,234", "0,5", "0.5"], "decimal or thousands"),
        (["1", "about 2"], "line 1, x: 'about 2' is not a number"),
    ],
)
def test_numbers(cells, meant):
    frame = pd.DataFrame({"x": cells}).rename_axis("line")
    if isinstance(meant, str):
        with pytest.raises(InputError, match=meant):
            numbers.parse(frame, Path("file"))
    else:
        assert numbers.parse(frame, Path("file"))["x"].tolist() == pytest.approx(meant, nan_ok=True)
