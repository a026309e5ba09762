"""Covariates as the columns of a regression."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def with_covariates(exposure: "pd.Series[bool]", covariates: pd.DataFrame) -> Floats:
    """A row for each sample: the intercept, the covariates and, last, the exposure.

    Numbers are standardised, and text becomes a column for each category but the first. A column
    that the earlier covariates determine, as a patient determines sex, is dropped.
    """
    columns = [np.ones((len(exposure), 1))]
    for _, values in covariates.items():
        if not pd.api.types.is_numeric_dtype(values):
            columns.append(pd.get_dummies(values, drop_first=True).to_numpy(float))
        elif values.nunique() > 1:
            columns.append(((values - values.mean()) / values.std()).to_numpy(float)[:, None])
    basis = np.empty((len(exposure), 0))
    kept = []
    for column in np.hstack(columns).T:
        residual = column - basis @ (basis.T @ column)
        if (length := np.linalg.norm(residual)) > 1e-6:
            basis = np.column_stack([basis, residual / length])
            kept.append(column)
    return np.column_stack([*kept, exposure.to_numpy(float)])


def is_estimable(matrix: Floats) -> bool:
    """Whether the effect of the last column can be told apart from those of the others."""
    others, exposure = matrix[:, :-1], matrix[:, -1]
    return bool(np.linalg.norm(exposure - others @ np.linalg.lstsq(others, exposure)[0]) > 1e-6)
