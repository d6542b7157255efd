"""One server for each database, and the same database each time."""

import subprocess

import psycopg2
import pytest

from loanlab.core.errors import LoanlabError
from loanlab.project import copy_project
from loanlab.server.claims import ADVISORY_LOCK
from loanlab.server.folder import DEFAULT, DataFolder
from tests.support.commands import refusal
from tests.support.prodserver import OTREE
from tests.support.server import Server


def test_another_folder_can_neither_serve_nor_reset_a_database_in_use(tmp_path, database):
    shared = database or {"DATABASE_URL": f"sqlite:///{tmp_path}/shared.db.sqlite3"}
    copy_project(elsewhere := tmp_path / "elsewhere")
    with Server(tmp_path, **shared) as server:
        session = server.create_session("study1")
        for command in (Server(elsewhere).command, [*OTREE, "resetdb", "--noinput"]):
            assert "another server is already using" in refusal(server, *command, cwd=elsewhere)
        assert len(session.export()) == 4


def test_a_server_that_lost_postgresql_to_another_stops(tmp_path, postgres):
    url = postgres.new_database()
    with Server(tmp_path, DATABASE_URL=url) as server, psycopg2.connect(url) as rival:
        rival.cursor().execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
            "WHERE datname = current_database() AND pid <> pg_backend_pid();"
            f"SELECT pg_advisory_lock({ADVISORY_LOCK})"
        )
        assert server.process.wait(timeout=30) == 1
    assert "another server is already using" in server.log.read_text()


def test_every_folder_of_a_project_means_the_same_data_folder(tmp_path, monkeypatch):
    monkeypatch.delenv("LOANLAB_DATA", raising=False)
    copy_project(tmp_path)
    (folder := DataFolder(tmp_path / DEFAULT)).create()
    for place in (tmp_path, tmp_path / "survey", tmp_path / "_static/loanlab", folder.backups):
        monkeypatch.chdir(place)
        assert DataFolder.chosen().path == folder.path


def test_a_folder_knows_its_database_but_not_the_password(tmp_path, monkeypatch):
    (folder := DataFolder(tmp_path)).create()
    folder.remember("postgresql://me:hush@db.invalid/study?password=hush")
    assert not any("hush" in path.read_text() for path in folder.database.parent.iterdir())
    monkeypatch.delenv("DATABASE_URL", raising=False)
    assert folder.served_url() == "postgresql://me@db.invalid/study"
    with pytest.raises(LoanlabError, match="DATABASE_URL is not set"):
        folder.database_url()
    monkeypatch.setenv("DATABASE_URL", "postgres://me:hush@db.invalid/pilot")
    with pytest.raises(LoanlabError, match=r"last served \S+/study, but DATABASE_URL names"):
        folder.served_url()


@pytest.mark.parametrize("name", ["new", "made by hand", "."])
def test_git_sees_nothing_of_the_data_wherever_they_are(tmp_path, name):
    (tmp_path / "made by hand").mkdir()
    (tmp_path / "settings.py").touch()
    subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True)
    (folder := DataFolder(tmp_path / name)).create()
    for file in (folder.database, folder.secrets_file, folder.backups / "1.db.sqlite3"):
        file.touch()
    seen = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard"], cwd=tmp_path)
    assert set(seen.split()) - {b".gitignore"} == {b"settings.py"}
