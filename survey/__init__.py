from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession

from loanlab.api import (
    ScalesPage,
    StudyPage,
    add_fields,
    field,
    survey,
    surveying,
    text_field,
    text_problem,
)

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
    sensitive_consent = field(
        surveying.COLUMNS["sensitive_consent"],
        label="Do you agree to these questions, and to our using your answers?",
        choices=[(True, "Yes, ask me these questions"), (False, "No, skip these questions")],
    )
    comment_verdict = field(surveying.COLUMNS["comment_verdict"])
    fairness_comment = text_field(surveying.COLUMNS["fairness_comment"])
    comment_keys = field(surveying.COLUMNS["comment_keys"], blank=True, max=C.MOST_KEYS)
    comment_pastes = field(surveying.COLUMNS["comment_pastes"], blank=True, max=C.MOST_KEYS)


add_fields(Player, surveying.COLUMNS)  # the others: demographics, and each scale's items


def fairness_comment_error_message(player: Player, comment: str) -> str | None:
    return text_problem(comment, C.COMMENT_LIMIT)


class Permission(surveying.PermissionPage):
    form_fields = ["sensitive_consent"]


class AboutYou(surveying.DemographicsPage):
    form_fields = [question.name for question in survey.DEMOGRAPHICS]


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
    before_next_page = staticmethod(surveying.choose_verdict)


class Scales(ScalesPage):
    """The `scales` of the session's config, if it has any."""


class Comment(StudyPage):
    form_fields = ["fairness_comment", "comment_keys", "comment_pastes"]
    before_next_page = staticmethod(surveying.finish)


page_sequence = [Permission, AboutYou, Attitudes, Fairness, Scales, Comment]
