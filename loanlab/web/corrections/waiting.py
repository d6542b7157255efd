"""Bound the connections whose request has not arrived, so that they cannot crowd people out."""

import asyncio
import sys
from contextlib import suppress
from functools import cache
from typing import Any

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

SECONDS_TO_SEND = 30
MOST_OPEN_FILES = 65_536


@cache
def open_files() -> int:
    """Ask for more than the usual 1,024, as each connection is one, and say how many there are."""
    if sys.platform == "win32":
        return MOST_OPEN_FILES
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    for wanted in (MOST_OPEN_FILES, 10_240):  # the second is all that macOS grants
        with suppress(ValueError, OSError):
            granted = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, granted), hard))
            return granted
    return soft


class BoundedConnection(H11Protocol):  # type: ignore[misc]
    """Closed if its request is late, or if it has waited longest when too many wait."""

    waiting: dict["BoundedConnection", asyncio.TimerHandle] = {}  # the earliest first

    def connection_made(self, transport: asyncio.Transport) -> None:
        super().connection_made(transport)
        self._wait(SECONDS_TO_SEND)

    def data_received(self, data: bytes) -> None:
        try:
            super().data_received(data)
        except h11.LocalProtocolError:  # uvicorn's refusal of an odd HEAD has a body
            self.transport.close()
        if not self._lacks_a_request():
            self._stop_waiting()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        if self._lacks_a_request():
            self._wait(self.timeout_keep_alive + SECONDS_TO_SEND)

    def connection_lost(self, exc: Any) -> None:
        super().connection_lost(exc)
        self._stop_waiting()

    def _lacks_a_request(self) -> bool:
        is_http = self in self.connections  # uvicorn takes it out when it becomes a websocket
        return is_http and self.conn.their_state in (h11.IDLE, h11.SEND_BODY)

    def _wait(self, seconds: float) -> None:
        self._stop_waiting()
        self.waiting[self] = self.loop.call_later(seconds, self.transport.close)
        if len(self.waiting) > open_files() // 4:
            earliest = next(iter(self.waiting))
            earliest._stop_waiting()
            earliest.transport.abort()

    def _stop_waiting(self) -> None:
        if deadline := self.waiting.pop(self, None):
            deadline.cancel()
