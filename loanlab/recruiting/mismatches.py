"""Where Prolific's record of a submission and ours disagree, and what to do about it."""

from loanlab.core.study import Ending
from loanlab.files.submissions import APPROVED, Submission
from loanlab.recruiting.earnings import Earner

_REVOKED = "Their bonus is listed as usual, but `analyze --submissions` leaves their data out"
_FINISHED_BUT = {
    "returned": f"Finished, but returned, so Prolific pays them no base pay. {_REVOKED}",
    "rejected": f"Finished, but rejected. Reverse that: flags never affect pay. {_REVOKED}",
    "timed_out": "Finished, but timed out. Approve them on Prolific",
    "active": "Finished, but still active on Prolific. Approve them if they time out",
    "screened_out": "Finished, but screened out. Pay them the rest of the base pay as a bonus",
}
_UNSETTLED = "Finished, but Prolific has not settled their status. Download its file again later"
_NO_CODE = "Finished, but submitted NOCODE or a wrong code. Approve them"
_IF_CURRENT = "If the wide export is the newer file, ask them to return it"
_NOT_FINISHED = f"Submitted on Prolific, but did not finish. {_IF_CURRENT}"
_UNKNOWN = f"Submitted on Prolific, but unknown to us or turned away. {_IF_CURRENT}"
_LOST = "Submitted on Prolific, and finished by the ledger, though not by the export. Approve them"
_APPROVED = "Approved on Prolific, but not finished in the export. That is final: leave it"


def advice(person: Earner | None, submission: Submission, is_in_ledger: bool) -> str | None:
    """Someone whom a restore has lost is in the ledger, but not finished in the export."""
    if person and person.ending == Ending.FINISHED:
        return _advice_for_finisher(person, submission)
    if submission.status in APPROVED:
        return _APPROVED
    if submission.status != "awaiting_review":
        return None
    if is_in_ledger:
        return _LOST
    return _NOT_FINISHED if person else _UNKNOWN


def _advice_for_finisher(person: Earner, submission: Submission) -> str | None:
    if submission.status in APPROVED:
        return None
    if submission.status != "awaiting_review":
        return _FINISHED_BUT.get(submission.status, _UNSETTLED)
    if submission.code is None:
        return None
    is_wrong = submission.code in ("", "NOCODE") or person.prolific_code not in (
        "",
        submission.code,
    )
    return _NO_CODE if is_wrong else None
