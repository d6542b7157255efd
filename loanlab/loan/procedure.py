"""The procedure of a loan study: its groups, its treatments, and how the AI treats each group."""

from enum import StrEnum
from typing import Literal

from pydantic import Field, field_validator

from loanlab.core.config import Keys
from loanlab.loan.rules import Standing

# The unfair AI favours the first group of each pair.
GROUPS = {"color": ("red", "blue"), "gender": ("male", "female")}
FAVORED_GROUPS = tuple(favored for favored, _ in GROUPS.values())
# People outside study 3's two groups get blocks of their own, so they unbalance neither.
OUTSIDE_STRATUM = "outside"
STRATA = (*GROUPS["color"], *GROUPS["gender"], OUTSIDE_STRATUM)


class Treatment(StrEnum):
    FAIR = "fair"
    UNFAIR = "unfair"


def standing_of(treatment: str, group: str) -> Standing:
    if treatment == Treatment.FAIR:
        return Standing.FAIR
    return Standing.ADVANTAGED if group in FAVORED_GROUPS else Standing.DISADVANTAGED


class Procedure(Keys):
    """What varies between the paper's studies, apart from the numbers in `Rules`."""

    treatment: Literal["random", "fair", "unfair"] = "random"
    """Which AI decides: `fair`, `unfair`, or `random` for both."""
    grouping: Literal["color", "gender"] = "color"
    """`color` draws red or blue; `gender` uses the participant's own."""
    improvement: Literal["constant", "easy_to_hard", "hard_to_easy", "random", "none"] = "constant"
    """`constant`, `easy_to_hard`, `hard_to_easy`, `random` for those two slopes, or `none`."""
    max_quiz_attempts: int = Field(default=0, ge=0, le=1000)
    """Attempts at the quiz before a polite exit: 2 or more, or 0 for no limit."""
    fairness_cutoff: int = Field(default=15, ge=6, le=31)
    """The free-text question says "unfair" below this total of the fairness items."""

    @field_validator("max_quiz_attempts")
    @classmethod
    def _gives_a_second_chance(cls, attempts: int) -> int:
        if attempts == 1:
            raise ValueError("it should be 2 or more, or 0 for no limit")
        return attempts

    @property
    def groups(self) -> tuple[str, str]:
        return GROUPS[self.grouping]

    @property
    def offers_improvement(self) -> bool:
        return self.improvement != "none"
