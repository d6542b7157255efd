import pytest
from sqlalchemy import Boolean, Column, Float, ForeignKey, Integer, MetaData, Table, Text, inspect

from loanlab.core.errors import LoanlabError
from loanlab.server import schema
from loanlab.server.backups import back_up
from loanlab.server.database import make_engine
from loanlab.server.folder import DataFolder


def project(**apps):
    """The tables of a small project, with the fields given for each app."""
    tables = MetaData()
    schema.declare_format(tables)
    Table("otree_session", tables, Column("id", Integer, primary_key=True))
    for app, fields in apps.items():
        session = Column("session_id", ForeignKey("otree_session.id"), index=True)
        Table(f"{app}_player", tables, Column("id", Integer, primary_key=True), session, *fields)
    return tables


def age():
    return Column("age", Float)


@pytest.fixture
def folder(tmp_path):
    folder = DataFolder(tmp_path)
    folder.create()
    return folder


@pytest.fixture
def engine(folder, database):
    engine = make_engine(database.get("DATABASE_URL", f"sqlite:///{folder.database}"))
    schema.prepare(engine, project(survey=[age()]), folder)
    engine.execute("INSERT INTO survey_player (age) VALUES (41.5)")
    yield engine
    engine.dispose()


def rows(engine):
    return [dict(row) for row in engine.execute("SELECT * FROM survey_player")]


def test_a_database_that_fits_is_not_backed_up_again(engine, folder):
    schema.prepare(engine, project(survey=[age()]), folder)
    assert not any(folder.backups.iterdir())


def test_new_fields_and_apps_are_added_after_a_backup(engine, folder):
    before = rows(engine)
    fields = [age(), Column("pet", Text), Column("agreed", Boolean, default=False)]
    schema.prepare(engine, project(survey=fields, quiz=[]), folder)
    assert rows(engine) == [before[0] | {"pet": None, "agreed": False}]
    assert inspect(engine).get_indexes("quiz_player")
    [backup] = folder.backups.iterdir()
    assert rows(make_engine(f"sqlite:///{backup}")) == before


@pytest.mark.parametrize(
    ("apps", "cause"),
    [
        ({"survey": [Column("years", Float)]}, "survey_player.age was removed or renamed"),
        ({"survey": [Column("age", Text)]}, "survey_player.age was .* and is now TEXT"),
        ({"survey": [age(), Column("pet", Text, nullable=False)]}, "pet has null=False"),
        ({"poll": [age()]}, "survey_player is no longer in use"),
    ],
)
def test_any_other_change_is_refused_and_touches_nothing(engine, folder, apps, cause):
    before = rows(engine), inspect(engine).get_table_names()
    tables = project(**{app: [field.copy() for field in fields] for app, fields in apps.items()})
    with pytest.raises(LoanlabError, match=cause):
        schema.prepare(engine, tables, folder)
    assert (rows(engine), inspect(engine).get_table_names()) == before
    assert not any(folder.backups.iterdir())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("UPDATE loanlab_format SET version = 99", "format version 99"),
        ("DROP TABLE loanlab_format", "not made by loanlab"),
    ],
)
def test_a_database_of_another_format_is_refused(engine, folder, change, cause):
    engine.execute(change)
    with pytest.raises(LoanlabError, match=cause):
        schema.prepare(engine, project(survey=[age()]), folder)


def test_a_backup_holds_what_was_committed_and_nothing_else(engine, folder):
    before = rows(engine)
    with engine.begin() as writer:
        writer.execute("UPDATE survey_player SET age = 0")
        backup = back_up(engine, folder)
    assert rows(make_engine(f"sqlite:///{backup}")) == before


def test_a_file_that_is_no_database_is_named_and_kept(folder):
    folder.database.write_text("not a database " * 100)
    with pytest.raises(LoanlabError, match=r"db\.sqlite3: file is not a database"):
        schema.prepare(make_engine(f"sqlite:///{folder.database}"), project(), folder)
    assert folder.database.read_text() == "not a database " * 100
