"""Optimal play, for someone who knows the chances and wants the most coins on average."""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from loanlab.core.config import Config
from loanlab.core.errors import LoanlabError
from loanlab.loan.rules import LEVELS, Rules, Scheme, Standing
from loanlab.planning.game import (
    ACTIONS,
    APPLY,
    Floats,
    Game,
    Integers,
    Strategy,
    require_loan_study,
)

PAPER_COSTS = (1, 5, 10, 20)
PAPER_SCHEMES = (Scheme.CONSTANT, Scheme.EASY_TO_HARD, Scheme.HARD_TO_EASY)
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
    return np.where(game.offered, game.rewards + game.moves @ next_values, -np.inf)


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


def games(
    config: Config, costs: Iterable[int] = PAPER_COSTS, schemes: Iterable[str] = PAPER_SCHEMES
) -> list[Game]:
    """The config's game at each improvement cost, under each scheme, for each standing."""
    require_loan_study(config)
    rules = [Rules.from_config({**config, "improvement_cost": cost}) for cost in costs]
    return [
        Game(priced, standing, Scheme(scheme))
        for priced, scheme, standing in product(rules, schemes, Standing)
    ]


def expectations(games: Iterable[Game], discount: float | None = None) -> pd.DataFrame:
    """Expected net coins (`value`), attempts and applications over the optional rounds.

    All three are exact. A discount changes the policy alone: `value` is never discounted.
    """

    def rows(game: Game) -> Iterator[dict[str, Any]]:
        strategy = optimal_strategy(game, discount)
        totals = {
            "value": game.coins(strategy),
            "attempts": game.attempts(strategy).mean,
            "applications": game.applications(strategy).mean,
        }
        for level in game.start_levels:
            yield _names(game) | {"start_level": level} | {k: v[level] for k, v in totals.items()}

    return pd.DataFrame([row for game in games for row in rows(game)])


def policies(games: Iterable[Game], discount: float | None = None) -> pd.DataFrame:
    """The best `action` in each `round` at each `level`. Round 1 is always an application."""
    return pd.DataFrame(
        _names(game) | {"round": number, "level": level, "action": str(ACTIONS[action])}
        for game in games
        for number, actions in enumerate(
            [[APPLY] * LEVELS, *optimal_policy(game, discount)], start=1
        )
        for level, action in enumerate(actions)
    )


def _names(game: Game) -> dict[str, Any]:
    return {
        "improvement_cost": game.rules.improvement_cost,
        "improvement": str(game.scheme),
        "standing": str(game.standing),
    }
