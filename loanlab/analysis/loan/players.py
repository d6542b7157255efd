"""The game's columns of an export as arrays, for the people of one cell and one group at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from loanlab.analysis.headers import player_headers
from loanlab.core.columns import player_column
from loanlab.core.design import Design
from loanlab.core.study import Ending
from loanlab.loan.columns import APPLICANT
from loanlab.loan.condition import Condition
from loanlab.loan.crowd import SIDES
from loanlab.loan.experiment import LOAN
from loanlab.loan.lenders import starting_shifts
from loanlab.loan.rules import TOP_LEVEL, Action, Scheme
from loanlab.loan.transition import Transition

GROUP = "participant.applicant_group"
SHIFTS = tuple(f"participant.lender_shift_{side}" for side in SIDES)
_NUMBERS = [
    "participant.payoff",
    *(f"participant.{name}" for name, column in APPLICANT.items() if column.type is not str),
    *(
        header
        for header, column in player_headers(LOAN).items()
        if header.startswith(LOAN.app) and column.type is not str
    ),
]

Breach = tuple[Any, str, str]
"""Which people break a rule, the column that shows it, and what should be there."""


@dataclass(frozen=True)
class Players:
    """Each array has an entry for each person. An empty number is NaN."""

    places: Any
    """Their places among the rows that they came from."""
    columns: dict[str, Any]
    finished: Any
    condition: Condition
    group: str

    def __getitem__(self, header: str) -> Any:
        return self.columns[header][self.places]

    @cached_property
    def shifts(self) -> Any:
        """Of the bank that each person met; shape (people, 2)."""
        condition = self.condition
        if condition.lender.learns:
            return np.stack([self[header] for header in SHIFTS], axis=-1)
        start = starting_shifts(condition.rules, condition.procedure.treatment)
        return np.tile(start, (len(self.places), 1))

    @cached_property
    def transition(self) -> Transition:
        """Its `approval` has a row for each person."""
        procedure = self.condition.procedure
        own = self.shifts[:, [procedure.groups.index(self.group)]]
        return self.condition.rules.transition(own, Scheme(procedure.improvement))


@dataclass(frozen=True)
class Round:
    players: Players
    number: int

    def header(self, name: str) -> str:
        return player_column(LOAN.app, name, self.number)

    def __getitem__(self, name: str) -> Any:
        return self.players[self.header(name)]

    def has(self, name: str) -> Any:
        return ~np.isnan(self[name])

    def index(self, name: str) -> Any:
        return as_index(self[name])

    @cached_property
    def applied(self) -> Any:
        return (self["action"] != "") & (self["action"] != Action.STOP)

    @cached_property
    def improving(self) -> Any:
        return self["action"] == Action.IMPROVE


def of_each(rows: Any, index: Any) -> Any:
    """From each person's row, the entry at their index."""
    return rows[np.arange(len(rows)), index]


def as_index(values: Any) -> Any:
    """To look up in a transition. What is empty or out of range is reported on its own."""
    return np.nan_to_num(values).clip(0, TOP_LEVEL).astype(int)


def cell_headers(design: Design) -> dict[str, str]:
    """Where a person's level is. The paper's two factors are stored even if they are pinned."""
    pinned = {
        key: f"participant.{LOAN.stored_as.get(key, key)}" for key in ("treatment", "improvement")
    }
    return pinned | {factor.key: factor.header for factor in design.factors}


def by_cell(rows: pd.DataFrame, design: Design) -> Iterator[Players]:
    """`rows` are people of this design who began the game."""
    if rows.empty:
        return
    numbers = rows.reindex(columns=_NUMBERS).to_numpy(float, na_value=np.nan)
    headers = [player_column(LOAN.app, "action", n + 1) for n in range(LOAN.rounds)]
    actions = rows.reindex(columns=headers).astype(object).to_numpy(na_value="")
    columns = dict(zip([*_NUMBERS, *headers], [*numbers.T, *actions.T], strict=True))
    finished = (rows["participant.ending"] == Ending.FINISHED).to_numpy()
    levels_at = cell_headers(design)
    for at, places in rows.groupby([GROUP, *levels_at.values()]).indices.items():
        group, *levels = pd.Series(at, dtype=object).tolist()
        config = design.config_of(dict(zip(levels_at, levels, strict=True)))
        yield Players(places, columns, finished[places], Condition.from_config(config), group)
