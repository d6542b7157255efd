"""What a mechanic can do. Each hook does nothing, so a mechanic overrides only what it needs."""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from loanlab.core.arrays import ScalarOrArray
from loanlab.core.columns import Columns
from loanlab.core.config import Keys
from loanlab.core.outcomes import Outcome
from loanlab.loan.transition import Decision, Transition


class Application(NamedTuple):
    """One person's, on a page, or many synthetic people's at once."""

    transition: Transition
    level_before: ScalarOrArray
    improving: ScalarOrArray
    step: Decision


class Mechanic(Keys):
    """A switch of the loan game. Its fields are its config keys, and by default it is off."""

    columns: ClassVar[Columns] = {}
    """What it stores in each round."""
    participant: ClassVar[Columns] = {}
    """What it stores once for a person."""

    def facts(self) -> dict[str, Any]:
        """What every template may know of it."""
        return {}

    def asks(self) -> list[str]:
        """The fields that come with each application."""
        return []

    def record(self, application: Application) -> dict[str, ScalarOrArray]:
        """Its columns that follow from the draw. NaN leaves one empty."""
        return {}

    def outcomes(self) -> Sequence[Outcome]:
        return ()

    def bot_answers(self, rng: np.random.Generator) -> dict[str, Any]:
        return {}
