"""Gather what the admin's Report tab shows. `loanlab.recruiting.watching` does the counting."""

import time
from collections.abc import Callable
from typing import Any

from otree.common import get_models_module
from otree.models import Participant, Session

from loanlab.core.money import to_cents
from loanlab.core.study import Ending, Study
from loanlab.loan.survey import ATTENTION_ANSWER
from loanlab.recruiting import recaptcha
from loanlab.recruiting.terms import PLATFORM_NAMES
from loanlab.recruiting.watching import Person, summarize
from loanlab.shortlisting.tasks import GENDERS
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
    ("Pasted into the free text", "survey", "comment_pastes", bool),
    ("Withdrew their data", "debrief", "withdrawn", bool),
]


def admin_report(session: Session) -> dict[str, Any]:
    study = Study.from_config(session.config)
    apps = session.config["app_sequence"]
    started = [f"Began the {STEP_NAMES.get(app, app).lower()}" for app in apps[1:-1]]
    steps = ["Opened the link", *started, "Finished"]
    flagged = _flagged(session)
    attempts = _field(session, "tutorial", "quiz_attempts")
    now = time.time()
    people = [
        Person(
            step=_step(participant, apps),
            ending=ending_of(participant),
            quiet_seconds=now - (participant._last_request_timestamp or now),
            total_seconds=participant._vars.get("total_seconds"),
            bonus_cents=to_cents(float(participant.payoff)),
            arm=_arm(participant._vars, session.config),
            quiz_attempts=attempts.get(participant.id),
            flags=frozenset(flag for flag, ids in flagged.items() if participant.id in ids),
        )
        for participant in session.pp_set.filter(Participant.time_started_utc.isnot(None))
    ]
    return summarize(people, study, steps, list(flagged)) | {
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


def _arm(stored: Any, config: Any) -> str | None:
    """None before assignment, and in a session without arms."""
    if (favored := stored.get("favored_gender")) in GENDERS:
        return f"AI favors {favored} applicants"
    if not stored.get("treatment"):
        return None
    group = "outside both groups" if stored["outside_groups"] else stored["applicant_group"]
    scheme = [stored["improvement_scheme"]] if config["improvement"] == "random" else []
    return ", ".join([f"{stored['treatment'].capitalize()} AI", group, *scheme]).replace("_", " ")


def _flagged(session: Session) -> dict[str, set[int]]:
    """The participants that each flag marks."""
    return {
        flag: {person for person, value in _field(session, app, name).items() if is_raised(value)}
        for flag, app, name, is_raised in FLAGS
        if app in session.config["app_sequence"]
    }


def _field(session: Session, app: str, name: str) -> dict[int, Any]:
    """A field that is filled in one round at most, by participant, where it is filled."""
    if app not in session.config["app_sequence"]:
        return {}
    player = get_models_module(app).Player
    column = getattr(player, name)
    filled = player.objects_filter(column.isnot(None), session=session)
    return dict(filled.with_entities(player.participant_id, column))
