"""Why people leave. Each reaction returns the share of each group that leaves after a period.

A reaction has the same form as a criterion, so it serves as its own matched criterion.
"""

from collections.abc import Callable

import numpy as np

from loanlab.core.arrays import Floats
from loanlab.dynamics.metrics import Outcomes

Reaction = Callable[[Outcomes], Floats]


def error(outcomes: Outcomes) -> Floats:
    return outcomes.error_rate


def rejection(outcomes: Outcomes) -> Floats:
    return 1 - outcomes.selection_rate


def wrongful_rejection(outcomes: Outcomes) -> Floats:
    return np.nan_to_num(1 - outcomes.true_positive_rate)


def defaulting(outcomes: Outcomes) -> Floats:
    return outcomes.defaulted


REACTIONS: dict[str, Reaction] = {
    reaction.__name__: reaction for reaction in (error, rejection, wrongful_rejection, defaulting)
}
