"""The one loop behind all three models: decide, move scores, let people leave and arrive."""

import numpy as np
import pandas as pd

from loanlab.core.arrays import Floats
from loanlab.dynamics.criteria import Criterion
from loanlab.dynamics.metrics import Outcomes, lending_chances, thresholds
from loanlab.dynamics.population import DynamicsError, Population
from loanlab.dynamics.reactions import Reaction
from loanlab.dynamics.scores import ScoreRule
from loanlab.dynamics.solver import DEFAULT_LOSS, FairOptions

MOST_PERIODS = 10_000


def simulate(
    population: Population,
    criterion: Criterion,
    periods: int,
    *,
    reaction: Reaction | None = None,
    score_rule: ScoreRule | None = None,
    default_loss: float = DEFAULT_LOSS,
    rebalance: bool = False,
) -> pd.DataFrame:
    """A row for each group in periods 0 to `periods`: how it starts, and how it is then treated.

    With a `reaction`, size(t + 1) = size(t) − left + arrived. Leavers and newcomers have the scores
    of the group as it then is. With a `score_rule`, earlier loans fade and new ones move scores.
    With `rebalance`, the lender gives each group the same weight, whatever its size.
    """
    if not 1 <= periods <= MOST_PERIODS:
        raise DynamicsError(f"periods must be from 1 to {MOST_PERIODS:,}, not {periods:,}")
    sizes, shares, repay_rates = population.sizes, population.shares, population.repay_rates
    arrived = population.sizes if reaction else np.zeros_like(sizes)
    move = score_rule.mover(population) if score_rule else None
    history = []
    for period in range(periods + 1):
        mean_score = shares @ population.scores
        if score_rule:
            shares = shares + score_rule.fade * (population.shares - shares)
        if score_rule or period == 0:
            every_depth = Outcomes.at_every_depth(shares, repay_rates)
            options = FairOptions(every_depth, criterion, default_loss)
        depth = options.best(np.ones_like(sizes) if rebalance else sizes)
        outcomes = Outcomes.of_policy(shares, repay_rates, depth)
        left = sizes * _leaving_rates(reaction, outcomes) if reaction else np.zeros_like(sizes)
        history.append((sizes, left, mean_score, vars(outcomes)))
        sizes = sizes - left + arrived
        if move:
            borrowers = shares * lending_chances(depth, len(population.scores))
            shares = shares - borrowers + move(borrowers)

    size, leavers, means, fields = zip(*history, strict=True)
    treated = Outcomes(**{name: np.ravel([row[name] for row in fields]) for name in fields[0]})
    return pd.DataFrame(
        {
            "period": np.repeat(np.arange(periods + 1), len(sizes)),
            "group": population.groups * (periods + 1),
            "size": np.ravel(size),
            "share": np.ravel(size / np.sum(size, axis=1, keepdims=True)),
            "mean_score": np.ravel(means),
            "score_change": np.ravel(np.subtract(means, means[0])),
            "threshold": thresholds(treated.depth, population.scores),
            "selection_rate": treated.selection_rate,
            "true_positive_rate": treated.true_positive_rate,
            "false_positive_rate": treated.false_positive_rate,
            "error_rate": treated.error_rate,
            "profit": treated.profit(default_loss),
            "leaving_rate": np.ravel(leavers) / np.ravel(size),
            "left": np.ravel(leavers),
            "arrived": np.tile(arrived, periods + 1),
        }
    )


def _leaving_rates(reaction: Reaction, outcomes: Outcomes) -> Floats:
    rates = np.ravel(reaction(outcomes))
    possible = rates.clip(0, 1)
    if not np.abs(rates - possible).max() < 1e-9:
        raise DynamicsError(f"a reaction must give shares from 0 to 1, but it gave {rates}")
    return possible
