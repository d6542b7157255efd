"""What each switch of the game, and a learning bank, must have stored, and may not have."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from loanlab.analysis.loan.players import SHIFTS, Breach, Players, Round, of_each
from loanlab.core.money import to_cents
from loanlab.loan.rules import LEVELS

_ROUNDING = 1e-6  # of a chance, in a file that a spreadsheet has saved


def market_breaches(players: Players) -> Iterator[Breach]:
    """A shift cannot be worked out again: it counts loans that a withdrawal may have deleted."""
    learns = players.condition.lender.learns
    cause = "this person met a learning bank" if learns else "this person's bank did not learn"
    for header in ("participant.market", *SHIFTS):
        yield np.isnan(players[header]) == learns, header, cause


def _repayments(players: Players, rounds: list[Round]) -> Iterator[Breach]:
    for now in rounds:
        lent = (now["approved"] == 1) & players.condition.lender.learns
        cause = "a learning bank draws it for each loan that it approves, and for no other"
        yield now.has("repaid") != lent, now.header("repaid"), cause


def _needed_levels(players: Players, rounds: list[Round]) -> Iterator[Breach]:
    """It says that the draw was below that level's chance, and not below any lower level's."""
    # Older versions did not store it, and had no explanations.
    is_optional = players.condition.switches.explanation.explanation == "none"
    approval = players.transition.approval
    edges = np.pad(approval, ((0, 0), (0, 1)), constant_values=1)  # the last is for "no level"
    floors = np.maximum.accumulate(np.pad(approval, ((0, 0), (1, 0))), axis=1)
    for now in rounds:
        stored, header = now.has("needed_level"), now.header("needed_level")
        yield stored & ~now.applied, header, "there was no application"
        needed = np.where(stored, now.index("needed_level"), LEVELS)
        lowest, highest = of_each(floors, needed), of_each(edges, needed)
        chance = of_each(approval, now.index("level"))
        fits = (lowest < highest) & np.where(now["approved"], lowest < chance, highest > chance)
        fits = np.where(stored, fits & (now["needed_level"] == needed), fits | is_optional)
        yield now.applied & ~fits, header, "no draw gives both that and this round's decision"


def _appeals(players: Players, rounds: list[Round]) -> Iterator[Breach]:
    appeals = players.condition.switches.appeals
    went_on = [later["action"] != "" for later in rounds[1:]]
    for now, has_next in zip(rounds, [*went_on, False], strict=True):
        offered = (now["approved"] == 0) & appeals.appeals
        chose, header = now.has("appealed"), now.header("appealed")
        yield chose & ~offered, header, "no appeal was on offer"
        yield offered & ~chose & (has_next | players.finished), header, "an appeal was on offer"
        header = now.header("overturned")
        is_decided = now.has("overturned")
        yield is_decided != (now["appealed"] == 1), header, "only appeals, and all, are reviewed"
        yield (
            abs(now["overturned"] - appeals.appeal_chance) == 1,
            header,
            "that review has no chance under this session's rules",
        )


def _beliefs(players: Players, rounds: list[Round]) -> Iterator[Breach]:
    beliefs = players.condition.switches.beliefs
    for now in rounds:
        asked = now.applied & bool(beliefs.asks())
        cause = "a belief comes with each application if `beliefs` is on, and never otherwise"
        for name in beliefs.columns:
            yield now.has(name) != asked, now.header(name), cause
        belief = now["belief"]
        yield (belief < 0) | (belief > 100), now.header("belief"), "a belief is from 0 to 100"
        chance = players.transition.approval_chance(now.index("level_before"), now.improving)
        yield (
            abs(now["true_chance"] - chance) > _ROUNDING,
            now.header("true_chance"),
            "that was not their chance under this session's rules",
        )


def _prize(players: Players, rounds: list[Round]) -> Iterator[Breach]:
    beliefs = players.condition.switches.beliefs
    for header in (f"participant.{name}" for name in beliefs.participant):
        empty = np.isnan(players[header])
        yield ~empty & (not beliefs.is_paid), header, "this person's beliefs were not paid"
        yield empty & players.finished & beliefs.is_paid, header, "this person's beliefs were paid"
    if not beliefs.is_paid:
        return
    drawn, applications = players["participant.prize_round"], sum(now.applied for now in rounds)
    yield (
        (drawn < 1) | (drawn > applications),
        "participant.prize_round",
        "they did not apply in it",
    )

    balance: Any = np.nan
    for now in rounds:
        balance = np.where(now.has("balance"), now["balance"], balance)
    people = zip(
        players["participant.payoff"], balance, players["participant.prize_won"], strict=True
    )
    mispaid = [
        done and _is_mispaid(players, *person)
        for done, person in zip(players.finished, people, strict=True)
    ]
    yield np.array(mispaid), "participant.payoff", "their balance and prize_won give another bonus"


def _is_mispaid(players: Players, payoff: float, balance: float, won: float) -> bool:
    """More than is due may be the doing of a researcher's own app, unless it is just the prize."""
    due, with_prize = (players.condition.bonus_cents(int(balance), at) for at in (won == 1, True))
    return to_cents(payoff) < due or due < to_cents(payoff) == with_prize


MECHANIC_CHECKS = (_repayments, _needed_levels, _appeals, _beliefs, _prize)
