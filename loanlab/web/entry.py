"""Let people in. One ID is one participant, and nothing is taken or timed until a person acts.

Opening a link only shows a page with a button, because chat apps and mail scanners open links too.
"""

import json
import re
import secrets
from base64 import b64decode
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, unique
from typing import Any

from otree.models import Participant, Session
from otree.templating import render
from sqlalchemy import func
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from loanlab.core.language import phrasebook_for, speaking
from loanlab.core.study import Ending, Study
from loanlab.recruiting.prolific import PARTICIPANT_ID, Exit
from loanlab.recruiting.terms import family_of
from loanlab.web import places, studies
from loanlab.web.ending import LAST_APP, ending_of, way_out

LONGEST_LABEL = 100  # oTree's column
OTHER_ID = re.compile(r"[A-Za-z0-9_-]{1,50}")
# What Prolific, Qualtrics and Sona leave in a link when they do not fill in the ID.
UNFILLED = re.compile(r"\{+%?PROLIFIC_PID%?\}+|\{\{%.*%\}\}|\$\{e://.*\}|%[A-Z_]+%")
# Not oTree's cookie, which is void as soon as the admin's password changes.
BROWSER_COOKIE = "loanlab_browser"
COOKIE_SECONDS = 14 * 24 * 3600


@unique
class Refusal(Enum):
    """The reasons that loanlab/TurnedAway.html explains, each with its HTTP status and its exit."""

    BAD_LINK = 400, None
    WRONG_STUDY = 403, None
    REPEAT = 403, Exit.REPEAT
    CLOSED = 403, Exit.CLOSED
    FULL = 404, Exit.FULL
    WITHDRAWN = 200, Exit.DECLINED


@dataclass(frozen=True)
class Arrival:
    """Who has opened a link, as far as the link and their browser tell."""

    label: str = ""
    browser: str = ""
    """A secret in a cookie, which stands for someone who has no label."""
    ids: dict[str, str] = field(default_factory=dict)
    """Prolific's IDs for the study and the submission."""

    @property
    def study(self) -> str | None:
        return self.ids.get(studies.STUDY)


def admit(session: Session, request: Request) -> Response:
    """Answer the session-wide link, or a room's."""
    arrival = _read_link(session, request)
    if arrival is None:
        return turn_away(session, Refusal.BAD_LINK)
    own = _own_place(session, arrival, request)
    response = receive(session, request, arrival, own, lambda place: _start(place, arrival))
    if arrival.browser:
        response.set_cookie(BROWSER_COOKIE, arrival.browser, COOKIE_SECONDS, httponly=True)
    return response


def receive(
    session: Session,
    request: Request,
    arrival: Arrival,
    own: Participant | None,
    seat: Callable[[Participant], Response],
) -> Response:
    """Turn someone away, ask them to begin, or `seat` them in their `own` place or a new one."""
    if refusal := _refusal_of(session, arrival, own):
        if refusal == Refusal.WRONG_STUDY:
            studies.count_stranger(session)
        return turn_away(session, refusal)
    if own or _has_acted(session, request):
        return seat(own or _take_place(session, arrival))
    return _welcome(session)


def admit_to(place: Participant, request: Request) -> Response:
    """Answer a single-use link."""
    session, label = place.session, request.query_params.get("participant_label", "").strip()
    if not (place.visited or place._is_bot):
        if session.config["platform"] != "link" or not _is_usable(label):
            return turn_away(session, Refusal.BAD_LINK)  # they could not be paid
        if places.is_closed(session):
            return turn_away(session, Refusal.CLOSED)
        if label and (own := places.place_by_label(session, label)):
            return _start(own, Arrival())
        if not _has_acted(session, request):
            return _welcome(session)
        places.use_link(place)
    return _start(place, Arrival(label))


def _refusal_of(session: Session, arrival: Arrival, own: Participant | None) -> Refusal | None:
    if own:
        # A second Prolific study on the same link would pay them again for the same work.
        sent_by = {arrival.study, own._vars.get(studies.STUDY)} - {None}
        return Refusal.REPEAT if ending_of(own) == Ending.FINISHED and len(sent_by) > 1 else None
    if places.is_closed(session):
        return Refusal.CLOSED
    if studies.own_study(session) not in (None, arrival.study):
        return Refusal.WRONG_STUDY
    if session.config["platform"] != "link" and _took_related_study(session, arrival.label):
        return Refusal.REPEAT
    return None if places.has_room(session) else Refusal.FULL


