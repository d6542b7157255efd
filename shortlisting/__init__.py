from typing import Any

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession

from loanlab.core.study import Ending
from loanlab.shortlisting import tasks as shortlisting
from loanlab.shortlisting.columns import SHORTLISTING
from loanlab.shortlisting.tasks import (
    ATTENTION_CHECK,
    GENDERS,
    MOST_TASKS,
    RATINGS,
    SECOND_CHECK,
    TRAINING,
    attention_round,
)
from loanlab.web.ending import end_study
from loanlab.web.facts import shortlisting_facts
from loanlab.web.fields import add_fields
from loanlab.web.page import StudyPage
from loanlab.web.rater import finish_task, setup_of, start_tasks, store_tasks, task_of
from loanlab.web.scales import ScalesPage, declared_items

doc = "A recruiter rates an AI's shortlists for fairness and trust, as in Zhou et al. (2021)."


class C(BaseConstants):
    NAME_IN_URL = "shortlisting"
    PLAYERS_PER_GROUP = None
    TRAINING_TASKS = len(TRAINING)
    NUM_ROUNDS = TRAINING_TASKS + MOST_TASKS
    ROW_HEIGHT = 1.25  # in icon widths


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    pass


add_fields(Player, SHORTLISTING)


def creating_session(subsession: Subsession) -> None:
    if subsession.round_number == 1:
        store_tasks(subsession.session)
        subsession.session.vars["asks_second_check"] = True


def task_count(player: Player) -> int:
    return len(setup_of(player.participant).tasks)


def task_number(player: Player) -> int:
    """Counted from 1 after the training, whose tasks are at 0 and below."""
    return int(player.round_number) - C.TRAINING_TASKS


def pools_of(task: shortlisting.Task) -> list[dict[str, Any]]:
    """Each gender's applicants, for shortlist.html: the counts, and a place for each icon."""
    # Both pools must fit on one screen, with icons of one size.
    across = 10 if max(task.male_applicants, task.female_applicants) <= 50 else 20
    pools = []
    for gender in GENDERS:
        applicants = getattr(task, f"{gender}_applicants")
        shortlisted = getattr(task, f"{gender}_shortlisted")
        places = [
            (number % across, number // across * C.ROW_HEIGHT) for number in range(applicants)
        ]
        pools.append(
            {
                "gender": gender,
                "title": gender.capitalize(),
                "applicants": applicants,
                "shortlisted": shortlisted,
                "rejected": applicants - shortlisted,
                "share": f"{shortlisted / applicants:.0%}",
                "width": across,
                "height": places[-1][1] + C.ROW_HEIGHT,
                "filled": places[:shortlisted],
                "hollow": places[shortlisted:],
            }
        )
    return pools


class Instructions(StudyPage):
    @staticmethod
    def is_displayed(player: Player) -> bool:
        return bool(player.round_number == 1)

    @staticmethod
    def vars_for_template(player: Player) -> dict[str, Any]:
        return shortlisting_facts(player.participant)

    @staticmethod
    def before_next_page(player: Player, timeout_happened: bool = False) -> None:
        start_tasks(player.participant)


class Task(StudyPage):
    """One shortlist, and the statements about it."""

    @staticmethod
    def is_displayed(player: Player) -> bool:
        return task_number(player) <= task_count(player)

    @staticmethod
    def get_form_fields(player: Player) -> list[str]:
        names = [item.name for item in RATINGS]
        if player.round_number == attention_round(task_count(player)):
            names.insert(len(names) // 2, ATTENTION_CHECK.name)
            if player.session._vars.get("asks_second_check"):  # older sessions keep their one
                names.insert(-1, SECOND_CHECK.name)
        return names

    @staticmethod
    def vars_for_template(player: Player) -> dict[str, Any]:
        return {
            "number": task_number(player),
            "task_count": task_count(player),
            "pools": pools_of(task_of(player.participant, player.round_number)),
        }

    @staticmethod
    def before_next_page(player: Player, timeout_happened: bool = False) -> None:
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
        if task_number(player) == task_count(player) and not declared_items(participant):
            end_study(participant, Ending.FINISHED)


class Scales(ScalesPage):
    """The `scales` of the session's config, if it has any."""

    @staticmethod
    def is_displayed(player: Player) -> bool:
        return task_number(player) == task_count(player)

    @staticmethod
    def before_next_page(player: Player, timeout_happened: bool = False) -> None:
        end_study(player.participant, Ending.FINISHED)


page_sequence = [Instructions, Task, Scales]
