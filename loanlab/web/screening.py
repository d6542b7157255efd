"""The checks for programs. They set flags for the analysis, and stop nobody."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import urlsplit

from otree.models import Participant
from starlette.background import BackgroundTask
from starlette.datastructures import FormData, Headers
from starlette.requests import Request

from loanlab.core.study import Study
from loanlab.recruiting import recaptcha
from loanlab.web.corrections.transactions import writing
from loanlab.web.ending import ending_of

HONEYPOT = "reference"  # a name that means nothing to autofill
TOKEN = "recaptcha_token"
LONGEST_TOKEN = 10_000
# How programs name themselves in the User-Agent header.
PROGRAM = re.compile(r"headless|phantomjs|python|curl/|wget/|axios/|^node|go-http", re.IGNORECASE)

# Threads of their own, so that a slow Google cannot use up those that serve pages.
_callers = ThreadPoolExecutor(max_workers=32, thread_name_prefix="recaptcha")
_unfinished: set[asyncio.Task[None]] = set()  # asyncio keeps only weak references


def start_signs(participant: Participant) -> None:
    """Only someone who has agreed to a consent text that names the signs has them recorded."""
    participant.vars.update(
        automated_browser=False, forms_watched=0, forms_without_input=0, tab_leaves=0
    )


def record_signs(participant: Participant, form: FormData, headers: Headers) -> None:
    """Add what one form shows. Without JavaScript it has none of the page script's fields."""
    if "forms_watched" not in participant._vars or ending_of(participant):
        return
    counts = participant.vars
    counts["automated_browser"] |= (
        form.get("_webdriver") == "1"
        or "signature-agent" in headers  # how AI agents declare themselves
        or bool(PROGRAM.search(headers.get("user-agent", "")))
    )
    counts["forms_watched"] += "_had_input" in form
    counts["forms_without_input"] += form.get("_had_input") == "0"
    if re.fullmatch(r"[0-9]{1,4}", leaves := str(form.get("_tab_leaves"))):
        counts["tab_leaves"] += int(leaves)


def screen(player: Any, form: Any, request: Request) -> BackgroundTask | None:
    """Store the flags of someone who has agreed. The task, if any, asks Google afterwards."""
    player.honeypot_filled = bool(form.get(HONEYPOT, "").strip())
    # This stands if the script was blocked, or the server stops before Google has answered.
    player.recaptcha_status = (recaptcha.UNAVAILABLE if recaptcha.is_on() else recaptcha.OFF).status
    token = form.get(TOKEN, "")[:LONGEST_TOKEN]
    if not (token and recaptcha.is_on()):
        return None
    # Behind some proxies only the Origin header has the name that the browser used.
    hostnames = {request.url.hostname, _hostname(request.headers.get("origin", ""))} - {None}
    threshold = Study.from_config(player.session.config).recaptcha_threshold
    player_class, player_id = type(player), player.id

    async def verify_and_store() -> None:
        verdict = await asyncio.wrap_future(
            _callers.submit(recaptcha.verify, token, hostnames, threshold)
        )
        async with writing():
            stored = {"recaptcha_status": verdict.status, "recaptcha_score": verdict.score}
            player_class.objects_filter(id=player_id).update(stored)

    async def start() -> None:
        # oTree's lock is held until this returns, so the work is only started here.
        task = asyncio.create_task(verify_and_store())
        _unfinished.add(task)
        task.add_done_callback(_unfinished.discard)

    return BackgroundTask(start)


def _hostname(origin: str) -> str | None:
    try:
        return urlsplit(origin).hostname
    except ValueError:
        return None
