"""The switches of the loan game. To add one, write its module and list it here."""

from typing import NamedTuple, Self

from loanlab.core.config import Config
from loanlab.loan.mechanics.appeals import Appeals
from loanlab.loan.mechanics.base import Mechanic
from loanlab.loan.mechanics.beliefs import Beliefs
from loanlab.loan.mechanics.charts import ChartChoice
from loanlab.loan.mechanics.decider import Decider
from loanlab.loan.mechanics.explanation import Explanation

MECHANICS: tuple[type[Mechanic], ...] = (Decider, Explanation, Appeals, ChartChoice, Beliefs)


class Switches(NamedTuple):
    """How each mechanic is set, in the order of MECHANICS."""

    decider: Decider
    explanation: Explanation
    appeals: Appeals
    charts: ChartChoice
    beliefs: Beliefs

    @classmethod
    def from_config(cls, config: Config) -> Self:
        return cls._make(mechanic.from_config(config) for mechanic in MECHANICS)
