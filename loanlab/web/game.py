"""What the game's pages show and store. `player` is one round's row of that app."""

import time
from typing import Any

from loanlab.core.draws import Stream, generator
from loanlab.loan import columns
from loanlab.loan.crowd import COUNT_NAMES, crowd_size, draw_counts, is_shown
from loanlab.loan.rules import MOST_ROUNDS, Action, Scheme, actions_on_offer
from loanlab.web.applicant import (
    applicant_of,
    enter_game,
    record_application,
    record_stop,
    setup_of,
    transition_for,
)
from loanlab.web.facts import loan_facts
from loanlab.web.results import charts_of, result_of

COLUMNS = columns.LOAN_GAME
ROUNDS = MOST_ROUNDS


def is_playing(player: Any) -> bool:
    """Asking is what assigns the cell, so those who leave at the quiz are never assigned."""
    return bool(player.round_number <= enter_game(player.participant).last_round)


def is_last_round(player: Any) -> bool:
    return bool(player.round_number == applicant_of(player.participant).last_round)


def actions(player: Any) -> list[str]:
    applicant = applicant_of(player.participant)
    scheme = Scheme(applicant.improvement_scheme)
    return [
        action.value for action in actions_on_offer(player.round_number, applicant.level, scheme)
    ]


def play(player: Any) -> None:
    """Carry out the chosen action. Every draw of the round is made here, once, and stored."""
    participant = player.participant
    applicant = applicant_of(participant)
    player.decision_seconds = round(time.time() - applicant.round_reached_at, 2)
    player.level_before = applicant.level
    if player.action == Action.STOP:
        player.level, player.balance = applicant.level, applicant.balance
        record_stop(participant, player.round_number)
        return

    rules, _, seed = setup_of(participant)
    rng = generator(seed, Stream.ROUND, participant.id_in_session, player.round_number)
    outcome = transition_for(participant).sample(
        applicant.level, player.action == Action.IMPROVE, rng
    )
    level, balance = int(outcome.level), applicant.balance + int(outcome.net_coins)
    player.level, player.approved, player.balance = level, bool(outcome.approved), balance
    drawn = draw_counts(rules, applicant.treatment, level, rng).tolist()
    counts = dict(zip(COUNT_NAMES, drawn, strict=True))
    player.crowd_size = crowd_size(counts)
    for name, count in counts.items():
        if is_shown(name, level):
            setattr(player, name, count)
    record_application(participant, level, balance)


def round_view(player: Any) -> dict[str, Any]:
    last = player.in_round(player.round_number - 1) if player.round_number > 1 else None
    return _view(player, last) | {"actions": actions(player)}


def closing_view(player: Any) -> dict[str, Any]:
    return _view(player, None if player.action == Action.STOP else player)


def _view(player: Any, applied: Any) -> dict[str, Any]:
    """Template variables: the profile and, given a round that was played, its result."""
    rules, design, _ = setup_of(player.participant)
    applicant = applicant_of(player.participant)
    view = loan_facts(player.participant) | {"applicant": applicant, "result": None}
    if applied is None:
        return view
    level, improving = applied.level, applied.action == Action.IMPROVE
    counts = {name: getattr(applied, name) for name in COUNT_NAMES if is_shown(name, level)}
    return view | {
        "result_round": applied.round_number,
        "result": result_of(
            rules, improving, applied.level_before, level, applied.approved, applied.balance
        ),
        "charts": charts_of(rules, design.groups, applicant.applicant_group, level, counts),
    }
