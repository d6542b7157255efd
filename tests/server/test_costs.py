"""What keeps the server fast, counted and not timed. benchmarks/server has the times."""

import re
import sqlite3
from contextlib import closing

import requests

from loanlab.server.folder import DEFAULT, DataFolder
from tests.support.tab import FILES, Tab
from tests.support.visitor import Visitor

NARROW = re.compile(r"\((rowid|code|_anonymous_code|session_id|participant_id)=|FOR ORDER BY")


def statements_of(server, action):
    statements = server.statements(action)
    return statements[: len(statements) - statements[::-1].index("BEGIN") - 1]


def test_a_round_takes_at_most_ten_statements(prodserver):
    visitor = Visitor(prodserver.create_session("game_preview").link).submit()
    statements = statements_of(prodserver, visitor.submit)
    assert 0 < len([line for line in statements if "_last_request_timestamp=" not in line]) <= 10


def test_joining_and_playing_never_go_through_other_sessions_rows(prodserver):
    link = prodserver.create_session("study1").link + "?participant_label=someone"
    statements = statements_of(prodserver, lambda: Visitor(link).go_to("Payment"))
    with closing(sqlite3.connect(DataFolder(prodserver.folder / DEFAULT).database)) as database:
        for statement in set(statements):
            blanks = [1] * statement.count("?")
            for *_, plan in database.execute(f"EXPLAIN QUERY PLAN {statement}", blanks):
                assert NARROW.search(plan), statement


def test_the_export_of_one_session_reads_only_its_players(prodserver):
    session = prodserver.create_session("game_preview")
    statements = statements_of(prodserver, session.export)
    reads = [statement for statement in statements if "loan_game_player" in statement]
    assert reads
    assert all("WHERE" in statement for statement in reads)


def test_a_page_can_still_read_and_write_the_group(prodserver):
    session = prodserver.create_session("probe")
    visitor = Visitor(session.link).submit()
    assert "s note, round 1)" in visitor.html
    visitor.client.post(visitor.url, {"note": "changed"})
    assert session.row(visitor)["probe.1.group.note"] == "changed"


def test_a_page_with_a_timeout_queues_nothing_for_the_missing_worker(prodserver):
    visitor = Visitor(prodserver.create_session("probe").link)
    assert "otree_taskqueuemessage" not in str(statements_of(prodserver, visitor.submit))


def test_a_first_visit_takes_at_most_150_kb_and_a_later_page_15(prodserver):
    first, *later = Tab(prodserver.create_session("study1").link).go_to("Payment").transferred
    assert first <= 150_000
    assert max(later) <= 15_000


def test_static_files_are_compressed_and_cached_and_skip_the_lock(prodserver):
    styles = FILES.findall(Visitor(prodserver.create_session("study1").link).html)
    url = prodserver.url + next(path for path in styles if ".css" in path)
    visitor = Visitor(prodserver.create_session("probe").link)
    with prodserver.held_up(lambda: visitor.submit(text="wait")):
        response = requests.get(url, timeout=10)
    assert response.headers["content-encoding"] == "gzip"
    assert "immutable" in response.headers["cache-control"]
    assert requests.get(url, headers={"if-none-match": response.headers["etag"]}).status_code == 304


def test_nothing_outside_the_static_folders_is_served(prodserver):
    for name in ("missing.css", "..%2Fsettings.py", "loanlab", ""):
        assert requests.get(f"{prodserver.url}/static/{name}").status_code == 404
