"""A login that Logout really ends, and a limit on how fast passwords can be tried.

oTree's cookie holds one constant, so a copy of it works for 14 days. Here it holds a token that
the server must still know. The tokens are kept beside the database, so no restore revives one.
"""

import asyncio
import secrets
import time
from typing import Any

from otree.common import AUTH_COOKIE_NAME, AUTH_COOKIE_VALUE
from otree.database import IN_MEMORY
from otree.views.admin import Login, Logout
from otree.views.cbv import AdminView
from starlette.requests import Request
from starlette.responses import RedirectResponse
from starlette.types import Scope

from loanlab.server.folder import DataFolder
from loanlab.web.corrections.patching import replace

TOKEN = "login"  # its key in the signed cookie
SECONDS_BETWEEN_TRIES = 1
LONGEST_WAIT_SECONDS = 5
MOST_STORED = 100

_logins: dict[str, asyncio.Event] = {}  # each is set when its login ends
_next_try: dict[str, float] = {}  # by IP address


def install() -> None:
    if not IN_MEMORY and (file := DataFolder.chosen().logins).exists():
        _logins.update({token: asyncio.Event() for token in file.read_text("utf-8").split()})
    replace(AdminView, "_is_logged_in", lambda view: end_of_login(view.scope) is not None)
    replace(Login, "form_valid", _log_in)
    replace(Logout, "get", _log_out)


def end_of_login(scope: Scope) -> asyncio.Event | None:
    """What Logout will set, or None if this request is not logged in."""
    return _logins.get(scope.get("session", {}).get(TOKEN))


async def wait_to_try_password(scope: Scope) -> bool:
    """False if too many tries are waiting. Each address has its own queue, outside oTree's lock."""
    now, address = time.monotonic(), _address(scope)
    for rested in [other for other, turn in _next_try.items() if turn < now]:
        del _next_try[rested]
    turn = _next_try.get(address, now)
    if turn - now > LONGEST_WAIT_SECONDS:
        return False
    _next_try[address] = turn + SECONDS_BETWEEN_TRIES
    await asyncio.sleep(turn - now)
    return True


def _address(scope: Scope) -> str:
    return str(scope["client"] and scope["client"][0])


def _log_in(self: Login, _form: Any) -> RedirectResponse:
    _next_try.pop(_address(self.scope), None)
    if end_of_login(self.scope) is None:  # a second tab shares the first one's login
        token = secrets.token_hex()
        _logins[token] = asyncio.Event()
        _store_logins()
        self.request.session.update({TOKEN: token, AUTH_COOKIE_NAME: AUTH_COOKIE_VALUE})
    return self.redirect("DemoIndex")


def _store_logins() -> None:
    if not IN_MEMORY:
        DataFolder.chosen().logins.write_text("\n".join(list(_logins)[-MOST_STORED:]), "utf-8")


async def _log_out(_self: Logout, request: Request) -> RedirectResponse:
    request.session.pop(AUTH_COOKIE_NAME, None)
    if ended := _logins.pop(request.session.pop(TOKEN, None), None):
        ended.set()
        _store_logins()
    return RedirectResponse(request.url_for("Login"), status_code=302)
