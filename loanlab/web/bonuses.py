"""Who pays a session's bonuses on Prolific, and how far each has come.

Either the Prolific tab or `loanlab pay` may pay a bonus, never both. The tab has those of the
study that it drafted, from the start, and every export says so.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from otree.models import Participant, Session

from loanlab.recruiting.desk.records import BonusStatus, Mark
from loanlab.server import journal
from loanlab.web import storage, studies

MARK = "bonus_mark"  # in a person's vars, and in those of a session that has left them to `pay`


class Drafted(NamedTuple):
    study_id: str
    workspace: str


def drafted_for(session: Session) -> Drafted | None:
    stored = session._vars.get("prolific_draft")
    return Drafted(*stored) if stored else None


def remember_draft(session: Session, drafted: Drafted) -> None:
    session.vars["prolific_draft"] = tuple(drafted)


class BonusBook:
    """Each mark is kept twice: a restore turns the database back, and a host can lose a file."""

    def __init__(self, session: Session) -> None:
        self._session, self._drafted = session, drafted_for(session)
        self._journal = _marks_in_journal() if session.config.get("platform") == "prolific" else {}
        self.is_left_to_pay = bool(self._latest(session.code, session._vars))

    def mark_of(self, code: str, stored: Mapping[str, Any]) -> Mark:
        """From a participant's code and vars. The status is empty if the tab has no part in it."""
        mark = self._latest(code, stored)
        if mark and mark.status != BonusStatus.DUE:
            return mark
        if not self._drafted or stored.get(studies.STUDY) != self._drafted.study_id:
            return Mark("")
        return Mark(BonusStatus.BY_FILE.value if self.is_left_to_pay else BonusStatus.DUE.value)

    def mark(self, holders: Sequence[Participant | Session], mark: Mark) -> None:
        lines = (f"{journal.fingerprint(at.code)} {mark.status} {mark.time}" for at in holders)
        journal.note(storage.data_folder(), journal.Event.BONUS, lines)
        for holder in holders:
            holder.vars[MARK] = (str(mark.status), mark.time)

    def leave_to_pay(self) -> None:
        """For good: once an export says so, `loanlab pay` may have listed them."""
        self.mark([self._session], Mark(BonusStatus.BY_FILE))

    def _latest(self, code: str, stored: Mapping[str, Any]) -> Mark | None:
        copies = [Mark(*stored[MARK])] if MARK in stored else []
        if self._journal:
            copies += self._journal.get(journal.fingerprint(code), [])
        return max(copies, key=lambda mark: mark.time, default=None)


def _marks_in_journal() -> dict[str, list[Mark]]:
    marks: dict[str, list[Mark]] = {}
    for line in journal.noted(storage.data_folder(), journal.Event.BONUS):
        match line.split():
            case [holder, status, time]:  # unless a crash cut it short
                marks.setdefault(holder, []).append(Mark(status, float(time)))
    return marks
