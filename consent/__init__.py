from datetime import UTC, datetime
from hashlib import sha256
from typing import Any

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession
from otree.templating import ibis_loader

from loanlab.core.columns import CONSENT
from loanlab.core.study import Ending, Study
from loanlab.web.admin.report import admin_report
from loanlab.web.ending import app_after_early_exit, end_study
from loanlab.web.facts import study_facts
from loanlab.web.fields import field
from loanlab.web.page import StudyPage
from loanlab.web.screening import checks_in_use, screen, start_signs

doc = "Informed consent. Those who decline go straight to a polite exit. Also the admin report."


class C(BaseConstants):
    NAME_IN_URL = "consent"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 1


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    consented = field(CONSENT["consented"])
    answered_utc = field(CONSENT["answered_utc"])
    text_sha256 = field(CONSENT["text_sha256"])
    honeypot_filled = field(CONSENT["honeypot_filled"])
    recaptcha_status = field(CONSENT["recaptcha_status"])
    recaptcha_score = field(CONSENT["recaptcha_score"])


def vars_for_admin_report(subsession: Subsession) -> dict[str, Any]:
    return admin_report(subsession.session)


class Consent(StudyPage):
    form_fields = ["consented"]

    @staticmethod
    def vars_for_template(player: Player) -> dict[str, Any]:
        checks = checks_in_use(player.session)
        facts = study_facts(player.participant) | checks
        text = ibis_loader.load("consent/text.html").render(facts)
        player.text_sha256 = sha256(text.encode()).hexdigest()
        is_draft = bool(Study.from_config(player.session.config).placeholders)
        return checks | {"text": text, "is_draft": is_draft}

    def post(self: Any) -> Any:
        """The checks' inputs are no player fields, so oTree's hooks never see them."""
        response = super().post()
        if self.player.field_maybe_none("consented"):
            response.background = screen(self.player, self._form_data, self.request)
        return response

    @staticmethod
    def before_next_page(player: Player, timeout_happened: bool = False) -> None:
        player.answered_utc = datetime.now(UTC).isoformat(timespec="seconds")
        if player.consented:
            start_signs(player.participant)
        else:
            end_study(player.participant, Ending.DECLINED)

    @staticmethod
    def app_after_this_page(player: Player, upcoming_apps: list[str]) -> str | None:
        return app_after_early_exit(player.participant)


page_sequence = [Consent]
