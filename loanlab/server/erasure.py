"""Erase one person from the database and from every backup, down to the bytes.

Their place stays, used and empty, so that nobody else's number, draws or arm change.
"""

import base64
import pickle
import re
import secrets
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import MetaData, Table, select
from sqlalchemy.engine import Connection, Engine

from loanlab.core.errors import LoanlabError
from loanlab.server.backups import DRAFT, backups_lock
from loanlab.server.database import connect, describe, holds_a_study, open_file
from loanlab.server.folder import DataFolder

ERASED = "erased"  # the status of the place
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


@dataclass(frozen=True)
class Traces:
    """Where a person is stored."""

    places: dict[Engine, list[Place]]
    other_files: list[Path]
    """Files in the data folder that hold the ID and are not ours to change, such as a ledger."""

    def lines(self) -> list[str]:
        return [
            f"participant {place.code} of session {place.session} "
            f"({place.status or 'not finished'}) in {describe(engine)}"
            for engine, places in self.places.items()
            for place in places
        ]


def find(person: str, engine: Engine, folder: DataFolder | None) -> Traces:
    """By the platform's ID, in any case, or by oTree's code. Changes nothing."""
    files = list(_files(folder)) if folder else []
    live = Path(engine.url.database or "")
    copies = [open_file(path) for path in files if path != live and _is_sqlite(path)]
    databases = [found for found in [engine, *copies] if not folder or holds_a_study(found)]
    everyone = {database: _used_places(database) for database in databases}
    wanted = person.strip().casefold()
    labels = {
        place.label.casefold()
        for places in everyone.values()
        for place in places
        if place.label and wanted == place.code
    }
    if len(labels) > 1:
        raise LoanlabError(f"the code {person} was given to several people. Name one by their ID")
    names = labels | {wanted}
    theirs = {
        database: [place for place in places if names & _names(place)]
        for database, places in everyone.items()
    }
    if not any(theirs.values()):
        raise LoanlabError(f"nobody has the ID {person!r} in {describe(engine)} or its backups")
    mentions = _mentions(names)
    others = [
        path
        for path in files
        if not (_is_sqlite(path) or path.name.startswith(live.name))
        and mentions.search(path.read_text("utf-8", errors="replace"))
    ]
    return Traces(theirs, others)


def erase(person: str, engine: Engine, folder: DataFolder | None) -> Traces:
    """Safe while the server runs. Nothing changes unless every database can be read."""
    find(person, engine, folder)  # a mistyped --data must not be given a lock file
    with backups_lock(folder) if folder else nullcontext():
        for draft in folder.backups.glob(f"{DRAFT}*") if folder else []:
            draft.unlink()  # left by a backup that was cut off
        traces = find(person, engine, folder)
        names = {name for places in traces.places.values() for at in places for name in _names(at)}
        # The live database comes last: until then, an erasure that fails can be asked for again.
        for database, places in reversed(traces.places.items()):
            with connect(database) as connection:
                with connection.begin():
                    _blank(connection, places, _mentions(names))
                _drop_old_bytes(connection)
    return traces


def _files(folder: DataFolder) -> Iterator[Path]:
    for path in sorted(folder.path.rglob("*")):
        within = path.relative_to(folder.path).parts
        if path.is_file() and not any(part.startswith(("__temp", ".")) for part in within):
            yield path


def _is_sqlite(path: Path) -> bool:
    return path.name.endswith((".sqlite3", ".sqlite", ".db"))


def _used_places(database: Engine) -> list[Place]:
    query = "SELECT id, code, label, mturk_worker_id, _session_code, status FROM otree_participant"
    with connect(database) as connection:
        return [Place(*row) for row in connection.execute(f"{query} WHERE visited OR label > ''")]


def _names(place: Place) -> set[str]:
    return {name.casefold() for name in (place.code, place.label, place.mturk_worker_id) if name}


def _mentions(names: set[str]) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)", re.IGNORECASE)


def _blank(connection: Connection, places: list[Place], mentions: re.Pattern[str]) -> None:
    reflected = MetaData()
    reflected.reflect(connection)
    tables = reflected.tables
    for place in places:
        _clear_linked_rows(connection, reflected, tables["otree_participant"], [place.id])
        emptied = {"code": secrets.token_hex(8), "status": ERASED, "_index_in_pages": 0}
        _clear_rows(connection, tables["otree_participant"], [place.id], emptied)
        times = tables["otree_pagetimebatch"]
        for row in _rows(connection, times, times.c.text.contains(f",{place.code},")):
            kept = [line for line in row.text.splitlines(True) if f",{place.code}," not in line]
            connection.execute(times.update(times.c.id == row.id), text="".join(kept))
    waiting, sessions = tables["otree_participantvarsfromrest"], tables["otree_session"]
    for row in _rows(connection, waiting):
        if mentions.fullmatch(row.participant_label or ""):
            connection.execute(waiting.delete(waiting.c.id == row.id))
    for row in _rows(connection, sessions):  # the researcher's notes may name them
        for note in ("label", "comment"):
            if mentions.search(row[note] or ""):
                cleaned = {note: mentions.sub(f"[{ERASED}]", row[note])}
                connection.execute(sessions.update(sessions.c.id == row.id), cleaned)


def _rows(connection: Connection, table: Table, condition: Any = None) -> list[Any]:
    return list(connection.execute(table.select(condition)))


def _clear_linked_rows(
    connection: Connection, tables: MetaData, parent: Table, ids: list[int]
) -> None:
    """Empty the person's players, and delete what hangs on them, such as an ExtraModel's rows."""
    for table in tables.sorted_tables:
        for link in table.foreign_keys:
            if link.column.table is parent and table is not parent:
                query = select([table.c.id]).where(link.parent.in_(ids))
                linked = [row.id for row in connection.execute(query)]
                _clear_linked_rows(connection, tables, table, linked)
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


def _drop_old_bytes(connection: Connection) -> None:
    """Both kinds keep what was overwritten, in free pages, old row versions and statistics."""
    if connection.dialect.name == "sqlite":
        connection.execute("VACUUM")
        if connection.scalar("PRAGMA wal_checkpoint(TRUNCATE)"):  # 1: a reader stood in the way
            raise LoanlabError(
                "the person was erased, but a long download kept old bytes in SQLite's log. "
                "Restart the server to remove them"
            )
        return
    outside = connection.execution_options(isolation_level="AUTOCOMMIT")
    for name in connection.dialect.get_table_names(outside):
        outside.execute(f'VACUUM (FULL, ANALYZE) "{name}"')
