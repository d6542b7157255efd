"""Copy the database while it is in use. A backup of either kind is one SQLite file."""

from datetime import UTC, datetime
from pathlib import Path

from filelock import BaseFileLock, FileLock
from sqlalchemy import CheckConstraint, Float, MetaData
from sqlalchemy.engine import Connection, Engine

from loanlab.core.errors import LoanlabError
from loanlab.server.database import begin_snapshot, connect, describe, holds_a_study, open_file
from loanlab.server.folder import DataFolder

DRAFT = "__temp_"  # begins the name of a backup that is not whole yet


def back_up(engine: Engine, folder: DataFolder) -> Path:
    if not holds_a_study(engine):
        raise LoanlabError(
            f"there is no database of a study at {describe(engine)}; check --data and DATABASE_URL"
        )
    folder.create()
    target = new_backup_path(folder)
    draft = target.with_name(DRAFT + target.stem)
    try:
        with backups_lock(folder), connect(engine) as source:
            if engine.name == "sqlite":
                source.execute("VACUUM INTO ?", str(draft))
            else:
                with source.begin(), open_file(draft).begin() as copy:
                    begin_snapshot(source)
                    copy_tables(source, copy)
            return draft.rename(target)
    finally:
        draft.unlink(missing_ok=True)


def new_backup_path(folder: DataFolder, note: str = "") -> Path:
    return folder.backups / f"{datetime.now(UTC):%Y-%m-%dT%H-%M-%S.%fZ}{note}.db.sqlite3"


def backups_lock(folder: DataFolder) -> BaseFileLock:
    """So that no copy is made of someone who is being erased."""
    return FileLock(folder.database.with_name("backups.lock"))


def copy_tables(source: Connection, target: Connection) -> MetaData:
    """From one kind of database to the other, leaving out what only the source can read."""
    tables = MetaData()
    tables.reflect(source)
    for table in tables.sorted_tables:
        table.constraints -= {
            rule
            for rule in table.constraints
            if type(rule) is CheckConstraint and not rule._type_bound
        }
        for column in table.columns:
            column.server_default = None
            if isinstance(column.type, Float):
                column.type = Float()
        table.create(target)
        rows = source.execution_options(stream_results=True).execute(table.select())
        while batch := rows.fetchmany(1000):
            target.execute(table.insert(), [dict(row) for row in batch])
    return tables


def contents(backup: Path) -> str:
    """What a backup holds, in words."""
    with connect(open_file(backup)) as connection:
        sessions = connection.scalar("SELECT count(*) FROM otree_session")
        people, finished, latest = connection.execute(
            "SELECT count(*), sum(status = 'finished'), max(_last_request_timestamp) "
            "FROM otree_participant WHERE visited"
        ).first()
    held = (
        f"{sessions} session{'' if sessions == 1 else 's'} and {people} "
        f"{'person' if people == 1 else 'people'}, of whom {finished or 0} finished"
    )
    if latest:
        held += f"; last visit {datetime.fromtimestamp(latest, UTC):%Y-%m-%d %H:%M} UTC"
    return held
