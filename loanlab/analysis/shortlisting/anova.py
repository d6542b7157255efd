"""Analyses of variance and Tukey's HSD, for `values` in groups."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy  # which loads scipy.stats, a slow import, only once it is used

from loanlab.analysis.coefficients import means_by
from loanlab.analysis.least_squares import Floats


class FTest(NamedTuple):
    df1: float
    df2: float
    f: float
    p: float


def group_means(values: "pd.Series[float]", groups: "pd.Series[str]") -> pd.DataFrame:
    return means_by(values, groups).rename(columns={"n": "count"})


def one_way(means: pd.DataFrame) -> FTest:
    """The one-way ANOVA of the groups in a result of `group_means`."""
    grand_mean = np.average(means["mean"], weights=means["count"])
    between = (means["count"] * (means["mean"] - grand_mean) ** 2).sum() / (len(means) - 1)
    within, df = _within(means)
    return _f_test(between, within, len(means) - 1, df)


def repeated_measures(cells: Floats) -> FTest:
    """The ANOVA of means shaped (people, groups), with Greenhouse and Geisser's correction."""
    people = len(cells)
    own = cells - cells.mean(axis=1, keepdims=True)
    covariance = np.cov(own, rowvar=False)
    spread = np.trace(covariance)
    # Epsilon times (groups - 1). Without any spread it is undefined, and the strictest is taken.
    df = spread**2 / (covariance**2).sum() if spread else 1.0
    return _f_test(people * (own.mean(axis=0) ** 2).sum(), spread, df, df * (people - 1))


def tukey(values: "pd.Series[float]", groups: "pd.Series[str]") -> pd.DataFrame:
    """Each pair of groups: the second's mean minus the first's.

    `scipy.stats.tukey_hsd` gives the same, but integrates for each pair twice.
    """
    means = group_means(values, groups)
    k, (first, second) = len(means), np.triu_indices(len(means), 1)
    names, sizes = means.index.astype(str), means["count"].to_numpy()
    within, df = _within(means)
    difference = means["mean"].to_numpy()[second] - means["mean"].to_numpy()[first]
    se = np.sqrt(within / 2 * (1 / sizes[first] + 1 / sizes[second]))
    margin = _critical_range(k, df) * se
    with np.errstate(divide="ignore", invalid="ignore"):  # if everyone answers alike
        p = scipy.stats.studentized_range.sf(abs(difference) / se, k, df)
    ends = {"ci_low": difference - margin, "ci_high": difference + margin}
    pairs = {"group1": names[first], "group2": names[second], "difference": difference}
    return pd.DataFrame(pairs | ends | {"p": p})


@cache
def _critical_range(groups: int, df: int) -> float:
    return float(scipy.stats.studentized_range.ppf(0.95, groups, df))


def _within(means: pd.DataFrame) -> tuple[float, int]:
    """The pooled variance within the groups, and its degrees of freedom."""
    df = int((means["count"] - 1).sum())
    return ((means["count"] - 1) * means["sd"] ** 2).sum() / df, df


def _f_test(effect: float, error: float, df1: float, df2: float) -> FTest:
    with np.errstate(divide="ignore", invalid="ignore"):
        f = float(np.divide(effect, error))
    return FTest(df1, df2, f, float(scipy.special.fdtrc(df1, df2, f)))
