"""The learning banks that synthetic people meet. Each person finishes before the next enters."""

import numpy as np

from loanlab.core.arrays import Floats, Integers
from loanlab.core.design import Design
from loanlab.loan.lenders import markets_of, repay, starting_shifts
from loanlab.planning.cohorts import Cohort
from loanlab.planning.play import Rounds


def join_markets(design: Design, cell: Integers) -> tuple[Integers, Integers]:
    """The market and the turn of people who arrive in this order."""
    market, turn = np.zeros_like(cell), np.zeros_like(cell)
    for place, markets in enumerate(markets_of(design)):
        if markets:
            members = np.flatnonzero(cell == place)
            turn[members], offset = np.divmod(np.arange(len(members)), len(markets))
            market[members] = markets.start + offset
    return market, turn


class Banks:
    """Each bank's running totals, with a column for each group. No two studies share a bank."""

    def __init__(self, study: Integers, market: Integers) -> None:
        self._bank = study * (market.max() + 1) + market
        self._loans, self._surprise = np.zeros((2, self._bank.max() + 1, 2))

    def meet(self, members: Integers, cohort: Cohort) -> Floats:
        """The shifts of each person's bank as it stands; shape (people, 2)."""
        banks, condition = self._bank[members], cohort.condition
        starts = np.array(starting_shifts(condition.rules, condition.procedure.treatment))
        shifts = condition.lender.shift(starts, self._loans[banks], self._surprise[banks])
        return np.asarray(shifts)

    def learn(
        self, members: Integers, cohort: Cohort, rounds: Rounds, rng: np.random.Generator
    ) -> None:
        """From the loans in these people's `rounds`, to which it adds `repaid`."""
        repaid, surprise = repay(cohort.game.rules, rounds.level, rng)
        rounds.added["repaid"] = np.where(rounds.approved, repaid, np.nan)
        self._loans[self._bank[members], cohort.side] += rounds.approved.sum(axis=0)
        self._surprise[self._bank[members], cohort.side] += (surprise * rounds.approved).sum(axis=0)
