"""Groups of people, spread over scores that say how likely each person is to repay."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self
from unicodedata import normalize

import numpy as np

from loanlab.core.arrays import Floats
from loanlab.core.errors import LoanlabError


class DynamicsError(LoanlabError):
    """A population or a setting that the models cannot run on."""


def group_key(name: str) -> str:
    """One spelling of a group's name, however it was typed."""
    return normalize("NFC", name.strip().lower())


@dataclass(frozen=True, eq=False)
class Population:
    """G groups over S scores. Someone who would repay a loan is called qualified."""

    groups: tuple[str, ...]
    sizes: Floats  # [G] people at the start, and newcomers in each period
    scores: Floats  # [S] rising
    shares: Floats  # [G, S] each row sums to 1
    repay_rates: Floats  # [G, S]
    source: str = "your own population"
    synthetic: bool = False

    def __post_init__(self) -> None:
        shape = (len(self.groups), len(self.scores))
        if not self.shares.shape == self.repay_rates.shape == shape:
            raise DynamicsError("shares and repay_rates need a row per group, a column per score")
        if self.sizes.shape != shape[:1] or not (self.sizes > 0).all():
            raise DynamicsError("each group needs a size above 0")
        if len(self.scores) < 2 or not (np.diff(self.scores) > 0).all():
            raise DynamicsError("a population needs at least two scores, in rising order")
        if (self.shares < 0).any() or not np.allclose(self.shares.sum(axis=1), 1):
            raise DynamicsError("each group's shares must be 0 or more, and add up to 1")
        if not ((self.repay_rates >= 0) & (self.repay_rates <= 1)).all():
            raise DynamicsError("repayment rates must be from 0 to 1")

    def select(self, groups: Sequence[str]) -> Self:
        """Only these groups, in this order."""
        names = tuple(map(group_key, groups))
        row_of = {group_key(group): row for row, group in enumerate(self.groups)}
        for name in names:
            if name not in row_of:
                known = ", ".join(self.groups)
                raise DynamicsError(f"there is no group {name!r}; choose from {known}")
        if len(set(names)) < max(len(names), 2):
            raise DynamicsError("name at least two groups, each once, with commas between them")
        rows = [row_of[name] for name in names]
        return replace(
            self,
            groups=tuple(self.groups[row] for row in rows),
            sizes=self.sizes[rows],
            shares=self.shares[rows],
            repay_rates=self.repay_rates[rows],
        )

    def with_repayment_help(self, defaults_prevented: float) -> Self:
        """The same people, with this share of their defaults turned into repayments."""
        if not 0 <= defaults_prevented <= 1:
            raise DynamicsError(
                f"repayment help is a share of defaults, from 0 to 1, not {defaults_prevented:g}"
            )
        return replace(self, repay_rates=1 - (1 - self.repay_rates) * (1 - defaults_prevented))
