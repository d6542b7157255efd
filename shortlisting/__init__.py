from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession

from loanlab.api import ScalesPage, StudyPage, add_fields, rating

doc = "A recruiter rates an AI's shortlists for fairness and trust, as in Zhou et al. (2021)."


class C(BaseConstants):
    NAME_IN_URL = "shortlisting"
    PLAYERS_PER_GROUP = None
    TRAINING_TASKS = rating.TRAINING_TASKS
    NUM_ROUNDS = rating.ROUNDS


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    pass


add_fields(Player, rating.COLUMNS)


def creating_session(subsession: Subsession) -> None:
    if subsession.round_number == 1:
        rating.store_tasks(subsession.session)


class Instructions(StudyPage):
    vars_for_template = staticmethod(rating.instructions_view)
    before_next_page = staticmethod(rating.start)

    @staticmethod
    def is_displayed(player: Player) -> bool:
        return bool(player.round_number == 1)


class Task(StudyPage):
    """One shortlist, and the statements about it."""

    get_form_fields = staticmethod(rating.statements)
    vars_for_template = staticmethod(rating.task_view)
    before_next_page = staticmethod(rating.store_task)

    @staticmethod
    def is_displayed(player: Player) -> bool:
        return rating.task_number(player) <= rating.task_count(player)


class Scales(ScalesPage):
    """The `scales` of the session's config, if it has any."""

    is_displayed = staticmethod(rating.is_last_task)
    before_next_page = staticmethod(rating.finish)


page_sequence = [Instructions, Task, Scales]
