"""After a denial, people may pay for a review that is blind to group. Its page is `Appeal`."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from loanlab.core.arrays import ScalarOrArray
from loanlab.core.columns import Column, Columns, by_name
from loanlab.core.outcomes import Outcome
from loanlab.loan.mechanics.base import Mechanic
from loanlab.loan.rules import Chance, Coins, Rules

APPEALS = Outcome("appeals", "Appeals", "appeals", lambda play: np.nansum(play["appealed"], axis=0))


class Appeals(Mechanic):
    appeals: bool = False
    """Whether a denial can be appealed, in any round."""
    appeal_cost: Coins = 10
    """Coins paid for an appeal, whether or not it succeeds."""
    appeal_chance: Chance = 0.25
    """The chance that an appeal wins the reward. People are told it."""

    columns: ClassVar[Columns] = by_name(
        Column("appealed", bool, "Paid for a review of the denial. Empty if none was offered."),
        Column("overturned", bool, "The review gave the reward. Empty without an appeal."),
    )

    def facts(self) -> dict[str, Any]:
        terms = {"appeal_cost": self.appeal_cost, "appeal_chance": self.appeal_chance}
        return {"with_appeals": self.appeals} | (terms if self.appeals else {})

    def outcomes(self) -> Sequence[Outcome]:
        return [APPEALS] if self.appeals else []

    def review(self, rng: np.random.Generator, count: int | None = None) -> ScalarOrArray:
        """Whether an appeal, or each of `count`, overturns its denial."""
        return rng.random(count) < self.appeal_chance

    def net_coins(self, rules: Rules, overturned: ScalarOrArray) -> ScalarOrArray:
        """What an appeal adds to the balance. Given `appeal_chance`, its expectation."""
        return overturned * rules.approval_reward - self.appeal_cost

    def expected_gain(self, rules: Rules) -> float:
        """Of appealing one denial. It changes no later chance, so it pays if this is above 0."""
        return float(round(self.appeals * self.net_coins(rules, self.appeal_chance), 9))

    def most_spent(self, rules: Rules) -> int:
        return self.appeals * self.appeal_cost * rules.max_rounds
