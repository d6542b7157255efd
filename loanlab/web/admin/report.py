"""Gather what the admin's Report tab shows. `loanlab.recruiting.watching` does the counting."""

import time
from collections.abc import Callable
from typing import Any

from otree.common import get_models_module
from otree.models import Participant, Session

from loanlab.core.factors import Factor
from loanlab.core.money import to_cents
from loanlab.core.signs import SIGNS, signs_of
from loanlab.core.study import Ending, Study
from loanlab.experiments import experiments_in
from loanlab.loan.survey import ATTENTION_ANSWER
from loanlab.recruiting import recaptcha
from loanlab.recruiting.terms import PLATFORM_NAMES
from loanlab.recruiting.watching import Person, summarize
from loanlab.shortlisting.tasks import GENDERS, SECOND_ANSWER, SECOND_CHECK
from loanlab.web.admin.recruitment import prolific_studies
from loanlab.web.cells import session_design
from loanlab.web.ending import ending_of
from loanlab.web.page import STEP_NAMES

# Each flag, the app and field that it comes from, and the values that raise it.
FLAGS: list[tuple[str, str, str, Callable[[Any], bool]]] = [
    ("Filled in the honeypot", "consent", "honeypot_filled", bool),
    ("Failed reCAPTCHA", "consent", "recaptcha_status", lambda got: got == "failed"),
    ("reCAPTCHA unavailable", "consent", "recaptcha_status", lambda got: got == "unavailable"),
    *(
        ("Failed the attention check", app, "attention_check", lambda n: n != ATTENTION_ANSWER)
        for app in ("survey", "shortlisting")
    ),
    ("Failed the attention check", "shortlisting", SECOND_CHECK.name, lambda n: n != SECOND_ANSWER),
    ("Pasted into the free text", "survey", "comment_pastes", bool),
    ("Withdrew their data", "debrief", "withdrawn", bool),
]
SHOWN_SIGNS = [text for name, text in SIGNS.items() if name != "straight_lining"]  # needs ratings


def admin_report(session: Session) -> dict[str, Any]:
    study = Study.from_config(session.config)
    apps = session.config["app_sequence"]
    started = [f"Began the {STEP_NAMES.get(app, app).lower()}" for app in apps[1:-1]]
    steps = ["Arrived", *started, "Finished"]
    flagged = _flagged(session)
    attempts = _field(session, "tutorial", "quiz_attempts")
    factors = _declared_factors(session)
    now = time.time()
    people = [
        Person(
            step=_step(participant, apps),
            ending=ending_of(participant),
            quiet_seconds=now - (participant._last_request_timestamp or now),
            total_seconds=participant._vars.get("total_seconds"),
            bonus_cents=to_cents(float(participant.payoff)),
            arm=_arm(participant._vars, session.config, factors),
            levels=_levels(participant._vars, factors),
            quiz_attempts=attempts.get(participant.id),
            flags=frozenset(flag for flag, ids in flagged.items() if participant.id in ids)
            | _signs(participant, study),
        )
        for participant in session.pp_set.filter(Participant.time_started_utc.isnot(None))
    ]
    levels = [_level_name(factor, level) for factor in factors for level in factor.levels]
    counted = summarize(people, study, steps, [*flagged, *SHOWN_SIGNS], levels)
    return counted | {
        "dropout": [("level", counted["levels"]), ("arm", counted["arms"])],
        "prolific_studies": len(prolific_studies(session)),
        "places": session.num_participants,
        "platform": PLATFORM_NAMES[study.platform],
        "expected_minutes": study.expected_minutes,
        "recaptcha_is_on": recaptcha.is_on(),
    }


def _step(participant: Participant, apps: list[str]) -> int:
    """An early exit jumps to the last app, which is not how far the person came."""
    exits = {Ending.DECLINED: apps[0], Ending.FAILED_QUIZ: "tutorial", Ending.FINISHED: apps[-1]}
    ending = ending_of(participant)
    return apps.index(exits[ending] if ending else participant._current_app_name or apps[0])


def _declared_factors(session: Session) -> tuple[Factor, ...]:
    design = session_design(session.code) if experiments_in(session.config) else None
    return design.factors if design and design.declares_factors else ()


def _level_name(factor: Factor, level: Any) -> str:
    return f"{factor.key} = {level}"


def _levels(stored: Any, factors: tuple[Factor, ...]) -> tuple[str, ...]:
    return tuple(_level_name(f, stored[f.stored_as]) for f in factors if f.stored_as in stored)


def _arm(stored: Any, config: Any, factors: tuple[Factor, ...]) -> str | None:
    """None until every factor is assigned, and in a session without arms."""
    if factors:
        levels = _levels(stored, factors)
        return ", ".join(levels) if len(levels) == len(factors) else None
    if (favored := stored.get("favored_gender")) in GENDERS:
        return f"AI favors {favored} applicants"
    if not stored.get("treatment"):
        return None
    group = "outside both groups" if stored.get("outside_groups") else stored["applicant_group"]
    scheme = [stored["improvement_scheme"]] if config["improvement"] == "random" else []
    return ", ".join([f"{stored['treatment'].capitalize()} AI", group, *scheme]).replace("_", " ")


def _flagged(session: Session) -> dict[str, set[int]]:
    """The participants that each flag marks."""
    flagged: dict[str, set[int]] = {}
    for flag, app, name, is_raised in FLAGS:
        if app in session.config["app_sequence"]:
            marked = (who for who, value in _field(session, app, name).items() if is_raised(value))
            flagged.setdefault(flag, set()).update(marked)
    return flagged


def _signs(participant: Participant, study: Study) -> set[str]:
    row = {f"participant.{name}": value for name, value in participant._vars.items()}
    found = signs_of(row | {"session.config.expected_minutes": study.expected_minutes})
    return {SIGNS[name] for name in found}


def _field(session: Session, app: str, name: str) -> dict[int, Any]:
    """A field that is filled in one round at most, by participant, where it is filled."""
    if app not in session.config["app_sequence"]:
        return {}
    player = get_models_module(app).Player
    column = getattr(player, name)
    filled = player.objects_filter(column.isnot(None), session=session)
    return dict(filled.with_entities(player.participant_id, column))
