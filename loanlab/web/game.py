"""What the game's pages show and store. `player` is one round's row of that app."""

import time
from functools import lru_cache
from math import isnan
from typing import Any

import numpy as np
from babel.numbers import format_percent
from otree.templating import filters

from loanlab.core.config import Config
from loanlab.core.draws import Stream
from loanlab.core.language import _, phrasebook
from loanlab.experiments import design_of
from loanlab.loan import columns
from loanlab.loan.crowd import COUNT_NAMES, crowd_size, draw_counts, is_shown
from loanlab.loan.lenders import repay
from loanlab.loan.mechanics.appeals import Appeals
from loanlab.loan.mechanics.base import Application
from loanlab.loan.rules import MOST_ROUNDS, Action, Rules, actions_on_offer
from loanlab.loan.transition import Transition
from loanlab.web import cells, markets
from loanlab.web.applicant import applicant_of, condition_of, enter_game
from loanlab.web.facts import loan_facts
from loanlab.web.results import charts_of, result_of

COLUMNS = columns.LOAN_GAME
ROUNDS = MOST_ROUNDS

_transition = lru_cache(maxsize=4096)(Rules.transition)


@filters.register("percent")  # type: ignore[untyped-decorator]
def _percent(chance: float) -> str:
    return format_percent(round(chance, 3), locale=phrasebook().locale, decimal_quantization=False)


def is_playing(player: Any) -> bool:
    """Asking is what assigns the cell, so those who leave at the quiz are never assigned."""
    return bool(player.round_number <= enter_game(player.participant).last_round)


def is_last_round(player: Any) -> bool:
    return bool(player.round_number == applicant_of(player.participant).last_round)


def actions(player: Any) -> list[str]:
    level = applicant_of(player.participant).level
    scheme = condition_of(player.participant).scheme
    return [action.value for action in actions_on_offer(player.round_number, level, scheme)]


def asked_with_application(player: Any) -> list[str]:
    return [name for each in condition_of(player.participant).switches for name in each.asks()]


def choice_problems(player: Any, values: dict[str, Any]) -> dict[str, str]:
    """Only those who stop may leave out what comes with an application."""
    needed = [] if values["action"] == Action.STOP else asked_with_application(player)
    return {name: _("Please answer this first.") for name in needed if values[name] is None}


def bot_answers(player: Any, rng: np.random.Generator) -> dict[str, Any]:
    switches = condition_of(player.participant).switches
    return {name: at for each in switches for name, at in each.bot_answers(rng).items()}


def play(player: Any, timeout_happened: bool = False) -> None:
    """Carry out the chosen action. Every draw of the round is made here, once, and stored."""
    participant = player.participant
    condition, applicant = condition_of(participant), applicant_of(participant)
    player.decision_seconds = round(time.time() - applicant.round_reached_at, 2)
    player.level_before = applicant.level
    if player.action == Action.STOP:
        player.level, player.balance = applicant.level, applicant.balance
        _store(player, dict.fromkeys(asked_with_application(player)))
        participant.vars["last_round"] = player.round_number
        return

    transition, improving = _transition_of(player), player.action == Action.IMPROVE
    rng = _luck(player, Stream.ROUND)
    step = transition.sample(applicant.level, improving, rng)
    level, balance = int(step.level), applicant.balance + int(step.net_coins)
    _store(player, {"level": level, "approved": step.approved, "balance": balance})
    participant.vars.update(level=level, balance=balance, round_reached_at=time.time())

    drawn = draw_counts(condition.rules, markets.shifts_met(participant, condition), level, rng)
    counts = dict(zip(COUNT_NAMES, drawn.tolist(), strict=True))
    shown = {name: count for name, count in counts.items() if is_shown(name, level)}
    _store(player, shown | {"crowd_size": crowd_size(counts)})

    application = Application(transition, applicant.level, improving, step)
    for mechanic in condition.switches:
        _store(player, mechanic.record(application))
    if condition.lender.learns and step.approved:
        repaid, surprise = repay(condition.rules, level, _luck(player, Stream.REPAYMENT))
        player.repaid = bool(repaid)
        markets.learn(participant, applicant.side, float(surprise))


def has_appeals(config: Config) -> bool:
    return any(Appeals.from_config(cell).appeals for cell in design_of(config).cell_configs)


def may_appeal(player: Any) -> bool:
    is_denied = player.field_maybe_none("approved") is False
    return is_denied and condition_of(player.participant).switches.appeals.appeals


def review(player: Any, timeout_happened: bool = False) -> None:
    """Carry out the choice on the appeal's page."""
    condition = condition_of(player.participant)
    if player.appealed:
        appeals = condition.switches.appeals
        player.overturned = bool(appeals.review(_luck(player, Stream.APPEAL)))
        player.balance += appeals.net_coins(condition.rules, player.overturned)
    player.participant.vars.update(balance=player.balance, round_reached_at=time.time())


def close(player: Any, timeout_happened: bool = False) -> None:
    """Score a paid belief. Every round but a last one that stops has an application."""
    beliefs = condition_of(player.participant).switches.beliefs
    if beliefs.is_paid:
        applied = [each for each in player.in_all_rounds() if each.action != Action.STOP]
        stated, approved = [each.belief for each in applied], [each.approved for each in applied]
        player.participant.vars.update(beliefs.score(stated, approved, _luck(player, Stream.PRIZE)))


def round_view(player: Any) -> dict[str, Any]:
    last = player.in_round(player.round_number - 1) if player.round_number > 1 else None
    placed = ["action", *asked_with_application(player)]
    return _view(player, last) | {"actions": actions(player), "placed_fields": placed}


def own_result_view(player: Any) -> dict[str, Any]:
    return _view(player, None if player.action == Action.STOP else player)


def _view(player: Any, applied: Any) -> dict[str, Any]:
    """Template variables: the profile and, given a round that was played, its result."""
    participant = player.participant
    condition, applicant = condition_of(participant), applicant_of(participant)
    view = loan_facts(participant) | {"applicant": applicant, "result": None}
    if applied is None:
        return view
    improving, before, level = applied.action == Action.IMPROVE, applied.level_before, applied.level
    overturned, needed_level = map(applied.field_maybe_none, ("overturned", "needed_level"))
    result = result_of(
        condition, improving, before, level, applied.approved, overturned, applied.balance
    )
    chances, fair_chances = _transition_of(player).approval, condition.rules.approval_chances(0.0)
    counts = {name: getattr(applied, name) for name in COUNT_NAMES if is_shown(name, level)}
    return view | {
        "result_round": applied.round_number,
        "result": result,
        "reasons": condition.switches.explanation.reasons(
            level, needed_level, chances, fair_chances
        ),
        "charts": charts_of(condition, applicant.applicant_group, level, counts),
    }


def _transition_of(player: Any) -> Transition:
    condition, side = condition_of(player.participant), applicant_of(player.participant).side
    shift = getattr(markets.shifts_met(player.participant, condition), side)
    return _transition(condition.rules, shift, condition.scheme)


def _luck(player: Any, stream: Stream) -> np.random.Generator:
    return cells.luck(player.participant, stream, player.round_number)


def _store(player: Any, values: dict[str, Any]) -> None:
    """oTree's fields take no numpy types."""
    for name, value in values.items():
        setattr(player, name, None if value is None or isnan(value) else COLUMNS[name].type(value))
