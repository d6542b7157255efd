"""The page that every app builds on."""

from typing import Any

from otree.api import Page
from otree.constants import back_button, timeout_happened
from otree.models import Participant
from otree.templating import filters
from sqlalchemy.orm.exc import NoResultFound
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from loanlab.core.language import N_
from loanlab.core.study import Ending
from loanlab.loan.condition import format_coins
from loanlab.web import resending
from loanlab.web.cells import own_keys, session_config
from loanlab.web.corrections.page_order import place_in_app
from loanlab.web.ending import ending_of
from loanlab.web.screening import record_signs
from loanlab.web.wording import record_wording

filters.register("coins")(format_coins)  # {{ application_cost|coins }}

STEP_NAMES = {
    "consent": N_("Consent"),
    "tutorial": N_("Tutorial"),
    "loan_game": N_("Game"),
    "survey": N_("Survey"),
    "shortlisting": N_("Shortlisting"),
    "debrief": N_("Finish"),
}


class StudyPage(Page):
    """An oTree page that only the participant's own answers can advance.

    Its template extends `loanlab/Page.html`. It then keeps drafts, says when a form came too late,
    and records the wording and the signs of a program.
    """

    form_model: Any = "player"
    is_last = False

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if cls.timeout_seconds is not None or hasattr(cls, "get_timeout_seconds"):
            raise TypeError("a StudyPage cannot have a timeout, which would make up its answers")

    @staticmethod
    def accept_late(participant: Participant, form: FormData) -> bool:
        """Override this to act on a form for a page that is already answered. True if it counts."""
        return False

    async def dispatch(self) -> None:
        """oTree drops a form for an earlier page in silence."""
        request = Request(self.scope, self.receive)
        if request.method == "POST" and (participant := _participant_past(request)):
            form = await request.form()
            response = await run_in_threadpool(self._post_late, participant, request, form)
            await response(self.scope, self.receive, self.send)
        else:
            await super().dispatch()

    def _post_late(self, participant: Participant, request: Request, form: FormData) -> Response:
        if _is_an_answer(form) and not self.accept_late(participant, form):
            resending.note_dropped(participant, request, form)
        return RedirectResponse(participant._url_i_should_be_on(), status_code=302)

    def get(self) -> Any:
        return resending.take_refusal(self.participant) or super().get()

    def post(self) -> Any:
        form: Any = self._form_data
        participant = self.participant
        # oTree would accept a form for a page that was skipped.
        if self.is_last or not _is_an_answer(form) or not self._is_displayed():
            return self._redirect_to_page_the_user_should_be_on()
        record_signs(participant, form, self.request.headers)
        response = super().post()
        if not isinstance(response, RedirectResponse):
            return resending.hold_refusal(self.request, response)
        resending.note_accepted(participant, self.request, form)
        return response

    def render_page(self, context: dict[str, Any]) -> Any:
        context = own_keys(self.participant) | context
        app, session_code = self._lookup.app_name, self.participant._session_code
        apps = session_config(session_code)["app_sequence"]
        place = place_in_app(session_code, app, type(self).__name__)
        context["page_number"], context["page_count"] = place
        context["steps"] = [STEP_NAMES.get(name, name.capitalize()) for name in apps]
        context["step"] = apps.index(app) + 1
        context["step_name"] = context["steps"][context["step"] - 1]
        context["has_left_early"] = ending_of(self.participant) not in (None, Ending.FINISHED)
        context["was_already_answered"] = resending.take_notice(self.participant)
        if not self.is_last:  # which people reopen days later, when it can change no answer
            record_wording(self.participant)
        return super().render_page(context)


def _is_an_answer(form: FormData) -> bool:
    """oTree would fill in default answers for the admin's "Advance" button."""
    return timeout_happened not in form and back_button not in form


def _participant_past(request: Request) -> Participant | None:
    """The participant in the address, if they have gone on from its page."""
    code, index = request.path_params["participant_code"], request.path_params["page_index"]
    try:
        participant: Participant = Participant.objects_get(code=code)
    except NoResultFound:
        return None
    is_past = index.isdecimal() and float(index) < participant._index_in_pages
    return participant if is_past else None
