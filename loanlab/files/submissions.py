"""Prolific's export of a study's submissions, and which of our participants each one is."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from loanlab.files.people import is_rounded
from loanlab.files.sheets import Sheet, SheetError, header_key, read_sheet

# In the order in which one can follow another. Only an approval cannot be undone.
STATUSES = (
    "unknown", "processing", "reserved", "active", "timed_out", "awaiting_review", "screened_out",
    "rejected", "returned", "partially_approved", "approved",
)  # fmt: skip
APPROVED = ("partially_approved", "approved")
SUBMITTED = ("awaiting_review", *APPROVED)

# Each column's names: in today's file, in older files, and in the API's list.
_ID_NAMES = ("Submission id", "session_id", "id")
_CODE_NAMES = ("Completion code", "entered_code", "study_code")


class Submission(NamedTuple):
    id: str
    participant_id: str
    status: str
    code: str | None
    """The completion code that was entered. None if the file has no such column."""


class Visit(NamedTuple):
    """Our record of someone from Prolific."""

    label: str
    submission_id: str
    has_finished: bool


class Matched(NamedTuple):
    submissions: list[Submission | None]
    """One for each visit."""
    strangers: list[Submission]
    """Those that are no visit's."""
    notes: list[str]
    """How many finishers the files cover, and what they lack. Show these to the researcher."""


def match_files(paths: Iterable[Path | str], visits: Sequence[Visit]) -> Matched:
    """Find each visit in Prolific's files. A file that has none of them is refused."""
    found: list[Submission] = []
    notes: list[str] = []
    for path in paths:
        sheet = read_sheet(path, ["Participant id", "Status"], what="Prolific's demographic export")
        submissions = _submissions(sheet, notes)
        if not submissions:
            raise SheetError(f"{path} has a header but no submissions")
        if not any(match(submissions, visits).submissions):
            raise SheetError(
                f"none of the {len(submissions):,} submissions in {path} is in the wide export, "
                "so it seems to be another study's file. Download this study's from Prolific"
            )
        found += submissions
    matched = match(found, visits)
    return matched._replace(notes=matched.notes + notes if found else [])


def match(submissions: Iterable[Submission], visits: Sequence[Visit]) -> Matched:
    """Someone in two studies is told apart by the submission's ID, which their link carried."""
    by_age = sorted(submissions, key=lambda submission: STATUSES.index(submission.status))
    latest = {(found.id, found.participant_id): found for found in by_age}
    keys = [(_usable(visit.submission_id), _usable(visit.label)) for visit in visits]
    claimed = {key for key in keys if key[0]}
    by_id = {found.id: found for found in by_age if found.id}
    by_person = {f.participant_id: f for f in by_age if (f.id, f.participant_id) not in claimed}

    def find(submission_id: str, label: str) -> Submission | None:
        if not submission_id:
            return by_person.get(label)
        if not label:
            return by_id.get(submission_id)
        candidates = filter(None, (latest.get((submission_id, label)), latest.get(("", label))))
        return max(candidates, key=lambda found: STATUSES.index(found.status), default=None)

    matches = [find(*key) for key in keys]
    # A finisher whose link had another submission's ID is not a stranger to be sent away.
    ours = {
        v.label.lower() for v, m in zip(visits, matches, strict=True) if v.has_finished and not m
    }
    ours |= {found.participant_id for found in matches if found}
    covered = [bool(m) for m, visit in zip(matches, visits, strict=True) if visit.has_finished]
    return Matched(
        matches,
        [found for found in latest.values() if found.participant_id not in ours],
        [f"Prolific's submissions cover {sum(covered):,} of our {len(covered):,} finishers."],
    )


def status_named(text: str) -> str:
    """Prolific writes AWAITING REVIEW, AWAITING_REVIEW and TIMED-OUT."""
    return header_key(text.replace("-", " "))


def _usable(cell: str) -> str:
    return "" if is_rounded(cell) else cell.lower()


def _submissions(sheet: Sheet, notes: list[str]) -> list[Submission]:
    ids, codes = (_first_column(sheet, names) for names in (_ID_NAMES, _CODE_NAMES))
    if ids is None:
        notes.append(
            f"{sheet.path} has no column {_ID_NAMES[0]}, so people are matched by their ID alone."
        )
    if codes is None:
        notes.append(f"{sheet.path} has no column {_CODE_NAMES[0]}, so no code was checked.")
    submissions = []
    statuses = sheet.column("Status", str)
    for row, person in enumerate(sheet.column("Participant id", str)):
        if is_rounded(person):
            raise sheet.error(
                row,
                f"Participant id is {person!r:.60}: a spreadsheet has turned it into a number. "
                "Download the file again, and use it without saving it from a spreadsheet",
            )
        if (status := status_named(statuses[row])) not in STATUSES:
            raise sheet.error(row, f"Status is {statuses[row]!r:.60}, which is not Prolific's")
        code = codes[row].upper() if codes else None
        submissions.append(
            Submission(_usable(ids[row]) if ids else "", person.lower(), status, code)
        )
    return submissions


def _first_column(sheet: Sheet, names: Sequence[str]) -> list[str] | None:
    name = next((name for name in names if name in sheet), None)
    return [cell or "" for cell in sheet.optional(name, str)] if name else None
