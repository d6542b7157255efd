"""What a restore must not undo, even that of a backup which was kept somewhere else."""

import shutil
import time
from pathlib import Path

import pytest
import requests

from loanlab.server.folder import DEFAULT, DataFolder
from tests.support.commands import loanlab
from tests.support.recruits import new_id
from tests.support.server import Server
from tests.support.visitor import Visitor


@pytest.fixture
def served(tmp_path, database):
    with Server(tmp_path, **database) as server:
        yield server


def restore(server, backup):
    server.stop()
    loanlab(server, "restore", backup)
    server.start()


def wait_until_gone(text, folder):
    deadline = time.monotonic() + 60
    while any(text.encode() in file.read_bytes() for file in folder.glob("*.sqlite3")):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_withdrawals_erasures_and_used_links_outlast_a_restore(served, tmp_path):
    session, backups = (
        served.create_session("study1", 5, max_rounds=1),
        DataFolder(tmp_path / DEFAULT).backups,
    )
    link = f"{served.url}/InitializeParticipant/{session.export()[-1]['participant.code']}"
    withdraws, erased, stays = people = [new_id() for _ in range(3)]
    visitors = {
        name: Visitor(f"{session.link}?participant_label={name}")
        .go_to("Comment")
        .submit(fairness_comment=f"said by {name}")
        for name in people
    }
    backup = Path(loanlab(served, "backup"))
    elsewhere = shutil.copy(backup, tmp_path / "elsewhere.db.sqlite3")
    first_holder = Visitor(link)
    withdrawn = session.row(visitors[withdraws].submit(withdrawn="True"))
    wait_until_gone(f"said by {withdraws}", backups)
    assert f"said by {stays}".encode() in backup.read_bytes()
    loanlab(served, "erase", erased, "--yes")

    (backups / "damaged.db.sqlite3").write_text("damaged " * 100)
    for source in (backup, elsewhere):
        restore(served, source)
        exported = str(session.export())
        page = {"participant._current_page_name": ""}
        assert session.row(visitors[withdraws]) | page == withdrawn | page
        assert erased not in exported and f"said by {stays}" in exported

    second_holder = Visitor(link)
    assert second_holder.code != first_holder.code and Visitor(link).code == second_holder.code
    assert requests.get(first_holder.url).status_code == 404
    assert withdraws not in DataFolder(tmp_path / DEFAULT).journal.read_text()


def test_someone_who_withdrew_and_agrees_again_after_a_restore_keeps_their_answers(tmp_path):
    with Server(tmp_path) as server:
        session, backup = server.create_session("study1", max_rounds=1), loanlab(server, "backup")
        visitor = Visitor(session.link).go_to("Debrief").submit(withdrawn="True")
        restore(server, backup)
        again = session.row(visitor.open(session.link).go_to("Payment"))
        server.stop()
        server.start()
        assert session.row(visitor) == again and again["survey.1.player.fairness_comment"]
