"""Prolific's record of a submission beside ours: what to do about it, and why."""

from enum import StrEnum
from typing import NamedTuple

from loanlab.files.submissions import APPROVED, Submission


class Step(StrEnum):
    APPROVE = "approve"
    RETURN = "return"
    DEBRIEF = "debrief"
    BONUS = "bonus"
    BONUS_AGAIN = "bonus_again"
    BY_HAND = "by_hand"


class Advice(NamedTuple):
    why: str
    step: Step | None = None
    is_routine: bool = False


_REVOKED = "They get their bonus, but their data may not be used"
_FINISHED_BUT = {
    "returned": Advice(f"Finished, but returned, so Prolific pays them no base pay. {_REVOKED}"),
    "rejected": Advice(
        f"Finished, but rejected. Reverse that: flags never affect pay. {_REVOKED}", Step.BY_HAND
    ),
    "timed_out": Advice("Finished, but timed out. Approve them on Prolific", Step.BY_HAND),
    "active": Advice("Finished, but still active on Prolific. Approve them if they time out"),
    "screened_out": Advice(
        "Finished, but screened out. Pay them the rest of the base pay as a bonus", Step.BY_HAND
    ),
}
_UNSETTLED = Advice("Finished, but Prolific has not settled their status. Look again later")
_FINISHED = Advice("Finished", is_routine=True)
_NO_CODE = Advice("Finished, but submitted NOCODE or a wrong code", Step.APPROVE)
_LOST = Advice(
    "Submitted on Prolific, and finished by the ledger or by their code, though not in our data. "
    "If a restore or an erasure lost them, approve them on Prolific, and check their bonus there",
    Step.BY_HAND,
)


def advice_for_finisher(submission: Submission, own_code: str) -> Advice:
    """`own_code` is the completion code that we gave them, if we know it."""
    if submission.status in APPROVED:
        return _FINISHED
    if submission.status != "awaiting_review":
        return _FINISHED_BUT.get(submission.status, _UNSETTLED)
    is_wrong = submission.code in ("", "NOCODE") or own_code not in ("", submission.code)
    if is_wrong and submission.code is not None:
        return _NO_CODE
    return _FINISHED._replace(step=Step.APPROVE)


def advice_for_other(submission: Submission, is_known: bool, may_be_lost: bool) -> Advice:
    if submission.status in APPROVED:
        if_lost = "If a restore or an erasure lost them, check their bonus on Prolific"
        task = if_lost if may_be_lost else "That is final: leave it"
        return Advice(f"Approved on Prolific, but not finished in our data. {task}")
    state = "did not finish" if is_known else "unknown to us or turned away"
    if submission.status != "awaiting_review":
        return Advice("Not finished" if is_known else state.capitalize(), is_routine=True)
    return _LOST if may_be_lost else Advice(f"Submitted on Prolific, but {state}", Step.RETURN)
