"""Put a backup in place of the database, of either kind, and lose nothing by it."""

import shutil
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import MetaData, func, select
from sqlalchemy.engine import Engine

from loanlab.core.errors import LoanlabError
from loanlab.server.backups import DRAFT, back_up, copy_tables, new_backup_path
from loanlab.server.claims import claim
from loanlab.server.database import connect, describe, holds_a_study, make_engine, open_file
from loanlab.server.folder import DataFolder
from loanlab.server.schema import format_problem

SQLITE_FILES = ("", "-wal", "-shm", "-journal")  # the endings of one database's files


class Restored(NamedTuple):
    database: str
    replaced: Path | None


def restore(backup: Path, folder: DataFolder) -> Restored:
    if problem := _problem(backup):
        raise LoanlabError(f"{backup} cannot be restored, and nothing was changed: {problem}")
    url = folder.served_url()
    claim(folder, url)
    engine = make_engine(url)
    replace = _replace_file if engine.name == "sqlite" else _replace_tables
    replaced = replace(engine, backup, folder)
    folder.remember(url)
    return Restored(describe(engine), replaced)


def _problem(backup: Path) -> str | None:
    with connect(open_file(backup)) as connection:
        return "it is damaged" if _is_damaged(backup) else format_problem(connection)


def _is_damaged(file: Path) -> bool:
    try:
        with connect(open_file(file)) as connection:
            return bool(connection.scalar("PRAGMA quick_check") != "ok")
    except LoanlabError:
        return True


def _replace_file(engine: Engine, backup: Path, folder: DataFolder) -> Path | None:
    file, replaced = Path(engine.url.database), None
    draft = file.with_name(DRAFT + file.name)
    draft.unlink(missing_ok=True)
    with connect(open_file(backup)) as source:
        source.execute("VACUUM INTO ?", str(draft))
    if file.exists() and _is_damaged(file):
        replaced = new_backup_path(folder, ".damaged")
        shutil.copy(file, replaced)
    elif holds_a_study(engine):
        replaced = back_up(engine, folder)
    engine.dispose()
    for ending in SQLITE_FILES:  # SQLite would apply the old file's latest answers to the new one
        Path(f"{file}{ending}").unlink(missing_ok=True)
    draft.rename(file)
    return replaced


def _replace_tables(engine: Engine, backup: Path, folder: DataFolder) -> Path | None:
    """In one transaction, so a failure leaves PostgreSQL as it was."""
    replaced = back_up(engine, folder) if holds_a_study(engine) else None
    with connect(engine) as target, target.begin(), open_file(backup).connect() as source:
        old = MetaData()
        old.reflect(target)
        if old.tables and not replaced:
            raise LoanlabError(f"{describe(engine)} holds another program's tables")
        old.drop_all(target)
        for table in copy_tables(source, target).tables.values():
            if "id" in table.c:  # new rows must be numbered after the restored ones
                counter = func.pg_get_serial_sequence(f'"{table.name}"', "id")
                target.execute(select([func.setval(counter, func.max(table.c.id))]))
    return replaced
