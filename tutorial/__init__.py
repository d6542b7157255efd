from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession

from loanlab.api import (
    StudyPage,
    add_fields,
    app_after_early_exit,
    field,
    lessons,
    text_field,
    text_problem,
)

doc = "Persona, instructions, a practice round and the quiz."


class C(BaseConstants):
    NAME_IN_URL = "tutorial"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 1
    NICKNAME_LIMIT = 24


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    nickname = text_field(lessons.COLUMNS["nickname"])
    avatar = field(lessons.COLUMNS["avatar"])
    gender = field(lessons.COLUMNS["gender"], label=lessons.GENDER_QUESTION)


add_fields(Player, lessons.COLUMNS)  # the quiz's answers, attempts and result


def nickname_error_message(player: Player, nickname: str) -> str | None:
    return text_problem(nickname, C.NICKNAME_LIMIT)


class Persona(StudyPage):
    is_displayed = staticmethod(lessons.arrive)
    vars_for_template = staticmethod(lessons.persona_view)
    before_next_page = staticmethod(lessons.make_persona)

    @staticmethod
    def get_form_fields(player: Player) -> list[str]:
        return ["nickname", "avatar", *["gender"] * lessons.asks_gender(player)]


class Profile(StudyPage):
    vars_for_template = staticmethod(lessons.lesson)


class Instructions(StudyPage):
    vars_for_template = staticmethod(lessons.lesson)


class Practice(StudyPage):
    vars_for_template = staticmethod(lessons.practice_view)


class ChartGuide(StudyPage):
    is_displayed = staticmethod(lessons.shows_charts)
    vars_for_template = staticmethod(lessons.lesson)


class Quiz(StudyPage):
    vars_for_template = staticmethod(lessons.quiz_view)
    error_message = staticmethod(lessons.quiz_problem)
    before_next_page = staticmethod(lessons.leave_quiz)
    app_after_this_page = staticmethod(app_after_early_exit)

    @staticmethod
    def get_form_fields(player: Player) -> list[str]:
        return [asked.name for asked in lessons.questions(player)]


page_sequence = [Persona, Profile, Instructions, Practice, ChartGuide, Quiz]
