"""The game's columns of an export as arrays, and the people of one cell and one group."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from loanlab.analysis.exports import cells, has_finished
from loanlab.analysis.models import numbers
from loanlab.core.columns import player_column
from loanlab.core.design import Design
from loanlab.core.outcomes import Play
from loanlab.loan.columns import APPLICANT, LOAN_GAME
from loanlab.loan.condition import Condition
from loanlab.loan.crowd import SIDES
from loanlab.loan.experiment import LOAN
from loanlab.loan.lenders import starting_shifts
from loanlab.loan.rules import TOP_LEVEL, Action
from loanlab.loan.transition import Transition

GROUP = "participant.applicant_group"
SHIFTS = tuple(f"participant.lender_shift_{side}" for side in SIDES)
ROUNDS = range(1, LOAN.rounds + 1)

Breach = tuple[Any, str, str]
"""Where a rule is broken, the entry of `play_of` that shows it, and what should be there.

For a round's field, by its name, "where" is shaped (rounds, people). For a person's, by its header,
it is shaped (people,), and counts as broken before any round.
"""


def play_of(rows: pd.DataFrame) -> Play:
    """A round's fields by name, shaped (rounds, people), and a person's by header. Empty is NaN."""

    def each_round(name: str) -> pd.DataFrame:
        return rows.reindex(columns=[player_column(LOAN.app, name, number) for number in ROUNDS])

    play = {
        name: each_round(name).to_numpy(float, na_value=np.nan).T
        for name, column in LOAN_GAME.items()
        if column.type is not str
    }
    for header in (f"participant.{name}" for name in ("payoff", *APPLICANT)):
        play[header] = numbers(cells(rows, header))
    actions = each_round("action")
    return play | {
        "chose": actions.notna().to_numpy().T,
        "applied": actions.isin([Action.APPLY, Action.IMPROVE]).to_numpy().T,
        "improving": actions.isin([Action.IMPROVE]).to_numpy().T,
        "finished": has_finished(rows).to_numpy(),
        "final_balance": pd.DataFrame(play["balance"]).ffill().to_numpy()[-1],
    }


@dataclass(frozen=True)
class Players:
    """The people at these `places` of a `play`, who share a condition and a group."""

    play: Play
    places: Any
    condition: Condition
    group: str

    def __getitem__(self, name: str) -> Any:
        return self.play[name][..., self.places]

    def has(self, name: str) -> Any:
        return ~np.isnan(self[name])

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
        own = self.shifts[:, [self.condition.procedure.groups.index(self.group)]]
        return self.condition.rules.transition(own, self.condition.scheme)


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
    play, levels_at = play_of(rows), cell_headers(design)
    for at, places in rows.groupby([GROUP, *levels_at.values()]).indices.items():
        group, *levels = pd.Series(at, dtype=object).tolist()
        config = design.config_of(dict(zip(levels_at, levels, strict=True)))
        yield Players(play, places, Condition.from_config(config), group)
