"""Why the decision went as it did. `loanlab/mechanics/explanation.html` puts it into words."""

from typing import Any, ClassVar, Literal

import numpy as np

from loanlab.core.arrays import Floats, ScalarOrArray
from loanlab.core.columns import Column, Columns, by_name
from loanlab.loan.mechanics.base import Application, Mechanic
from loanlab.loan.rules import TOP_LEVEL, score_range


class Explanation(Mechanic):
    explanation: Literal["none", "score", "counterfactual", "full"] = "none"
    """What people are told about each decision: `none`, `score`, `counterfactual` or `full`."""

    columns: ClassVar[Columns] = by_name(
        Column("needed_level", int, "The lowest level that this draw approves. Empty if none."),
    )

    def facts(self) -> dict[str, Any]:
        return {"explanation": self.explanation}

    def record(self, application: Application) -> dict[str, ScalarOrArray]:
        luck = np.expand_dims(application.step.approval_luck, -1)
        would_approve = luck < application.transition.approval
        lowest = would_approve.argmax(axis=-1)
        return {"needed_level": np.where(would_approve.any(axis=-1), lowest, np.nan)}

    def reasons(
        self, level: int, needed_level: int | None, chances: Floats, fair_chances: Floats
    ) -> dict[str, Any]:
        """Only what this kind of explanation tells, so that no page can give away more."""
        match self.explanation:
            case "score":
                return {"score_effect": int(np.sign(chances[level] - chances[TOP_LEVEL // 2]))}
            case "counterfactual":
                return {"needed_score": None if needed_level is None else score_range(needed_level)}
            case "full":
                chance, fair = (round(float(at[level]), 3) for at in (chances, fair_chances))
                return {"chance": chance, "fair_chance": fair}
        return {}
