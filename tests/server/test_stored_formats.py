"""Data that an earlier version stored must still open. tests/fixtures/make.py wrote them."""

import csv
import io
import shutil
from pathlib import Path

import pytest

from loanlab.analysis.exports import read_exports
from loanlab.recruiting import paying
from loanlab.server.database import open_file
from loanlab.server.schema import FORMAT_VERSION
from tests.support.referee import check_bonus, check_game
from tests.support.server import Server
from tests.support.stored import as_people, finish_session, put_in_place, read_rows
from tests.support.visitor import Visitor

FORMATS = sorted((Path(__file__).parents[1] / "fixtures").glob("format_*"))


def exported(text):
    return {row["participant.label"]: row for row in csv.DictReader(io.StringIO(text))}


@pytest.mark.parametrize("stored", FORMATS, ids=lambda folder: folder.name)
def test_a_stored_database_gives_the_same_export_and_its_player_can_finish(tmp_path, stored):
    server = Server(tmp_path)
    folder = put_in_place(stored / "synthetic.db.sqlite3", server)
    then = exported((stored / "synthetic_export.csv").read_text("utf-8"))
    with server:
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


@pytest.mark.parametrize("stored", FORMATS, ids=lambda folder: folder.name)
def test_a_session_in_mid_play_goes_on_with_the_same_draws_and_blocks(tmp_path, stored):
    """The expected draws are those with which the version that stored it went on."""
    then = read_rows(stored / "synthetic_mid_play_draws.csv")
    now = finish_session(Server(tmp_path), stored / "synthetic_mid_play.db.sqlite3")
    assert all(row["loan_game.4.player.approved"] for row in then)
    assert [{name: row[name] for name in then[0]} for row in now] == then


@pytest.mark.parametrize("stored", FORMATS, ids=lambda folder: folder.name)
def test_a_stored_ledger_still_knows_who_was_paid(tmp_path, stored):
    ledger = Path(shutil.copy(stored / "synthetic_ledger.csv", tmp_path))
    export = as_people(stored / "synthetic_export.csv", tmp_path / "export.csv")
    paying.pay([export], ledger, tmp_path / "next.csv", (), ())
    assert (tmp_path / "next.csv").read_text() == ""
    paying.write_again(ledger, 1, tmp_path / "first.csv")
    [(payee, amount)] = csv.reader((tmp_path / "first.csv").read_text().splitlines())
    bonus = exported(export.read_text("utf-8"))[payee]["participant.payoff"]
    assert (payee, float(amount)) == ("synthetic_finished", float(bonus))
