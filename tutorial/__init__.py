from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession

from loanlab.api import StudyPage, app_after_early_exit, field, lessons, text_field, text_problem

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
    quiz_denial = field(lessons.COLUMNS["quiz_denial"])
    quiz_required = field(lessons.COLUMNS["quiz_required"])
    quiz_cost = field(lessons.COLUMNS["quiz_cost"])
    quiz_belief = field(lessons.COLUMNS["quiz_belief"])
    quiz_appeal = field(lessons.COLUMNS["quiz_appeal"])
    quiz_overview = field(lessons.COLUMNS["quiz_overview"])
    quiz_closeup = field(lessons.COLUMNS["quiz_closeup"])
    quiz_attempts = field(lessons.COLUMNS["quiz_attempts"])
    quiz_mistakes = field(lessons.COLUMNS["quiz_mistakes"])
    quiz_passed = field(lessons.COLUMNS["quiz_passed"])


def nickname_error_message(player: Player, nickname: str) -> str | None:
    return text_problem(nickname, C.NICKNAME_LIMIT)


class Persona(StudyPage):
    vars_for_template = staticmethod(lessons.persona_view)

    @staticmethod
    def is_displayed(player: Player) -> bool:
        lessons.arrive(player)  # this is oTree's only hook on arrival
        return True

    @staticmethod
    def get_form_fields(player: Player) -> list[str]:
        return ["nickname", "avatar", *["gender"] * lessons.asks_gender(player)]

    @staticmethod
    def before_next_page(player: Player, timeout_happened: bool = False) -> None:
        lessons.make_persona(player)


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

    @staticmethod
    def get_form_fields(player: Player) -> list[str]:
        return [asked.name for asked in lessons.questions(player)]

    @staticmethod
    def before_next_page(player: Player, timeout_happened: bool = False) -> None:
        lessons.leave_quiz(player)

    @staticmethod
    def app_after_this_page(player: Player, upcoming_apps: list[str]) -> str | None:
        return app_after_early_exit(player.participant)


page_sequence = [Persona, Profile, Instructions, Practice, ChartGuide, Quiz]
