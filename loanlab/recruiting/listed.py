"""Whether a payment has been listed before: each person has one for each session."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from loanlab.files.people import is_rounded
from loanlab.recruiting.batches import Batch, Payment
from loanlab.recruiting.prolific import PARTICIPANT_ID


class Listed:
    def __init__(self, batches: Iterable[Batch]) -> None:
        self._by_place: defaultdict[object, list[Payment]] = defaultdict(list)
        self._by_label: dict[tuple[str, str], Payment] = {}
        for batch in batches:
            for payment in batch.payments:
                self.add(payment)

    def add(self, payment: Payment) -> None:
        for key in _places(payment):
            self._by_place[key].append(payment)
        if payment.person.label:
            self._by_label[_label(payment)] = payment

    def in_same_place(self, payment: Payment) -> Payment | None:
        entries = (entry for key in _places(payment) for entry in self._by_place[key])
        return next((entry for entry in entries if _is_for(entry, payment)), None)

    def find(self, payment: Payment) -> Payment | None:
        """Also in another place, which someone takes when they come back after a restore."""
        return self.in_same_place(payment) or self._by_label.get(_label(payment))


def _label(payment: Payment) -> tuple[str, str]:
    return payment.session.casefold(), payment.person.label.casefold()


def _places(payment: Payment) -> tuple[object, object]:
    return payment.code.casefold(), (payment.session.casefold(), payment.place)


def _is_for(entry: Payment, payment: Payment) -> bool:
    earlier, person = entry.person, payment.person
    if payment.study and not PARTICIPANT_ID.fullmatch(earlier.label):
        earlier = replace(earlier, label="")  # spoilt, or blanked out at their request
    # Only their own ending drew this code, so it holds even if their label was written over.
    drawn = payment.completion_code not in ("", payment.code) and not payment.study
    if drawn and payment.completion_code == entry.completion_code:
        return True
    codes = {earlier.code.casefold(), person.code.casefold()}
    # A spreadsheet can turn a code such as 12e45678 or 01234567 into a number.
    if len(codes) > 1 and not any(is_rounded(code) or code.isdecimal() for code in codes):
        return False
    # A ledger of format 1 has no time of arrival, but nobody was listed before they came.
    knows_little = not earlier.label and not earlier.arrived
    if knows_little and entry.listed_by and person.arrived and person.arrived > entry.listed_by:
        return False
    return earlier.is_same_as(person)
