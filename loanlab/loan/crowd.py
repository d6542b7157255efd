"""The other applicants of a round, as the counts that the four charts show."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import product
from math import prod

import numpy as np

from loanlab.core.arrays import Floats, Integers, ScalarOrArray
from loanlab.loan.lenders import Shifts, starting_shifts
from loanlab.loan.rules import LEVELS, Rules

SIDES = {"a": "red or male", "b": "blue or female"}
BANDS = {
    "high": "with a high score",
    "low": "without a high score",
    "above": "one level above the participant",
    "own": "at the participant's level",
    "below": "one level below the participant",
}
DECISIONS = ("approved", "denied")
COUNT_NAMES = tuple("_".join(cell) for cell in product(SIDES, BANDS, DECISIONS))


Bank = str | Shifts | Floats
"""A fixed bank's treatment, one bank's shifts, or those that each person met: shape (people, 2)."""


def cell_chances(rules: Rules, bank: Bank) -> Floats:
    """The chance that an applicant falls in each (side, level, decision): (..., 2, LEVELS, 2)."""
    return _at_shifts(rules, bank) if isinstance(bank, np.ndarray) else _at_one_bank(rules, bank)


@lru_cache(maxsize=4096)  # every round's page asks
def _at_one_bank(rules: Rules, bank: str | Shifts) -> Floats:
    shifts = starting_shifts(rules, bank) if isinstance(bank, str) else bank
    return _at_shifts(rules, np.array(shifts))


def _at_shifts(rules: Rules, shifts: ScalarOrArray) -> Floats:
    approval = rules.approval_chances(shifts[..., None])
    shares = np.array([rules.crowd_share, 1 - rules.crowd_share]) / LEVELS
    return np.asarray(shares[:, None, None] * np.stack([approval, 1 - approval], axis=-1))


@lru_cache(maxsize=LEVELS)
def band_members(high_level: int) -> Integers:
    """1 where a level is in a band, for each own level; shape (LEVELS, len(BANDS), LEVELS).

    The band above the top level, and the one below level 0, have no members.
    """
    own, level = np.indices((LEVELS, LEVELS))
    neighbours = [level == own + step for step in (1, 0, -1)]
    return np.stack([level >= high_level, level < high_level, *neighbours], axis=1).astype(np.int64)


def draw_counts(
    rules: Rules, bank: Bank, level: ScalarOrArray, rng: np.random.Generator
) -> Integers:
    """Draw a crowd for each level given; shape (*level.shape, 20), in the order of COUNT_NAMES.

    One multinomial draw has the same distribution as deciding on each applicant in turn.
    """
    shape = np.shape(level)
    sizes = rng.integers(rules.crowd_min, rules.crowd_max + 1, size=shape)
    chances = cell_chances(rules, bank)
    cells = chances.shape[-3:]
    in_a_row = chances.reshape(*chances.shape[:-3], prod(cells))
    crowd = rng.multinomial(sizes, in_a_row).reshape(*shape, *cells)
    members = band_members(rules.high_level)[level]
    return np.reshape(members[..., None, :, :] @ crowd, (*shape, len(COUNT_NAMES)))


def crowd_size(counts: Mapping[str, ScalarOrArray]) -> ScalarOrArray:
    """The overview's bands hold every applicant once."""
    return sum(counts["_".join(cell)] for cell in product(SIDES, ("high", "low"), DECISIONS))


def is_shown(count_name: str, level: ScalarOrArray) -> ScalarOrArray:
    """False for the neighbour that the top and bottom levels lack. Its count is stored empty."""
    neighbour = level + ("_above_" in count_name) - ("_below_" in count_name)
    return (neighbour >= 0) & (neighbour < LEVELS)
