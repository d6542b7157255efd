"""The learning banks of a session: what each has seen so far, and who meets which.

A bank keeps running totals in `session.vars`. They change in the transaction that stores the loan,
so a crash counts no loan twice and loses none.
"""

from functools import lru_cache
from itertools import accumulate
from typing import Any

from otree.models import Participant

from loanlab.core.design import Design
from loanlab.loan.condition import Condition
from loanlab.loan.crowd import SIDES
from loanlab.loan.lenders import Lender, Shifts, starting_shifts
from loanlab.web import cells


def join(participant: Participant, condition: Condition) -> None:
    """Take the cell's banks in turn, and keep the shifts that this one has now."""
    design, lender = cells.design_for(participant), condition.lender
    first = _first_markets(design)[design.cells.index(cells.cell_of(participant))]
    arrivals = participant.session.vars.setdefault("market_arrivals", {})
    market = first + cells.next_position(arrivals, str(first)) % lender.markets
    participant.vars["market"] = market
    starts = starting_shifts(condition.rules, condition.procedure.treatment)
    for side, start in zip(SIDES, starts, strict=True):
        shift = lender.shift(start, **_totals(participant, side))
        participant.vars[f"lender_shift_{side}"] = shift


def shifts_met(participant: Participant, condition: Condition) -> Shifts:
    if condition.lender.learns:
        return Shifts(*(participant._vars[f"lender_shift_{side}"] for side in SIDES))
    return starting_shifts(condition.rules, condition.procedure.treatment)


def learn(participant: Participant, side: str, surprise: float) -> None:
    totals = _totals(participant, side)
    totals.update(loans=totals["loans"] + 1, surprise=totals["surprise"] + surprise)


def _totals(participant: Participant, side: str) -> dict[str, Any]:
    banks: dict[str, dict[str, Any]] = participant.session.vars.setdefault("banks", {})
    return banks.setdefault(f"{participant._vars['market']}{side}", {"loans": 0, "surprise": 0.0})


@lru_cache(maxsize=256)
def _first_markets(design: Design) -> list[int]:
    banks = (Lender.from_config(config).banks for config in design.cell_configs)
    return list(accumulate(banks, initial=1))
