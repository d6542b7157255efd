"""Who is said to decide. The chances are the same, so only the words change.

Each language's catalogue has them, from `locale/en.po` on, in entries with a context such as
`decider=human`. A new sentence that names the AI needs its entries there.
"""

from typing import Any, Literal

from loanlab.loan.mechanics.base import Mechanic


class Decider(Mechanic):
    decider: Literal["ai", "human", "ai_with_review"] = "ai"
    """Who is said to decide: `ai`, `human` (a loan officer) or `ai_with_review` (both)."""

    def facts(self) -> dict[str, Any]:
        return {"decider": self.decider}
