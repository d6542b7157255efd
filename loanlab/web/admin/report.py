"""Gather what the admin's Report tab shows. `loanlab.recruiting.watching` does the counting."""

import time
from collections.abc import Callable
from typing import Any

from otree.models import Participant, Session

from loanlab.core import signs
from loanlab.core.columns import ENDING, player_column
from loanlab.core.exclusions import first_exclusion, headers_of
from loanlab.core.factors import Factor
from loanlab.core.money import to_cents
from loanlab.core.study import Ending, Study
from loanlab.experiments import experiments_in
from loanlab.loan.experiment import LOAN
from loanlab.recruiting import recaptcha
from loanlab.recruiting.terms import PLATFORM_NAMES
from loanlab.recruiting.watching import Attendee, summarize
from loanlab.shortlisting.tasks import GENDERS
from loanlab.web import sample
from loanlab.web.applicant import conditions_like
from loanlab.web.cells import session_design
from loanlab.web.page import STEP_NAMES
from loanlab.web.sample import Row

# Flags that exclude nobody, each with its column and the values that raise it.
FLAGS: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "reCAPTCHA unavailable": (
        player_column("consent", "recaptcha_status"),
        lambda status: status == "unavailable",
    ),
    "Pasted into the free text": (player_column("survey", "comment_pastes"), bool),
}
SIGNS = [text for name, text in signs.SIGNS.items() if name != "straight_lining"]  # needs ratings
_ATTEMPTS = player_column("tutorial", "quiz_attempts")
_HEADERS = (
    *(f"participant.{name}" for name in ("payoff", "_current_app_name", "_last_request_timestamp")),
    *(header for header, _ in FLAGS.values()),
    *signs.HEADERS,
    _ATTEMPTS,
)


def admin_report(subsession: Any) -> dict[str, Any]:
    session = subsession.session
    study, apps = Study.from_config(session.config), session.config["app_sequence"]
    started = [f"Began the {STEP_NAMES.get(app, app).lower()}" for app in apps[1:-1]]
    design = session_design(session.code) if experiments_in(session.config) else None
    factors = design.factors if design and design.declares_factors else ()
    levels = [_level(factor.key, level) for factor in factors for level in factor.levels]
    levels += [_level("group", group) for group in design.groups] if design and factors else []
    games = conditions_like(design) if design and design.experiment is LOAN else []
    banks = sum(game.lender.banks for game in games)
    steps, flags = ["Arrived", *started, "Finished"], [*FLAGS, *SIGNS]
    return summarize(_people(session, factors), study, steps, flags, levels, banks) | {
        "places": session.num_participants,
        "platform": PLATFORM_NAMES[study.platform],
        "expected_minutes": study.expected_minutes,
        "recaptcha_is_on": recaptcha.is_on(),
    }


def _people(session: Session, factors: tuple[Factor, ...]) -> list[Attendee]:
    exclusions, config, now = sample.exclusions_of(session), session.config, time.time()
    headers = [*_HEADERS, *headers_of(exclusions)]
    people = []
    for row in sample.rows(session, headers, Participant.time_started_utc.isnot(None)):
        ending = Ending(stored) if (stored := row.get(ENDING)) else None
        exclusion = first_exclusion(row, exclusions)
        levels = [_level(f.key, row[f.header]) for f in factors if f.header in row]
        cell = ", ".join(levels) if len(levels) == len(factors) else None  # once all are assigned
        flags = {flag for flag, (header, is_raised) in FLAGS.items() if is_raised(row.get(header))}
        person = Attendee(
            step=_step(ending, row["participant._current_app_name"], config["app_sequence"]),
            ending=ending,
            quiet_seconds=now - (row["participant._last_request_timestamp"] or now),
            total_seconds=row.get("participant.total_seconds"),
            bonus_cents=to_cents(float(row["participant.payoff"])),
            arm=cell if factors else _arm(row, config),
            quiz_attempts=row.get(_ATTEMPTS),
            flags=frozenset(flags | {signs.SIGNS[name] for name in signs.signs_of(row)}),
            levels=(*levels, _level("group", row.get("participant.applicant_group"))),
            exclusion=exclusion.label if exclusion else None,
            market=row.get("participant.market"),
        )
        people.append(person)
    return people


def _step(ending: Ending | None, current_app: str | None, apps: list[str]) -> int:
    """An early exit jumps to the last app, which is not how far the person came."""
    exits = {Ending.DECLINED: apps[0], Ending.FAILED_QUIZ: "tutorial", Ending.FINISHED: apps[-1]}
    return apps.index(exits[ending] if ending else current_app or apps[0])


def _level(key: str, level: Any) -> str:
    return f"{key} = {level}"


def _arm(row: Row, config: Any) -> str | None:
    """The paper's arms, where no factors are declared. None until one is assigned."""
    if (favored := row.get("participant.favored_gender")) in GENDERS:
        return f"AI favors {favored} applicants"
    if not (treatment := row.get("participant.treatment")):
        return None
    is_outside = row.get("participant.outside_groups")
    group = "outside both groups" if is_outside else row.get("participant.applicant_group")
    scheme = [row["participant.improvement_scheme"]] if config["improvement"] == "random" else []
    parts = [f"{treatment.capitalize()} AI", group or "withdrawn", *scheme]
    return ", ".join(parts).replace("_", " ")
