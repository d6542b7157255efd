"""Serve a session only with the pages that it was made with.

oTree stores each person's place as a number. After a page is added, removed or moved, that number
means another page, so people would skip one, repeat one, or never reach the last.

A page with `is_needed(config)` is only in the sessions that need it. So it costs the others
nothing, and adding such a page moves nobody.
"""

from functools import lru_cache
from typing import Any

from otree import lookup
from otree.common import get_builtin_constant, get_pages_module
from otree.database import IN_MEMORY
from otree.models import Participant, Session
from sqlalchemy import event, select
from sqlalchemy.engine import Connection
from starlette.exceptions import HTTPException

from loanlab.core.config import Config
from loanlab.web.corrections.notices import CLOSED
from loanlab.web.corrections.patching import replace

KEY = "_pages"  # in `session.vars`

Pages = tuple[int, list[str]]  # an app's number of rounds, and the pages of each

_look_up: Any = lookup._get_session_lookups.__wrapped__


def install() -> None:
    event.listen(Session, "before_insert", _record)
    replace(lookup, "_get_session_lookups", lru_cache(maxsize=32)(_look_up_needed))


def mismatch(connection: Connection) -> str | None:
    """Why the server must not start, if an open session was made with other pages."""
    query = select([Session.code, Session._vars, Session.config])
    query = query.where(~Session.archived & ~Session.is_demo)
    found = {code: _changes(stored, config) for code, stored, config in connection.execute(query)}
    codes = ", ".join(code for code, changes in found.items() if changes)
    changes = "; ".join(sorted(set().union(*found.values())))
    advice = f"Undo that change until you have archived these sessions in the admin: {codes}"
    return f"{changes}. {advice}" if changes else None


def count_pages(session: Session) -> None:
    """Tell a new session's places their last page. oTree counts those that are not needed too."""
    count = sum(rounds * len(names) for rounds, names in session._vars[KEY].values())
    session.pp_set.update({Participant._max_page_index: count})


@lru_cache(maxsize=4096)
def place_in_app(session_code: str, app: str, page: str) -> tuple[int, int]:
    """As in "page 2 of 4"."""
    _, names = _pages_of(app, Session.objects_get(code=session_code).config)
    return names.index(page) + 1, len(names)


def _record(_mapper: Any, _connection: Connection, session: Session) -> None:
    apps = session.config["app_sequence"]
    session._vars = {KEY: {app: _pages_of(app, session.config) for app in apps}}


def _look_up_needed(session_code: str) -> dict[int, Any]:
    """Archived and demo sessions whose pages changed do not stop the start. They close instead."""
    session = Session.objects_get(code=session_code)
    # `otree devserver`, whose database is in memory, is for editing pages.
    if not IN_MEMORY and _changes(session._vars, session.config):
        notice: Any = CLOSED._replace(config=session.config)
        raise HTTPException(410, notice)
    needed = {app: _pages_of(app, session.config)[1] for app in session.config["app_sequence"]}
    pages = _look_up(session_code).values()
    kept = (page for page in pages if page.page_class.__name__ in needed[page.app_name])
    return dict(enumerate(kept, start=1))


def _changes(session_vars: dict[str, Any], config: Config) -> set[str]:
    return {
        f"the pages of {app} were {_describe(then)} and are now {_describe(now)}"
        for app, then in session_vars.get(KEY, {}).items()
        if (now := _pages_of(app, config)) != then
    }


def _pages_of(app: str, config: Config) -> Pages:
    names = [
        page.__name__
        for page in get_pages_module(app).page_sequence
        if not hasattr(page, "is_needed") or page.is_needed(config)
    ]
    return get_builtin_constant(app, "num_rounds"), names


def _describe(pages: Pages) -> str:
    rounds, names = pages
    return f"[{', '.join(names)}]" + (f" for {rounds} rounds" if rounds > 1 else "")
