"""What a browser sends twice: by a double click, from a second tab, or after Back or a reload."""

from hashlib import sha256

from otree.models import Participant
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

# In participant.vars:
LAST_FORM = "_last_form"
NOTICE_DUE = "_notice_due"

MOST_REFUSALS_HELD = 100
_refusals: dict[str, Response] = {}  # by path, for the moment that a redirect takes


def note_accepted(participant: Participant, request: Request, form: FormData) -> None:
    participant.vars[LAST_FORM] = _fingerprint(request, form)


def note_dropped(participant: Participant, request: Request, form: FormData) -> None:
    """The next page will say so, unless these very answers were just accepted."""
    if _fingerprint(request, form) != participant._vars.get(LAST_FORM):
        participant.vars[NOTICE_DUE] = True


def take_notice(participant: Participant) -> bool:
    # Merely reading `participant.vars` would make oTree write it back.
    return NOTICE_DUE in participant._vars and bool(participant.vars.pop(NOTICE_DUE))


def hold_refusal(request: Request, page: Response) -> Response:
    """Show a refused form by way of a redirect, so that Back and reload never send it again."""
    if "text/html" not in request.headers.get("accept", ""):
        return page  # only a browser has a history
    if len(_refusals) >= MOST_REFUSALS_HELD:
        del _refusals[next(iter(_refusals))]
    _refusals[request.url.path] = page
    return RedirectResponse(request.url.path, status_code=303)


def take_refusal(participant: Participant) -> Response | None:
    return _refusals.pop(participant._url_i_should_be_on(), None)


def _fingerprint(request: Request, form: FormData) -> str:
    """Names that start with an underscore are the page script's, and no answers."""
    answers = [(name, value) for name, value in form.multi_items() if not name.startswith("_")]
    return sha256(repr((request.url.path, answers)).encode()).hexdigest()[:16]
