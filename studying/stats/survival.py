"""Survival in two groups of patients. A cohort has `time`, `event` and `high` for each patient."""

import warnings

import numpy as np
import pandas as pd

from mirlink.core.extras import needing_extra

MIN_GROUP = 3


def split_at_median(patients: pd.DataFrame, levels: "pd.Series[float]") -> pd.DataFrame:
    """The cohort of those with a level. Patients at the median count as low."""
    levels = levels[patients.index].dropna()
    return patients.loc[levels.index, ["time", "event"]].assign(high=levels > levels.median())


def obstacle(cohort: pd.DataFrame) -> str:
    """Why the groups cannot be compared, or an empty string."""
    if min(cohort["high"].sum(), (~cohort["high"]).sum()) < MIN_GROUP:
        return f"fewer than {MIN_GROUP} patients on one side of the median"
    both_at_risk = cohort["time"] <= cohort.groupby("high")["time"].max().min()
    return "" if cohort["event"][both_at_risk].any() else "no event while both groups were followed"


def compare(cohort: pd.DataFrame) -> dict[str, float]:
    """The log-rank test, and Cox's hazard ratio of high to low with its 95% interval."""
    with needing_extra("studies"):
        from statsmodels.duration.hazard_regression import PHReg
        from statsmodels.duration.survfunc import survdiff

    time, event, high = (cohort[name].to_numpy(float) for name in ("time", "event", "high"))
    _, p = survdiff(time, event, high)
    ratio = low = upper = np.nan
    # Unless each group has an event while the other is at risk, the estimate is 0 or infinite.
    if all(event[(high == side) & (time <= time[high != side].max())].any() for side in (0, 1)):
        with warnings.catch_warnings(action="ignore"):
            fit = PHReg(time, high[:, None], event, ties="efron").fit()
        ratio, low, upper = np.exp([fit.params[0], *fit.conf_int()[0]])
    return {"p_logrank": p, "hazard_ratio": ratio, "ci_low": low, "ci_high": upper}


def kaplan_meier(group: pd.DataFrame) -> pd.DataFrame:
    """At each `time`: `at_risk`, `events`, `censored`, `survival` and its 95% log-log band."""
    steps = (
        group.groupby("time").agg(events=("event", "sum"), leaving=("event", "size")).astype(int)
    )
    at_risk = len(group) - steps["leaving"].cumsum() + steps["leaving"]
    survival = (1 - steps["events"] / at_risk).cumprod()
    with np.errstate(divide="ignore", invalid="ignore"):
        greenwood = (steps["events"] / (at_risk * (at_risk - steps["events"]))).cumsum()
        spread = np.exp(1.959964 * np.sqrt(greenwood) / np.abs(np.log(survival)))
    return pd.DataFrame(
        {
            "at_risk": at_risk,
            "events": steps["events"],
            "censored": steps["leaving"] - steps["events"],
            "survival": survival,
            "ci_low": survival**spread,
            "ci_high": survival ** (1 / spread),
        }
    ).reset_index()
