"""A researcher edits an app's pages while the database has sessions that use it."""

import re
import shutil

import pytest
import requests

from loanlab.server.folder import DEFAULT, DataFolder
from tests.support.prodserver import Prodserver
from tests.support.visitor import Visitor

MOVED = ("[Ask, Show]", "[Show, Ask]")


def edit_probe(server, old, new):
    app = server.folder / "probe" / "__init__.py"
    app.write_text(app.read_text("utf-8").replace(old, new), "utf-8")
    # Python would miss an edit that keeps the file's size and falls in the same second as the last.
    shutil.rmtree(app.with_name("__pycache__"), ignore_errors=True)


def archive(server, session):
    admin = server.admin()
    token = re.search(r'name="csrftoken" value="(\w+)"', admin.get(f"{server.url}/sessions").text)
    form = {"session": session.code, "csrftoken": token[1]}
    assert admin.post(f"{server.url}/ToggleArchivedSessions", form).ok


def test_changed_pages_stop_the_start_until_their_session_is_archived(tmp_path, database):
    with Prodserver(tmp_path, **database) as server:
        pilot, other = server.create_session("probe"), server.create_session("game_preview")
        in_pilot, in_other = Visitor(pilot.link), Visitor(other.link)
        server.stop()
        edit_probe(server, *MOVED)
        cause = rf"probe were \[Ask, Show\] and are now \[Show, Ask\].*admin: {pilot.code}\."
        with pytest.raises(RuntimeError, match=cause):
            server.start()

        edit_probe(server, *reversed(MOVED))
        server.start()
        archive(server, pilot)
        server.stop()
        edit_probe(server, *MOVED)
        server.start()
        closed = requests.get(in_pilot.url)
        assert (closed.status_code, "has closed" in closed.text) == (410, True)
        assert pilot.row(in_pilot)["participant._current_page_name"] == "Ask"
        assert in_other.submit().page == "Round"


def test_another_number_of_rounds_stops_the_start_before_a_new_field_is_added(tmp_path):
    with Prodserver(tmp_path) as server:
        server.create_session("probe")
        server.stop()
        edit_probe(server, "NUM_ROUNDS = 1", "NUM_ROUNDS = 2")
        edit_probe(server, "    count =", "    pet = models.StringField()\n    count =")
        with pytest.raises(RuntimeError, match=r"are now \[Ask, Show\] for 2 rounds"):
            server.start()
    assert not any(DataFolder(tmp_path / DEFAULT).backups.iterdir())
