"""One person's submission beside our record of them, and the steps that it calls for."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from loanlab.core.money import Money
from loanlab.recruiting.desk.records import BonusStatus, Recruit
from loanlab.recruiting.mismatches import Advice, Step, advice_for_finisher, advice_for_other
from loanlab.recruiting.prolific_api.replies import ListedSubmission

UNDER_WAY = ("reserved", "active", "processing", "unknown")

PAID = Advice("Paid", is_routine=True)
BY_FILE = Advice("For loanlab pay", is_routine=True)
_NO_SUBMISSION = "Finished, but has no submission in this study, so it cannot pay them"
_BONUS_ADVICE: dict[str, Advice] = {
    BonusStatus.DUE: Advice("Owed", Step.BONUS, is_routine=True),
    BonusStatus.SENT: Advice("Sent. Prolific shows it within minutes", is_routine=True),
    BonusStatus.PAID: PAID,
    BonusStatus.IN_DOUBT: Advice(
        "In doubt: Prolific has not said that it took the payment. If it still shows none "
        "after an hour, you can send it again"
    ),
}
_LATE_ADVICE: dict[str, Advice] = {
    BonusStatus.IN_DOUBT: Advice("In doubt for over an hour", Step.BONUS_AGAIN),
    BonusStatus.SENT: Advice(
        "In doubt: Prolific took the payment, but does not show it. Ask its support", Step.BY_HAND
    ),
}


@dataclass(frozen=True)
class Case:
    person: str
    recruit: Recruit | None
    listed: ListedSubmission | None
    paid_cents: int
    """All bonuses that Prolific shows for them in this study, if it was asked."""
    paid_codes: Collection[str]
    """The completion codes that only a finisher sees."""
    money: Money

    @property
    def status(self) -> str:
        return self.listed.submission.status if self.listed else ""

    @property
    def bonus_cents(self) -> int:
        return self.recruit.bonus_cents if self.recruit else 0

    @cached_property
    def advice(self) -> Advice:
        finisher = self.recruit if self.recruit and self.recruit.has_finished else None
        if not self.listed:
            return Advice(_NO_SUBMISSION, Step.BY_HAND)
        submission = self.listed.submission
        if finisher:
            return advice_for_finisher(submission, finisher.completion_code)
        found = advice_for_other(submission, bool(self.recruit), submission.code in self.paid_codes)
        if found.step == Step.RETURN and self.listed.return_requested:
            return Advice(f"{found.why}. Asked to return", is_routine=True)
        return found

    @cached_property
    def bonus_advice(self) -> Advice | None:
        """Someone with any bonus gets no second one: nothing says what the first was for."""
        if not (self.recruit and self.listed and self.bonus_cents):
            return None
        if self.paid_cents == self.bonus_cents:
            return PAID
        if self.paid_cents:
            shown = f"Prolific shows {self.money.format(self.paid_cents)} already"
            if self.paid_cents > self.bonus_cents:
                return Advice(f"{shown}. If all that was for something else, add this on Prolific")
            return Advice(f"{shown}. Give whatever is still owed on Prolific", Step.BY_HAND)
        mark = self.recruit.bonus
        if mark.status in _LATE_ADVICE and not mark.may_still_show:
            return _LATE_ADVICE[mark.status]
        return _BONUS_ADVICE.get(mark.status, BY_FILE)

    @cached_property
    def steps(self) -> list[Step]:
        is_owed = self.recruit and self.recruit.is_owed_debrief and self.listed
        debrief = Step.DEBRIEF if is_owed and self.status not in UNDER_WAY else None
        bonus = self.bonus_advice.step if self.bonus_advice else None
        return list(dict.fromkeys(filter(None, (self.advice.step, bonus, debrief))))

    @property
    def is_routine(self) -> bool:
        return all(advice.is_routine for advice in (self.advice, self.bonus_advice) if advice)
