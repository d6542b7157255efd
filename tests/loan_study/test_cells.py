"""A design that is declared when the session is made, met through the real pages."""

import json
from collections import Counter

import pytest

from tests.support.visitor import Visitor

FACTORS = {"treatment": ["fair", "unfair"], "application_cost": [20, 40]}
SCALES = {"trust": {"items": ["I rely on <it>.", 'I "doubt" it.'], "reversed": [2], "points": 7}}


@pytest.fixture(scope="module")
def session(server):
    declared = {"factors": json.dumps(FACTORS), "scales": json.dumps(SCALES)}
    return server.create_session("study1", 40, seed="3", **declared)


def test_the_tutorial_and_the_game_follow_the_cell(session):
    costs = set()
    while len(costs) < 2:
        person = Visitor(session.link).go_to("Instructions")
        row = session.row(person)
        cost = int(row["participant.application_cost"])
        assert row["participant.treatment"] == ""
        assert f"{cost} coins" in person.html
        assert f"{60 - cost} coins" not in person.html
        row = session.row(person.go_to("Round").submit())
        won = 100 * int(row["loan_game.1.player.approved"])
        assert int(row["loan_game.1.player.balance"]) == 600 - cost + won
        costs.add(cost)


def test_declared_scales_are_required_and_reach_the_export(session):
    person = Visitor(session.link).go_to("Scales")
    assert "I rely on &lt;it&gt;." in person.html
    assert person.submit(trust_1=7).page == "Scales"
    assert person.submit(trust_1=7, trust_2=8).page == "Scales"
    row = session.row(person.submit(trust_1=7, trust_2=2).go_to("Payment"))
    assert [row[f"survey.1.player.trust_{item}"] for item in (1, 2)] == ["7", "2"]
    assert row["participant._index_in_pages"] == row["participant._max_page_index"]
    assert json.loads(row["session.config.scales"]) == SCALES


def test_each_group_is_balanced_over_both_stages(server):
    session = server.create_session("game_preview", 40, seed="1", factors=json.dumps(FACTORS))
    for _ in range(40):
        Visitor(session.link)
    for group in ("red", "blue"):
        rows = [row for row in session.export() if row["participant.applicant_group"] == group]
        cells = [[row[f"participant.{key}"] for key in FACTORS] for row in rows[:8]]
        assert set(Counter(map(tuple, cells)).values()) == {2}
