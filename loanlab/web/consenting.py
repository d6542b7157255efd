"""What the consent page shows and stores. `player` is a row of that app."""

from datetime import UTC, datetime
from hashlib import sha256
from typing import Any

from otree.models import Participant
from otree.templating import ibis_loader
from starlette.datastructures import FormData

from loanlab.core.columns import CONSENT
from loanlab.core.study import Ending, Study
from loanlab.recruiting import recaptcha
from loanlab.web.ending import end_study, ending_of
from loanlab.web.facts import study_facts
from loanlab.web.fields import yes_or_no
from loanlab.web.page import StudyPage
from loanlab.web.screening import HONEYPOT, screen, start_signs
from loanlab.web.withdrawal import withdraw_on_request

COLUMNS = CONSENT


class ScreeningPage(StudyPage):
    """The checks' inputs are no player fields, so oTree's hooks never see them."""

    def post(self: Any) -> Any:
        response = super().post()
        if self.player.field_maybe_none("consented"):
            response.background = screen(self.player, self._form_data, self.request)
        return response

    @staticmethod
    def accept_late(participant: Participant, form: FormData) -> bool:
        """Declining in one tab, after agreeing in another, is a withdrawal."""
        declines = yes_or_no(form.get("consented")) is False
        if declines and ending_of(participant) != Ending.DECLINED:
            withdraw_on_request(participant)
        return declines


def show_text(player: Any) -> dict[str, Any]:
    """The page's variables. The text names each check, and its hash is stored as it is shown."""
    checks = {
        "honeypot": HONEYPOT,
        "recaptcha": recaptcha.browser_settings() if recaptcha.is_on() else None,
        "has_survey": "survey" in player.session.config["app_sequence"],
    }
    text = ibis_loader.load("consent/text.html").render(study_facts(player.participant) | checks)
    player.text_sha256 = sha256(text.encode()).hexdigest()
    is_draft = bool(Study.from_config(player.session.config).placeholders)
    return checks | {"text": text, "is_draft": is_draft}


def store_answer(player: Any, timeout_happened: bool = False) -> None:
    player.answered_utc = datetime.now(UTC).isoformat(timespec="seconds")
    if not player.consented:
        end_study(player.participant, Ending.DECLINED)
    elif "wording" in player.participant._vars:  # or else their text is older than the signs
        start_signs(player.participant)
