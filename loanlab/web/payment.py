"""Tell each person how to be paid."""

from collections.abc import Mapping
from typing import Any

from otree.models import Participant

from loanlab.core.money import to_cents
from loanlab.core.study import Ending, Study
from loanlab.recruiting.prolific import COMPLETION_ADDRESS, Exit
from loanlab.web.ending import ending_of


def earned_cents(participant: Participant, study: Study) -> int:
    return study.base_pay_cents(ending_of(participant)) + to_cents(float(participant.payoff))


def way_out(study: Study, way: Exit | None, is_paid: bool, own_code: str = "") -> dict[str, Any]:
    """The variables of loanlab/way_out.html. Off Prolific, `own_code` is the completion code."""
    code = way.code(study) if way and study.platform == "prolific" else own_code
    return {
        "platform": study.platform,
        "is_paid": is_paid,
        "completion_code": code,
        "return_address": COMPLETION_ADDRESS + code,
    }


def shown_code(stored: Mapping[str, Any], participant_code: str, study: Study) -> str:
    """The completion code of a paid ending, from `participant.vars`. Empty for anyone else.

    Under format 1, those who were not on Prolific were shown their participant code.
    """
    ending = stored.get("ending")
    was_shown = study.platform != "prolific" and (
        ending == Ending.FINISHED or study.base_pay_cents(ending)
    )
    return str(stored.get("completion_code", participant_code if was_shown else ""))
