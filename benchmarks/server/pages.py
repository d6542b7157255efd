"""Each page of a study and of the admin, in a full session of 400 people and in one of 4,000.

Run as `python -m benchmarks.server.pages [--release CHECKOUT]`. Twenty people take part, and the
other places get copies of their rows. Without a release, the study has every optional page.
"""

import json
import sqlite3
import time
from contextlib import closing

import pandas as pd
import typer

from benchmarks.server.servers import Database, Release, running, versions
from loanlab.server.folder import DEFAULT, DataFolder
from tests.support.visitor import Visitor

SIZES = (400, 4000)
ORIGINALS, TIMED_PEOPLE, TIMED_LOADS = 20, 5, 3
EVERY_PAGE = {
    "factors": json.dumps({"explanation": ["score", "full"]}),
    "scales": json.dumps({"trust": {"items": ["I would rely on it.", "It was right."]}}),
    "appeals": True,
    "beliefs": "paid",
    "lender": "learning",
    "start_coins": 800,
}
ADMIN_PAGES = [
    "sessions",
    "create_session",
    "ExportIndex",
    "SessionStartLinks/{code}",
    "SessionMonitor/{code}",
    "session_data/{code}",
    "SessionPayments/{code}",
    "SessionPeople/{code}",
    "PersonRequests/{person}",
    "AdminReport/{code}",
    "ExportWide/{code}",
]
# What makes a row its own, and so is not copied.
IDENTIFYING = {"id", "code", "id_in_session", "id_in_group", "participant_id", "group_id"}


def nearly_full_session(server, size, changes):
    session = server.create_session("study1", size, **changes)
    for _ in range(ORIGINALS):
        list(visit_seconds(session))
    with closing(sqlite3.connect(DataFolder(server.folder / DEFAULT).database)) as stored, stored:
        copy_rows(stored, "otree_participant", "id", size - TIMED_PEOPLE)
        for app in ("consent", "tutorial", "loan_game", "survey", "debrief"):
            same_round = "AND original.round_number = copy.round_number"
            copy_rows(stored, f"{app}_player", "participant_id", size - TIMED_PEOPLE, same_round)
    return session


def copy_rows(stored, table, person, last, condition=""):
    columns = [row[1] for row in stored.execute(f"PRAGMA table_info({table})")]
    copied = ", ".join(f'"{name}" = original."{name}"' for name in {*columns} - IDENTIFYING)
    stored.execute(
        f"UPDATE {table} AS copy SET {copied} FROM {table} AS original "
        f"WHERE copy.{person} BETWEEN {ORIGINALS + 1} AND {last} "
        f"AND original.{person} = 1 + copy.{person} % {ORIGINALS} {condition}"
    )


def visit_seconds(session):
    start = time.perf_counter()
    visitor = Visitor(session.link)
    yield visitor.page, time.perf_counter() - start
    session.person = visitor.code
    answers = {f"trust_{item}": 3 for item in (1, 2)}
    while visitor.page != "Payment":
        start, before = time.perf_counter(), visitor.url
        assert visitor.submit(**answers).url != before
        yield visitor.page, time.perf_counter() - start


def admin_seconds(session):
    for page in ADMIN_PAGES:
        address = page.format(code=session.code, person=session.person)
        start = time.perf_counter()
        response = session.admin.get(f"{session.server.url}/{address}")
        if response.status_code != 404:  # an earlier version lacks some
            response.raise_for_status()
            yield page, time.perf_counter() - start


def main(release: Release = None):
    kinds = {(name, size): kind for name, kind in versions(release).items() for size in SIZES}
    with running(Database.SQLITE, *kinds.values()) as servers:
        sessions = {}
        for (version, size), server in zip(kinds, servers, strict=True):
            session = nearly_full_session(server, size, {} if release else EVERY_PAGE)
            session.admin = server.admin()
            sessions[f"{version}, {size}"] = session
        # The sessions take turns, so noise falls on all alike.
        rows = [
            {"page": page, "people": name, "ms": 1000 * seconds}
            for measure in [visit_seconds] * TIMED_PEOPLE + [admin_seconds] * TIMED_LOADS
            for name, session in sessions.items()
            for page, seconds in measure(session)
        ]
    medians = pd.DataFrame(rows).pivot_table("ms", "page", "people", "median", sort=False)
    print(medians.round().to_string())


if __name__ == "__main__":
    typer.run(main)
