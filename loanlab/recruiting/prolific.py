"""Prolific's IDs, and the completion codes that lead back to it."""

import re
from enum import StrEnum

from loanlab.core.config import Config
from loanlab.core.study import Ending, Study
from loanlab.loan.procedure import Procedure

PARTICIPANT_ID = re.compile(r"[0-9a-f]{24}", re.IGNORECASE | re.ASCII)
MOST_BONUSES = 200  # in one bulk payment
COMPLETION_ADDRESS = "https://app.prolific.com/submissions/complete?cc="


class Exit(StrEnum):
    """Each way back to Prolific. Its completion code is the config key `prolific_code_NAME`."""

    FINISHED = "finished"
    WITHDREW = "withdrew"
    DECLINED = "declined"
    FAILED_QUIZ = "failed_quiz"
    REPEAT = "repeat"
    FULL = "full"
    CLOSED = "closed"

    @property
    def key(self) -> str:
        return f"prolific_code_{self}"

    def code(self, study: Study) -> str:
        own: str = getattr(study, self.key)
        return Exit.FULL.code(study) if self == Exit.CLOSED and not own else own


PAID_EXITS = (Exit.FINISHED, Exit.WITHDREW)


def exit_for(ending: Ending, withdrawn: bool) -> Exit:
    """Withdrawing changes no pay, so only a finisher gets the code that approves."""
    return Exit.WITHDREW if withdrawn and ending == Ending.FINISHED else Exit(ending)


def possible_exits(config: Config) -> list[Exit]:
    """The exits that need a code of their own."""
    can_fail = (
        "tutorial" in config["app_sequence"] and Procedure.from_config(config).max_quiz_attempts
    )
    is_needed = {Exit.FAILED_QUIZ: can_fail, Exit.CLOSED: config.get(Exit.CLOSED.key)}
    return [way for way in Exit if is_needed.get(way, True)]


def paid_codes(study: Study) -> set[str]:
    """The completion codes that only a finisher sees, in upper case."""
    return {way.code(study).upper() for way in PAID_EXITS} - {""}


def is_owed_debrief(consented: bool | None, withdrawn: bool | None, ending: Ending | None) -> bool:
    """They agreed, and never answered the debrief. Failing the quiz leads straight to it."""
    return bool(consented) and withdrawn is None and ending != Ending.FAILED_QUIZ
