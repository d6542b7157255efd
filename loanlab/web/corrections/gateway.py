"""What happens round each HTTP request, in place of oTree's outermost middleware.

The body is read before oTree's lock is taken, and the answer is sent after the commit, so a slow
phone delays nobody and an acknowledged answer is on disk.
"""

import asyncio
import gzip
from typing import Any

from otree import middleware, settings
from otree.database import db
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from loanlab.web.corrections import login, malformed, notices, sockets, static, transactions
from loanlab.web.corrections.patching import replace

MAX_BODY_BYTES = 5_000_000  # a megabyte of any text fits, to be refused by its own page
MAX_FIELDS = 2_000
TOO_MANY_TRIES = PlainTextResponse("Too many passwords were tried. Wait a few seconds.", 429)
READ_ONLY_PATHS = (  # these can take long, so each is answered in a thread while people play on
    "/session_data/",
    "/Export",
    "/api/export_",
    "/SessionStartLinks/",
    "/SessionPayments/",
    "/SessionPeople/",
    "/AdminReport/",
)


def install() -> None:
    replace(middleware, "CommitTransactionMiddleware", Gateway)
    replace(middleware, "PerfMiddleware", lambda app: app)


class Gateway:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            return await sockets.serve(self.app, scope, receive, send)
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        if refusal := malformed.refusal(scope):
            return await refusal(scope, receive, send)
        if static.is_static(scope["path"]):
            return await static.serve(scope, receive, send)
        try:
            body = await _read_body(Request(scope, receive))
        except ClientDisconnect:
            return None
        if body is None:
            return await notices.TOO_LARGE(scope, receive, send)
        if malformed.is_bad_json(scope, body):
            return await notices.BAD_REQUEST(scope, receive, send)
        is_login = (scope["method"], scope["path"].rstrip("\n")) == ("POST", "/login")  # as routed
        if is_login and not await login.wait_to_try_password(scope):
            return await TOO_MANY_TRIES(scope, receive, send)
        return await self._answer(scope, body, send)

    async def _answer(self, scope: Scope, body: bytes, send: Send) -> None:
        messages: list[Message] = []

        async def receive() -> Message:
            return {"type": "http.request", "body": body}

        async def hold(message: Message) -> None:
            messages.append(message)

        is_reader = scope["path"].startswith(READ_ONLY_PATHS)
        try:
            async with transactions.reading() if is_reader else transactions.writing():
                answering: Any = self.app(scope, receive, hold)
                await (run_in_threadpool(asyncio.run, answering) if is_reader else answering)
                if messages[0]["status"] >= 400:
                    db.rollback()
        except Exception:
            is_traceback_page = settings.DEBUG and messages and messages[0]["status"] == 500
            if not is_traceback_page:
                messages.clear()
                await notices.FAILED(scope, receive, hold)
            # uvicorn hangs up after an error. Unannounced, that would cut off the next request.
            MutableHeaders(scope=messages[0])["connection"] = "close"
            await _deliver(scope, messages, send)
            raise
        await _deliver(scope, messages, send)


async def _read_body(request: Request) -> bytes | None:
    """None as soon as the request is known to be too large."""
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        return None
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            return None
    return bytes(body) if body.count(b"&") < MAX_FIELDS else None


async def _deliver(scope: Scope, messages: list[Message], send: Send) -> None:
    start, *parts = messages
    body = b"".join(part.get("body", b"") for part in parts)
    headers = MutableHeaders(scope=start)
    if len(body) > 500 and "gzip" in Headers(scope=scope).get("accept-encoding", ""):
        if len(body) < 200_000:
            body = gzip.compress(body, 2)
        else:
            body = await run_in_threadpool(gzip.compress, body, 2)
        headers["content-encoding"] = "gzip"
    headers["content-length"] = str(len(body))
    headers.setdefault("cache-control", "no-store")  # so the back button shows the current page
    if scope["scheme"] == "https":
        start["headers"] = [
            (name, value + b"; secure" if name == b"set-cookie" else value)
            for name, value in headers.raw
        ]
    await send(start)
    await send({"type": "http.response.body", "body": body})
