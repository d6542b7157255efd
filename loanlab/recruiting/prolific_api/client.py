"""What loanlab asks of Prolific. A method is safe to call again, unless it says otherwise."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from babel import Locale

from loanlab.core.money import Money
from loanlab.recruiting.draft import COUNTRY_CHOICES, COUNTRY_FILTER
from loanlab.recruiting.prolific import MOST_BONUSES, PARTICIPANT_ID
from loanlab.recruiting.prolific_api.connection import Connection, ProlificError
from loanlab.recruiting.prolific_api.replies import (
    Balance,
    BonusOrder,
    Filter,
    ListedSubmission,
    Listing,
    PaidBonuses,
    Price,
    Titled,
)

StudyAction = Literal["PUBLISH", "PAUSE", "START", "STOP"]

_ALREADY_DONE: dict[StudyAction, tuple[str, ...]] = {
    "PUBLISH": ("PUBLISHING", "ACTIVE", "PAUSED", "AWAITING REVIEW", "COMPLETED"),
    "PAUSE": ("PAUSED",),
    "START": ("ACTIVE",),
    "STOP": ("AWAITING REVIEW", "COMPLETED"),
}
_MOST_APPROVALS = 1000
_FIRST_PAGE = {"page": 1, "page_size": 200}


class Prolific:
    def __init__(self, connection: Connection) -> None:
        self._api = connection

    def workspaces(self) -> list[Titled]:
        return list(map(Titled.read, self._api.results("workspaces/")))

    def projects(self, workspace: str) -> list[Titled]:
        return list(map(Titled.read, self._api.results(_path("workspaces", workspace, "projects"))))

    def balance(self, workspace: str) -> Balance:
        return Balance.read(self._api.ask("GET", _path("workspaces", workspace, "balance")))

    def price_cents(self, reward_cents: int, places: int) -> int:
        body = {"reward": reward_cents, "total_available_places": places}
        return round(
            Price.read(self._api.ask("POST", "study-cost-calculator/", json=body)).total_cost
        )

    def country_choice(self, country: str) -> str:
        """For `study_definition`. Prolific's name of a country may differ from Babel's."""
        name = Locale("en").territories[country]
        for found in map(Filter.read, self._api.results("filters/")):
            numbers = {str(label): number for number, label in (found.choices or {}).items()}
            if found.filter_id == COUNTRY_FILTER and name in numbers:
                return numbers[name]
        if country not in COUNTRY_CHOICES:
            raise ProlificError(f"Prolific has no filter for those who live in {name}")
        return str(COUNTRY_CHOICES[country])

    def draft(self, definition: Mapping[str, Any], project: str, session_code: str) -> Listing:
        """The session's study in this project. It is created only if an earlier try made none."""
        mark = f"(session {session_code})"
        studies = self._api.results(_path("projects", project, "studies"), **_FIRST_PAGE)
        for study in map(Listing.read, studies):
            if (study.internal_name or "").endswith(mark):
                return study
        own = {"project": project, "internal_name": f"{definition['internal_name']} {mark}"}
        return Listing.read(self._api.post_once("studies/", {**definition, **own}))

    def study(self, study: str) -> Listing:
        return Listing.read(self._api.ask("GET", _path("studies", study)))

    def transition(self, study: str, action: StudyAction) -> None:
        if self.study(study).status not in _ALREADY_DONE[action]:
            self._api.post_once(_path("studies", study, "transition"), {"action": action})

    def set_places(self, study: str, total: int) -> None:
        self._api.ask("PATCH", _path("studies", study), json={"total_available_places": total})

    def submissions(self, study: str) -> list[ListedSubmission]:
        listed = self._api.results(
            "submissions/", study=study, ordering="started_at", **_FIRST_PAGE
        )
        return list({found.id: found for found in map(ListedSubmission.read, listed)}.values())

    def approve(self, submissions: Sequence[str]) -> None:
        """Prolific does it a little later."""
        for start in range(0, len(submissions), _MOST_APPROVALS):
            body = {"submission_ids": list(submissions[start : start + _MOST_APPROVALS])}
            self._api.ask("POST", "submissions/bulk-approve/", json=body)

    def request_return(self, submission: str, reason: str) -> None:
        """Not to be repeated: the submission's `return_requested` tells if it was done."""
        path = _path("submissions", submission, "request-return")
        self._api.post_once(path, {"request_return_reasons": [reason]})

    def message(self, study: str, people: Sequence[str], text: str) -> None:
        """Not to be repeated: people would get it twice."""
        self._api.post_once(
            "messages/bulk/", {"ids": list(people), "body": text, "study_id": study}
        )

    def order_bonuses(self, study: str, cents: Mapping[str, int], money: Money) -> BonusOrder:
        """Set up a bonus for each ID, which pays nothing. Prolific's sum must equal ours."""
        if not 0 < len(cents) <= MOST_BONUSES:
            raise ProlificError(f"an order takes 1 to {MOST_BONUSES} bonuses, not {len(cents):,}")
        if wrong := [person for person in cents if not PARTICIPANT_ID.fullmatch(person)]:
            raise ProlificError(f"{wrong[0]!r:.60} is not a Prolific ID")
        # Unlike all other amounts, these are in whole units.
        lines = "\n".join(f"{person},{money.plain(amount)}" for person, amount in cents.items())
        body = {"study_id": study, "csv_bonuses": lines}
        order = BonusOrder.read(self._api.ask("POST", "submissions/bonus-payments/", json=body))
        if order.bonus_cents != (total := sum(cents.values())):
            raise ProlificError(
                f"Prolific makes these bonuses {money.format(order.bonus_cents)}, but they are "
                f"{money.format(total)}. They were not paid"
            )
        return order

    def pay(self, order: BonusOrder) -> None:
        """Never to be repeated: each call pays again. Record the intent before making it."""
        self._api.post_once(_path("bulk-bonus-payments", order.id, "pay"))

    def paid_cents(self, submission: str) -> list[int]:
        """Each bonus paid on it, by anyone. A payment takes minutes to show here."""
        paid = PaidBonuses.read(self._api.ask("GET", _path("submissions", submission)))
        return [round(amount) for amount in paid.bonus_payments or []]


def _path(*parts: str) -> str:
    """A study's ID can come from a participant's link, and must not lead to another call."""
    if wrong := [part for part in parts if not re.fullmatch(r"[\w-]+", part, re.ASCII)]:
        raise ProlificError(f"{wrong[0]!r:.60} is not a Prolific ID")
    return "/".join(parts) + "/"
