"""What we know of a session's recruits, and what we note about them."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple, Protocol

SETTLING_SECONDS = 3600  # Prolific says that a bonus shows within minutes


class BonusStatus(StrEnum):
    """In the order in which one can follow another."""

    DUE = "due"
    """The tab will pay it."""
    BY_FILE = "by_file"
    """The tab has left it to `loanlab pay`."""
    IN_DOUBT = "in_doubt"
    """Noted before the call that pays, and kept if no answer comes."""
    SENT = "sent"
    OTHER_SUM = "other_sum"
    """Prolific shows a bonus, but not the amount that they earned."""
    PAID = "paid"
    """Prolific shows it, whoever gave it."""


class Mark(NamedTuple):
    status: str
    time: float = 0

    @property
    def may_still_show(self) -> bool:
        is_recent = time.time() - self.time <= SETTLING_SECONDS
        return is_recent and self.status in (BonusStatus.IN_DOUBT, BonusStatus.SENT)


@dataclass(frozen=True)
class Recruit:
    person: str
    """Their Prolific ID, in lower case."""
    has_finished: bool
    bonus_cents: int
    bonus: Mark
    completion_code: str = ""
    is_owed_debrief: bool = False
    study: str = ""
    """The Prolific study that sent them, if their link said so."""


class Records(Protocol):
    """Each method has stored its change when it returns. People go by their Prolific IDs."""

    def recruits(self) -> Sequence[Recruit]: ...

    def note(self, name: str, values: Mapping[str, Any]) -> None: ...

    def mark_bonuses(self, people: Sequence[str], mark: Mark) -> None: ...

    def debriefs(self, people: Sequence[str]) -> Mapping[str, str]: ...
