"""Create a session quickly and whole, or say plainly why not, and keep its unused places free."""

import html
import sys
import textwrap
from collections.abc import Callable
from typing import Any

import otree.session
from otree.channels.consumers import BaseCreateSession, WSCreateDemoSession, WSCreateSession
from otree.common import get_builtin_constant, get_constants, get_models_module
from otree.constants import get_roles
from otree.database import db
from otree.middleware import lock2 as otree_lock
from otree.models import Participant, Session
from otree.session import SESSION_CONFIGS_DICT, CreateSessionInvalidArgs, SessionConfigError

from loanlab.core.errors import LoanlabError
from loanlab.web.corrections import page_order
from loanlab.web.corrections.patching import replace
from loanlab.web.corrections.transactions import atomic

MAX_PLACES = 20_000

_create_session: Any = otree.session.create_session
_run_hooks: Any = otree.session.run_creating_session_functions
_read_form: Any = WSCreateSession.post_receive_json
_advance: Any = Session.advance_last_place_participants


def install() -> None:
    replace(otree.session, "create_session", create_session)
    replace(otree.session, "run_creating_session_functions", _add_places_then_run_hooks)
    replace(BaseCreateSession, "lock", otree_lock)
    replace(WSCreateSession, "post_receive_json", _read_form_strictly)
    _reply_plainly(WSCreateSession, quote=html.escape)  # its page takes a traceback for markup
    _reply_plainly(WSCreateDemoSession, quote=str)
    replace(Session, "advance_last_place_participants", _advance_those_who_came)


def create_session(session_config_name: str, *, num_participants: Any, **options: Any) -> Any:
    """Where all are in one group, oTree makes the first place, and the rest are copied from it."""
    places = num_participants
    if places is not None and not (type(places) is int and 1 <= places <= MAX_PLACES):
        raise CreateSessionInvalidArgs(f"num_participants should be from 1 to {MAX_PLACES:,}")
    apps = SESSION_CONFIGS_DICT.get(session_config_name, {}).get("app_sequence", [])
    first = places if any(map(_has_groups_or_roles, apps)) or places is None else 1
    db._db.info["places"] = places
    try:
        with atomic():
            return _create_session(session_config_name, num_participants=first, **options)
    except (LoanlabError, SessionConfigError) as error:
        raise CreateSessionInvalidArgs(str(error)) from None


def _has_groups_or_roles(app: str) -> bool:
    return bool(get_builtin_constant(app, "players_per_group") or get_roles(get_constants(app)))


def _add_places_then_run_hooks(session: Session, progress_message_fxn: Any) -> None:
    places = db._db.info["places"]
    if places and places > session.num_participants:
        _add_places(session, places)
    page_order.count_pages(session)
    _run_hooks(session, progress_message_fxn)


def _add_places(session: Session, places: int) -> None:
    session.num_participants = places
    shared = {
        "session_id": session.id,
        "_session_code": session.code,
        "_max_page_index": session.pp_set.one()._max_page_index,
    }
    participants = [shared | {"id_in_session": number} for number in range(2, places + 1)]
    db._db.execute(Participant.__table__.insert(), participants)
    ids = session.pp_set.order_by(Participant.id_in_session).with_entities(Participant.id).all()
    for app in session.config["app_sequence"]:
        player_class = get_models_module(app).Player
        for first in player_class.values_dicts(session=session, order_by="id"):
            shared = {
                name: first[name]
                for name in ("session_id", "subsession_id", "group_id", "round_number")
            }
            players = [
                shared | {"participant_id": participant_id, "id_in_group": number}
                for number, (participant_id,) in enumerate(ids[1:], start=2)
            ]
            db._db.execute(player_class.__table__.insert(), players)


def _advance_those_who_came(self: Session, **_: bool) -> None:
    """oTree would begin with the unused places, and mark them as taken."""
    _advance(self, visited_only=True)


async def _read_form_strictly(self: WSCreateSession, form_data: dict[str, Any]) -> None:
    """oTree would silently make 2 of 2.5."""
    if problem := _form_problem(form_data):
        await self.send_json(_refusal(problem))
    else:
        await _read_form(self, form_data)


def _form_problem(form_data: dict[str, Any]) -> str | None:
    name = form_data.get("session_config")
    for key, default in SESSION_CONFIGS_DICT.get(name, {}).items():
        typed = form_data.get(f"{name}.{key}")
        if type(default) is int and typed and float(typed) % 1:
            return f"{key} should be a whole number, not {typed}"
    if not str(form_data.get("num_participants")).strip().lstrip("0").isdecimal():
        return "enter the number of participants, from 1 up"
    return None


def _refusal(reason: str) -> dict[str, str]:
    """The admin's pages show `error` on one line, and only with a `traceback`, in a <pre>."""
    first, *items = reason.split("\n")
    listed = "\n".join(textwrap.fill(item, 100, subsequent_indent=" " * 5) for item in items)
    return {
        "error": f"The session was not created: {first}",
        "traceback": f"\n{html.escape(listed)}",
    }


def _reply_plainly(consumer: Any, quote: Callable[[str], str]) -> None:
    reply = consumer.send_response_to_browser

    async def reply_plainly(self: BaseCreateSession, event: dict[str, Any]) -> None:
        if "traceback" in event:  # oTree sends these while it handles the exception
            cause = getattr(sys.exception(), "__cause__", None)
            if isinstance(cause, CreateSessionInvalidArgs):
                event = _refusal(str(cause))
            else:
                event["traceback"] = quote(event["traceback"])
        await reply(self, event)

    consumer.send_response_to_browser = reply_plainly
