"""Erase one person from the database and from every backup, down to the bytes.

Their place stays, used and empty, so that nobody else's number, draws or arm change.
"""

import logging
import re
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy.engine import Engine

from loanlab.core.errors import LoanlabError
from loanlab.server import journal
from loanlab.server.backups import DRAFT, backups_lock
from loanlab.server.blanking import Place, blank, drop_old_bytes
from loanlab.server.database import connect, describe, holds_a_study, open_file
from loanlab.server.folder import DataFolder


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
    everyone = _everyone(engine, folder)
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
        theirs = (_fingerprint(place) for places in traces.places.values() for place in places)
        journal.note(folder, journal.Event.ERASED, theirs)
        _erase(traces.places, folder)
    return traces


def erase_again(engine: Engine, folder: DataFolder) -> None:
    """Those whom a restore has brought back, from a backup that was kept somewhere else."""
    erased = journal.noted(folder, journal.Event.ERASED)
    if erased and not erased.isdisjoint(map(_fingerprint, _used_places(engine))):
        with backups_lock(folder):
            back = {
                database: [at for at in _used_places(database) if _fingerprint(at) in erased]
                for database in (engine, *readable_copies(engine, folder))
            }
            _erase(back, folder)


def readable_copies(engine: Engine, folder: DataFolder) -> Iterator[Engine]:
    """For work that nobody waits on, which one damaged backup must not stop."""
    for copy in _copies(engine, folder):
        try:
            if holds_a_study(copy):
                yield copy
        except LoanlabError as error:
            logging.getLogger(__name__).warning("Nothing can be deleted from a backup: %s", error)


def _copies(engine: Engine, folder: DataFolder) -> list[Engine]:
    """The backups, and any other SQLite file in the data folder."""
    live = Path(engine.url.database or "")
    return [open_file(path) for path in _files(folder) if path != live and _is_sqlite(path)]


def _everyone(engine: Engine, folder: DataFolder | None) -> dict[Engine, list[Place]]:
    databases = filter(holds_a_study, [engine, *_copies(engine, folder)]) if folder else [engine]
    return {database: _used_places(database) for database in databases}


def _erase(theirs: dict[Engine, list[Place]], folder: DataFolder | None) -> None:
    names = {name for places in theirs.values() for place in places for name in _names(place)}
    # The live database comes last: until then, an erasure that fails can be asked for again.
    for database, places in reversed(theirs.items()):
        with connect(database) as connection:
            with connection.begin():
                blank(connection, places, _mentions(names))
            if folder:  # or else the database is only in memory
                drop_old_bytes(connection)


def _fingerprint(place: Place) -> str:
    return journal.fingerprint(place.code, place.arrived)


def _files(folder: DataFolder) -> Iterator[Path]:
    for path in sorted(folder.path.rglob("*")):
        within = path.relative_to(folder.path).parts
        if (
            path.is_file()
            and path.suffix != ".lock"
            and not any(part.startswith(("__temp", ".")) for part in within)
        ):
            yield path


def _is_sqlite(path: Path) -> bool:
    return path.name.endswith((".sqlite3", ".sqlite", ".db"))


def _used_places(database: Engine) -> list[Place]:
    query = (
        "SELECT id, code, label, mturk_worker_id, _session_code, status, time_started_utc "
        "FROM otree_participant WHERE visited OR label > ''"
    )
    with connect(database) as connection:
        return [Place(*row) for row in connection.execute(query)]


def _names(place: Place) -> set[str]:
    return {name.casefold() for name in (place.code, place.label, place.mturk_worker_id) if name}


def _mentions(names: set[str]) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)", re.IGNORECASE)
