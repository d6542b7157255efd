from itertools import product
from typing import Any

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession

from loanlab.core.study import Ending
from loanlab.loan.columns import TUTORIAL
from loanlab.loan.quiz import EXAMPLE_COUNTS, EXAMPLE_LEVEL, QuizQuestion, quiz_questions
from loanlab.loan.rules import Action, score_range
from loanlab.loan.survey import GENDER
from loanlab.web.applicant import applicant_of, create_applicant, enter_tutorial, setup_of
from loanlab.web.ending import app_after_early_exit, end_study
from loanlab.web.facts import loan_facts
from loanlab.web.fields import field, text_field, text_problem
from loanlab.web.page import StudyPage
from loanlab.web.results import Result, charts_of, result_of

doc = "Persona, instructions, a practice round and the quiz."


class C(BaseConstants):
    NAME_IN_URL = "tutorial"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 1
    NICKNAME_LIMIT = 24
    ATTEMPTS_LISTED = 100  # in quiz_mistakes, which holds 10,000 characters


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    nickname = text_field(TUTORIAL["nickname"])
    avatar = field(TUTORIAL["avatar"])
    gender = field(TUTORIAL["gender"], label=GENDER.text)
    quiz_denial = field(TUTORIAL["quiz_denial"])
    quiz_required = field(TUTORIAL["quiz_required"])
    quiz_cost = field(TUTORIAL["quiz_cost"])
    quiz_overview = field(TUTORIAL["quiz_overview"])
    quiz_closeup = field(TUTORIAL["quiz_closeup"])
    quiz_attempts = field(TUTORIAL["quiz_attempts"])
    quiz_mistakes = field(TUTORIAL["quiz_mistakes"])
    quiz_passed = field(TUTORIAL["quiz_passed"])


def nickname_error_message(player: Player, nickname: str) -> str | None:
    return text_problem(nickname, C.NICKNAME_LIMIT)


def lesson(player: Player) -> dict[str, Any]:
    """What the instructions need: the rules' numbers, the profile and the example charts."""
    rules, design, _ = setup_of(player.participant)
    applicant = applicant_of(player.participant)
    own_group = applicant.applicant_group
    return loan_facts(player.participant) | {
        "applicant": applicant,
        "example_score": score_range(EXAMPLE_LEVEL),
        "charts": charts_of(rules, design.groups, own_group, EXAMPLE_LEVEL, EXAMPLE_COUNTS),
    }


def practice_results(player: Player, improving: bool) -> list[Result]:
    """Every way that a choice can turn out. Practice draws nothing, so it hints at no chance."""
    rules = setup_of(player.participant).rules
    start = applicant_of(player.participant).level
    levels = [start + 1, start] if improving else [start]
    return [
        result_of(
            rules,
            improving,
            start,
            level,
            approved,
            rules.start_coins + rules.net_coins(improving, approved),
        )
        for level, approved in product(levels, [True, False])
    ]


def questions(player: Player) -> tuple[QuizQuestion, ...]:
    rules, design, _ = setup_of(player.participant)
    return quiz_questions(rules, design)


def mark_quiz(player: Player, answers: dict[str, str]) -> None:
    """Count an attempt, unless it repeats the last one, as a refresh or a double click does."""
    if all(player.field_maybe_none(name) == answer for name, answer in answers.items()):
        return
    for name, answer in answers.items():
        setattr(player, name, answer)
    player.quiz_attempts = (player.field_maybe_none("quiz_attempts") or 0) + 1
    missed = [asked.name for asked in questions(player) if answers[asked.name] != asked.answer]
    if not missed:
        player.quiz_passed = True
        return
    if player.quiz_attempts <= C.ATTEMPTS_LISTED:
        mistakes = [player.field_maybe_none("quiz_mistakes"), " ".join(missed)]
        player.quiz_mistakes = "|".join(filter(None, mistakes))
    if player.quiz_attempts == setup_of(player.participant).design.max_quiz_attempts:
        player.quiz_passed = False


class Persona(StudyPage):
    @staticmethod
    def is_displayed(player: Player) -> bool:
        enter_tutorial(player.participant)  # this is oTree's only hook on arrival
        return True

    @staticmethod
    def get_form_fields(player: Player) -> list[str]:
        by_gender = setup_of(player.participant).design.grouping == "gender"
        return ["nickname", "avatar", *["gender"] * by_gender]

    @staticmethod
    def vars_for_template(player: Player) -> dict[str, Any]:
        return loan_facts(player.participant)

    @staticmethod
    def before_next_page(player: Player, timeout_happened: bool = False) -> None:
        player.nickname = " ".join(player.nickname.split())
        gender = player.field_maybe_none("gender")
        create_applicant(player.participant, player.nickname, player.avatar, gender)


class Profile(StudyPage):
    vars_for_template = staticmethod(lesson)


class Instructions(StudyPage):
    vars_for_template = staticmethod(lesson)


class Practice(StudyPage):
    @staticmethod
    def vars_for_template(player: Player) -> dict[str, Any]:
        facts = lesson(player)
        results = {Action.APPLY: practice_results(player, improving=False)}
        if facts["with_improvement"] and not facts["applicant"].has_top_score:
            results[Action.IMPROVE] = practice_results(player, improving=True)
        actions = [*results, *[Action.STOP] * (facts["max_rounds"] > 1)]
        return facts | {"results": list(results.items()), "actions": actions}


class ChartGuide(StudyPage):
    vars_for_template = staticmethod(lesson)


class Quiz(StudyPage):
    form_fields = ["quiz_denial", "quiz_required", "quiz_cost", "quiz_overview", "quiz_closeup"]

    @staticmethod
    def vars_for_template(player: Player) -> dict[str, Any]:
        cap = setup_of(player.participant).design.max_quiz_attempts
        attempts = player.field_maybe_none("quiz_attempts") or 0
        return lesson(player) | {
            "questions": {
                asked.name: {"asked": asked, "marked": player.field_maybe_none(asked.name)}
                for asked in questions(player)
            },
            "attempts_left": cap - attempts if cap else 0,
        }

    @staticmethod
    def error_message(player: Player, answers: dict[str, str]) -> str | None:
        if any(answers[asked.name] not in asked.options for asked in questions(player)):
            return "Please choose one of the options for each question."
        mark_quiz(player, answers)
        if player.field_maybe_none("quiz_passed") is None:
            return "Not quite. Read the hints below, change those answers and try again."
        return None

    @staticmethod
    def before_next_page(player: Player, timeout_happened: bool = False) -> None:
        if not player.quiz_passed:
            end_study(player.participant, Ending.FAILED_QUIZ)

    @staticmethod
    def app_after_this_page(player: Player, upcoming_apps: list[str]) -> str | None:
        return app_after_early_exit(player.participant)


page_sequence = [Persona, Profile, Instructions, Practice, ChartGuide, Quiz]
