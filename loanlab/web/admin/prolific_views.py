"""The words and figures of the Prolific tab."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from loanlab.core.config import Config
from loanlab.core.money import Money
from loanlab.core.study import Study
from loanlab.recruiting.desk.cases import BY_FILE, PAID, Case
from loanlab.recruiting.desk.settling import ticket
from loanlab.recruiting.mismatches import Step
from loanlab.recruiting.prolific_api.replies import Listing
from loanlab.recruiting.terms import bonus_range_cents

Sums = list[tuple[str, str]]


class Words(NamedTuple):
    task: str
    warning: str
    done: str


STEPS = {
    Step.APPROVE: Words(
        "Approve",
        "Prolific pays them the base pay. An approval is final.",
        "Approved {}. Prolific may take a minute to show it.",
    ),
    Step.BONUS: Words(
        "Pay bonus",
        "A payment is final. If you have just given one of them a bonus on Prolific, "
        "wait until this tab shows it.",
        "Sent the bonus to {}.",
    ),
    Step.BONUS_AGAIN: Words(
        "Send bonus again",
        "Prolific never answered the first try, and shows no payment an hour later. "
        "Check your workspace’s transactions first: if it did pay, this pays twice.",
        "Sent the bonus to {}.",
    ),
    Step.RETURN: Words(
        "Ask for a return",
        "They are told that our records show that they did not finish. Nobody is rejected.",
        "Asked {} to return.",
    ),
    Step.DEBRIEF: Words(
        "Send debrief",
        "They agreed to take part, and left before answering the debrief. "
        "Each gets that of their own version. The first reads:",
        "Sent the debrief to {}.",
    ),
}


def running(listing: Listing, cases: Sequence[Case]) -> dict[str, Any]:
    counts = {step: sum(step in case.steps for case in cases) for step in STEPS}
    bonuses = [case.bonus_advice for case in cases if case.bonus_cents]
    unusual = sum(not case.is_routine for case in cases)
    return {
        "part": "running",
        "listing": listing,
        "state": listing.status.capitalize(),
        "tasks": [(step, f"{STEPS[step].task}: {_people(n)}") for step, n in counts.items() if n],
        "bonuses": f"{bonuses.count(PAID):,} of {len(bonuses):,}" if bonuses else "",
        "by_file": _people(bonuses.count(BY_FILE)) if BY_FILE in bonuses else "",
        "unusual": _people(unusual) if unusual else "",
        "rows": list(map(_row, sorted(cases, key=lambda case: (case.is_routine, not case.steps)))),
    }


def confirmation(step: Step, cases: Sequence[Case]) -> dict[str, Any]:
    return {
        "part": "confirm",
        "action": step,
        "heading": f"{STEPS[step].task}: {_people(len(cases))}",
        "warning": STEPS[step].warning,
        "confirmed": " ".join(map(ticket, cases)),
        "rows": list(map(_row, cases)),
        "sums": [],
        "message": "",
    }


def done(step: Step, count: int) -> str:
    return STEPS[step].done.format(_people(count))


def price_sums(config: Config, listing: Listing, places: int, price: int) -> Sums:
    show, bonus = Study.from_config(config).money.format, bonus_range_cents(config)[1]
    return [
        ("Places", f"{places:,} at {show(listing.reward)}"),
        ("Prolific’s price", f"{show(price)}, with its fee and VAT"),
        *([("Bonuses, later", f"up to {show(bonus * places)}, before fees")] if bonus else []),
    ]


def bonus_sums(bonuses: int, total: float, money: Money) -> Sums:
    sums = {"Bonuses": bonuses, "Fees and VAT": total - bonuses, "Total": total}
    return [(name, money.format(cents)) for name, cents in sums.items()]


def _row(case: Case) -> dict[str, Any]:
    tasks = [STEPS[step].task if step in STEPS else "Settle by hand" for step in case.steps]
    return {
        "person": case.person,
        "status": case.status.replace("_", " ").capitalize(),
        "why": case.advice.why,
        "bonus": case.money.format(case.bonus_cents) if case.bonus_cents else "",
        "bonus_state": case.bonus_advice.why if case.bonus_advice else "",
        "tasks": tasks,
        "is_routine": case.is_routine,
    }


def _people(count: int) -> str:
    return "1 person" if count == 1 else f"{count:,} people"
