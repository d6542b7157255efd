"""What is measured of a person. The analysis and the power simulation share these."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from loanlab.core.questionnaire import Scale

Play = Mapping[str, Any]
"""By name, what happened in each round: arrays of shape (rounds, people)."""


@dataclass(frozen=True)
class Outcome:
    """It comes from the rounds, from a scale, or else from a researcher's field of that name."""

    name: str
    title: str
    unit: str
    """As it follows a number in a sentence."""
    of_play: Callable[[Play], Any] | None = None
    scale: Scale | None = None

    @classmethod
    def of_scale(cls, scale: Scale) -> "Outcome":
        return cls(scale.name, scale.title, "points", scale=scale)
