"""The parts of Prolific's replies that we use. Every amount is in cents or pence."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from loanlab.files.submissions import STATUSES, Submission, status_named
from loanlab.recruiting.prolific_api.connection import ProlificError


class Reply(BaseModel):
    model_config = ConfigDict(frozen=True)

    @classmethod
    def read(cls, reply: Any) -> Self:
        try:
            return cls.model_validate(reply)
        except ValidationError:
            raise ProlificError("Prolific's answer could not be read") from None


class Titled(Reply):
    """A workspace or a project."""

    id: str
    title: str


class Balance(Reply):
    currency_code: str
    available_balance: float


class Price(Reply):
    total_cost: float
    """With Prolific's fee and VAT."""


class Filter(Reply):
    filter_id: str = ""
    choices: dict[str, Any] | None = None


class Listing(Reply):
    """A study, as Prolific has it."""

    id: str
    internal_name: str | None = None
    status: str = "UNKNOWN"
    total_available_places: int = 0
    reward: float = 0


class ListedSubmission(Reply):
    id: str
    participant_id: str
    status: str
    study_code: str | None = None
    return_requested: str | None = None

    @property
    def submission(self) -> Submission:
        status = status_named(self.status)
        known = status if status in STATUSES else "unknown"
        code = (self.study_code or "").upper()
        return Submission(self.id.lower(), self.participant_id.lower(), known, code)


class PaidBonuses(Reply):
    id: str
    bonus_payments: list[float] | None = None  # the specification lets Prolific leave it out


class BonusOrder(Reply):
    """Bonuses that are set up, but not paid."""

    id: str
    amount: float | None = None
    fees: float = 0
    vat: float = 0
    total_amount: float

    @property
    def bonus_cents(self) -> int:
        """What the people get. The specification promises only the total."""
        rest = self.total_amount - self.fees - self.vat
        return round(rest if self.amount is None else self.amount)
