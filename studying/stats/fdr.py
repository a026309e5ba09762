"""Correction for many tests."""

import pandas as pd
from scipy.stats import false_discovery_control


def benjamini_hochberg(p: "pd.Series[float]") -> "pd.Series[float]":
    """Adjust p-values for the false discovery rate. A missing one does not count as a test."""
    adjusted, tested = p.astype(float), p.notna()
    if tested.any():
        adjusted[tested] = false_discovery_control(adjusted[tested])
    return adjusted