def _has_acted(session: Session, request: Request) -> bool:
    """A demo, or a preview with no ending, pays nobody: there, opening the link is enough."""
    is_trial = session.is_demo or LAST_APP not in session.config["app_sequence"]
    leads_straight_in = is_trial or session.use_browser_bots
    return request.method == "POST" or bool(leads_straight_in and request.method == "GET")


def _take_place(session: Session, arrival: Arrival) -> Participant:
    """For someone whom `_refusal_of` lets in."""
    place = places.free_or_new_place(session)
    if arrival.study:
        studies.count_newcomer(session, arrival.study)
    if not session.is_demo and not session.use_browser_bots:
        place.code = places.code_for(session, arrival.browser)
    return place


def _start(participant: Participant, arrival: Arrival) -> Response:
    """Start the clock, the first time only, and go to the person's page."""
    participant.vars.update(arrival.ids)
    participant.initialize(arrival.label)
    return RedirectResponse(participant._url_i_should_be_on(), status_code=302)


def _welcome(session: Session) -> Response:
    study = Study.from_config(session.config)
    return _page(session, "Start", institution=study.institution, minutes=study.expected_minutes)


def turn_away(session: Session, reason: Refusal) -> Response:
    status, way = reason.value
    way_back = way_out(Study.from_config(session.config), way, is_paid=False)
    response = _page(session, "TurnedAway", reason=reason.name.lower(), **way_back)
    response.status_code = status
    return response


def _page(session: Session, name: str, **context: Any) -> Response:
    context["contact"] = Study.from_config(session.config).contact
    with speaking(phrasebook_for(session.config)):
        response: Response = render(f"loanlab/{name}.html", context)
    return response


def _read_link(session: Session, request: Request) -> Arrival | None:
    """None if the link lacks the ID that its platform pays by."""
    given = {name.upper(): value.strip() for name, value in request.query_params.multi_items()}
    label = given.get("PARTICIPANT_LABEL") or given.get("PROLIFIC_PID", "")
    match session.config["platform"]:
        case "prolific" if PARTICIPANT_ID.fullmatch(person := given.get("PROLIFIC_PID") or label):
            ids = {
                f"prolific_{name.lower()}": given[name].lower()
                for name in ("STUDY_ID", "SESSION_ID")
                if OTHER_ID.fullmatch(given.get(name, ""))
            }
            return Arrival(person.lower(), ids=ids)
        case "link" if _is_usable(label):
            if label or session.is_demo:
                return Arrival(label)
            return Arrival(browser=request.cookies.get(BROWSER_COOKIE) or secrets.token_hex(16))
    return None


def _is_usable(label: str) -> bool:
    return len(label) <= LONGEST_LABEL and not UNFILLED.fullmatch(label)


def _own_place(session: Session, arrival: Arrival, request: Request) -> Participant | None:
    if not arrival.browser:
        return places.place_by_label(session, arrival.label) if arrival.label else None
    codes = (places.code_for(session, arrival.browser), _code_of_format_1(session, request))
    return next(filter(None, (places.place_by_code(session, code) for code in codes)), None)


def _code_of_format_1(session: Session, request: Request) -> str:
    """It is in oTree's cookie, whose signature is void once the admin's password changes.

    The signature adds nothing here: whoever knows a participant's code can open their pages.
    """
    try:
        stored = json.loads(b64decode(request.cookies["session"].partition(".")[0]))
        code = stored[f"session_{session.code}_participant"]
        return code if OTHER_ID.fullmatch(code) else ""
    except (KeyError, TypeError, ValueError, RecursionError):
        return ""


def _took_related_study(session: Session, label: str) -> bool:
    """Holding a place counts, so nobody can open two studies and then agree to both."""
    earlier = Participant.objects_filter(
        func.lower(Participant.label) == label.lower(), Participant.status != Ending.DECLINED.value
    )
    family = family_of(session.config)
    return any(
        not other.session.is_demo and family_of(other.session.config) == family for other in earlier
    )
