"""What the shortlisting experiment's pages show and store. `player` is one round's row."""

from typing import Any

from otree.models import Session

from loanlab.core.language import format_share
from loanlab.core.study import Ending
from loanlab.shortlisting import columns, tasks
from loanlab.shortlisting.experiment import SHORTLISTING_EXPERIMENT
from loanlab.shortlisting.tasks import (
    ATTENTION_CHECK,
    GENDERS,
    RATINGS,
    SECOND_CHECK,
    Task,
    attention_round,
)
from loanlab.web.ending import end_study
from loanlab.web.facts import shortlisting_facts
from loanlab.web.rater import finish_task, setup_of, start_tasks, store_tasks, task_of
from loanlab.web.scales import declared_items

COLUMNS = columns.SHORTLISTING
ROUNDS = SHORTLISTING_EXPERIMENT.rounds
TRAINING_TASKS = len(tasks.TRAINING)
TRUST_ITEMS = [item.name for item in tasks.TRUST.items]
ATTENTION_ANSWERS = {
    ATTENTION_CHECK.name: tasks.ATTENTION_ANSWER,
    SECOND_CHECK.name: tasks.SECOND_ANSWER,
}
ROW_HEIGHT = 1.25  # in icon widths


def prepare(session: Session) -> None:
    store_tasks(session)
    session.vars["asks_second_check"] = True


def task_count(player: Any) -> int:
    return len(setup_of(player.participant).tasks)


def task_number(player: Any) -> int:
    """Counted from 1 after the training, whose tasks are at 0 and below."""
    return int(player.round_number) - TRAINING_TASKS


def pools_of(task: Task) -> list[dict[str, Any]]:
    """Each gender's applicants, for shortlist.html: the counts, and a place for each icon."""
    # Both pools must fit on one screen, with icons of one size.
    across = 10 if max(task.male_applicants, task.female_applicants) <= 50 else 20
    pools = []
    for gender in GENDERS:
        applicants = getattr(task, f"{gender}_applicants")
        shortlisted = getattr(task, f"{gender}_shortlisted")
        places = [(number % across, number // across * ROW_HEIGHT) for number in range(applicants)]
        pools.append(
            {
                "gender": gender,
                "title": gender.capitalize(),
                "applicants": applicants,
                "shortlisted": shortlisted,
                "rejected": applicants - shortlisted,
                "share": format_share(round(shortlisted / applicants * 100)),
                "width": across,
                "height": places[-1][1] + ROW_HEIGHT,
                "filled": places[:shortlisted],
                "hollow": places[shortlisted:],
            }
        )
    return pools


def is_last_task(player: Any) -> bool:
    return task_number(player) == task_count(player)


def instructions_view(player: Any) -> dict[str, Any]:
    return shortlisting_facts(player.participant)


def start(player: Any) -> None:
    start_tasks(player.participant)


def statements(player: Any) -> list[str]:
    names = [item.name for item in RATINGS]
    if player.round_number == attention_round(task_count(player)):
        names.insert(len(names) // 2, ATTENTION_CHECK.name)
        if player.session._vars.get("asks_second_check"):  # older sessions keep their one
            names.insert(-1, SECOND_CHECK.name)
    return names


def task_view(player: Any) -> dict[str, Any]:
    return {
        "number": task_number(player),
        "task_count": task_count(player),
        "pools": pools_of(task_of(player.participant, player.round_number)),
    }


def store_task(player: Any) -> None:
    participant = player.participant
    seconds = finish_task(participant)
    if task_number(player) < 1:  # training leaves nothing that could be mistaken for data
        for item in RATINGS:
            setattr(player, item.name, None)
        return
    task = task_of(participant, player.round_number)
    stored = task._asdict() | {"favored": task.favors, "task_seconds": seconds}
    for name, value in stored.items():
        setattr(player, name, value)
    if is_last_task(player) and not declared_items(participant):
        finish(player)


def finish(player: Any) -> None:
    end_study(player.participant, Ending.FINISHED)
