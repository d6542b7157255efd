"""Many participants play the real rules at once, a round at a time."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from loanlab.core.outcomes import Outcome
from loanlab.loan.game import APPLY, IMPROVE, STOP, Floats, Game, Integers, Strategy, as_play

UNPLAYED = -1


class Rounds(NamedTuple):
    """What happened; each has shape (rounds, people). After a stop, level and balance stand."""

    action: NDArray[np.int8]
    """A place in ACTIONS, or UNPLAYED."""
    level: NDArray[np.int8]
    approved: NDArray[np.bool_]
    balance: NDArray[np.int32]
    approval_luck: Floats

    @classmethod
    def unplayed(cls, rounds: int, people: int) -> Self:
        return cls(
            np.full((rounds, people), UNPLAYED, np.int8),
            np.zeros((rounds, people), np.int8),
            np.zeros((rounds, people), np.bool_),
            np.zeros((rounds, people), np.int32),
            np.zeros((rounds, people)),
        )

    def measure(self, outcome: Outcome) -> Integers:
        assert outcome.of_play
        return np.asarray(outcome.of_play(as_play(self.action)))


def play(game: Game, strategy: Strategy, start_level: Integers, rng: np.random.Generator) -> Rounds:
    """Play the whole game for a person at each start level given."""
    people = len(start_level)
    rounds = Rounds.unplayed(game.rules.max_rounds, people)
    kind = rng.choice(len(strategy.shares), size=people, p=strategy.shares)
    level, approved = start_level.copy(), np.zeros(people, np.int64)
    balance = np.full(people, game.rules.start_coins)
    playing, action = np.arange(people), np.full(people, APPLY)
    for index in range(game.rules.max_rounds):
        if index > 0:
            chances = strategy.chances[kind[playing], index - 1, level[playing], approved[playing]]
            action = _choose(chances, rng)
        rounds.action[index, playing] = action
        goes_on = action != STOP
        playing = playing[goes_on]
        step = game.transition.sample(level[playing], action[goes_on] == IMPROVE, rng)
        level[playing], approved[playing] = step.level, step.approved
        balance[playing] += step.net_coins
        rounds.level[index], rounds.balance[index] = level, balance
        rounds.approved[index, playing] = step.approved
        rounds.approval_luck[index, playing] = step.approval_luck
    return rounds


def _choose(chances: Floats, rng: np.random.Generator) -> Integers:
    """Lay each person's chances (people, actions) end to end, and see where a draw falls."""
    luck = rng.random(len(chances))
    ends = chances[:, :-1].cumsum(axis=1)
    return np.asarray((luck[:, None] >= ends).sum(axis=1))
