"""`loanlab erase`: no byte of one person is left, and everyone else is untouched."""

import base64
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import requests

from loanlab.core.errors import LoanlabError
from loanlab.server import erasure
from loanlab.server.backups import back_up, contents
from loanlab.server.database import make_engine
from loanlab.server.folder import DEFAULT, DataFolder
from tests.support.commands import loanlab
from tests.support.server import Server, csrf_token
from tests.support.visitor import Visitor

FORMAT_1 = Path(__file__).parents[1] / "fixtures/format_1/synthetic.db.sqlite3"
ID, NICKNAME, COMMENT = "Person-To-Erase", "Quokka", "Words that only one person wrote."


def stored_bytes(folder):
    """Every file, and what oTree has stored in base64."""
    stored = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    pickles = re.findall(rb"gA[SQ]V(?:[A-Za-z0-9+/]{4})+", stored)
    return stored + b"".join(map(base64.b64decode, pickles))


def test_one_person_is_erased_everywhere_while_others_play(tmp_path, database, request):
    with Server(tmp_path, **database) as server:
        session, later = server.create_session("study1"), server.create_session("study1")
        other = Visitor(session.link + f"?participant_label={ID}2").go_to("Round")
        person = Visitor(session.link + f"?participant_label={ID}").go_to("Persona")
        person.submit(nickname=NICKNAME)
        loanlab(server, "backup")
        person.go_to("Comment").submit(fairness_comment=COMMENT * 200).go_to("Payment")
        again = Visitor(later.link + f"?participant_label={ID.upper()}")
        backup, rows = loanlab(server, "backup"), session.export()

        if database:  # as PostgreSQL does by itself, keeping samples of each column
            make_engine(database["DATABASE_URL"]).execute("ANALYZE; COMMIT")
        assert loanlab(server, "erase", ID.lower()).count(person.code) == 3
        assert session.export() == rows
        loanlab(server, "erase", ID.lower(), "--yes")

        left = stored_bytes(tmp_path / DEFAULT).replace(f"{ID}2".encode(), b"")
        if database:
            left += request.getfixturevalue("postgres").table_bytes(database["DATABASE_URL"])
        for trace in (ID.upper(), NICKNAME, COMMENT, person.code, again.code):
            assert trace.encode() not in left
        assert ID.encode() not in left.replace(f"{ID}2".encode(), b"")
        assert requests.get(person.url).status_code == 404
        now = session.export()
        assert [now[0], *now[2:]] == [rows[0], *rows[2:]]
        assert not any(now[1][name] for name in now[1] if re.search(r"label|_utc|\.race", name))
        other.go_to("Payment")
        assert session.row(Visitor(session.link))["participant.id_in_session"] == "3"
        admin = server.admin()
        for tab in ("SessionPayments", "AdminReport", "session_data", "SessionStartLinks"):
            assert admin.get(f"{server.url}/{tab}/{session.code}").ok
    assert "of whom 0 finished" in contents(Path(backup))


def test_an_erasure_waits_for_a_download_while_people_play_on(each_prodserver):
    server = each_prodserver
    link = server.create_session("probe").link
    Visitor(f"{link}?participant_label={ID}").submit(text=COMMENT)
    slow = "/api/export_app_custom?app=probe&function_name=custom_export_slow"
    with ThreadPoolExecutor(1) as pool:
        with server.held_up(lambda: server.rest("GET", slow)):
            erased = pool.submit(loanlab, server, "erase", ID, "--yes")
            engine = make_engine(
                server.environment.get("DATABASE_URL")
                or f"sqlite:///{DataFolder(server.folder / DEFAULT).database}"
            )
            while engine.scalar(f"SELECT 1 FROM otree_participant WHERE label = '{ID}'"):
                assert not erased.done()
            assert Visitor(link).submit().page == "Show"
        assert erased.result().startswith("Erased")
    assert COMMENT.encode() not in stored_bytes(server.folder / DEFAULT)


def test_the_running_admin_erases_too(each_prodserver):
    session, admin = each_prodserver.create_session("study1"), each_prodserver.admin()
    person = Visitor(f"{session.link}?participant_label={ID}").go_to("Round")
    url = f"{each_prodserver.url}/PersonRequests/{person.code}"
    page = admin.post(url, {"action": "erase_now", "csrftoken": csrf_token(admin.get(url))})
    assert "alert-success" in page.text
    assert ID not in str(session.export())


@pytest.fixture
def stored(tmp_path):
    """A data folder of format 1, with a backup."""
    (folder := DataFolder(tmp_path)).create()
    shutil.copy(FORMAT_1, folder.database)
    engine = make_engine(f"sqlite:///{folder.database}")
    back_up(engine, folder)
    yield engine, folder
    engine.dispose()


def test_notes_and_cut_off_backups_are_cleared_and_other_files_are_named(stored):
    engine, folder = stored
    engine.execute("UPDATE otree_session SET comment = 'SYNTHETIC_FINISHED wrote to us'")
    shutil.copy(FORMAT_1, folder.backups / "__temp_cut_off.db")
    (ledger := folder.path / "ledger.csv").write_text("synthetic_finished,1.20")
    [(code,)] = engine.execute("SELECT code FROM otree_participant WHERE status = 'finished'")
    assert erasure.erase(code, engine, folder).other_files == [ledger]
    ledger.unlink()
    assert b"synthetic_finished" not in stored_bytes(folder.path).lower()
    assert engine.scalar("SELECT comment FROM otree_session") == "[erased] wrote to us"


@pytest.mark.parametrize("person", ["", "synthetic", "%"])
def test_only_a_whole_id_names_someone(stored, person):
    with pytest.raises(LoanlabError, match="nobody has the ID"):
        erasure.erase(person, *stored)


def test_a_backup_that_cannot_be_read_stops_the_erasure_before_it_begins(stored):
    engine, folder = stored
    (folder.backups / "damaged.db.sqlite3").write_text("damaged " * 100)
    before = stored_bytes(folder.path)
    with pytest.raises(LoanlabError, match=r"damaged\.db\.sqlite3"):
        erasure.erase("synthetic_finished", engine, folder)
    assert stored_bytes(folder.path) == before
