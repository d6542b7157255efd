"""What it takes to get a sample. Those who are excluded from the analysis are paid too."""

from math import ceil

import numpy as np
import pandas as pd

from loanlab.core.errors import LoanlabError
from loanlab.core.money import to_cents
from loanlab.core.study import Ending, Study
from loanlab.planning.pool import SubjectPool
from loanlab.recruiting.terms import FEE_NOTES, cost_cents

EXCLUSION_RATE = 0.1
PEOPLE_PAID, USUAL_SAMPLE = 50_000, 400


class Budget:
    def __init__(self, pool: SubjectPool, exclusion_rate: float, rng: np.random.Generator) -> None:
        if not 0 <= exclusion_rate < 1:
            raise LoanlabError(
                f"the exclusion rate cannot be {exclusion_rate:g}: "
                "it should be 0 or more, and below 1"
            )
        self.study, self.exclusion_rate = Study.from_config(pool.design.config), exclusion_rate
        size = USUAL_SAMPLE if pool.has_markets else PEOPLE_PAID  # banks learn while a study lasts
        people = pool.recruit(size, rng, PEOPLE_PAID // size)
        bonuses = people.payments(people.play(rng), rng)["payoff"]
        self.mean_bonus_cents = to_cents(float(bonuses.mean()))

    def added_to(self, samples: pd.DataFrame) -> pd.DataFrame:
        """Beside each `n`: how many to `recruit`, and the `cost`, fees included."""
        recruits = [ceil(round(n / (1 - self.exclusion_rate), 6)) for n in samples["n"]]
        costs = [cost_cents(self.study, people, self.mean_bonus_cents) / 100 for people in recruits]
        return samples.assign(recruit=recruits, cost=costs)

    @property
    def assumptions(self) -> list[str]:
        study, excluded = self.study, f"{self.exclusion_rate:.0%} of recruits are excluded."
        if self.exclusion_rate == EXCLUSION_RATE:
            excluded += " That is a guess: the paper reports no rate."
        pay = study.money.format(study.base_pay_cents(Ending.FINISHED) + self.mean_bonus_cents)
        cost = f"The cost is that pay with {FEE_NOTES[study.platform]}."
        if study.platform == "link":
            cost += " To add them, set platform to prolific or mturk."
        return [excluded, f"Each recruit is paid {pay} on average. {cost}"]
