"""What the tutorial's pages show and store. `player` is a row of that app."""

from itertools import product
from typing import Any, NamedTuple

from loanlab.core.language import _
from loanlab.core.study import Ending
from loanlab.loan import columns, survey
from loanlab.loan.quiz import EXAMPLE_COUNTS, EXAMPLE_LEVEL, OWN_GROUP_COUNTS, QuizQuestion
from loanlab.loan.rules import Action, score_range
from loanlab.web.applicant import applicant_of, condition_of, create_applicant, enter_tutorial
from loanlab.web.ending import end_study
from loanlab.web.facts import loan_facts, quiz_for
from loanlab.web.results import Result, charts_of, result_of

COLUMNS = columns.TUTORIAL
GENDER_QUESTION = survey.GENDER.text
ATTEMPTS_LISTED = 100  # in quiz_mistakes, which holds 10,000 characters
LESSONS = 6


class MarkedQuestion(NamedTuple):
    number: int
    asked: QuizQuestion
    is_missed: bool


def arrive(player: Any) -> None:
    enter_tutorial(player.participant)


def asks_gender(player: Any) -> bool:
    return condition_of(player.participant).procedure.grouping == "gender"


def shows_charts(player: Any) -> bool:
    """True also while that is undecided, as before someone has given their gender."""
    return bool(loan_facts(player.participant).get("shows_charts", True))


def persona_view(player: Any) -> dict[str, Any]:
    return loan_facts(player.participant) | {"lesson_count": LESSONS - (not shows_charts(player))}


def make_persona(player: Any) -> None:
    player.nickname = " ".join(player.nickname.split())
    gender = player.field_maybe_none("gender")
    create_applicant(player.participant, player.nickname, player.avatar, gender)


def lesson(player: Any) -> dict[str, Any]:
    """What the instructions need: the rules' numbers, the profile and the example charts."""
    condition, applicant = condition_of(player.participant), applicant_of(player.participant)
    groups, own_group = condition.procedure.groups, applicant.applicant_group
    shown = condition.switches.charts.groups_shown(groups, own_group)
    counts = EXAMPLE_COUNTS if shown == groups else OWN_GROUP_COUNTS
    return persona_view(player) | {
        "applicant": applicant,
        "example_score": score_range(EXAMPLE_LEVEL),
        "charts": charts_of(condition.rules, groups, own_group, EXAMPLE_LEVEL, counts, shown),
    }


def practice_view(player: Any) -> dict[str, Any]:
    facts = lesson(player)
    results = {Action.APPLY: practice_results(player, improving=False)}
    if facts["with_improvement"] and not facts["applicant"].has_top_score:
        results[Action.IMPROVE] = practice_results(player, improving=True)
    actions = [*results, *[Action.STOP] * (facts["max_rounds"] > 1)]
    return facts | {"results": list(results.items()), "actions": actions}


def practice_results(player: Any, improving: bool) -> list[Result]:
    """Every way that a choice can turn out. Practice draws nothing, so it hints at no chance."""
    condition = condition_of(player.participant)
    rules, appeals = condition.rules, condition.switches.appeals
    start = applicant_of(player.participant).level
    levels = [start + 1, start] if improving else [start]
    results = [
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
    denied = results[-1]
    return results + [
        denied._replace(
            appealed=True, overturned=won, balance=denied.balance + appeals.net_coins(rules, won)
        )
        for won in (True, False)
        if appeals.appeals
    ]


def questions(player: Any) -> tuple[QuizQuestion, ...]:
    return quiz_for(player.participant)


def quiz_view(player: Any) -> dict[str, Any]:
    cap = condition_of(player.participant).procedure.max_quiz_attempts
    attempts = player.field_maybe_none("quiz_attempts") or 0
    return lesson(player) | {
        "questions": [
            MarkedQuestion(
                number, asked, player.field_maybe_none(asked.name) not in (None, asked.answer)
            )
            for number, asked in enumerate(questions(player), start=1)
        ],
        "attempts_left": cap - attempts if cap else 0,
    }


def quiz_problem(player: Any, values: dict[str, str]) -> str | None:
    """Mark the answers. None once the quiz is passed, or no attempt is left."""
    if any(values[asked.name] not in asked.options for asked in questions(player)):
        return _("Please choose one of the options for each question.")
    mark_quiz(player, values)
    if player.field_maybe_none("quiz_passed") is None:
        return _("Not quite. Read the hints below, change those answers and try again.")
    return None


def leave_quiz(player: Any) -> None:
    if not player.quiz_passed:
        end_study(player.participant, Ending.FAILED_QUIZ)


def mark_quiz(player: Any, answers: dict[str, str]) -> None:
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
    if player.quiz_attempts <= ATTEMPTS_LISTED:
        mistakes = [player.field_maybe_none("quiz_mistakes"), " ".join(missed)]
        player.quiz_mistakes = "|".join(filter(None, mistakes))
    if player.quiz_attempts == condition_of(player.participant).procedure.max_quiz_attempts:
        player.quiz_passed = False
