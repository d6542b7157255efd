"""Connect to the study's database."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from sqlalchemy import create_engine, event
from sqlalchemy.engine import Connection, Engine
from sqlalchemy.engine.url import URL
from sqlalchemy.exc import DatabaseError
from sqlalchemy.pool import QueuePool

from loanlab.core.errors import LoanlabError

NEVER_HAD_A_LOG = b"\1\1"  # in the header of a backup. A served database has 2 and 2


def make_engine(url: str) -> Engine:
    """A pool of connections, none of which is opened yet."""
    if not url.startswith("sqlite"):
        return create_engine(
            url,
            pool_pre_ping=True,  # outlive a restart of PostgreSQL
            pool_use_lifo=True,
            executemany_mode="values",
            hide_parameters=True,  # keep answers out of the log
            connect_args={"connect_timeout": 5, "client_encoding": "utf8"},
        )
    _drop_stale_log(Path(url.removeprefix("sqlite:///")))
    engine = create_engine(
        url,
        poolclass=QueuePool,
        hide_parameters=True,
        connect_args={"check_same_thread": False, "timeout": 30},
    )
    event.listen(engine, "connect", _configure_sqlite)
    return engine


@cache  # only before the first connection: closing the file would drop SQLite's locks on it
def _drop_stale_log(file: Path) -> None:
    """If a backup was copied over a database that crashed, SQLite would mix the two."""
    log = Path(f"{file}-wal")
    if log.exists() and file.exists():
        with file.open("rb") as opened:
            header = opened.read(20)
        if header[18:] == NEVER_HAD_A_LOG:
            log.unlink()


def _configure_sqlite(connection: sqlite3.Connection, _record: Any) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")  # withdrawn answers leave the free pages too
    connection.execute("PRAGMA synchronous = FULL")  # a commit outlives a power cut


@contextmanager
def explained(engine: Engine) -> Iterator[None]:
    """Failures inside name the database and the cause."""
    try:
        yield
    except DatabaseError as error:
        reason = str(error.orig).strip().splitlines()[0]
        if "no password supplied" in reason:
            reason = "its password is needed. Set DATABASE_URL as it is set for the server"
        raise LoanlabError(f"cannot use {describe(engine)}: {reason}") from None


@contextmanager
def connect(engine: Engine) -> Iterator[Connection]:
    with explained(engine), engine.connect() as connection:
        yield connection


def open_file(path: Path) -> Engine:
    """A backup. Its connections are not kept, so the file is free when each one ends."""
    return create_engine(URL("sqlite", database=str(path)), hide_parameters=True)


def holds_a_study(engine: Engine) -> bool:
    if engine.name == "sqlite" and not Path(engine.url.database or "").is_file():
        return False  # connecting would create the file
    with connect(engine) as connection:
        return bool(engine.dialect.has_table(connection, "otree_session"))


def describe(engine: Engine) -> str:
    """Where the database is, without its password."""
    url = engine.url
    return str(url.database if engine.name == "sqlite" else f"{url.database} on PostgreSQL")


def begin_snapshot(connection: Connection) -> None:
    """From now on, show this connection the data of one moment."""
    if connection.dialect.name == "sqlite":
        connection.execute("BEGIN")
    else:
        connection.connection.rollback()  # the pool's ping may have begun a transaction
        connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
