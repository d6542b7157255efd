"""The loan game as a Markov decision process, and the exact results of a way of playing it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from loanlab.core.arrays import Floats, Integers, ScalarOrArray
from loanlab.core.outcomes import Outcome, Play
from loanlab.loan.mechanics.appeals import Appeals
from loanlab.loan.rules import LEVELS, Action, Rules, Scheme, Standing, can_improve
from loanlab.loan.transition import Transition

# Arrays hold an action as its place here. A tie between actions goes to the earlier one.
ACTIONS = (Action.STOP, Action.APPLY, Action.IMPROVE)
STOP, APPLY, IMPROVE = range(len(ACTIONS))


def as_play(action: NDArray[np.integer]) -> Play:
    """Places in ACTIONS, of shape (rounds, people), as the outcomes read them."""
    return {"applied": action >= APPLY, "improving": action == IMPROVE}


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
    appeals: Appeals = field(default_factory=Appeals)
    shift: ScalarOrArray = None
    """What a learning bank adds to the fair chance, in place of the standing's shift."""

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
    def transition(self) -> Transition:
        return self.rules.transition(
            self.standing if self.shift is None else self.shift, self.scheme
        )

    @cached_property
    def results(self) -> Floats:
        """The chance of each result; shape (LEVELS, actions, next level, approved).

        Stopping has none.
        """
        applying, improving = self.transition.chances
        return np.stack([np.zeros_like(applying), applying, improving], axis=1)

    @property
    def appeal_pays(self) -> bool:
        return self.appeals.expected_gain(self.rules) > 0

    @cached_property
    def rewards(self) -> Floats:
        """One round's expected net coins, with an appeal if that pays; shape (LEVELS, actions)."""
        decisions = self.results.sum(axis=2)
        after_denial = self.appeal_pays * self.appeals.expected_gain(self.rules)
        coins = self.transition.coins[[int(action == Action.IMPROVE) for action in ACTIONS]]
        return np.asarray((decisions * coins).sum(axis=-1) + decisions[..., 0] * after_denial)

    def expected(self, values: Floats) -> Floats:
        """From a value of each result (..., LEVELS, 2) to its mean (..., LEVELS, actions)."""
        return np.asarray((values[..., None, None, :, :] * self.results).sum(axis=(-2, -1)))

    def strategy(self, weights: ArrayLike, shares: ArrayLike = (1.0,)) -> Strategy:
        """Choose among the actions on offer in proportion to `weights`, which are broadcast."""
        shares = np.asarray(shares, dtype=float)
        shape = (len(shares), self.optional_rounds, LEVELS, 2, len(ACTIONS))
        allowed = np.broadcast_to(np.asarray(weights, dtype=float), shape) * self.offered[:, None]
        return Strategy(shares, allowed / allowed.sum(axis=-1, keepdims=True))

    def coins(self, strategy: Strategy) -> Floats:
        """The sum of `rewards` over the optional rounds, for each start level."""
        return self._total(strategy, self.rewards).mean

    def count(self, outcome: Outcome, strategy: Strategy) -> Moments:
        """Of an outcome that adds up over the rounds, such as retention."""
        return self._total(strategy, added_by_each_action(outcome))

    def denials(self, strategy: Strategy) -> Floats:
        return self._total(strategy, self.results[..., 0].sum(axis=-1)).mean

    def _total(self, strategy: Strategy, gain: Floats) -> Moments:
        """Work back from the last round: total = gain + rest, and so for its square."""
        rest = rest_square = np.zeros((len(strategy.shares), LEVELS, len(ACTIONS)))

        def one_round_earlier(by_action: Floats, chances: Floats) -> Floats:
            """Average over this round's choice, and then over the last round's result."""
            return self.expected((chances * by_action[:, :, None, :]).sum(axis=-1))

        for index in reversed(range(self.optional_rounds)):
            chances = strategy.chances[:, index]
            rest_square = one_round_earlier(gain**2 + 2 * gain * rest + rest_square, chances)
            rest = one_round_earlier(gain + rest, chances)
        # Round 1 is a plain application.
        return Moments(
            strategy.shares @ rest[..., APPLY], strategy.shares @ rest_square[..., APPLY]
        )


def added_by_each_action(outcome: Outcome) -> Floats:
    """What one round adds to an outcome of play; shape (actions,)."""
    assert outcome.of_play
    return np.asarray(outcome.of_play(as_play(np.arange(len(ACTIONS))[None])), dtype=float)
