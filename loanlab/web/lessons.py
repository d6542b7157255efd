"""What the tutorial's pages show and store. `player` is a row of that app."""

from itertools import product
from typing import Any

from loanlab.core.language import _
from loanlab.core.study import Ending
from loanlab.loan import columns, quiz, survey
from loanlab.loan.rules import Action, score_range
from loanlab.web.applicant import (
    applicant_of,
    condition_of,
    create_applicant,
    enter_tutorial,
    possible_conditions,
)
from loanlab.web.ending import end_study
from loanlab.web.facts import loan_facts
from loanlab.web.results import charts_of, result_of

COLUMNS = columns.TUTORIAL
GENDER_QUESTION = survey.GENDER.text
ATTEMPTS_LISTED = 100  # in quiz_mistakes, which holds 10,000 characters
LESSONS = 6


def arrive(player: Any) -> bool:
    """The first page's `is_displayed`, which is oTree's only hook on arrival."""
    enter_tutorial(player.participant)
    return True


def asks_gender(player: Any) -> bool:
    return condition_of(player.participant).procedure.grouping == "gender"


def shows_charts(player: Any) -> bool:
    """True also while that is undecided, as before someone has given their gender."""
    return bool(loan_facts(player.participant).get("shows_charts", True))


def persona_view(player: Any) -> dict[str, Any]:
    return loan_facts(player.participant) | {"lesson_count": LESSONS - (not shows_charts(player))}


def make_persona(player: Any, timeout_happened: bool = False) -> None:
    player.nickname = " ".join(player.nickname.split())
    gender = player.field_maybe_none("gender")
    create_applicant(player.participant, player.nickname, player.avatar, gender)


def lesson(player: Any) -> dict[str, Any]:
    """What the instructions need: the rules' numbers, the profile and the example charts."""
    condition, applicant = condition_of(player.participant), applicant_of(player.participant)
    shows_all = condition.switches.charts.charts == "all"
    counts = quiz.EXAMPLE_COUNTS if shows_all else quiz.OWN_GROUP_COUNTS
    return persona_view(player) | {
        "applicant": applicant,
        "example_score": score_range(quiz.EXAMPLE_LEVEL),
        "charts": charts_of(condition, applicant.applicant_group, quiz.EXAMPLE_LEVEL, counts),
    }


def practice_view(player: Any) -> dict[str, Any]:
    facts = lesson(player)
    results = {Action.APPLY: practice_results(player, improving=False)}
    if facts["with_improvement"] and not facts["applicant"].has_top_score:
        results[Action.IMPROVE] = practice_results(player, improving=True)
    actions = [*results, *[Action.STOP] * (facts["max_rounds"] > 1)]
    return facts | {"results": list(results.items()), "actions": actions}


def practice_results(player: Any, improving: bool) -> list[dict[str, Any]]:
    """Every way that a choice can turn out. Practice draws nothing, so it hints at no chance."""
    condition, start = condition_of(player.participant), applicant_of(player.participant).level
    levels = [start + 1, start] if improving else [start]
    ways: list[tuple[int, bool, bool | None]] = list(product(levels, [True, False], [None]))
    if condition.switches.appeals.appeals:
        ways += [(start, False, overturned) for overturned in (True, False)]
    return [result_of(condition, improving, start, *way) for way in ways]


def questions(player: Any) -> tuple[quiz.QuizQuestion, ...]:
    """The wrong answers are wrong in every cell that may follow the quiz."""
    participant = player.participant
    possible = possible_conditions(participant)
    return quiz.quiz_questions(possible, applicant_of(participant).applicant_group)


def quiz_view(player: Any) -> dict[str, Any]:
    cap = condition_of(player.participant).procedure.max_quiz_attempts
    attempts = player.field_maybe_none("quiz_attempts") or 0
    marked = []
    for number, asked in enumerate(questions(player), start=1):
        is_missed = player.field_maybe_none(asked.name) not in (None, asked.answer)
        marked.append({"number": number, "asked": asked, "is_missed": is_missed})
    return lesson(player) | {"questions": marked, "attempts_left": cap - attempts if cap else 0}


def quiz_problem(player: Any, values: dict[str, str]) -> str | None:
    """Mark the answers. None once the quiz is passed, or no attempt is left."""
    if any(values[asked.name] not in asked.options for asked in questions(player)):
        return _("Please choose one of the options for each question.")
    mark_quiz(player, values)
    if player.field_maybe_none("quiz_passed") is None:
        return _("Not quite. Read the hints below, change those answers and try again.")
    return None


def leave_quiz(player: Any, timeout_happened: bool = False) -> None:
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
