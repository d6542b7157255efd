"""What the debrief and the last page show and store. `player` is a row of that app."""

from typing import Any

from otree.models import Participant
from starlette.datastructures import FormData

from loanlab.core.columns import DEBRIEF
from loanlab.core.money import to_cents
from loanlab.core.study import Ending, Study
from loanlab.recruiting.prolific import exit_for
from loanlab.web.ending import ending_of, is_paid, shown_code, way_out
from loanlab.web.facts import study_facts
from loanlab.web.fields import yes_or_no
from loanlab.web.page import StudyPage
from loanlab.web.withdrawal import MARK, withdraw

COLUMNS = DEBRIEF


class WithdrawalPage(StudyPage):
    """Everyone who agreed to take part was promised this page, however the study ended for them."""

    @staticmethod
    def is_displayed(player: Any) -> bool:
        return _is_debriefed(player.participant)

    @staticmethod
    def before_next_page(player: Any, timeout_happened: bool = False) -> None:
        if player.withdrawn:
            withdraw(player.participant)

    @staticmethod
    def accept_late(participant: Participant, form: FormData) -> bool:
        """A withdrawal always counts, even after "Yes, use my data" in another tab."""
        withdraws = _is_debriefed(participant) and yes_or_no(form.get(MARK)) is True
        if withdraws:
            withdraw(participant)
        return withdraws


def debrief_view(player: Any) -> dict[str, Any]:
    return study_facts(player.participant) | {"ending": ending_of(player.participant)}


def payment_view(player: Any) -> dict[str, Any]:
    participant = player.participant
    ending = Ending(ending_of(participant) or "")
    withdrawn = bool(player.field_maybe_none(MARK))
    study = Study.from_config(player.session.config)
    base, bonus = study.base_pay_cents(ending), to_cents(float(participant.payoff))
    way, code = exit_for(ending, withdrawn), shown_code(participant._vars, participant.code, study)
    return {
        **debrief_view(player),
        **way_out(study, way, is_paid(participant, study), code),
        "withdrawn": withdrawn,
        "base_pay": study.local_money.format(base),
        "bonus": study.local_money.format(bonus) if bonus else None,
        "total": study.local_money.format(base + bonus) if base + bonus else None,
    }


def _is_debriefed(participant: Participant) -> bool:
    return ending_of(participant) not in (None, Ending.DECLINED)
