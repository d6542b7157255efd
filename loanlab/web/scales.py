"""The page that asks the scales of a session's config.

A session can declare scales that no table has columns for, so their answers are kept in
`participant.vars`. The export gives each item a column.
"""

from typing import Any

from otree.models import Participant
from wtforms import Form, RadioField
from wtforms.validators import InputRequired

from loanlab.core.config import Config
from loanlab.core.declarations import Questions
from loanlab.core.questionnaire import Item
from loanlab.web.cells import SCALE_ANSWERS, design_for
from loanlab.web.page import StudyPage


def declared_items(participant: Participant) -> list[Item]:
    return [item for scale in design_for(participant).scales for item in scale.items]


class _Ratings(Form):  # type: ignore[misc]
    non_field_error = None  # oTree's forms have it

    def populate_obj(self, player: Any) -> None:
        player.participant.vars[SCALE_ANSWERS] = self.data


class ScalesPage(StudyPage):
    template_name = "loanlab/Scales.html"

    @staticmethod
    def is_needed(config: Config) -> bool:
        return bool(Questions.from_config(config).scales)

    def _get_form_fields(self: Any) -> list[str]:
        return [item.name for item in declared_items(self.participant)]

    def get_form(self: Any, instance: Any, formdata: Any = None) -> Any:
        ratings = {
            item.name: RadioField(
                item.text, [InputRequired()], coerce=int, choices=list(item.options.items())
            )
            for item in declared_items(self.participant)
        }
        return type("Ratings", (_Ratings,), ratings)(formdata)
