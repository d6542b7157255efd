"""The loan game as a Markov decision process, and the exact results of a way of playing it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from loanlab.core.config import Config
from loanlab.core.errors import ConfigError
from loanlab.core.study import Study
from loanlab.loan.procedure import Procedure
from loanlab.loan.rules import LEVELS, Action, Rules, Scheme, Standing, can_improve

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

# Arrays hold an action as its place here. A tie between actions goes to the earlier one.
ACTIONS = (Action.STOP, Action.APPLY, Action.IMPROVE)
STOP, APPLY, IMPROVE = range(len(ACTIONS))


class Strategy(NamedTuple):
    """How a population plays: a mix of kinds of player, each with its chance of each action."""

    shares: Floats
    """Shape (kinds,)."""
    chances: Floats
    """Shape (kinds, optional rounds, LEVELS, 2, actions). The 2 is last denied, last approved."""


class Moments(NamedTuple):
    """Of a count over the optional rounds, for each start level; shape (LEVELS,)."""

    mean: Floats
    mean_square: Floats


@dataclass(frozen=True)
class Game:
    """The game that one participant faces."""

    rules: Rules
    standing: Standing
    scheme: Scheme

    @property
    def optional_rounds(self) -> int:
        return self.rules.max_rounds - 1

    @property
    def start_levels(self) -> Integers:
        return np.arange(self.rules.start_level_min, self.rules.start_level_max + 1)

    @cached_property
    def offered(self) -> NDArray[np.bool_]:
        """Whether an action can be chosen after round 1; shape (LEVELS, actions)."""
        offered = np.ones((LEVELS, len(ACTIONS)), dtype=bool)
        offered[:, IMPROVE] = can_improve(2, np.arange(LEVELS), self.scheme)
        return offered

    @cached_property
    def moves(self) -> Floats:
        """The chance of each next level, 0 after stopping; shape (LEVELS, actions, LEVELS)."""
        success = self.rules.improvement_chances(self.scheme)
        improve = np.diag(1 - success) + np.diag(success[:-1], k=1)
        return np.stack([np.zeros_like(improve), np.eye(LEVELS), improve], axis=1)

    @cached_property
    def approval(self) -> Floats:
        return self.rules.approval_chances(self.standing)

    @cached_property
    def rewards(self) -> Floats:
        """The expected net coins of one round; shape (LEVELS, actions)."""
        action = np.arange(len(ACTIONS))
        coins = self.rules.net_coins(action == IMPROVE, self.moves @ self.approval)
        return np.where(action == STOP, 0.0, coins)

    def strategy(self, weights: ArrayLike, shares: ArrayLike = (1.0,)) -> Strategy:
        """Choose among the actions on offer in proportion to `weights`, which are broadcast."""
        shares = np.asarray(shares, dtype=float)
        shape = (len(shares), self.optional_rounds, LEVELS, 2, len(ACTIONS))
        allowed = np.broadcast_to(np.asarray(weights, dtype=float), shape) * self.offered[:, None]
        return Strategy(shares, allowed / allowed.sum(axis=-1, keepdims=True))

    def coins(self, strategy: Strategy) -> Floats:
        """Expected net coins over the optional rounds, for each start level."""
        return self._total(strategy, self.rewards).mean

    def attempts(self, strategy: Strategy) -> Moments:
        return self._total(strategy, np.arange(len(ACTIONS)) == IMPROVE)

    def applications(self, strategy: Strategy) -> Moments:
        return self._total(strategy, np.arange(len(ACTIONS)) != STOP)

    def _total(self, strategy: Strategy, gain: NDArray[np.float64 | np.bool_]) -> Moments:
        """Work back from the last round: total = gain + rest, and so for its square."""
        decisions = np.stack([1 - self.approval, self.approval], axis=-1)
        rest = rest_square = np.zeros((len(strategy.shares), LEVELS, len(ACTIONS)))

        def before(chances: Floats, by_action: Floats) -> Floats:
            by_level = np.einsum("klda,kla,ld->kl", chances, by_action, decisions)
            return np.asarray(np.einsum("lan,kn->kla", self.moves, by_level))

        for chances in strategy.chances.swapaxes(0, 1)[::-1]:
            rest_square = before(chances, gain * (gain + 2 * rest) + rest_square)
            rest = before(chances, gain + rest)
        # Round 1 is a plain application.
        return Moments(
            strategy.shares @ rest[..., APPLY], strategy.shares @ rest_square[..., APPLY]
        )


def require_loan_study(config: Config) -> None:
    if "loan_game" not in config["app_sequence"]:
        raise ConfigError(
            f"{config['name']} has no loan game to plan: choose a config that has, such as study1"
        )
    for section in (Study, Procedure, Rules):
        section.from_config(config)
