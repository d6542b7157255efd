"""How much people can compare themselves with others. The crowd is drawn and stored regardless."""

from typing import Any, Literal

from loanlab.loan.mechanics.base import Mechanic


class ChartChoice(Mechanic):
    charts: Literal["all", "own_group", "none"] = "all"
    """Whose decisions the charts show: `all`, `own_group` or `none`."""

    def facts(self) -> dict[str, Any]:
        return {"shows_charts": self.charts != "none", "shows_other_group": self.charts == "all"}

    def groups_shown(self, groups: tuple[str, str], own_group: str) -> tuple[str, ...]:
        return {"all": groups, "own_group": (own_group,), "none": ()}[self.charts]
