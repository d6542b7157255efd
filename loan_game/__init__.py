import time
from typing import Any

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession

from loanlab.core.draws import Stream, generator
from loanlab.loan.columns import CHART_COUNTS, LOAN_GAME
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
from loanlab.web.fields import add_fields, field
from loanlab.web.page import StudyPage
from loanlab.web.results import charts_of, result_of

doc = "Up to ten loan applications to a fair or an unfair AI."


class C(BaseConstants):
    NAME_IN_URL = "game"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = MOST_ROUNDS


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    action = field(LOAN_GAME["action"])
    level_before = field(LOAN_GAME["level_before"])
    level = field(LOAN_GAME["level"])
    approved = field(LOAN_GAME["approved"])
    balance = field(LOAN_GAME["balance"])
    decision_seconds = field(LOAN_GAME["decision_seconds"])
    crowd_size = field(LOAN_GAME["crowd_size"])


add_fields(Player, CHART_COUNTS)


def action_choices(player: Player) -> list[str]:
    applicant = applicant_of(player.participant)
    scheme = Scheme(applicant.improvement_scheme)
    return [
        action.value for action in actions_on_offer(player.round_number, applicant.level, scheme)
    ]


def play(player: Player) -> None:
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


def game_view(player: Player, applied: Player | None) -> dict[str, Any]:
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


class Round(StudyPage):
    """The last round's result and charts, then this round's choice."""

    form_fields = ["action"]

    @staticmethod
    def is_displayed(player: Player) -> bool:
        # This is oTree's only hook on arrival, so those who leave at the quiz are never assigned.
        return bool(player.round_number <= enter_game(player.participant).last_round)

    @staticmethod
    def vars_for_template(player: Player) -> dict[str, Any]:
        last = player.in_round(player.round_number - 1) if player.round_number > 1 else None
        return game_view(player, last) | {"actions": action_choices(player)}

    @staticmethod
    def before_next_page(player: Player, timeout_happened: bool = False) -> None:
        play(player)


class Closing(StudyPage):
    """The final round's result, or the balance after a choice to stop."""

    @staticmethod
    def is_displayed(player: Player) -> bool:
        return bool(player.round_number == applicant_of(player.participant).last_round)

    @staticmethod
    def vars_for_template(player: Player) -> dict[str, Any]:
        return game_view(player, None if player.action == Action.STOP else player)


page_sequence = [Round, Closing]
