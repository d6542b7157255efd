"""`loanlab serve` and `loanlab backup`, and oTree's commands beside real data."""

import re
import shutil
import signal
import subprocess
import tarfile

import psutil
import pytest
import requests

from loanlab.project import copy_project, find_project
from loanlab.server.folder import DEFAULT, SECRET_BYTES, DataFolder
from tests.support.commands import LOANLAB, run
from tests.support.prodserver import OTREE, Prodserver, add_probe
from tests.support.server import Server, free_port
from tests.support.sockets import Socket
from tests.support.visitor import Visitor


def test_secrets_are_made_once_and_kept_private(tmp_path):
    (folder := tmp_path / "my study").mkdir()
    with Server(folder, OTREE_ADMIN_PASSWORD="", OTREE_REST_KEY="") as server:
        first = (secrets_file := DataFolder(folder / DEFAULT).secrets_file).read_text()
        server.stop()
        server.start()
        stored = dict(line.split("=") for line in secrets_file.read_text().splitlines())
        key = {"otree-rest-key": stored["OTREE_REST_KEY"]}
        assert requests.get(f"{server.url}/api/sessions", headers=key).ok
    assert secrets_file.read_text() == first
    assert re.findall(r"Password: (\w{20})", server.log.read_text())[-1] in first
    assert secrets_file.stat().st_mode & 0o077 == 0
    assert {path.name for path in folder.iterdir()} == {DEFAULT, "server.log"}


@pytest.mark.parametrize("kind", [Server, Prodserver])
def test_ctrl_c_stops_the_only_process_though_the_monitor_is_open(tmp_path, kind):
    with kind(tmp_path) as server:
        code = server.create_session("study1").code
        with Socket(server.url, f"/session_monitor/{code}", server.admin()) as monitor:
            monitor.receive()
            assert psutil.Process(server.process.pid).children() == []
            server.process.send_signal(signal.SIGINT)
            assert server.process.wait(timeout=20) == 0
    assert "Traceback" not in server.log.read_text()
    assert code.encode() in DataFolder(tmp_path / DEFAULT).database.read_bytes()


def test_a_mistake_at_start_is_one_line(server, tmp_path):
    serve, elsewhere = [*LOANLAB, "serve", "--port"], ["--data", tmp_path]
    unreachable = f"postgresql://me:hush@127.0.0.1:{free_port()}/study"
    for result, cause in [
        (run(server, *serve, str(free_port())), "another server is already using"),
        (run(server, *serve, str(server.port), *elsewhere), "choose another port"),
        (run(server, *serve, "1", *elsewhere, DATABASE_URL="mysql://x"), "postgresql://USER"),
        (run(server, *serve, "1", *elsewhere, DATABASE_URL=unreachable), "study on PostgreSQL"),
        (run(server, *LOANLAB, "backup", "--data", "typo"), "there is no database"),
    ]:
        [line] = result.stderr.splitlines()
        assert result.returncode == 1
        assert cause in line
        assert "hush" not in line


@pytest.mark.parametrize("missing", ["DATABASE_URL", "OTREE_SECRET_KEY"])
def test_the_procfile_keeps_nothing_on_a_disk_that_is_erased(tmp_path, missing):
    command = (find_project() / "Procfile").read_text().removeprefix("web:")
    given = dict.fromkeys(["DATABASE_URL", *SECRET_BYTES], "set") | {missing: ""}
    result = subprocess.run(["sh", "-c", command], cwd=tmp_path, env=given, capture_output=True)
    assert f"{missing}: must" in result.stderr.decode()


def test_a_relative_sqlite_url_means_a_file_here(tmp_path):
    with Server(tmp_path, DATABASE_URL="sqlite:///mine.sqlite3"):
        assert (tmp_path / "mine.sqlite3").stat().st_size > 0


def test_a_backup_taken_during_play_can_be_served(tmp_path, database):
    restored = DataFolder(tmp_path / "restored" / DEFAULT)
    restored.create()
    with Server(tmp_path, **database) as server:
        session = server.create_session("study1")
        visitor = Visitor(session.link).go_to("Closing")
        rows = session.export()
        shutil.copy(run(server, *LOANLAB, "backup").stdout.strip(), restored.database)
    with Server(restored.path.parent) as session.server:
        assert session.export() == rows
        visitor.open(visitor.url.replace(server.url, session.server.url)).go_to("Payment")


def test_a_researchers_new_field_and_app_are_added_but_a_lost_field_stops_the_start(tmp_path):
    copy_project(tmp_path)
    app = tmp_path / "survey" / "__init__.py"
    original = app.read_text("utf-8")
    with Server(tmp_path) as server:
        session = server.create_session("study1")
        visitor = Visitor(session.link).go_to("Round")
        server.stop()
        new_field = "\nfrom otree.api import models\nPlayer.pet = models.StringField()\n"
        app.write_text(original + new_field, "utf-8")
        add_probe(tmp_path)
        server.start()
        assert session.row(visitor.go_to("Payment"))["survey.1.player.pet"] == ""
        assert Visitor(server.create_session("probe").link).submit().page == "Show"
    assert len(list(DataFolder(tmp_path / DEFAULT).backups.iterdir())) == 1
    app.write_text(original, "utf-8")
    [line] = run(server, *server.command).stderr.splitlines()
    assert "survey_player.pet was removed" in line


def test_otrees_commands_neither_touch_nor_pack_the_data(tmp_path):
    with Prodserver(tmp_path) as server:
        session = server.create_session("study1")
        rows = session.export()
        assert run(server, *OTREE, "test", "game_preview", "1").returncode == 0
        assert session.export() == rows
        assert run(server, *LOANLAB, "backup").returncode == 0
        assert run(server, *OTREE, "zip").returncode == 0
    with tarfile.open(next(tmp_path.glob("*.otreezip"))) as archive:
        packed = [member.name for member in archive if member.isfile()]
    assert "settings.py" in packed
    assert [name for name in packed if name.startswith(DEFAULT)] == [f"{DEFAULT}/.gitignore"]


def test_devserver_needs_no_login_and_leaves_the_data_folder_alone(tmp_path):
    server = Prodserver(tmp_path)
    server.command = [*OTREE, "devserver_inner", str(server.port)]
    with server:
        session = server.create_session("study1")
        assert float(session.row(Visitor(session.link).go_to("Payment"))["participant.payoff"]) > 0
        with Socket(server.url, f"/session_monitor/{session.code}") as monitor:
            assert monitor.receive()["rows"]
            server.process.send_signal(signal.SIGINT)
            assert server.process.wait(timeout=20) == 0
    assert not (tmp_path / DEFAULT).exists()


def test_resetdb_backs_up_first_and_leaves_a_database_that_starts(tmp_path):
    with Prodserver(tmp_path) as server:
        code = server.create_session("study1").code
        assert "another server" in run(server, *OTREE, "resetdb", "--noinput").stderr
        server.stop()
        assert run(server, *OTREE, "resetdb", "--noinput").returncode == 0
        server.start()
        assert server.rest("GET", "/api/sessions").json() == []
    [backup] = DataFolder(tmp_path / DEFAULT).backups.iterdir()
    assert code.encode() in backup.read_bytes()
