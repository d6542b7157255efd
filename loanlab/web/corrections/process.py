"""Serve from one process that stops when asked, logs no addresses and calls no other host."""

import asyncio
import gc
import logging
import os
import socket
import sys

import otree.common
import uvicorn
from otree import database, settings
from otree.cli import prodserver1of2 as prodserver
from otree.views import admin

from loanlab.server.database import describe
from loanlab.web import restored
from loanlab.web.corrections import waiting
from loanlab.web.corrections.patching import replace

SECONDS_TO_FINISH = 5
CLIENTS_FAULTS = (  # anyone could fill the log with these
    "closing handshake failed",
    "opening handshake failed",
    "Invalid HTTP request received.",
    "Participant not found:",
    "Unsupported upgrade request.",
)


def install() -> None:
    replace(otree.common, "USE_TIMEOUT_WORKER", False)
    replace(prodserver.Command, "handle", _serve_without_worker)
    replace(prodserver, "run_uvicorn", _run)
    replace(admin, "get_json_from_pypi", lambda: {"releases": [otree.__version__]})  # it is pinned


def _serve_without_worker(self: prodserver.Command, *, addrport: str | None) -> None:
    host, _, port = (addrport or os.environ.get("PORT") or "8000").rpartition(":")
    _run(host or "0.0.0.0", port, is_devserver=False)


def _run(addr: str, port: str | int, *, is_devserver: bool) -> None:
    _check_free(addr, int(port))
    config = uvicorn.Config(
        "otree.asgi:app",
        host=addr,
        port=int(port),
        http=waiting.BoundedConnection,  # with h11, the parser that limits the size of headers
        backlog=waiting.open_files() // 32,  # asyncio accepts several such batches before we count
        ws="websockets",
        workers=1,
        timeout_keep_alive=130,  # so the proxy closes first: Caddy waits for two minutes
        log_config=None,
        log_level="warning",  # at "info", each socket's path is logged with its address
        access_log=False,
    )
    config.load()
    gc.freeze()  # the collector need not go through the program itself again and again
    sys.setswitchinterval(0.0002)  # an export's thread gives way to pages at once
    for logger in ("uvicorn.error", "websockets.server", "otree.live"):
        logging.getLogger(logger).addFilter(_is_news)
    (Server if is_devserver else AnnouncedServer)(config).run()
    if not database.IN_MEMORY:
        database.engine.dispose()  # SQLite then moves the latest answers into its main file


def _is_news(record: logging.LogRecord) -> bool:
    return not str(record.msg).startswith(CLIENTS_FAULTS)


def _check_free(host: str, port: int) -> None:
    """It does not listen: whoever waits for the port would take that for the server's start."""
    try:
        family, *_ = socket.getaddrinfo(host, port)[0]
        with socket.socket(family) as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name == "posix")
            probe.bind((host, port))
    except OSError as error:
        sys.exit(f"Error: cannot listen on {host}:{port}; choose another port or host. {error}")


class Server(uvicorn.Server):  # type: ignore[misc]
    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        """asyncio's `backlog` is also the length of the system's queue, which should be long."""
        await super().startup(sockets)
        for listener in self.servers[0].sockets:
            with listener.dup() as same:
                same.listen(socket.SOMAXCONN)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """From Python 3.12, this uvicorn would wait for ever on an open Monitor tab."""
        for connection in list(self.server_state.connections):
            connection.shutdown()
        try:
            await asyncio.wait_for(super().shutdown(sockets), SECONDS_TO_FINISH)
        except TimeoutError:
            await self.lifespan.shutdown()


class AnnouncedServer(Server):
    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await restored.catch_up()
        await super().startup(sockets)
        host = "localhost" if self.config.host in ("0.0.0.0", "::") else self.config.host
        host = f"[{host}]" if ":" in host else host
        is_given = bool(os.environ.get("OTREE_ADMIN_PASSWORD"))  # a host's logs must not hold it
        print(
            f"Open http://{host}:{self.config.port}/ and log in.",
            f"  Username: {settings.ADMIN_USERNAME}",
            f"  Password: {'as in OTREE_ADMIN_PASSWORD' if is_given else settings.ADMIN_PASSWORD}",
            f"  Database: {describe(database.engine)}",
            "Press Ctrl-C to stop.",
            sep="\n",
            flush=True,
        )
