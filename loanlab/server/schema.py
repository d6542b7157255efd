"""Bring a database in line with the apps by adding to it, or else leave it as it is."""

import logging
from collections.abc import Callable, Iterable
from typing import Any

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import Column, Integer, MetaData, Table, event
from sqlalchemy.engine import Connection, Engine

from loanlab.core.errors import LoanlabError
from loanlab.server.backups import back_up
from loanlab.server.database import connect, describe
from loanlab.server.folder import DataFolder

FORMAT_VERSION = 2
"""Raise this when an earlier loanlab would misread what is stored. Format 2 only adds to 1."""
FORMAT_TABLE = "loanlab_format"

Difference = tuple[Any, ...]  # as alembic reports them: a kind, and then what it concerns
Check = Callable[[Connection], str | None]  # why the stored rows do not fit, if they do not

logging.getLogger("alembic").setLevel(logging.WARNING)


def declare_format(tables: MetaData) -> None:
    table = Table(FORMAT_TABLE, tables, Column("version", Integer, nullable=False))

    def record_version(_table: Table, connection: Connection, **_: Any) -> None:
        connection.execute(table.insert(), version=FORMAT_VERSION)

    event.listen(table, "after_create", record_version)


def prepare(engine: Engine, tables: MetaData, folder: DataFolder, *checks: Check) -> None:
    """Create what is missing, after a backup if there are data. Refuse any other change."""
    with connect(engine) as connection:
        is_new = not engine.dialect.has_table(connection, "otree_session")
        additions = [] if is_new else _additions(connection, tables, checks)
        is_older = not is_new and _version(connection) < FORMAT_VERSION
        if additions or is_older:
            print(f"Adding to the database. Backup: {back_up(engine, folder)}", flush=True)
        if engine.name == "sqlite":
            connection.execute("PRAGMA journal_mode = WAL")  # readers and the writer never wait
        with connection.begin():
            if engine.name == "sqlite":
                connection.execute("BEGIN")  # Python's driver would commit each step by itself
            _add(connection, tables, additions)
            if is_older:
                connection.execute(tables.tables[FORMAT_TABLE].update(), version=FORMAT_VERSION)


def _additions(
    connection: Connection, tables: MetaData, checks: Iterable[Check]
) -> list[Difference]:
    context = MigrationContext.configure(connection, opts={"compare_type": True})
    if problem := format_problem(connection):
        raise _refusal(connection, problem)
    differences = [
        difference
        for found in compare_metadata(context, tables)
        for difference in (found if isinstance(found, list) else [found])
    ]
    if problems := [problem for problem in map(_problem, differences) if problem]:
        raise _refusal(connection, "; ".join(problems) + ". Undo that change")
    for check in checks:
        if problem := check(connection):
            raise _refusal(connection, problem)
    return [difference for difference in differences if difference[0].startswith("add_")]


def _version(connection: Connection) -> int:
    return int(connection.scalar(f"SELECT version FROM {FORMAT_TABLE}"))


def format_problem(connection: Connection) -> str | None:
    if not connection.dialect.has_table(connection, FORMAT_TABLE):
        return "it was not made by loanlab. Open it with the program that made it"
    if (version := _version(connection)) > FORMAT_VERSION:
        return (
            f"it has format version {version}, and this loanlab reads up to {FORMAT_VERSION}. "
            "Install the loanlab that made it"
        )
    return None


def _problem(difference: Difference) -> str | None:
    match difference:
        case ("add_table" | "add_index" | "remove_index", _):
            return None
        case ("add_column", _, table, column):
            return (
                None if column.nullable else f"the new field {table}.{column.name} has null=False"
            )
        case ("add_fk", link):  # a new Link field of an ExtraModel
            return f"the table {link.table.name} has a new link to {link.referred_table.name}"
        case ("remove_table", table):  # every table of an app has links; others are not ours
            return f"the table {table.name} is no longer in use" if table.foreign_keys else None
        case ("remove_column", _, table, column):
            return f"the field {table}.{column.name} was removed or renamed"
        case ("modify_type", _, table, name, _, old, new):
            return f"the field {table}.{name} was {old} and is now {new}"
        case ("modify_nullable", _, table, name, *_):
            return f"the field {table}.{name} has another value of null="
    return f"the table {difference[1].table.name} has other constraints"


def _refusal(connection: Connection, reason: str) -> LoanlabError:
    return LoanlabError(
        f"{describe(connection.engine)} does not fit this project, and was left untouched: "
        f"{reason}. Or start a new database, with another --data or DATABASE_URL."
    )


def _add(connection: Connection, tables: MetaData, additions: list[Difference]) -> None:
    alter = MigrationContext.configure(connection).impl
    new_tables = {table.name for kind, table, *_ in additions if kind == "add_table"}
    tables.create_all(connection)
    for addition in additions:
        match addition:
            case ("add_column", _, table, column):
                alter.add_column(table, column)
                if column.default is not None and column.default.is_scalar:  # oTree's `initial`
                    connection.execute(column.table.update().values({column: column.default.arg}))
            case ("add_index", index) if index.table.name not in new_tables:
                index.create(connection)
