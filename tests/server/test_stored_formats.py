"""Data that an earlier version stored must still open. tests/fixtures/make.py wrote them."""

import csv
import io
import shutil
from pathlib import Path

import pytest

from loanlab.analysis.exports import read_exports
from loanlab.server.database import open_file
from loanlab.server.folder import DEFAULT, DataFolder
from loanlab.server.schema import FORMAT_VERSION
from tests.support.referee import check_bonus, check_game
from tests.support.server import Server
from tests.support.visitor import Visitor

FORMATS = sorted((Path(__file__).parents[1] / "fixtures").glob("format_*"))


def exported(text):
    return {row["participant.label"]: row for row in csv.DictReader(io.StringIO(text))}


@pytest.mark.parametrize("stored", FORMATS, ids=lambda folder: folder.name)
def test_a_stored_database_gives_the_same_export_and_its_player_can_finish(tmp_path, stored):
    folder = DataFolder(tmp_path / DEFAULT)
    folder.create()
    shutil.copy(stored / "synthetic.db.sqlite3", folder.database)
    then = exported((stored / "synthetic_export.csv").read_text("utf-8"))
    with Server(tmp_path) as server:
        now = exported(server.rest("GET", "/api/export_wide").content.decode())
        assert all(row.items() <= now[label].items() for label, row in then.items())
        code = then["synthetic_playing"]["participant.code"]
        visitor = Visitor(f"{server.url}/InitializeParticipant/{code}")
        assert "Round 3 of 10" in visitor.html
        visitor.go_to("Payment")
        row = exported(server.rest("GET", "/api/export_wide").text)["synthetic_playing"]
    check_bonus(row, check_game(row))
    files = [*folder.backups.iterdir(), folder.database]
    versions = [open_file(file).scalar("SELECT version FROM loanlab_format") for file in files]
    assert (versions[0], versions[-1]) == (int(stored.name[-1]), FORMAT_VERSION)


@pytest.mark.parametrize("stored", FORMATS, ids=lambda folder: folder.name)
def test_a_stored_export_can_be_read(stored):
    people = read_exports(stored / "synthetic_export.csv").set_index("participant.label")
    assert people.loc["synthetic_finished", "participant.payoff"] > 0
