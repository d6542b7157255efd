"""What every experiment shares: who runs it, where people come from, and how it ends for them."""

import re
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, field_validator

from loanlab.core.config import Keys
from loanlab.core.money import to_cents


class Ending(StrEnum):
    """How the study ended for someone. A person who is under way, or left, has none."""

    FINISHED = "finished"
    DECLINED = "declined"
    FAILED_QUIZ = "failed_quiz"


def _is_a_code(code: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]{0,50}", code.strip()):
        raise ValueError("it should be the code alone: up to 50 letters and digits")
    return code.strip()


Code = Annotated[str, Field(coerce_numbers_to_str=True), AfterValidator(_is_a_code)]


class Study(Keys):
    """The keys that every session config has."""

    institution: str = "[your institution]"
    """Who runs the study, as the consent page names them."""
    contact: str = "[your contact address]"
    """Where participants send questions."""
    protocol: str = "[your protocol number]"
    """The number of the ethics approval."""
    expected_minutes: int = Field(default=27, ge=1, le=600)
    """How long the consent page says that the study takes."""
    participation_fee: float = Field(default=2.0, ge=0, le=1000)
    """Base pay in dollars."""
    platform: Literal["link", "prolific", "mturk"] = "link"
    """Where participants come from: `link`, `prolific` or `mturk`."""
    seed: str = ""
    """A whole number that fixes every draw. Left empty, one is drawn when the session is made."""
    study_family: str = ""
    """On Prolific and MTurk, a person can take one session of a family. Empty: the experiment."""
    pilot: bool = False
    """A pilot is paid like any session, but never pooled with the main run."""
    recaptcha_threshold: float = Field(default=0.5, ge=0, le=1)
    """A reCAPTCHA score below this is flagged as `failed`."""
    prolific_code_finished: Code = ""
    """The completion code of those who finish."""
    prolific_code_withdrew: Code = ""
    """The code of those who finish and withdraw their data. They are paid."""
    prolific_code_declined: Code = ""
    """The code of those who do not consent."""
    prolific_code_failed_quiz: Code = ""
    """The code of those who run out of quiz attempts. Needed only if attempts are limited."""
    prolific_code_repeat: Code = ""
    """The code of those who are turned away for having taken a related study."""
    prolific_code_full: Code = ""
    """The code of those who find the session full."""
    prolific_code_closed: Code = ""
    """The code of those who find the session closed. Empty: the code for a full one."""
    mturk_qualification_id: Code = ""
    """A qualification of yours. Workers get it when they start, and those who have it stay out."""

    @field_validator("seed", mode="before")
    @classmethod
    def _is_a_whole_number(cls, seed: object) -> str:
        digits = "" if seed is None else str(seed).strip()
        if digits and not (digits.isdecimal() and len(digits) <= 40):
            raise ValueError("it should be a whole number from 0 up, or empty for a random one")
        return digits

    @property
    def placeholders(self) -> list[str]:
        """The consent page's details that are empty or still in square brackets."""
        details = self.model_dump(include={"institution", "contact", "protocol"})
        return [key for key, text in details.items() if re.fullmatch(r"(\[.*\])?", text.strip())]

    def base_pay_cents(self, ending: Ending | None) -> int:
        """Leaving and declining are unpaid. So is failing the quiz on Prolific: it is a return."""
        paid_for_quiz = ending == Ending.FAILED_QUIZ and self.platform != "prolific"
        return to_cents(self.participation_fee) if ending == Ending.FINISHED or paid_for_quiz else 0
