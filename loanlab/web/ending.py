"""How the study ends for a participant, whichever experiment they took."""

import secrets
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from otree.api import Currency
from otree.models import Participant

from loanlab.core.study import Ending, Study

LAST_APP = "debrief"
CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"  # no word, and nothing that a spreadsheet reads as a number


def end_study(participant: Participant, ending: Ending, bonus_cents: int = 0) -> None:
    """Record the ending and set the bonus, in the same transaction as the last answers."""
    started = datetime.fromisoformat(participant.time_started_utc).replace(tzinfo=UTC)
    seconds = (datetime.now(UTC) - started).total_seconds()
    participant.vars.update(ending=ending.value, total_seconds=round(seconds, 1))
    participant.status = ending.value  # shown on the admin's Payments page
    money = Study.from_config(participant.session.config).money
    participant.payoff = Currency(Decimal(money.payable_cents(bonus_cents / 100)) / 100)
    if is_paid(participant):
        participant.vars["completion_code"] = _new_code()


def ending_of(participant: Participant) -> Ending | None:
    ending = participant._vars.get("ending")
    return Ending(ending) if ending else None


def is_paid(participant: Participant) -> bool:
    """An unpaid study still gives a code to those who finish it, as for course credit."""
    ending = ending_of(participant)
    base = Study.from_config(participant.session.config).base_pay_cents(ending)
    return bool(ending == Ending.FINISHED or base or participant.payoff)


def app_after_early_exit(player: Any, upcoming_apps: list[str]) -> str | None:
    return LAST_APP if ending_of(player.participant) else None


def _new_code() -> str:
    return "".join(secrets.choice(CODE_LETTERS) for _ in range(8))
