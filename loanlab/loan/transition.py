"""One application, as chances. Pages sample it, the solver sums it, and the checker consults it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from loanlab.core.arrays import Floats, Integers, ScalarOrArray


class Decision(NamedTuple):
    level: ScalarOrArray
    approved: ScalarOrArray
    net_coins: ScalarOrArray
    approval_luck: ScalarOrArray
    """The draw, from 0 to 1. It is approved at every level whose chance is above it."""


@dataclass(frozen=True)
class Transition:
    """`improving` and `approved` index these arrays as 0 or 1."""

    moves: Floats
    """The chance of each next level; shape (improving, level, next level)."""
    approval: Floats
    """The chance of approval at the next level; shape (next level,).

    For people who each meet a bank of their own, the shape is (people, next level).
    """
    coins: Integers
    """What is added to the balance; shape (improving, approved)."""

    @cached_property
    def chances(self) -> Floats:
        """The chance of each result at one bank; shape (improving, level, next level, approved)."""
        decisions = np.stack([1 - self.approval, self.approval], axis=-1)
        return np.asarray(self.moves[..., None] * decisions)

    def approval_chance(self, level: ScalarOrArray, improving: ScalarOrArray) -> ScalarOrArray:
        """Before it is known whether an attempt to improve works."""
        return (self.moves[improving * 1, level] * self.approval).sum(axis=-1)

    def sample(
        self,
        level: ScalarOrArray,
        improving: ScalarOrArray,
        rng: np.random.Generator,
        who: Any = ...,
    ) -> Decision:
        """One application for each level given. `who` picks their rows, if `approval` has rows."""
        # Both draws are always made, so that luck with the AI does not depend on the choice.
        improvement_luck, approval_luck = rng.random((2, *np.shape(level)))
        improving = improving * 1
        worst, *better = self._gains
        gain = worst + sum(improvement_luck < self._gains[at][improving, level] for at in better)
        level = level + gain
        approved = approval_luck < self.approval[who if self.approval.ndim > 1 else ..., level]
        return Decision(level, approved, self.coins[improving, approved * 1], approval_luck)

    @cached_property
    def _gains(self) -> dict[int, Floats]:
        """For each gain in level from the worst to the best, the chance of at least that gain."""
        levels = np.arange(self.moves.shape[-1])
        gain = levels[None, :] - levels[:, None]
        possible = gain[self.moves.any(axis=0)]
        return {
            least: (self.moves * (gain >= least)).sum(axis=-1)
            for least in range(possible.min(), possible.max() + 1)
        }
