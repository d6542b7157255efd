"""Optimal play, for someone who knows the chances and wants the most coins on average."""

import numpy as np

from loanlab.core.arrays import Floats, Integers
from loanlab.core.errors import LoanlabError
from loanlab.loan.game import ACTIONS, APPLY, Game, Strategy
from loanlab.loan.rules import LEVELS

HIGHEST_DISCOUNT = 0.9999
TIE = 1e-9


def action_values(game: Game, discount: float | None = None) -> Floats:
    """The coins that each action is worth if later play is best; shape (rounds, LEVELS, actions).

    Q(level, action) = reward + discount × Σ chance(next level) × V(next level), and V = max Q.
    Without a discount, that step is taken once for each optional round, from the last: the exact
    solution. With one, it is repeated until V settles, as in the paper, so all rounds are alike.
    """
    worth = np.empty((game.optional_rounds, LEVELS, len(ACTIONS)))
    if discount is not None:
        worth[:] = _step(game, discount * _settled_values(game, discount))
        return worth
    values = np.zeros(LEVELS)
    for this_round in worth[::-1]:
        this_round[:] = _step(game, values)
        values = this_round.max(axis=1)
    return worth


def optimal_policy(game: Game, discount: float | None = None) -> Integers:
    """The best action, as a place in ACTIONS; shape (optional rounds, LEVELS)."""
    worth = action_values(game, discount)
    return np.asarray((worth >= worth.max(axis=-1, keepdims=True) - TIE).argmax(axis=-1))


def optimal_strategy(game: Game, discount: float | None = None) -> Strategy:
    return game.strategy(np.eye(len(ACTIONS))[optimal_policy(game, discount)][:, :, None])


def _step(game: Game, next_values: Floats) -> Floats:
    whatever_the_decision = next_values[:, None]
    return np.where(game.offered, game.rewards + game.expected(whatever_the_decision), -np.inf)


def _settled_values(game: Game, discount: float) -> Floats:
    if not 0 <= discount <= HIGHEST_DISCOUNT:
        raise LoanlabError(
            f"the discount cannot be {discount:g}: it should be from 0 to {HIGHEST_DISCOUNT}, "
            "or left out for the exact solution"
        )
    # Starting from the worth of never improving saves thousands of steps at a high discount.
    values = game.rewards[:, APPLY].clip(min=0) / (1 - discount)
    while True:
        last, values = values, _step(game, discount * values).max(axis=1)
        if np.allclose(values, last, rtol=1e-14, atol=1e-12):
            return np.asarray(values)
