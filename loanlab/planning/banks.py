"""The learning banks that synthetic people meet. Each person finishes before the next enters."""

import numpy as np

from loanlab.loan.condition import Condition
from loanlab.loan.game import Floats, Integers
from loanlab.loan.lenders import repay, starting_shifts
from loanlab.planning.people import People
from loanlab.planning.play import Rounds


class Banks:
    """Each bank's running totals, with a column for each group."""

    def __init__(self, people: People) -> None:
        self._bank = people.study * (people.market.max() + 1) + people.market
        self._loans, self._surprise = np.zeros((2, self._bank.max() + 1, 2))

    def meet(self, members: Integers, condition: Condition) -> Floats:
        """The shifts of each person's bank as it stands; shape (people, 2)."""
        banks = self._bank[members]
        starts = np.array(starting_shifts(condition.rules, condition.procedure.treatment))
        shifts = condition.lender.shift(starts, self._loans[banks], self._surprise[banks])
        return np.asarray(shifts)

    def learn(
        self,
        members: Integers,
        side: int,
        condition: Condition,
        rounds: Rounds,
        rng: np.random.Generator,
    ) -> None:
        """From the loans in these people's `rounds`, to which it adds `repaid`."""
        repaid, surprise = repay(condition.rules, rounds.level, rng)
        rounds.added["repaid"] = np.where(rounds.approved, repaid, np.nan)
        self._loans[self._bank[members], side] += rounds.approved.sum(axis=0)
        self._surprise[self._bank[members], side] += (surprise * rounds.approved).sum(axis=0)
