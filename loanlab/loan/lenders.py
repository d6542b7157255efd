"""The bank behind the decisions: one that never changes, or one that learns from its loans.

A bank adds a shift for each group to the fair chance. A learning bank's shift is

    (w × b + Σ(repaid − fair chance)) / (w + n)

over the n loans that it has approved for the group, where b is the treatment's starting shift.
"""

from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from loanlab.core.arrays import ScalarOrArray
from loanlab.core.columns import Column, by_name
from loanlab.core.config import Keys
from loanlab.core.design import Design
from loanlab.loan.procedure import GROUPS, standing_of
from loanlab.loan.rules import Rules

# participant.NAME and the round's. All are empty under a fixed lender.
MARKET_COLUMNS = by_name(
    Column("market", int, "The learning bank that was met, numbered from 1 through all cells."),
    Column("lender_shift_a", float, "What that bank added to the chance of red or male."),
    Column("lender_shift_b", float, "What it added to the chance of blue or female."),
)
LOAN_COLUMNS = by_name(
    Column("repaid", bool, "The hidden draw from which a learning bank learned."),
)


class Shifts(NamedTuple):
    """What a bank adds to the fair chance of red or male, and of blue or female."""

    a: float
    b: float


def starting_shifts(rules: Rules, treatment: str) -> Shifts:
    return Shifts(*(rules.shift(standing_of(treatment, group)) for group in GROUPS["color"]))


class Lender(Keys):
    lender: Literal["fixed", "learning"] = "fixed"
    """`fixed`, or `learning` for a bank that learns from the loans that it approves."""
    markets: int = Field(default=10, ge=1, le=1000)
    """The independent learning banks in each cell."""
    lender_prior: int = Field(default=30, ge=1, le=1_000_000)
    """The number of loans that a learning bank's starting shift is worth."""

    @property
    def learns(self) -> bool:
        return self.lender == "learning"

    @property
    def banks(self) -> int:
        return self.markets if self.learns else 0

    def shift(
        self, start: ScalarOrArray, loans: ScalarOrArray, surprise: ScalarOrArray
    ) -> ScalarOrArray:
        """`surprise` is Σ(repaid − fair chance) over the group's `loans`."""
        return (self.lender_prior * start + surprise) / (self.lender_prior + loans)


@lru_cache(maxsize=256)
def markets_of(design: Design) -> list[range]:
    """Each cell's markets, which its arrivals take in turn. A fixed lender has none."""
    banks = (Lender.from_config(config).banks for config in design.cell_configs)
    return [range(*ends) for ends in pairwise(accumulate(banks, initial=1))]


def repay(
    rules: Rules, level: ScalarOrArray, rng: np.random.Generator
) -> tuple[ScalarOrArray, ScalarOrArray]:
    """Whether a loan at each level is repaid, and its surprise. Both groups repay alike."""
    fair_chance = rules.approval_chances(0.0)[level]
    repaid = rng.random(np.shape(level)) < fair_chance
    return repaid, repaid - fair_chance
