"""The most profitable threshold policy that meets a criterion.

Between two whole depths, a group's profit and the criterion's value are both linear. So in some
best policy one group sits at a whole depth, and the common value is a level that a whole depth
gives. Trying each level is exact, even where the criterion is flat or turns back, as error does.
"""

import numpy as np
from numpy.typing import NDArray

from loanlab.core.arrays import Floats
from loanlab.dynamics.criteria import Criterion
from loanlab.dynamics.metrics import Outcomes
from loanlab.dynamics.population import DynamicsError, Population

DEFAULT_LOSS = 4.0
_DECIMALS = 12  # a smaller difference is rounding error
_TIE = 10.0**-_DECIMALS


def best_policy(
    population: Population, criterion: Criterion, default_loss: float = DEFAULT_LOSS
) -> Outcomes:
    """The outcomes [G, 1] of the policy that earns most from the whole population."""
    shares, repay_rates = population.shares, population.repay_rates
    options = FairOptions(Outcomes.at_every_depth(shares, repay_rates), criterion, default_loss)
    return Outcomes.of_policy(shares, repay_rates, options.best(population.sizes))


class FairOptions:
    """Each (group, level, depth, profit) at which a group reaches one of the criterion's levels.

    Where the criterion is NaN, as a true-positive rate is if no one is qualified, it does not bind.
    """

    def __init__(self, outcomes: Outcomes, criterion: Criterion, default_loss: float) -> None:
        if not 0 <= default_loss < np.inf:
            raise DynamicsError(f"the loss on default must be 0 or more, not {default_loss:g}")
        groups, depths = outcomes.depth.shape
        values = np.broadcast_to(criterion(outcomes), (groups, depths)).round(_DECIMALS).ravel()
        profits = outcomes.profit(default_loss).ravel()
        levels, ranks = np.unique(values, return_inverse=True)
        undefined = np.isnan(values)

        joined = ~(undefined[:-1] | undefined[1:])
        joined[depths - 1 :: depths] = False  # one group's last depth and the next one's first
        starts, crossed = _crossings(ranks, joined)
        along = (levels[crossed] - values[starts]) / (values[starts + 1] - values[starts])
        between = profits[starts] + along * (profits[starts + 1] - profits[starts])

        self._group, whole_depth = np.divmod(np.append(np.arange(values.size), starts), depths)
        self._depth = whole_depth + np.append(np.zeros(values.size), along)
        self._level = np.append(ranks, crossed)
        self._profit = np.append(profits, between)
        self._unbound = np.isnan(levels)[self._level]

        best = np.full(groups * len(levels), -np.inf)
        np.maximum.at(best, self._group * len(levels) + self._level, self._profit)
        self._best = best.reshape(groups, -1)  # each group's most profit at each level
        if undefined.any():  # NaN sorts last
            self._best = np.maximum(self._best, self._best[:, -1:])
        if np.isneginf(self._best).any(axis=0).all():
            raise DynamicsError("no thresholds make this criterion equal across the groups")

    def best(self, weights: Floats) -> Floats:
        """The depths [G, 1] that earn most when groups have these weights. Ties lend less."""
        totals = (self._best * (weights / weights.sum())[:, None]).sum(axis=0)
        level = np.argmax(totals >= totals.max() - _TIE)
        (options,) = np.nonzero((self._level == level) | self._unbound)
        options = options[self._profit[options] >= self._best[self._group[options], level] - _TIE]
        depth = np.full(len(weights), np.inf)
        np.minimum.at(depth, self._group[options], self._depth[options])
        return depth[:, None]


def _crossings(
    ranks: NDArray[np.intp], joined: NDArray[np.bool_]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Each (i, rank) such that the rank lies strictly between ranks[i] and ranks[i + 1]."""
    counts = np.maximum(np.abs(ranks[1:] - ranks[:-1]) - 1, 0) * joined
    starts = np.repeat(np.arange(len(counts)), counts)
    first = np.minimum(ranks[:-1], ranks[1:]) + 1
    return starts, np.arange(len(starts)) + (first - (counts.cumsum() - counts))[starts]
