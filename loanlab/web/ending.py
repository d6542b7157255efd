"""How the study ends for a participant, whichever experiment they took, and how they are paid."""

import secrets
from collections.abc import Mapping
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from otree.api import Currency
from otree.models import Participant

from loanlab.core.money import to_cents
from loanlab.core.study import Ending, Study
from loanlab.recruiting.prolific import COMPLETION_ADDRESS, Exit

LAST_APP = "debrief"
CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"  # no word, and nothing that a spreadsheet reads as a number


def end_study(participant: Participant, ending: Ending, bonus_cents: int = 0) -> None:
    """Record the ending and set the bonus, in the same transaction as the last answers."""
    started = datetime.fromisoformat(participant.time_started_utc).replace(tzinfo=UTC)
    seconds = (datetime.now(UTC) - started).total_seconds()
    participant.vars.update(ending=ending.value, total_seconds=round(seconds, 1))
    participant.status = ending.value  # shown on the admin's Payments page
    study = Study.from_config(participant.session.config)
    participant.payoff = Currency(Decimal(study.money.payable_cents(bonus_cents / 100)) / 100)
    if is_paid(participant, study):
        participant.vars["completion_code"] = _new_code()


def ending_of(participant: Participant) -> Ending | None:
    ending = participant._vars.get("ending")
    return Ending(ending) if ending else None


def app_after_early_exit(player: Any, upcoming_apps: list[str]) -> str | None:
    return LAST_APP if ending_of(player.participant) else None


def earned_cents(participant: Participant, study: Study) -> int:
    return study.base_pay_cents(ending_of(participant)) + to_cents(float(participant.payoff))


def is_paid(participant: Participant, study: Study) -> bool:
    """An unpaid study still gives a code to those who finish it, as for course credit."""
    return ending_of(participant) == Ending.FINISHED or earned_cents(participant, study) > 0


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


def _new_code() -> str:
    return "".join(secrets.choice(CODE_LETTERS) for _ in range(8))
