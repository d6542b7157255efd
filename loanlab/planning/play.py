"""Many participants play the real rules at once, a round at a time."""

from collections import ChainMap, defaultdict
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from loanlab.core.arrays import Floats, Integers
from loanlab.core.outcomes import Outcome
from loanlab.loan.game import APPLY, IMPROVE, STOP, Game, Strategy, as_play
from loanlab.loan.mechanics.base import Application
from loanlab.loan.transition import Decision, Transition

UNPLAYED = -1


@dataclass(frozen=True)
class Rounds:
    """What happened; each has shape (rounds, people). After a stop, level and balance stand."""

    action: NDArray[np.int8]
    """A place in ACTIONS, or UNPLAYED."""
    level_before: NDArray[np.int8]
    level: NDArray[np.int8]
    approved: NDArray[np.bool_]
    balance: NDArray[np.int32]
    approval_luck: Floats
    shifts: Floats
    """Those of the learning bank that was met, or else NaN; shape (people, 2)."""
    added: dict[str, Floats]
    """The columns of the switches and of a learning bank, which start empty (NaN)."""

    @classmethod
    def unplayed(cls, rounds: int, people: int) -> Self:
        shape = rounds, people
        return cls(
            np.full(shape, UNPLAYED, np.int8),
            np.zeros(shape, np.int8),
            np.zeros(shape, np.int8),
            np.zeros(shape, np.bool_),
            np.zeros(shape, np.int32),
            np.zeros(shape),
            np.full((people, 2), np.nan),
            defaultdict(lambda: np.full(shape, np.nan)),
        )

    def include(self, members: Integers, theirs: "Rounds") -> None:
        """Copy in the rounds of some of the people, whose game may be shorter."""
        length = len(theirs.action)
        for name in ("action", "level_before", "level", "approved", "balance", "approval_luck"):
            getattr(self, name)[:length, members] = getattr(theirs, name)
        self.balance[length:, members] = theirs.balance[-1]
        for name, values in theirs.added.items():
            self.added[name][:length, members] = values

    def applications(self, transition: Transition) -> Application:
        """Every round as the mechanics read it. Those without an application mean nothing."""
        improving = self.action == IMPROVE
        coins = transition.coins[improving * 1, self.approved * 1]
        step = Decision(self.level, self.approved, coins, self.approval_luck)
        return Application(transition, self.level_before, improving, step)

    def measure(self, outcome: Outcome) -> Integers | Floats:
        assert outcome.of_play
        return np.asarray(outcome.of_play(ChainMap(dict(as_play(self.action)), self.added)))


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
            # Lay each person's chances of the actions end to end, and see where a draw falls.
            action = (rng.random((len(playing), 1)) >= chances[:, :-1].cumsum(axis=1)).sum(axis=1)
        rounds.action[index, playing], rounds.level_before[index] = action, level
        goes_on = action != STOP
        playing = playing[goes_on]
        step = game.transition.sample(level[playing], action[goes_on] == IMPROVE, rng, playing)
        level[playing], approved[playing] = step.level, step.approved
        balance[playing] += step.net_coins
        rounds.level[index], rounds.balance[index] = level, balance
        rounds.approved[index, playing] = step.approved
        rounds.approval_luck[index, playing] = step.approval_luck
    return rounds
