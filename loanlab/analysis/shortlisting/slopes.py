"""Regressions within people: each has an intercept of their own, and counts as one observation.

The standard errors are the jackknife's, leaving out one person at a time. Where everyone has the
same predictors, that is exactly a t test on the slopes of each person's own regression, which is
the test of a mixed model with random intercepts and slopes.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from loanlab.core.arrays import Floats


class Slope(NamedTuple):
    n: int
    estimate: float
    se: float
    ci_low: float
    ci_high: float
    p: float


def within_slope(outcome: Floats, predictor: Floats, *controls: Floats) -> Slope | None:
    """The coefficient of `predictor`. All are shaped (people, tasks), with none missing.

    It is None where the data cannot tell it, or could not without some one person.
    """
    people = len(outcome)
    if people < 2:
        return None
    columns = _centered(np.stack([predictor, *controls, outcome], axis=-1))
    own = columns[..., :-1].swapaxes(1, 2) @ columns  # each person's [X'X | X'y]
    total = own.sum(axis=0)
    equations = np.concatenate([total[None], total - own])
    left, right = equations[..., :-1], equations[..., -1:]
    if np.linalg.eigvalsh(left).min() <= 1e-10 * (1 + left.max()):
        return None
    estimate, *without_each = np.linalg.solve(left, right)[:, 0, 0]
    se = np.sqrt((people - 1) * np.var(without_each))
    margin = special.stdtrit(people - 1, 0.975) * se
    # The floor keeps rounding error from passing for an effect when everyone answers alike.
    p = 2 * special.stdtr(people - 1, -abs(estimate) / max(se, 1e-9))
    return Slope(people, *map(float, (estimate, se, estimate - margin, estimate + margin, p)))


def within_correlation(first: Floats, second: Floats) -> float:
    """The correlation of two ratings, (people, tasks), once each person's means are taken off."""
    return float(np.corrcoef(_centered(first).ravel(), _centered(second).ravel())[0, 1])


def _centered(values: Floats) -> Floats:
    return np.asarray(values - values.mean(axis=1, keepdims=True))
