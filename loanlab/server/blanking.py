"""Empty a person's place in one database, and leave no old copy of it in the file."""

import base64
import pickle
import re
import secrets
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from psycopg2.errors import LockNotAvailable
from sqlalchemy import MetaData, Table, select
from sqlalchemy.engine import Connection
from sqlalchemy.exc import OperationalError

from loanlab.core.errors import LoanlabError
from loanlab.server.database import describe

ERASED = "erased"  # the status of the place
TRIES, MILLISECONDS_A_TRY = 100, 300
# What makes a row a place in a session. Every other column is about the person.
STRUCTURE = {"id", "id_in_session", "id_in_group", "round_number", "_role"}
STRUCTURE |= {"_session_code", "_max_page_index", "visited", "_is_bot", "is_browser_bot"}
NO_VARS = base64.b64encode(pickle.dumps({})).decode()  # as oTree stores them
BLANKS = {"_vars": NO_VARS, "payoff": "0", "_payoff": "0", "_monitor_note_json": "[]"}


class Place(NamedTuple):
    id: int
    code: str
    label: str | None
    mturk_worker_id: str | None
    session: str
    status: str
    arrived: str | None


def blank(connection: Connection, places: list[Place], mentions: re.Pattern[str]) -> None:
    tables = _reflect(connection)
    for place in places:
        _clear_answers(connection, tables, place.id, place.code)
        emptied = {"code": secrets.token_hex(8), "status": ERASED, "_index_in_pages": 0}
        _clear_rows(connection, tables["otree_participant"], [place.id], emptied)
    waiting, sessions = tables["otree_participantvarsfromrest"], tables["otree_session"]
    for row in _rows(connection, waiting):
        if mentions.fullmatch(row.participant_label or ""):
            connection.execute(waiting.delete(waiting.c.id == row.id))
    for row in _rows(connection, sessions):  # the researcher's notes may name them
        for note in ("label", "comment"):
            if mentions.search(row[note] or ""):
                cleaned = {note: mentions.sub(f"[{ERASED}]", row[note])}
                connection.execute(sessions.update(sessions.c.id == row.id), cleaned)


def keep_only(connection: Connection, place: int, code: str, kept: dict[str, Any]) -> None:
    """Empty the answers but not the ID, and store `kept` in the participant's own row."""
    tables = _reflect(connection)
    _clear_answers(connection, tables, place, code)
    participants = tables["otree_participant"]
    connection.execute(participants.update(participants.c.id == place), kept)


def _reflect(connection: Connection) -> Mapping[str, Table]:
    reflected = MetaData()
    reflected.reflect(connection)
    return dict(reflected.tables)


def _clear_answers(
    connection: Connection, tables: Mapping[str, Table], place: int, code: str
) -> None:
    _clear_linked_rows(connection, tables["otree_participant"], [place])
    times = tables["otree_pagetimebatch"]
    for row in _rows(connection, times, times.c.text.contains(f",{code},")):
        kept = [line for line in row.text.splitlines(True) if f",{code}," not in line]
        connection.execute(times.update(times.c.id == row.id), text="".join(kept))


def _rows(connection: Connection, table: Table, condition: Any = None) -> list[Any]:
    return list(connection.execute(table.select(condition)))


def _clear_linked_rows(connection: Connection, parent: Table, ids: list[int]) -> None:
    """Empty the person's players, and delete what hangs on them, such as an ExtraModel's rows."""
    for table in parent.metadata.sorted_tables:
        for link in table.foreign_keys:
            if link.column.table is parent and table is not parent:
                query = select([table.c.id]).where(link.parent.in_(ids))
                linked = [row.id for row in connection.execute(query)]
                _clear_linked_rows(connection, table, linked)
                if "id_in_group" in table.c:
                    _clear_rows(connection, table, linked, {})
                else:
                    connection.execute(table.delete(table.c.id.in_(linked)))


def _clear_rows(
    connection: Connection, table: Table, ids: list[int], values: dict[str, Any]
) -> None:
    blanks = {
        column.name: BLANKS.get(column.name, None if column.nullable else column.type.python_type())
        for column in table.columns
        if column.name not in STRUCTURE and not column.foreign_keys
    }
    connection.execute(table.update(table.c.id.in_(ids)), blanks | values)


def drop_old_bytes(connection: Connection) -> None:
    """Both kinds keep what was overwritten, in free pages, old row versions and statistics."""
    if connection.dialect.name == "sqlite":
        connection.execute("VACUUM")
        connection.execute(f"PRAGMA busy_timeout = {MILLISECONDS_A_TRY}")
        steps = ["PRAGMA wal_checkpoint(TRUNCATE)"]
    else:
        connection = connection.execution_options(isolation_level="AUTOCOMMIT")
        connection.execute(f"SET lock_timeout = {MILLISECONDS_A_TRY}")
        names = [*connection.dialect.get_table_names(connection), "pg_statistic"]
        steps = [f'VACUUM (FULL, ANALYZE) "{name}"' for name in names]
    connection.detach()  # with these settings, it must not go back to the server's pool
    for step in steps:
        if not any(_got_through(connection, step) for _ in range(TRIES)):
            raise LoanlabError(
                "the person was erased, but a long reader kept old bytes in the database. "
                f"When it has ended, run this on {describe(connection.engine)}: {'; '.join(steps)}"
            )


def _got_through(connection: Connection, step: str) -> bool:
    """One short try: while it waits for a download to end, the server waits behind it."""
    try:
        result = connection.execute(step)
        if not (result.returns_rows and result.scalar()):  # SQLite answers 1 when it is busy
            return True
    except OperationalError as error:
        if not isinstance(error.orig, LockNotAvailable):
            raise
    time.sleep(MILLISECONDS_A_TRY / 1000)
    return False
