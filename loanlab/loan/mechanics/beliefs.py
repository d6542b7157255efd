"""People state their chance of approval. `loanlab/mechanics/belief.html` asks for it.

A paid belief is scored by the binarised scoring rule of Hossain and Okui (2013). Accuracy raises
the chance of a fixed prize, so the truth earns most whatever one's attitude to risk.
"""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from loanlab.core.arrays import ScalarOrArray
from loanlab.core.columns import Column, Columns, by_name
from loanlab.core.outcomes import Outcome, Play
from loanlab.loan.mechanics.base import Application, Mechanic


def prize_chance(belief: ScalarOrArray, approved: ScalarOrArray) -> ScalarOrArray:
    """For a belief from 0 to 100, and the first decision."""
    return 1 - (belief / 100 - approved) ** 2


def _mean_of_rounds(gaps: Any) -> Any:
    """NaN for someone who was never asked."""
    asked = np.isfinite(gaps).sum(axis=0)
    return np.nansum(gaps, axis=0) / np.where(asked > 0, asked, np.nan)


def _gaps(play: Play) -> Any:
    return play["belief"] - 100 * play["true_chance"]


_POINTS = "percentage points"
BELIEF_OUTCOMES = (
    Outcome(
        "belief_error", "Belief error", _POINTS, lambda play: _mean_of_rounds(abs(_gaps(play)))
    ),
    Outcome("optimism", "Optimism", _POINTS, lambda play: _mean_of_rounds(_gaps(play))),
)


class Beliefs(Mechanic):
    beliefs: Literal["none", "unpaid", "paid"] = "none"
    """Whether people state their chance with each application: `none`, `unpaid` or `paid`."""
    belief_prize: float = Field(default=0.5, ge=0, le=1_000_000)
    """What a paid belief can win, in `currency`."""

    columns: ClassVar[Columns] = by_name(
        Column("belief", int, "The stated chance of approval, 0 to 100."),
        Column("true_chance", float, "The chance that it was about, 0 to 1, before any attempt."),
    )
    participant: ClassVar[Columns] = by_name(
        Column("prize_round", int, "The round whose belief was scored."),
        Column("prize_won", bool, "That belief won the prize."),
    )

    @property
    def is_paid(self) -> bool:
        return self.beliefs == "paid"

    def facts(self) -> dict[str, Any]:
        return {"with_beliefs": self.beliefs != "none", "beliefs_are_paid": self.is_paid}

    def asks(self) -> list[str]:
        return [] if self.beliefs == "none" else ["belief"]

    def record(self, application: Application) -> dict[str, ScalarOrArray]:
        if self.beliefs == "none":
            return {}
        transition, level, improving, _ = application
        return {"true_chance": transition.approval_chance(level, improving).round(12)}

    def outcomes(self) -> Sequence[Outcome]:
        return () if self.beliefs == "none" else BELIEF_OUTCOMES

    def bot_answers(self, rng: np.random.Generator) -> dict[str, Any]:
        return {name: int(rng.integers(101)) for name in self.asks()}

    def score(
        self, beliefs: Sequence[int], approved: Sequence[bool], rng: np.random.Generator
    ) -> dict[str, Any]:
        """Draw one of a person's applications, and then the prize."""
        drawn = int(rng.integers(len(beliefs)))
        won = rng.random() < prize_chance(beliefs[drawn], approved[drawn])
        return {"prize_round": drawn + 1, "prize_won": bool(won)}
