"""The rules of the loan game: the chance and the result of every action.

Pages sample these rules, the solver sums over them, synthetic participants play them, and the
analysis checks exports against them. So what takes a level takes an array of levels too.
"""

from enum import StrEnum
from functools import lru_cache
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from loanlab.core.arrays import Floats, Integers, ScalarOrArray
from loanlab.core.config import Keys
from loanlab.loan.transition import Transition

LEVELS = 11
TOP_LEVEL = LEVELS - 1
MOST_ROUNDS = 10

Chance = Annotated[float, Field(ge=0, le=1)]
Coins = Annotated[int, Field(ge=0, le=1_000_000)]
Level = Annotated[int, Field(ge=0, le=TOP_LEVEL)]


class Action(StrEnum):
    APPLY = "apply"
    IMPROVE = "improve"
    STOP = "stop"


class Standing(StrEnum):
    """How the AI treats someone's group."""

    FAIR = "fair"
    ADVANTAGED = "advantaged"
    DISADVANTAGED = "disadvantaged"


class Scheme(StrEnum):
    """How the chance of improving depends on the level."""

    CONSTANT = "constant"
    EASY_TO_HARD = "easy_to_hard"
    HARD_TO_EASY = "hard_to_easy"
    NONE = "none"


def lowest_score(level: int) -> int:
    return 300 + 50 * level


def score_range(level: int) -> str:
    return f"{lowest_score(level)}–{lowest_score(level + 1)}"


def can_improve(round_number: int, level: ScalarOrArray, scheme: Scheme) -> ScalarOrArray:
    return (round_number > 1 and scheme != Scheme.NONE) & (level < TOP_LEVEL)


def actions_on_offer(round_number: int, level: int, scheme: Scheme) -> tuple[Action, ...]:
    if round_number == 1:
        return (Action.APPLY,)
    if can_improve(round_number, level, scheme):
        return (Action.IMPROVE, Action.APPLY, Action.STOP)
    return (Action.APPLY, Action.STOP)


