"""One process for each data folder and each database: two would undo each other's work."""

import os
import sys
import threading
import time
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy.engine import Connection, Engine
from sqlalchemy.exc import DBAPIError

from loanlab.core.errors import LoanlabError
from loanlab.server.database import describe, explained, make_engine
from loanlab.server.folder import DataFolder

ADVISORY_LOCK = int.from_bytes(b"loanlab")  # PostgreSQL keeps these apart for each database
SECONDS_BETWEEN_CHECKS = 1

_files: dict[Path, BaseFileLock] = {}
_databases: set[str] = set()


def claim(folder: DataFolder, url: str) -> None:
    """Hold both until this process ends."""
    folder.create()
    _lock_file(folder.database.with_name("server.lock"), str(folder.path))
    engine = make_engine(url)
    if engine.name == "sqlite":
        _lock_file(Path(f"{engine.url.database}.lock"), describe(engine))
    elif url not in _databases:
        with explained(engine):
            connection = _lock_postgresql(engine)
        _databases.add(url)
        threading.Thread(target=_keep, args=[engine, connection], daemon=True).start()


def _in_use(what: str) -> LoanlabError:
    return LoanlabError(f"another server is already using {what}. Stop it first")


def _lock_file(path: Path, what: str) -> None:
    if path not in _files:
        lock = FileLock(path, thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise _in_use(what) from None
        _files[path] = lock


def _lock_postgresql(engine: Engine) -> Connection:
    connection = engine.connect().execution_options(isolation_level="AUTOCOMMIT")
    connection.execute("SET tcp_keepalives_idle = 30")  # or a dead machine holds it for hours
    for _ in range(10):  # PostgreSQL needs a moment to notice that a server has ended
        if connection.scalar(f"SELECT pg_try_advisory_lock({ADVISORY_LOCK})"):
            return connection
        time.sleep(0.2)
    raise _in_use(describe(engine))


def _keep(engine: Engine, connection: Connection | None) -> None:
    """PostgreSQL forgets the lock when it restarts. Take it again, or give way to its holder."""
    while True:
        time.sleep(SECONDS_BETWEEN_CHECKS)
        try:
            connection = connection or _lock_postgresql(engine)
            connection.execute("SELECT 1")
        except DBAPIError:
            connection = None
        except LoanlabError as error:
            print(f"Error: {error}", file=sys.stderr, flush=True)
            os._exit(1)  # every acknowledged answer is already stored
