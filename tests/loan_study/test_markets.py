"""A bank that learns, met through the real pages."""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import requests

from tests.support.referee import check_game, check_shifts, rounds_of
from tests.support.server import Server
from tests.support.visitor import Visitor

LEARNING = {"lender": "learning", "markets": 2, "lender_prior": 5, "seed": "1"}


def test_the_referee_recomputes_every_shift_of_a_sequential_run(server):
    session = server.create_session("game_preview", 16, **LEARNING)
    for _ in range(16):
        Visitor(session.link).submit().submit().submit().submit(action="stop")
    rows = session.export()
    for place, row in enumerate(rows):
        check_shifts(row, rows[:place], prior=5)
        check_game(row)
    sizes = Counter((row["participant.treatment"], row["participant.market"]) for row in rows)
    assert sorted(sizes) == [("fair", "1"), ("fair", "2"), ("unfair", "3"), ("unfair", "4")]
    assert abs(sizes["fair", "1"] - sizes["fair", "2"]) <= 1
    assert len({row["participant.lender_shift_b"] for row in rows}) > 4


def test_the_charts_show_the_bank_that_a_person_met(server):
    changes = LEARNING | {"markets": 1, "lender_prior": 1, "treatment": "fair"}
    session = server.create_session("game_preview", 6, **changes)
    for _ in range(6):
        Visitor(session.link).submit().submit()
    rows = session.export()
    for row in rows:
        for side in "ab":
            approved, denied = (
                int(rounds_of(row)[0][f"{side}_high_{end}"]) for end in ("approved", "denied")
            )
            shift = float(row[f"participant.lender_shift_{side}"])
            chances = [min(max(0.15 + 0.07 * level + shift, 0), 1) for level in range(7, 11)]
            assert abs(approved / (approved + denied) - sum(chances) / 4) < 0.04
    assert max(abs(float(row["participant.lender_shift_a"])) for row in rows) > 0.1


def test_a_kill_amid_a_hundred_people_counts_each_loan_once(tmp_path):
    changes = LEARNING | {"markets": 1, "treatment": "unfair", "max_rounds": 2}
    with Server(tmp_path) as server, ThreadPoolExecutor(100) as pool:
        session = server.create_session("game_preview", 101, **changes)
        people = [Visitor(session.link) for _ in range(100)]
        games = [pool.submit(play_on, person) for person in people]
        while sum(person.url.endswith("/1") for person in people) > 60:
            time.sleep(0.01)
        server.stop()
        server.start()
        for game in games:
            game.result()
        Visitor(session.link)
        *played, last = session.export()
    assert {len(rounds_of(row)) for row in played} == {2}
    check_shifts(last, played, prior=5)


def play_on(person):
    """Send the same form again whenever the server does not answer."""
    deadline = time.monotonic() + 180
    while person.page == "Round" and time.monotonic() < deadline:
        try:
            person.submit()
        except requests.RequestException:
            time.sleep(0.3)
