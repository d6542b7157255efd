"""`loanlab backup` and `loanlab restore`."""

import shutil
import subprocess
from pathlib import Path

import pytest
import requests

from loanlab.core.errors import LoanlabError
from loanlab.server.backups import contents
from loanlab.server.folder import DEFAULT, DataFolder
from loanlab.server.restoring import restore
from tests.support.commands import LOANLAB, loanlab, refusal, run
from tests.support.postgres import find_programs
from tests.support.server import Server
from tests.support.visitor import Visitor

FORMAT_1 = Path(__file__).parents[1] / "fixtures/format_1/synthetic.db.sqlite3"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.delenv("DATABASE_URL", raising=False)
    folder = DataFolder(tmp_path / DEFAULT)
    folder.create()
    return folder


def test_after_a_restore_play_goes_on_and_nobody_inherits_a_code(tmp_path, database):
    with Server(tmp_path, **database) as server:
        session = server.create_session("study1")
        playing = Visitor(session.link + "?participant_label=playing").go_to("Round")
        rows, backup = session.export(), loanlab(server, "backup")
        first = Visitor(session.link + "?participant_label=first").go_to("Payment")
        assert "another server" in refusal(server, *LOANLAB, "restore", backup)
        server.stop()
        assert "1 session and 1 person, of whom 0 finished" in loanlab(server, "restore", backup)
        server.start()
        assert session.export() == rows
        second = Visitor(session.link + "?participant_label=second").go_to("Round")
        assert second.code != first.code
        assert requests.get(first.url).status_code == 404
        playing.open(playing.url).go_to("Payment")
        assert len(server.create_session("study1").export()) == 4
    _, replaced = sorted(DataFolder(tmp_path / DEFAULT).backups.iterdir())
    assert "2 people, of whom 1 finished" in contents(replaced)


def test_a_backup_copied_by_hand_over_a_crashed_database_is_served_as_it_is(folder):
    with Server(folder.path.parent) as server:
        session = server.create_session("study1")
        rows, backup = session.export(), loanlab(server, "backup")
        first = Visitor(session.link).go_to("Round")
        server.stop()
        shutil.copy(backup, folder.database)
        server.start()
        assert session.export() == rows
        second = Visitor(session.link)
        assert requests.get(first.url).status_code == 404
        assert second.code not in (first.code, first.open(session.link).code)


def test_nobody_inherits_a_code_after_a_restore_with_psql(tmp_path, postgres):
    url, programs = postgres.new_database(), find_programs()
    with Server(tmp_path, DATABASE_URL=url) as server:
        link = server.create_session("study1").link
        dump = subprocess.check_output([programs / "pg_dump", "--clean", url])
        first = Visitor(f"{link}?participant_label=first").go_to("Round")
        subprocess.run([programs / "psql", url], input=dump, capture_output=True, check=True)
        assert Visitor(f"{link}?participant_label=second").code != first.code
        assert requests.get(first.url).status_code == 404


def test_a_backup_is_of_the_database_last_served_and_says_what_it_holds(folder, postgres):
    shutil.copy(FORMAT_1, folder.database)  # stale, from a trial on SQLite
    with Server(folder.path.parent, DATABASE_URL=postgres.new_database()) as server:
        code = server.create_session("study1").code
        result = run(server, *LOANLAB, "backup", DATABASE_URL="")
    assert "on PostgreSQL: 1 session and 0 people" in result.stderr
    assert code.encode() in Path(result.stdout.strip()).read_bytes()
    assert "DATABASE_URL is not set" in refusal(server, *server.command, DATABASE_URL="")


def test_an_empty_postgresql_is_not_backed_up(folder, postgres):
    server = Server(folder.path.parent, DATABASE_URL=postgres.new_database())
    assert "there is no database of a study" in refusal(server, *LOANLAB, "backup")
    assert not any(folder.backups.iterdir())


@pytest.mark.parametrize("length", [0, 10, 20_000], ids=["empty", "no database", "cut short"])
def test_a_bad_backup_changes_nothing(folder, tmp_path, length):
    shutil.copy(FORMAT_1, folder.database)
    (bad := tmp_path / "bad.db.sqlite3").write_bytes(FORMAT_1.read_bytes()[:length])
    with pytest.raises(LoanlabError, match=r"bad\.db\.sqlite3"):
        restore(bad, folder)
    assert folder.database.read_bytes() == FORMAT_1.read_bytes()


def test_a_damaged_database_is_kept_when_it_is_replaced(folder):
    folder.database.write_text("damaged " * 100)
    assert restore(FORMAT_1, folder).replaced.read_text() == "damaged " * 100
    assert contents(folder.database) == contents(FORMAT_1)
