"""Fairness criteria. Each returns the quantity that it holds equal across groups."""

from collections.abc import Callable

import numpy as np

from loanlab.core.arrays import Floats
from loanlab.dynamics.metrics import Outcomes

Criterion = Callable[[Outcomes], Floats]


def none(outcomes: Outcomes) -> Floats:
    return np.zeros_like(outcomes.depth)


def same_threshold(outcomes: Outcomes) -> Floats:
    return outcomes.depth


def demographic_parity(outcomes: Outcomes) -> Floats:
    return outcomes.selection_rate


def equal_opportunity(outcomes: Outcomes) -> Floats:
    return outcomes.true_positive_rate


def equal_false_positive_rate(outcomes: Outcomes) -> Floats:
    return outcomes.false_positive_rate


def equal_loss(outcomes: Outcomes) -> Floats:
    return outcomes.error_rate


CRITERIA: dict[str, Criterion] = {
    "none": none,
    "same_threshold": same_threshold,
    "demographic_parity": demographic_parity,
    "equal_opportunity": equal_opportunity,
    "equal_false_positive_rate": equal_false_positive_rate,
    "equal_loss": equal_loss,
}
