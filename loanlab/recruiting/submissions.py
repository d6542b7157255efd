"""Prolific's export of a study's submissions, and which of our participants each one is."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from loanlab.analysis.exclusions import Reason
from loanlab.analysis.exports import cells
from loanlab.core.study import Ending
from loanlab.files.sheets import header_key, read_sheet

STATUSES = (
    "reserved", "active", "timed_out", "awaiting_review", "approved", "partially_approved",
    "returned", "rejected", "screened_out",
)  # fmt: skip


class Submission(NamedTuple):
    id: str
    participant_id: str
    status: str
    code: str | None
    """The completion code that was entered. None if the file has no such column."""


def read_submissions(paths: Iterable[Path | str]) -> list[Submission]:
    """Where files overlap, the one given last counts."""
    found = {}
    for path in paths:
        sheet = read_sheet(path, ["Participant id", "Status"], what="Prolific's demographic export")
        people, statuses = sheet.column("Participant id", str), sheet.column("Status", str)
        ids, codes = (
            sheet.optional(name, str) if name in sheet else [None] * len(sheet)
            for name in ("Submission id", "Completion code")
        )
        for row, person in enumerate(people):
            status = header_key(statuses[row].replace("-", " "))
            if status not in STATUSES:
                raise sheet.error(row, f"Status is {statuses[row]!r:.60}, which is not Prolific's")
            code = (codes[row] or "").upper() if "Completion code" in sheet else None
            submission = Submission((ids[row] or "").lower(), person.lower(), status, code)
            found[submission.id, submission.participant_id] = submission
    return list(found.values())


def match(export: pd.DataFrame, submissions: Sequence[Submission]) -> list[Submission | None]:
    """For each row of a wide export, its submission.

    Someone in two of our studies is told apart by the submission's ID, which their link carried.
    """
    labels, ids = (
        [str(cell).lower() for cell in cells(export, f"participant.{name}").fillna("")]
        for name in ("label", "prolific_session_id")
    )
    rows = list(zip(ids, labels, strict=True))
    exact = {(found.id, found.participant_id): found for found in submissions if found.id}
    claimed = exact.keys() & rows
    others = {
        found.participant_id: found
        for found in submissions
        if (found.id, found.participant_id) not in claimed
    }
    return [exact.get(row) or others.get(row[1]) for row in rows]


def is_returned(submission: Submission | None) -> bool:
    return submission is not None and submission.status == "returned"


def returned_reason(submissions: Sequence[Submission]) -> Reason:
    """For the analysis: returning a submission after finishing is a way to withdraw one's data.

    Most dropouts return theirs too. They stay dropouts, or dropout by arm would seem to be nil.
    """

    def has_returned(export: pd.DataFrame) -> "pd.Series[bool]":
        returned = [is_returned(found) for found in match(export, submissions)]
        finished = export["participant.ending"] == Ending.FINISHED
        return finished & pd.Series(returned, export.index, dtype=bool)

    return Reason("returned", "Returned on Prolific", has_returned, withholds=True)