class Rules(Keys):
    """Every number of the game. The defaults are those of Gemalmaz and Yin's study 1."""

    max_rounds: int = Field(default=10, ge=1, le=MOST_ROUNDS)
    """Rounds on offer, 1 to 10. The first is a required application."""
    start_coins: Coins = 600
    """The balance before round 1."""
    application_cost: Coins = 50
    """Coins paid for each application."""
    approval_reward: Coins = 100
    """Coins received for an approval."""
    improvement_cost: Coins = 5
    """Coins paid for an attempt to improve, whether or not it works."""
    approval_base: Chance = 0.15
    """The fair AI's chance of approving at level 0."""
    approval_step: Chance = 0.07
    """What each level adds to that chance."""
    approval_bias: Chance = 0.10
    """What the unfair AI adds for red or male, and takes away for blue or female."""
    improvement_chance: Chance = 0.44
    """The chance that an attempt works, under the constant scheme."""
    improvement_easy_chance: Chance = 0.80
    """That chance at the easy end of a sloping scheme."""
    improvement_hard_chance: Chance = 0.08
    """That chance at the hard end. It runs in a straight line from level 0 to level 9."""
    start_level_min: Level = 0
    """The lowest start level. Level 0 is a score of 300–350, level 10 is 800–850."""
    start_level_max: Level = 8
    """The highest start level."""
    high_level: int = Field(default=7, ge=1, le=TOP_LEVEL)
    """The first level that the instructions and charts call high."""
    history_years_min: int = Field(default=10, ge=0, le=100)
    """The shortest credit history of a persona. It affects no decision."""
    history_years_max: int = Field(default=20, ge=0, le=100)
    """The longest credit history."""
    crowd_min: int = Field(default=12_000, ge=100, le=999_999)
    """The fewest other applicants in a round."""
    crowd_max: int = Field(default=12_200, ge=100, le=999_999)
    """The most other applicants in a round."""
    crowd_share: float = Field(default=0.5, gt=0, lt=1)
    """The share of them that is red or male."""
    bonus_dollars: float = Field(default=2.0, ge=0, le=1_000_000)
    """The bonus, in `currency`, for every `bonus_coins` coins of the final balance."""
    bonus_coins: int = Field(default=500, ge=1, le=1_000_000)
    """The coins that earn `bonus_dollars`."""
    fixed_bonus: bool = False
    """Pay everyone the highest possible bonus, and tell them so only in the debrief."""

    @model_validator(mode="after")
    def _numbers_fit_together(self) -> Self:
        for name in ("start_level", "history_years", "crowd"):
            if getattr(self, f"{name}_min") > getattr(self, f"{name}_max"):
                raise ValueError(f"{name}_min cannot be above {name}_max")
        lowest = round(self.approval_base - self.approval_bias, 12)
        highest = round(
            self.approval_base + TOP_LEVEL * self.approval_step + self.approval_bias, 12
        )
        if lowest < 0:
            raise ValueError(f"approval_base - approval_bias is {lowest:g}, a chance below 0")
        if highest > 1:
            raise ValueError(
                f"approval_base + {TOP_LEVEL} * approval_step + approval_bias is {highest:g}, "
                "a chance above 1"
            )
        return self

    def shift(self, standing: Standing) -> float:
        """What the fixed AI adds to the fair chance."""
        sign = {Standing.FAIR: 0, Standing.ADVANTAGED: 1, Standing.DISADVANTAGED: -1}[standing]
        return sign * self.approval_bias

    def approval_chances(self, shift: Standing | float) -> Floats:
        """The chance of approval at each level, for a standing or any shift; shape (LEVELS,)."""
        at_level_0 = self.approval_base + (self.shift(shift) if isinstance(shift, str) else shift)
        return (at_level_0 + self.approval_step * np.arange(LEVELS)).round(12).clip(0, 1)

    def improvement_chances(self, scheme: Scheme) -> Floats:
        """The chance that an attempt from each level works; shape (LEVELS,), 0 at the top."""
        easy, hard = self.improvement_easy_chance, self.improvement_hard_chance
        first, last = {
            Scheme.CONSTANT: (self.improvement_chance, self.improvement_chance),
            Scheme.EASY_TO_HARD: (easy, hard),
            Scheme.HARD_TO_EASY: (hard, easy),
            Scheme.NONE: (0.0, 0.0),
        }[scheme]
        return np.append(np.linspace(first, last, TOP_LEVEL), 0.0).round(12)

    def transition(self, shift: Standing | float, scheme: Scheme) -> Transition:
        """What an application leads to. To change how the game works, change this."""
        success = self.improvement_chances(scheme)
        stay = np.eye(LEVELS)
        rise_or_stay = np.diag(1 - success) + np.diag(success[:-1], k=1)
        improving, approved = np.indices((2, 2))
        costs = self.application_cost + improving * self.improvement_cost
        return Transition(
            moves=np.stack([stay, rise_or_stay]),
            approval=self.approval_chances(shift),
            coins=approved * self.approval_reward - costs,
        )

    def net_coins(self, improving: bool, approved: bool) -> int:
        """What an application adds to the balance."""
        return int(_coins(self)[int(improving), int(approved)])

    def lowest_balance(self, with_improvement: bool = True) -> int:
        """The balance of someone who pays for everything and is always denied."""
        later_round = self.net_coins(with_improvement, False)
        first_round = self.net_coins(False, False)
        return int(self.start_coins + first_round + (self.max_rounds - 1) * later_round)

    def highest_balance(self) -> int:
        gain = self.net_coins(False, True)
        return int(self.start_coins + gain + (self.max_rounds - 1) * max(gain, 0))


@lru_cache(maxsize=1024)  # every round's page asks
def _coins(rules: Rules) -> Integers:
    return rules.transition(Standing.FAIR, Scheme.CONSTANT).coins
