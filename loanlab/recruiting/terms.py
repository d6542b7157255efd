"""What a study offers its participants, and what that costs the researcher."""

from collections.abc import Iterable
from fractions import Fraction
from math import ceil

from loanlab.core.catalogues import before_assignment
from loanlab.core.config import Config
from loanlab.core.language import N_, phrasebook_for
from loanlab.core.study import Ending, Study
from loanlab.experiments import design_of, experiments_in
from loanlab.loan.condition import Condition
from loanlab.project import find_project

TITLE = N_("A study of decisions made by AI")
_INVITATION = N_(
    "Researchers at {institution} invite you to see decisions made by artificial intelligence (AI) "
    "and to give your views."
)
_WITHOUT_BONUS = N_("It takes about {minutes} minutes and pays {pay}.")
_WITH_BONUS = N_("It takes about {minutes} minutes and pays {pay}, plus a bonus of up to {bonus}.")
PLATFORM_NAMES = {"link": "a plain link", "prolific": "Prolific", "mturk": "MTurk"}
PLATFORM_CURRENCIES = {"prolific": ("USD", "GBP"), "mturk": ("USD",)}
_PROLIFIC_HOURLY_CENTS = {"USD": 800, "GBP": 600}
FEE_NOTES = {
    "link": "no fees",
    "prolific": "Prolific's academic fee of 33.3%, before VAT",
    "mturk": "MTurk's fee of 20%, and 20% more on the base pay of 10 or more people",
}


def bonus_range_cents(config: Config) -> tuple[int, int]:
    """The lowest and the highest bonus of someone who finishes."""
    if "loan_game" not in config["app_sequence"]:
        return 0, 0
    cells = list(map(Condition.from_config, design_of(config).cell_configs))
    lowest = min(cell.lowest_bonus_cents for cell in cells)
    return lowest, max(cell.highest_bonus_cents for cell in cells)


def hourly_floor_cents(study: Study) -> int:
    return _PROLIFIC_HOURLY_CENTS.get(study.currency, 0) if study.platform == "prolific" else 0


def floor_cents(study: Study) -> int:
    """The least base pay that the platform allows. Bonuses do not count towards it."""
    return ceil(Fraction(hourly_floor_cents(study) * study.expected_minutes, 60))


def cost_cents(study: Study, people: int, bonus: int) -> int:
    """The cost, fees included, if this many people finish and each earns `bonus` cents."""
    base = study.base_pay_cents(Ending.FINISHED)
    fee = {
        "link": Fraction(0),
        "prolific": Fraction(base + bonus, 3),
        "mturk": Fraction(base * (2 if people >= 10 else 1) + bonus, 5),
    }[study.platform]
    return people * (base + bonus + ceil(fee))


def budget(config: Config, people: int) -> list[str]:
    """The range of pay, and the most that the study can cost, as lines of text."""
    study = Study.from_config(config)
    base, bonuses = study.base_pay_cents(Ending.FINISHED), bonus_range_cents(config)
    most = cost_cents(study, people, bonuses[1])
    totals = [base + bonus for bonus in bonuses]
    hourly = [round(total * 60 / study.expected_minutes) for total in totals]

    def span(amounts: Iterable[int]) -> str:
        return " to ".join(dict.fromkeys(map(study.money.format, amounts)))

    return [
        f"Base pay:  {study.money.format(base)}",
        f"Bonus:     {span(bonuses)}",
        f"Total:     {span(totals)}, or {span(hourly)} an hour at {study.expected_minutes} minutes",
        f"Most cost: {study.money.format(most)} for {people:,} people "
        f"(-n), with {FEE_NOTES[study.platform]}",
    ]


def description(config: Config) -> str:
    """The platform's listing. Like the consent page, it does not say what is being tested."""
    study = Study.from_config(config)
    highest = bonus_range_cents(config)[1]
    text = _WITH_BONUS if highest else _WITHOUT_BONUS
    return f"{in_listing(config, _INVITATION)} {in_listing(config, text)}".format(
        institution=study.institution,
        minutes=study.expected_minutes,
        pay=study.local_money.format(study.base_pay_cents(Ending.FINISHED)),
        bonus=study.local_money.format(highest),
    )


def in_listing(config: Config, text: str) -> str:
    """In the study's language, and naming no decider but the one that everybody meets."""
    seen = before_assignment(design_of(config)) if experiments_in(config) else config
    return phrasebook_for(seen, find_project()).gettext(text)


def family_of(config: Config) -> str:
    """Sessions of one family are related: whoever took one knows too much to take another."""
    return Study.from_config(config).study_family.strip().casefold() or " ".join(
        config["app_sequence"]
    )
