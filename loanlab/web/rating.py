"""What the shortlisting experiment's pages show and store. `player` is one round's row."""

import time
from functools import lru_cache
from pathlib import Path
from typing import Any

from otree import settings
from otree.models import Session

from loanlab.core.language import format_share
from loanlab.core.study import Ending
from loanlab.shortlisting import columns, tasks
from loanlab.shortlisting.experiment import SHORTLISTING_EXPERIMENT
from loanlab.shortlisting.task_table import read_tasks
from loanlab.shortlisting.tasks import ATTENTION_CHECK, RATINGS, SECOND_CHECK, Shortlisting, Task
from loanlab.web import cells
from loanlab.web.ending import end_study

COLUMNS = columns.SHORTLISTING
ROUNDS = SHORTLISTING_EXPERIMENT.rounds
TRAINING_TASKS = len(tasks.TRAINING)
TRUST_ITEMS = [item.name for item in tasks.TRUST.items]
ATTENTION_ANSWERS = {
    ATTENTION_CHECK.name: tasks.ATTENTION_ANSWER,
    SECOND_CHECK.name: tasks.SECOND_ANSWER,
}
ROW_HEIGHT = 1.25  # in icon widths


def store_tasks(session: Session) -> None:
    """Keep the tasks with the session, so that editing their file later changes nothing."""
    folder = Path(getattr(settings, "STARTED_IN", "."))  # set by `copy_project`
    read = read_tasks(Shortlisting.from_config(session.config), folder)
    session.vars.update(tasks=[task._asdict() for task in read], asks_second_check=True)


@lru_cache(maxsize=256)
def tasks_of(session_code: str) -> list[Task]:
    return [Task(**stored) for stored in Session.objects_get(code=session_code)._vars["tasks"]]


def task_count(player: Any) -> int:
    return len(tasks_of(player.participant._session_code))


def task_number(player: Any) -> int:
    """Counted from 1 after the training, whose tasks are at 0 and below."""
    return int(player.round_number) - TRAINING_TASKS


def is_last_task(player: Any) -> bool:
    return task_number(player) == task_count(player)


def instructions_view(player: Any) -> dict[str, Any]:
    return {"task_count": task_count(player)}


def start(player: Any, timeout_happened: bool = False) -> None:
    """Assign the favoured gender. Those who left before this unbalance nothing."""
    participant = player.participant
    position = cells.next_position(participant.session.vars, "recruiters")
    cells.assign_stage(participant, False, 0, position)
    favored = Shortlisting.from_config(cells.config_of(participant)).favored_gender
    participant.vars.update(favored_gender=favored, task_reached_at=time.time())


def statements(player: Any) -> list[str]:
    names = [item.name for item in RATINGS]
    if player.round_number == tasks.attention_round(task_count(player)):
        names.insert(len(names) // 2, ATTENTION_CHECK.name)
        if player.session._vars.get("asks_second_check"):  # older sessions keep their one
            names.insert(-1, SECOND_CHECK.name)
    return names


def task_view(player: Any) -> dict[str, Any]:
    task = _task_of(player)
    pools = [_pool(task, gender) for gender in tasks.GENDERS]
    return {"number": task_number(player), "task_count": task_count(player), "pools": pools}


def store_task(player: Any, timeout_happened: bool = False) -> None:
    participant, task, now = player.participant, _task_of(player), time.time()
    seconds = round(now - participant.vars["task_reached_at"], 2)
    participant.vars["task_reached_at"] = now
    stored = task._asdict() | {"favored": task.favors, "task_seconds": seconds}
    if task_number(player) < 1:  # training leaves nothing that could be mistaken for data
        stored = {item.name: None for item in RATINGS}
    for name, value in stored.items():
        setattr(player, name, value)
    if is_last_task(player) and not cells.design_for(participant).scales:
        finish(player)


def finish(player: Any, timeout_happened: bool = False) -> None:
    end_study(player.participant, Ending.FINISHED)


def _task_of(player: Any) -> Task:
    participant = player.participant
    listed, favored = tasks_of(participant._session_code), participant._vars["favored_gender"]
    own = tasks.tasks_for(listed, favored, cells.seed_for(participant), participant.id_in_session)
    return own[int(player.round_number) - 1]


def _pool(task: Task, gender: str) -> dict[str, Any]:
    """One gender's applicants, for shortlist.html: the counts, and a place for each icon."""
    # Both pools must fit on one screen, with icons of one size.
    across = 10 if max(task.male_applicants, task.female_applicants) <= 50 else 20
    applicants = getattr(task, f"{gender}_applicants")
    shortlisted = getattr(task, f"{gender}_shortlisted")
    places = [(number % across, number // across * ROW_HEIGHT) for number in range(applicants)]
    return {
        "gender": gender,
        "applicants": applicants,
        "shortlisted": shortlisted,
        "rejected": applicants - shortlisted,
        "share": format_share(round(shortlisted / applicants * 100)),
        "width": across,
        "height": places[-1][1] + ROW_HEIGHT,
        "filled": places[:shortlisted],
        "hollow": places[shortlisted:],
    }
