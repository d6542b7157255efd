"""Make oTree's Payments page agree with what people are told, and keep a promised pay."""

from decimal import Decimal
from typing import Any

from otree.currency import RealWorldCurrency
from otree.models import Participant
from otree.views.admin import SessionEditProperties, SessionPayments

from loanlab.core.money import to_cents
from loanlab.core.study import Ending, Study
from loanlab.web.corrections.patching import replace
from loanlab.web.ending import earned_cents

_with_fee: Any = Participant.payoff_plus_participation_fee
_save_edits: Any = SessionEditProperties.form_valid


def install() -> None:
    replace(Participant, "payoff_plus_participation_fee", _total_pay)
    replace(SessionPayments, "vars_for_template", _payments_of_those_who_came)
    replace(SessionEditProperties, "form_valid", _save_edits_but_keep_pay)


def _total_pay(self: Participant) -> Any:
    """oTree adds the base pay for every place, used or not."""
    if hasattr(self, "mturk_answers_formatted"):
        return _with_fee(self)  # on MTurk's page: approving an assignment always pays its reward
    cents = earned_cents(self, Study.from_config(self.session.config))
    return RealWorldCurrency(Decimal(cents) / 100)


def _payments_of_those_who_came(self: SessionPayments) -> dict[str, Any]:
    study = Study.from_config(self.session.config)
    show = study.money.format
    came = self.session.pp_set.filter_by(visited=True).order_by(Participant.id_in_session).all()
    totals = [earned_cents(person, study) for person in came]
    return {
        "people": [
            (person, show(to_cents(float(person.payoff))), show(total))
            for person, total in zip(came, totals, strict=True)
        ],
        "participation_fee": show(study.base_pay_cents(Ending.FINISHED)),
        "total_payments": show(sum(totals)),
        "mean_payment": show(sum(totals) / max(sum(map(bool, totals)), 1)),
    }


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
