"""Correction for many tests."""

import pandas as pd
from scipy.stats import false_discovery_control


def benjamini_hochberg(p: "pd.Series[float]") -> "pd.Series[float]":
    """What was not tested stays missing, and does not count as a test."""
    adjusted, tested = p.astype(float), p.notna()
    if tested.any():
        adjusted[tested] = false_discovery_control(adjusted[tested])
    return adjusted
