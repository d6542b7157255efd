"""A participant's state in the shortlisting experiment, and the tasks stored with their session."""

import time
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from otree import settings
from otree.models import Participant, Session

from loanlab.shortlisting.task_table import read_tasks
from loanlab.shortlisting.tasks import Shortlisting, Task, tasks_for
from loanlab.web import cells


class RaterSetup(NamedTuple):
    tasks: tuple[Task, ...]
    seed: int


def store_tasks(session: Session) -> None:
    """Keep the tasks with the session, so that editing their file later changes nothing."""
    folder = Path(getattr(settings, "STARTED_IN", "."))  # set by `copy_project`
    tasks = read_tasks(Shortlisting.from_config(session.config), folder)
    session.vars["tasks"] = [task._asdict() for task in tasks]


@lru_cache(maxsize=256)
def _setup(session_code: str) -> RaterSetup:
    session = Session.objects_get(code=session_code)
    tasks = tuple(Task(**stored) for stored in session._vars["tasks"])
    return RaterSetup(tasks, int(session.config["seed"]))


def setup_of(participant: Participant) -> RaterSetup:
    return _setup(participant._session_code)


def start_tasks(participant: Participant) -> None:
    """Assign the favoured gender. Those who left before this unbalance nothing."""
    position = cells.next_position(participant.session.vars, "recruiters")
    cells.assign_stage(participant, False, 0, position)
    favored = Shortlisting.from_config(cells.config_of(participant)).favored_gender
    participant.vars.update(favored_gender=favored, task_reached_at=time.time())


def task_of(participant: Participant, round_number: int) -> Task:
    tasks, seed = setup_of(participant)
    favored = participant._vars["favored_gender"]
    return tasks_for(tasks, favored, seed, participant.id_in_session)[round_number - 1]


def finish_task(participant: Participant) -> float:
    """The seconds that it took. The clock then starts for the next task."""
    started = float(participant._vars["task_reached_at"])
    now = participant.vars["task_reached_at"] = time.time()
    return round(now - started, 2)
