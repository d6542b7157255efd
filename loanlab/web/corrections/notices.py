"""What people see when a request fails. oTree's own error pages speak to the programmer."""

from typing import Any, NamedTuple

from otree import settings
from otree.templating import render
from starlette.exceptions import ExceptionMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import Receive, Scope, Send

from loanlab.core.config import Config
from loanlab.core.language import phrasebook_for, speaking
from loanlab.core.study import Study
from loanlab.web.corrections.languages import last_spoken
from loanlab.web.corrections.patching import replace

_as_plain_text: Any = ExceptionMiddleware.http_exception


class Notice(NamedTuple):
    """A response, or the detail of an HTTPException. Its words are in Notice.html."""

    status: int
    config: Config | None = None
    """Gives the contact and the language. Without a session, the defaults in settings.py do."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        config = self.config or settings.SESSION_CONFIG_DEFAULTS
        study = Study.from_config(config)
        contact = None if "contact" in study.placeholders else study.contact
        participant_code = scope["path"].removeprefix("/p/").partition("/")[0]
        with speaking(last_spoken.get(participant_code) or phrasebook_for(config)):
            response = render("loanlab/Notice.html", {"status": self.status, "contact": contact})
        response.status_code = self.status
        await response(scope, receive, send)


BAD_REQUEST = Notice(400)
NOT_FOUND: Any = Notice(404)  # Starlette types a detail as text
CLOSED: Any = Notice(410)
TOO_LARGE = Notice(413)
FAILED = Notice(500)


def install() -> None:
    replace(ExceptionMiddleware, "http_exception", _as_notice)


def _as_notice(self: ExceptionMiddleware, request: Request, error: Any) -> Any:
    is_notice = isinstance(error.detail, Notice)
    if request.scope["path"].startswith("/api/"):
        if is_notice:
            return PlainTextResponse("There is no such thing.", error.status_code)
    elif is_notice or error.status_code == NOT_FOUND.status:
        return error.detail if is_notice else NOT_FOUND
    return _as_plain_text(self, request, error)
