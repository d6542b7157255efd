"""What the survey's pages ask, show and store. `player` is a row of that app."""

from typing import Any

from otree.models import Participant
from starlette.datastructures import FormData

from loanlab.core.config import Config
from loanlab.core.study import Ending, Study
from loanlab.loan import columns, demographics, survey
from loanlab.loan.procedure import Procedure
from loanlab.web.applicant import applicant_of, condition_of
from loanlab.web.ending import end_study
from loanlab.web.facts import privacy_facts
from loanlab.web.fields import yes_or_no
from loanlab.web.page import StudyPage

COLUMNS = columns.SURVEY
PERMISSION = "sensitive_consent"


class PermissionPage(StudyPage):
    """The separate yes that the GDPR needs before questions on race or politics."""

    @staticmethod
    def is_needed(config: Config) -> bool:
        return bool(demographics.needing_a_yes(Study.from_config(config)))

    @staticmethod
    def vars_for_template(player: Any) -> dict[str, Any]:
        config = player.session.config
        return privacy_facts(config) | {"contact": Study.from_config(config).contact}

    @staticmethod
    def accept_late(participant: Participant, form: FormData) -> bool:
        """A no always counts, even after a yes in another tab."""
        player = participant.get_player("survey", 1)
        was_asked = player.field_maybe_none(PERMISSION) is not None
        refuses = was_asked and yes_or_no(form.get(PERMISSION)) is False
        if refuses:
            setattr(player, PERMISSION, False)
            for question in demographics.SENSITIVE:
                setattr(player, question.name, None)
        return refuses


class DemographicsPage(StudyPage):
    """Of our questions in `form_fields`, it asks those that the config and the person allow."""

    @classmethod
    def is_needed(cls, config: Config) -> bool:
        return bool(_to_ask(cls.form_fields, config, has_agreed=True))

    @classmethod
    def is_displayed(cls, player: Any) -> bool:
        return bool(cls.get_form_fields(player))

    @classmethod
    def get_form_fields(cls, player: Any) -> list[str]:
        has_agreed = bool(player.field_maybe_none(PERMISSION))
        return _to_ask(cls.form_fields, player.session.config, has_agreed)

    def get_form(self: Any, instance: Any, formdata: Any = None) -> Any:
        form = super().get_form(instance, formdata)  # type: ignore[misc]
        for question in demographics.asked_in(Study.from_config(self.session.config)):
            field = form._fields.get(question.name)
            # Choices that a researcher has changed stay as they are.
            if field and dict(field.choices or ()) == COLUMNS[question.name].values:
                field.choices = list(question.options.items())
        return form


def _to_ask(names: list[str], config: Config, has_agreed: bool) -> list[str]:
    study = Study.from_config(config)
    left_out = demographics.TOPICS.keys() - {asked.name for asked in demographics.asked_in(study)}
    if not has_agreed:
        left_out.update(demographics.needing_a_yes(study))
    if Procedure.from_config(config).grouping == "gender":  # the tutorial has asked it
        left_out.add("gender")
    return [name for name in names if name not in left_out]


def choose_verdict(player: Any, timeout_happened: bool = False) -> None:
    total = survey.FAIRNESS.score(
        {item.name: getattr(player, item.name) for item in survey.FAIRNESS.items}
    )
    cutoff = condition_of(player.participant).procedure.fairness_cutoff
    player.comment_verdict = survey.comment_verdict(total, cutoff)


def finish(player: Any, timeout_happened: bool = False) -> None:
    participant = player.participant
    applicant = applicant_of(participant)
    bonus = condition_of(participant).bonus_cents(applicant.balance, applicant.prize_won)
    end_study(participant, Ending.FINISHED, bonus)
