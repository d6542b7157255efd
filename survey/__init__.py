from html import escape
from typing import Any

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession

from loanlab.core.study import Ending
from loanlab.loan import survey
from loanlab.loan.columns import SURVEY, SURVEY_ANSWERS
from loanlab.loan.pay import bonus_cents
from loanlab.web.applicant import applicant_of, setup_of
from loanlab.web.ending import end_study
from loanlab.web.fields import add_fields, field, text_field, text_problem
from loanlab.web.page import StudyPage
from loanlab.web.scales import ScalesPage

doc = "The survey of Gemalmaz and Yin's Appendix B. Submitting it sets the bonus."


class C(BaseConstants):
    NAME_IN_URL = "survey"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 1
    COMMENT_LIMIT = 5_000
    MOST_KEYS = 1_000_000
    AGREEMENT_INSTRUCTION = survey.AGREEMENT_INSTRUCTION


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    comment_verdict = field(SURVEY["comment_verdict"])
    fairness_comment = text_field(SURVEY["fairness_comment"])
    comment_keys = field(SURVEY["comment_keys"], blank=True, max=C.MOST_KEYS)
    comment_pastes = field(SURVEY["comment_pastes"], blank=True, max=C.MOST_KEYS)


add_fields(Player, SURVEY_ANSWERS)


def fairness_comment_error_message(player: Player, comment: str) -> str | None:
    return text_problem(comment, C.COMMENT_LIMIT)


class AboutYou(StudyPage):
    form_fields = [question.name for question in survey.DEMOGRAPHICS]

    @staticmethod
    def get_form_fields(player: Player) -> list[str]:
        gender_is_known = setup_of(player.participant).design.grouping == "gender"
        return [name for name in AboutYou.form_fields if not (gender_is_known and name == "gender")]


class Attitudes(StudyPage):
    form_fields = [
        item.name
        for item in (
            *survey.SENSITIVITY.items,
            *survey.RISK.items,
            survey.ATTENTION_CHECK,
            *survey.EMPATHY.items,
        )
    ]


class Fairness(StudyPage):
    form_fields = [item.name for item in survey.FAIRNESS.items]

    @staticmethod
    def before_next_page(player: Player, timeout_happened: bool = False) -> None:
        answers = {item.name: getattr(player, item.name) for item in survey.FAIRNESS.items}
        cutoff = setup_of(player.participant).design.fairness_cutoff
        player.comment_verdict = survey.comment_verdict(survey.FAIRNESS.score(answers), cutoff)


class Scales(ScalesPage):
    """The `scales` of the session's config, if it has any."""


class Comment(StudyPage):
    form_fields = ["fairness_comment", "comment_keys", "comment_pastes"]

    @staticmethod
    def vars_for_template(player: Player) -> dict[str, Any]:
        verdict = f"<b>{player.comment_verdict}</b>"
        return {"question": escape(survey.COMMENT_QUESTION).format(verdict=verdict)}

    @staticmethod
    def before_next_page(player: Player, timeout_happened: bool = False) -> None:
        participant = player.participant
        bonus = bonus_cents(setup_of(participant).rules, applicant_of(participant).balance)
        end_study(participant, Ending.FINISHED, bonus)


page_sequence = [AboutYou, Attitudes, Fairness, Scales, Comment]
