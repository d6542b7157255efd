"""Send each of oTree's links through `loanlab.web.entry`. oTree's own seat whatever opens them."""

from typing import Any
from urllib.parse import urlencode

from otree.database import db
from otree.models import Participant, Session
from otree.models_concrete import ParticipantVarsFromREST
from otree.room import ROOM_DICT
from otree.views import participant as views
from starlette.requests import Request
from starlette.responses import Response

from loanlab.web import entry, places
from loanlab.web.corrections.patching import replace
from loanlab.web.entry import Arrival, Refusal
from loanlab.web.withdrawal import has_withdrawn

_start_worker: Any = views.MTurkStart.get
_show_room: Any = views.AssignVisitorToRoom.get
_check_room_label: Any = views.AssignVisitorToRoom.post
_show_past_the_end: Any = views.OutOfRangeNotification.get


def install() -> None:
    for link, answer in {
        views.SessionWideLink: _session_wide,
        views.InitializeParticipant: _single_use,
        views.AssignVisitorToRoom: _room,
        views.MTurkStart: _hit,
    }.items():
        replace(link, "get", answer)
        link.post = answer  # type: ignore[attr-defined]
    replace(views.AssignVisitorToRoom, "post", _room_or_its_script)
    replace(views.OutOfRangeNotification, "get", _past_the_end)


def _session_wide(self: views.SessionWideLink, request: Request) -> Response:
    session = db.get_or_404(Session, _anonymous_code=request.path_params["anonymous_code"])
    return entry.admit(session, request)


def _single_use(self: views.InitializeParticipant, request: Request) -> Response:
    code = request.path_params["code"]
    place = places.place_by_link(code) or db.get_or_404(Participant, code=code)
    return entry.admit_to(place, request)


def _room(self: views.AssignVisitorToRoom, request: Request) -> Any:
    """oTree still asks for a label from the room's list, and lets people wait for a session."""
    room, query = ROOM_DICT.get(request.path_params["room_name"]), request.query_params
    session = room.get_session() if room else None
    if not (room and session):
        return _show_room(self, request)
    is_welcomed = query.get("welcome_page_ok") or not room.welcome_page
    is_ready = is_welcomed and not views.validate_room_visitor(room, dict(query))
    if session.config["platform"] == "link" and not is_ready:
        return _show_room(self, request)
    response = entry.admit(session, request)
    _hand_over_vars(room.name, session, query.get("participant_label", ""))
    return response


async def _room_or_its_script(self: views.AssignVisitorToRoom, request: Request) -> Any:
    if "json" in request.headers.get("content-type", ""):
        return await _check_room_label(self, request)
    return _room(self, request)


def _hand_over_vars(room_name: str, session: Session, label: str) -> None:
    """What was sent over REST for this label, before it had a place."""
    sent = ParticipantVarsFromREST.objects_first(room_name=room_name, participant_label=label)
    if sent and (participant := places.place_by_label(session, label)):
        participant.vars.update(sent.vars)
        db.delete(sent)


def _hit(self: views.MTurkStart, request: Request) -> Any:
    """oTree seats the worker and grants the qualification, once it is certain that they can."""
    session = db.get_or_404(Session, code=request.path_params["code"])
    given = {name: request.query_params.get(name, "") for name in ("workerId", "assignmentId")}
    is_preview = given["assignmentId"] == "ASSIGNMENT_ID_NOT_AVAILABLE"
    if is_preview or not session.is_mturk or not all(map(entry.OTHER_ID.fullmatch, given.values())):
        return entry.turn_away(session, Refusal.BAD_LINK)
    worker = given["workerId"]

    def seat(place: Participant) -> Any:
        place.label = place.label or worker
        query = urlencode(given | {"workerId": place.label}).encode()
        return _start_worker(self, Request({**request.scope, "query_string": query}))

    own = places.place_by_label(session, worker)
    return entry.receive(session, request, Arrival(worker), own, seat)


def _past_the_end(self: views.OutOfRangeNotification, request: Request) -> Any:
    participant = db.get_or_404(Participant, code=request.path_params["code"])
    if has_withdrawn(participant):
        return entry.turn_away(participant.session, Refusal.WITHDRAWN)
    return _show_past_the_end(self, request)
