"""Analyses of variance and Tukey's HSD, for `values` in groups."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from loanlab.core.arrays import Floats


class FTest(NamedTuple):
    df1: float
    df2: float
    f: float
    p: float


def one_way(means: pd.DataFrame) -> FTest:
    """The one-way ANOVA of the groups in a result of `means_by`."""
    grand_mean = np.average(means["mean"], weights=means["n"])
    between = (means["n"] * (means["mean"] - grand_mean) ** 2).sum() / (len(means) - 1)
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


def tukey(means: pd.DataFrame) -> pd.DataFrame:
    """Each pair of groups in a result of `means_by`: the second's mean minus the first's."""
    k, (first, second) = len(means), np.triu_indices(len(means), 1)
    names, sizes = means.index.astype(str), means["n"].to_numpy()
    within, df = _within(means)
    difference = means["mean"].to_numpy()[second] - means["mean"].to_numpy()[first]
    se = np.sqrt(within / 2 * (1 / sizes[first] + 1 / sizes[second]))
    margin = _critical_range(k, df) * se
    with np.errstate(divide="ignore", invalid="ignore"):  # if everyone answers alike
        p = studentized_range_tail(abs(difference) / se, k, df)
    ends = {"ci_low": difference - margin, "ci_high": difference + margin}
    pairs = {"group1": names[first], "group2": names[second], "difference": difference}
    return pd.DataFrame(pairs | ends | {"p": p})


def studentized_range_tail(q: Floats, groups: int, df: int) -> Floats:
    """P(range of `groups` normal draws > q s), where df s² is chi-squared with `df` degrees.

    With z as the largest draw, the range exceeds w unless all others lie within w of z. That is
    integrated over z and log s on even grids, which for such smooth integrands is exact to 1e-9.
    scipy gives the same, but integrates afresh for every q, and would nearly double the time
    of `loanlab analyze`.
    """
    lowest, highest = np.log(special.chdtri(df, [1 - 1e-13, 1e-13]) / df) / 2
    log_s = np.arange(lowest, highest, min(0.05, 0.3 / np.sqrt(df)))
    weights = np.exp(df * (log_s - np.expm1(2 * log_s) / 2))
    step = 0.2
    z = np.arange(-8, 10, step)
    below = special.ndtr(z)
    within = below - special.ndtr(z - np.multiply.outer(q, np.exp(log_s))[..., None])
    largest = groups * step * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    exceeds = (below ** (groups - 1) - within ** (groups - 1)) @ largest
    return np.asarray(np.clip(exceeds @ weights / weights.sum(), 0, 1))


def _critical_range(groups: int, df: int) -> float:
    """The studentized range that 5% exceed, by bisection."""
    low, high = 0.0, 100.0
    while high - low > 1e-9:
        middle = (low + high) / 2
        too_low = studentized_range_tail(np.array(middle), groups, df) > 0.05
        low, high = (middle, high) if too_low else (low, middle)
    return high


def _within(means: pd.DataFrame) -> tuple[float, int]:
    """The pooled variance within the groups, and its degrees of freedom."""
    df = int((means["n"] - 1).sum())
    return ((means["n"] - 1) * means["sd"] ** 2).sum() / df, df


def _f_test(effect: float, error: float, df1: float, df2: float) -> FTest:
    with np.errstate(divide="ignore", invalid="ignore"):
        f = float(np.divide(effect, error))
    return FTest(df1, df2, f, float(special.fdtrc(df1, df2, f)))
