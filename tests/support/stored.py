"""What an earlier version stored, in tests/fixtures/format_N, put to use again."""

import csv
import shutil
import sqlite3
from contextlib import closing

from loanlab.server.folder import DEFAULT, DataFolder
from tests.support.server import Session
from tests.support.visitor import Visitor


def put_in_place(database, server):
    folder = DataFolder(server.folder / DEFAULT)
    folder.create()
    shutil.copy(database, folder.database)
    return folder


def play(visitor, pages=99):
    """Go on for some pages, or to the end of the game. They try to improve whenever they may."""
    for _ in range(pages):
        if visitor.page != "Closing":
            visitor.submit(action="improve" if 'value="improve"' in visitor.html else "apply")


def finish_session(server, database):
    """The export, when those in mid-play have finished the game and others have filled it up."""
    with closing(sqlite3.connect(put_in_place(database, server).database)) as stored:
        [(code, link)] = stored.execute("SELECT code, _anonymous_code FROM otree_session")
    with server:
        session = Session(server, {"code": code, "session_wide_url": f"{server.url}/join/{link}"})
        for row in session.export():
            own_link = f"{server.url}/InitializeParticipant/{row['participant.code']}"
            play(Visitor(own_link if row["participant.visited"] == "1" else session.link))
        return session.export()


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_rows(rows, path):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def as_people(export, path):
    """`pay` leaves out bots, so it is given a copy without their mark."""
    return write_rows([row | {"participant._is_bot": 0} for row in read_rows(export)], path)
