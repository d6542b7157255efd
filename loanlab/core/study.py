"""What every experiment shares: who runs it, where people come from, and how it ends for them."""

import re
from enum import StrEnum
from functools import cache
from typing import Annotated, Literal, Self

from babel import Locale, UnknownLocaleError, localedata
from babel.numbers import is_currency
from pydantic import AfterValidator, Field, field_validator, model_validator

from loanlab.core import gdpr
from loanlab.core.config import Keys
from loanlab.core.money import Money

# More than this is a slip of the hand, though not in yen or forints.
_HIGHEST_FEE = dict.fromkeys(("USD", "GBP", "EUR", "CHF", "CAD", "AUD"), 1000)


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


@cache
def _is_a_currency(code: str) -> str:
    if not is_currency(code.strip().upper()):
        raise ValueError("it should be a currency's three letters, such as USD, GBP or EUR")
    return code.strip().upper()


@cache
def _is_a_language(code: str) -> str:
    try:
        return str(Locale.parse(code.strip().replace("-", "_")))
    except (ValueError, UnknownLocaleError):
        raise ValueError("it should be a language's code, such as en, de or pt_BR") from None


Language = Annotated[str, AfterValidator(_is_a_language)]


@cache
def _is_a_country(code: str) -> str:
    code = code.strip().upper()
    if not (code.isalpha() and code in Locale("en").territories):
        raise ValueError("it should be a country's two letters, such as US, GB or DE")
    return code


def _is_a_prolific_id(text: str) -> str:
    if not re.fullmatch(r"([0-9a-f]{24})?", text.strip().lower()):
        raise ValueError("it should be the 24 letters and digits that end the project's address")
    return text.strip().lower()


@cache
def _locale(language: str, country: str) -> str:
    return f"{language}_{country}" if localedata.exists(f"{language}_{country}") else language


class Study(Keys):
    """The keys that every session config has."""

    institution: str = "[your institution]"
    """Who runs the study, as the consent page names them."""
    contact: str = "[your contact address]"
    """Where participants send questions."""
    protocol: str = "[your protocol number]"
    """The number of the ethics approval."""
    data_controller: str = ""
    """Who is responsible for the data, with an address. The GDPR needs this and the next three."""
    data_protection_contact: str = ""
    """How to reach the data protection officer."""
    legal_basis: str = ""
    """Why you may use the data, such as `your consent (Art. 6(1)(a) GDPR)`."""
    data_retention: str = ""
    """How long the data are kept, such as `10 years after publication`."""
    demographics: str = "all"
    """What the loan survey asks about people: `all`, `none`, or names such as `gender, age`."""
    expected_minutes: int = Field(default=27, ge=1, le=600)
    """How long the consent page says that the study takes."""
    participation_fee: float = Field(default=2.0, ge=0, le=1_000_000)
    """Base pay, in `currency`."""
    currency: Annotated[str, AfterValidator(_is_a_currency)] = "USD"
    """The currency of every amount, such as `GBP`. Prolific takes only `USD` and `GBP`."""
    language: Language = "en"
    """The language of the participants' pages, such as `de`."""
    country: Annotated[str, AfterValidator(_is_a_country)] = "US"
    """Where participants live, such as `GB`. Consent, survey and platform follow it."""
    platform: Literal["link", "prolific", "mturk"] = "link"
    """Where participants come from: `link`, `prolific` or `mturk`."""
    seed: str = ""
    """A whole number that fixes every draw. Left empty, one is drawn when the session is made."""
    study_family: str = ""
    """On Prolific and MTurk, a person can take one session of a family. Empty: the experiment."""
    pilot: bool = False
    """A pilot is paid like any session, but never pooled with the main run."""
    target: int = Field(default=0, ge=0, le=20_000)
    """How many usable people are wanted, by the analysis's exclusions. 0: no target."""
    recaptcha_threshold: float = Field(default=0.5, ge=0, le=1)
    """A reCAPTCHA score below this is flagged as `failed`."""
    prolific_project: Annotated[str, AfterValidator(_is_a_prolific_id)] = ""
    """The ID of the Prolific project that gets the draft. Its workspace must be in `currency`."""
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

    @model_validator(mode="after")
    def _has_a_likely_fee(self) -> Self:
        highest = _HIGHEST_FEE.get(self.currency)
        if highest and self.participation_fee > highest:
            raise ValueError(
                f"participation_fee cannot be {self.participation_fee:g}: "
                f"it should be at most {highest} in {self.currency}"
            )
        return self

    @property
    def money(self) -> Money:
        """For the researcher, who reads amounts in English."""
        return Money(self.currency)

    @property
    def local_money(self) -> Money:
        """For participants, who read amounts as their language and country write them."""
        return Money(self.currency, _locale(self.language, self.country))

    @property
    def follows_gdpr(self) -> bool:
        """A European institution is bound by it in any country, and says so with `legal_basis`."""
        return self.country in gdpr.COUNTRIES or bool(self.legal_basis.strip())

    @property
    def placeholders(self) -> list[str]:
        """The consent page's details that are empty or still in square brackets."""
        notice = gdpr.NOTICE_KEYS if self.follows_gdpr else ()
        details = self.model_dump(include={"institution", "contact", "protocol", *notice})
        return [key for key, text in details.items() if re.fullmatch(r"(\[.*\])?", text.strip())]

    def base_pay_cents(self, ending: Ending | None) -> int:
        """Leaving and declining are unpaid. So is failing the quiz on Prolific: it is a return."""
        paid_for_quiz = ending == Ending.FAILED_QUIZ and self.platform != "prolific"
        is_paid = ending == Ending.FINISHED or paid_for_quiz
        return self.money.payable_cents(self.participation_fee) if is_paid else 0
