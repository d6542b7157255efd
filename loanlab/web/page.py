"""The page that every app builds on."""

from typing import Any

from otree.api import Page
from otree.constants import back_button, timeout_happened
from otree.templating import filters

from loanlab.loan.pay import format_coins

filters.register("coins")(format_coins)  # {{ application_cost|coins }}

STEP_NAMES = {
    "consent": "Consent",
    "tutorial": "Tutorial",
    "loan_game": "Game",
    "debrief": "Finish",
}


class StudyPage(Page):
    """An oTree page that only the participant's own answers can advance.

    Its template extends `loanlab/Page.html`.
    """

    form_model: Any = "player"
    is_last = False

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if cls.timeout_seconds is not None or hasattr(cls, "get_timeout_seconds"):
            raise TypeError("a StudyPage cannot have a timeout, which would make up its answers")

    def post(self) -> Any:
        form: Any = self._form_data
        # oTree would fill in default answers for the admin's "Advance" button, and would accept
        # a form for a page that was skipped.
        is_an_answer = timeout_happened not in form and back_button not in form
        if self.is_last or not is_an_answer or not self._is_displayed():
            return self._redirect_to_page_the_user_should_be_on()
        return super().post()

    def render_page(self, context: dict[str, Any]) -> Any:
        apps = self.session.config["app_sequence"]
        context["steps"] = [STEP_NAMES.get(app, app.capitalize()) for app in apps]
        context["step"] = apps.index(self._lookup.app_name) + 1
        context["step_name"] = context["steps"][context["step"] - 1]
        return super().render_page(context)
