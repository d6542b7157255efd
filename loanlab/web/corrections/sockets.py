"""Open a websocket only to those who may use it, for as long as they may, and never hang on it."""

import asyncio
import logging
from contextlib import suppress
from typing import Any

from otree import settings
from otree.channels.consumers import _OTreeAsyncJsonWebsocketConsumer as Consumer
from otree.channels.utils import ChannelLayer
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from websockets.exceptions import ConnectionClosed

from loanlab.web.corrections import login, malformed, waiting
from loanlab.web.corrections.patching import replace

REFUSED = {"type": "websocket.close", "code": 1008}

_dispatch: Any = Consumer.dispatch
_loop: asyncio.AbstractEventLoop
_public: set[Consumer] = set()  # anyone can open these, so they must leave room for pages


def install() -> None:
    replace(Consumer, "dispatch", _dispatch_if_allowed)
    replace(ChannelLayer, "sync_send", _send_from_any_thread)


async def serve(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
    """A browser sends the admin's cookie with a socket whichever page opens it."""
    if malformed.refusal(scope) or not _is_from_our_page(Headers(scope=scope)):
        return await send(REFUSED)
    is_open = False

    async def note_opening(message: Message) -> None:
        nonlocal is_open
        is_open |= message["type"] == "websocket.accept"
        await send(message)

    try:
        await app(scope, receive, note_opening)
    except ConnectionClosed:
        pass
    except Exception as error:
        if settings.DEBUG or login.end_of_login(scope):
            raise
        # oTree takes a socket's address and messages on trust, and anyone can make them up.
        logging.getLogger(__name__).debug("closed a socket", exc_info=error)
        if not is_open:
            await send(REFUSED)


def _is_from_our_page(headers: Headers) -> bool:
    """Only browsers send an Origin, and they always do."""
    ours = {headers.get(name, "").lower() for name in ("host", "x-forwarded-host")} - {""}
    return "origin" not in headers or headers["origin"].lower().partition("://")[2] in ours


async def _dispatch_if_allowed(self: Consumer) -> None:
    """oTree closes a socket that lacks the login, but still obeys what it has already sent."""
    global _loop
    _loop = asyncio.get_running_loop()
    if not self._requires_login and len(_public) < waiting.open_files() // 2:
        _public.add(self)
        try:
            await _dispatch(self)
        finally:
            _public.remove(self)
    elif ended := login.end_of_login(self.scope):
        self.receive = _until(ended, self.receive)
        await _dispatch(self)
        if ended.is_set():
            with suppress(RuntimeError):  # the browser has closed it first
                await self.send(REFUSED)
    else:
        await self.send(REFUSED)


def _until(ended: asyncio.Event, receive: Receive) -> Receive:
    async def receive_while_logged_in() -> Message:
        message, end = asyncio.ensure_future(receive()), asyncio.ensure_future(ended.wait())
        await asyncio.wait([message, end], return_when=asyncio.FIRST_COMPLETED)
        message.cancel()
        end.cancel()
        return {"type": "websocket.disconnect"} if ended.is_set() else message.result()

    return receive_while_logged_in


def _send_from_any_thread(self: ChannelLayer, group: str, data: dict[str, Any]) -> None:
    """oTree starts a second event loop in the page's thread, which can wait for ever."""
    if self._subs.get(group):
        asyncio.run_coroutine_threadsafe(self.send(group, data), _loop)
