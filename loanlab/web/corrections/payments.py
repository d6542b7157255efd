"""Make oTree's Payments page agree with what people are told, and keep a promised pay."""

from decimal import Decimal
from typing import Any

from otree.currency import RealWorldCurrency
from otree.models import Participant, Session
from otree.templating import filters
from otree.views.admin import SessionEditProperties, SessionPayments

from loanlab.core.money import to_cents
from loanlab.core.study import Study
from loanlab.web.corrections.patching import replace
from loanlab.web.ending import ending_of

_with_fee: Any = Participant.payoff_plus_participation_fee
_payments: Any = SessionPayments.vars_for_template
_save_edits: Any = SessionEditProperties.form_valid


def install() -> None:
    filters.filtermap["in_currency_of"] = _in_currency_of
    replace(Participant, "payoff_plus_participation_fee", _total_pay)
    replace(SessionPayments, "vars_for_template", _payments_with_true_mean)
    replace(SessionEditProperties, "form_valid", _save_edits_but_keep_pay)


def _in_currency_of(amount: Any, session: Session) -> str:
    return Study.from_config(session.config).money.format(to_cents(float(amount)))


def _total_pay(self: Participant) -> Any:
    """oTree adds the base pay for every place, used or not."""
    ending = ending_of(self)
    if hasattr(self, "mturk_answers_formatted"):
        return _with_fee(self)  # on MTurk's page: approving an assignment always pays its reward
    base = Study.from_config(self.session.config).base_pay_cents(ending) if ending else 0
    return RealWorldCurrency(Decimal(base) / 100) + self.payoff_in_real_world_currency()


def _payments_with_true_mean(self: SessionPayments) -> dict[str, Any]:
    shown: dict[str, Any] = _payments(self)
    paid = sum(person.payoff_plus_participation_fee() > 0 for person in shown["participants"])
    return shown | {"mean_payment": shown["total_payments"] / max(paid, 1)}


def _save_edits_but_keep_pay(self: SessionEditProperties, form: Any) -> Any:
    """A new base pay would skip the launch checks, and apply to those who agreed to the old."""
    promised = Decimal(self.session.config["participation_fee"])
    if form.participation_fee.data == promised:
        return _save_edits(self, form)
    money = Study.from_config(self.session.config).money
    form.participation_fee.errors = [
        f"Nothing was saved. This session promises {money.format(float(promised * 100))}: "
        "for another base pay, create a new session."
    ]
    return self.form_invalid(form)
