"""What each switch of the game, and a learning bank, must have stored, and may not have."""

from collections.abc import Iterator

import numpy as np

from loanlab.analysis.loan.players import SHIFTS, Breach, Players, as_index, of_each
from loanlab.core.money import to_cents
from loanlab.loan.rules import LEVELS

_ROUNDING = 1e-6  # of a chance, in a file that a spreadsheet has saved


def market_breaches(players: Players) -> Iterator[Breach]:
    """A shift cannot be worked out again: it counts loans that a withdrawal may have deleted."""
    learns = players.condition.lender.learns
    cause = "this person met a learning bank" if learns else "this person's bank did not learn"
    for header in ("participant.market", *SHIFTS):
        yield players.has(header) != learns, header, cause


def _repayments(players: Players) -> Iterator[Breach]:
    lent = (players["approved"] == 1) & players.condition.lender.learns
    cause = "a learning bank draws it for each loan that it approves, and for no other"
    yield players.has("repaid") != lent, "repaid", cause


def _needed_levels(players: Players) -> Iterator[Breach]:
    """It says that the draw was below that level's chance, and not below any lower level's."""
    # Older versions did not store it, and had no explanations.
    is_optional = players.condition.switches.explanation.explanation == "none"
    stored, applied = players.has("needed_level"), players["applied"]
    yield stored & ~applied, "needed_level", "there was no application"
    approval = players.transition.approval
    edges = np.pad(approval, ((0, 0), (0, 1)), constant_values=1)  # the last is for "no level"
    floors = np.maximum.accumulate(np.pad(approval, ((0, 0), (1, 0))), axis=1)
    needed = np.where(stored, as_index(players["needed_level"]), LEVELS)
    lowest, highest = of_each(floors, needed), of_each(edges, needed)
    chance = of_each(approval, as_index(players["level"]))
    fits = (lowest < highest) & np.where(players["approved"], lowest < chance, highest > chance)
    fits = np.where(stored, fits & (players["needed_level"] == needed), fits | is_optional)
    yield applied & ~fits, "needed_level", "no draw gives both that and this round's decision"


def _appeals(players: Players) -> Iterator[Breach]:
    appeals = players.condition.switches.appeals
    offered, chose = (players["approved"] == 0) & appeals.appeals, players.has("appealed")
    went_on = np.pad(players["chose"][1:], ((0, 1), (0, 0))) | players["finished"]
    yield chose & ~offered, "appealed", "no appeal was on offer"
    yield offered & ~chose & went_on, "appealed", "an appeal was on offer"
    appealed = players["appealed"] == 1
    yield players.has("overturned") != appealed, "overturned", "only appeals, and all, are reviewed"
    no_chance = abs(players["overturned"] - appeals.appeal_chance) == 1
    yield no_chance, "overturned", "that review has no chance under this session's rules"


def _beliefs(players: Players) -> Iterator[Breach]:
    beliefs = players.condition.switches.beliefs
    asked = players["applied"] & bool(beliefs.asks())
    cause = "a belief comes with each application if `beliefs` is on, and never otherwise"
    for name in beliefs.columns:
        yield players.has(name) != asked, name, cause
    yield (players["belief"] < 0) | (players["belief"] > 100), "belief", "a belief is from 0 to 100"
    level = as_index(players["level_before"])
    chance = players.transition.approval_chance(level, players["improving"])
    differs = abs(players["true_chance"] - chance) > _ROUNDING
    yield differs, "true_chance", "that was not their chance under this session's rules"


def _prize(players: Players) -> Iterator[Breach]:
    beliefs, finished = players.condition.switches.beliefs, players["finished"]
    for header in (f"participant.{name}" for name in beliefs.participant):
        stored = players.has(header)
        yield stored & (not beliefs.is_paid), header, "this person's beliefs were not paid"
        yield ~stored & finished & beliefs.is_paid, header, "this person's beliefs were paid"
    if not beliefs.is_paid:
        return
    drawn = players["participant.prize_round"]
    unplayed = (drawn < 1) | (drawn > players["applied"].sum(axis=0))
    yield unplayed, "participant.prize_round", "they did not apply in it"

    facts = (players[at] for at in ("participant.payoff", "final_balance", "participant.prize_won"))
    people = zip(finished, *facts, strict=True)
    mispaid = [done and _is_mispaid(players, *person) for done, *person in people]
    yield np.array(mispaid), "participant.payoff", "their balance and prize_won give another bonus"


def _is_mispaid(players: Players, payoff: float, balance: float, won: float) -> bool:
    """More than is due may be the doing of a researcher's own app, unless it is just the prize."""
    due, with_prize = (players.condition.bonus_cents(int(balance), at) for at in (won == 1, True))
    return to_cents(payoff) < due or due < to_cents(payoff) == with_prize


MECHANIC_CHECKS = (_repayments, _needed_levels, _appeals, _beliefs, _prize)
