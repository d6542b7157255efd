"""The learning banks of a session: what each has seen so far, and who meets which.

A bank keeps running totals in `session.vars`. They change in the transaction that stores the loan,
so a crash counts no loan twice and loses none.
"""

from typing import Any

from otree.models import Participant

from loanlab.loan.condition import Condition
from loanlab.loan.crowd import SIDES
from loanlab.loan.lenders import Shifts, markets_of, starting_shifts
from loanlab.web import cells


def join(participant: Participant, condition: Condition) -> None:
    """Take the cell's banks in turn, and keep the shifts that this one has now."""
    design, lender = cells.design_for(participant), condition.lender
    markets = markets_of(design)[design.cells.index(cells.cell_of(participant))]
    arrivals = participant.session.vars.setdefault("market_arrivals", {})
    position = cells.next_position(arrivals, str(markets[0]))
    participant.vars["market"] = markets[position % len(markets)]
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
