"""What consent, the game and the last pages say is true, for every ending and every cell."""

import json
import re
from html import unescape
from pathlib import Path

import pytest
import requests

from loanlab.loan.condition import Condition
from loanlab.loan.quiz import quiz_questions
from tests.support.visitor import Visitor


def words(html):
    return " ".join(unescape(re.sub(r"<[^>]*>", "", html)).split())


def visit(server, config="study1", factors=None, **changes):
    changes |= {"factors": json.dumps(factors)} if factors else {}
    return Visitor(server.create_session(config, 1, **changes).link)


@pytest.mark.parametrize("config", ["study1", "shortlisting"])
def test_consent_names_the_signs_what_withdrawing_keeps_and_what_is_shared(server, config):
    visitor = visit(server, config)
    text = words(visitor.html)
    said = (
        "how fast you finish",
        "ratings are all alike",
        "says that it is automated",
        "a pointer, a key or touch",
        "leave this tab",
        "deleted at once",
        "Copies that we downloaded or stored elsewhere before then may still hold them",
        "may quote a short passage that identifies nobody",
    )
    assert [part for part in said if part not in text] == []
    assert ("only as counts in a table" in text) == (config == "study1")
    declined = visitor.submit(consented="False")
    assert "We keep only a record that you declined, and your ID" in words(declined.html)


def test_consent_does_not_say_that_googles_terms_apply():
    text = (Path(__file__).parents[2] / "consent/text.html").read_text("utf-8")
    assert "reCAPTCHA" in text
    assert "policies.google.com" not in text


def test_consent_says_what_running_out_of_quiz_attempts_pays_and_it_does(server):
    assert "run out of attempts" not in visit(server).html
    visitor = visit(server, max_quiz_attempts=2, participation_fee=2.5)
    assert "You then earn $2.50, but no bonus" in words(visitor.html)
    assert "only those who finish" not in words(visitor.html)
    visitor.go_to("Quiz").submit(quiz_denial="a").submit(quiz_denial="c")
    assert "no attempts left" in words(visitor.html)
    text = words(visitor.submit(withdrawn=1).html)
    assert "your answers are deleted" in text
    assert "Total$2.50" in text
    assert "You have finished" not in text


def test_the_rate_and_reward_are_in_every_round_and_the_last_page_does_the_sum(server):
    session = server.create_session("study1", 1, max_rounds=2, approval_reward=75)
    visitor = Visitor(session.link).go_to("Round")
    for _ in range(2):
        assert "An approved loan pays75 coins" in words(visitor.html)
        assert "$2.00 for every 500 coins" in words(visitor.html)
        visitor.submit()
    row = session.row(visitor.go_to("Payment"))
    coins, bonus = row["loan_game.2.player.balance"], float(row["participant.payoff"])
    told = f"with {coins} coins. At $2.00 for every 500 coins, that makes a bonus of ${bonus:.2f}."
    assert told in words(visitor.html)


def test_a_fixed_bonus_is_not_put_down_to_coins(server):
    text = words(visit(server, "study3", max_rounds=1).go_to("Payment").html)
    assert "highest possible bonus, whatever your coins" in text
    assert "that makes a bonus" not in text


@pytest.mark.parametrize(("level", "row"), [(6, "Below 650"), (7, "650+")])
def test_only_the_persons_own_rows_in_their_own_group_are_marked(server, level, row):
    visitor = visit(server, start_level_min=level, start_level_max=level).go_to("Profile")
    assert "650–700 is high, and 600–650 is not" in words(visitor.html)
    charts = re.findall(r"<figure.*?</figure>", visitor.go_to("Round").submit().html)
    marked = [re.findall(r'class="box own">.*?<text.*?>(.*?)<', chart) for chart in charts]
    own = [mark for chart, mark in zip(charts, marked, strict=True) if "Your group" in chart]
    assert own == [[row], [f"{300 + 50 * level}–{350 + 50 * level}"]]
    assert sum(map(len, marked)) == 2


def test_consent_gives_the_range_of_pay_and_the_tutorial_the_cells_own(server):
    factors = json.dumps({"bonus_dollars": [1, 3]})
    session = server.create_session("study1", 6, factors=factors, max_rounds=1, seed=1)
    rates = set()
    for _ in range(6):
        visitor = Visitor(session.link)
        assert "between $1.30 and $3.90" in words(visitor.html)
        assert "for every" not in words(visitor.html)
        rate = float(session.row(visitor.go_to("Instructions"))["participant.bonus_dollars"])
        assert f"${rate:.2f} for every 500 coins" in words(visitor.html)
        rates.add(rate)
    assert rates == {1, 3}
    assert "one of several versions at random" in words(visitor.go_to("Debrief").html)


def test_the_debrief_owns_up_to_a_deception_in_any_cell(server):
    factors = json.dumps({"fixed_bonus": [False, True], "approval_bias": [0, 0.1]})
    session = server.create_session(
        "study1_unfair", 6, factors=factors, max_rounds=1, seed=1, max_quiz_attempts=2
    )
    deceived = set()
    for _ in range(5):
        visitor = Visitor(session.link).go_to("Debrief")
        text, is_fixed = words(visitor.html), session.row(visitor)["participant.fixed_bonus"] == "1"
        assert "For some people, chosen at random, that was not true" in text
        assert "treated both groups alike" not in text
        assert ("You are one of them" in text) == is_fixed
        deceived.add(is_fixed)
    assert deceived == {True, False}
    unassigned = Visitor(session.link).go_to("Quiz").submit(quiz_denial="a").submit(quiz_denial="c")
    assert "For some people" in unassigned.html
    assert "You are one of them" not in unassigned.html


def test_no_wrong_answer_of_the_quiz_is_right_in_a_cell_that_may_follow():
    certain = Condition.from_config({"improvement_chance": 1})
    options = quiz_questions([Condition.from_config({}), certain])[2].options.values()
    assert not any("certain" in option for option in options)


@pytest.mark.parametrize("path", ["/join/nothing", "/p/nobody/game/Round/1", "/nothing"])
def test_a_link_that_leads_nowhere_gets_a_page(server, path):
    response = requests.get(server.url + path, timeout=60)
    assert response.status_code == 404
    assert "This link leads nowhere" in words(response.text)
    assert "You can reach the researcher" in response.text


def test_the_debrief_owns_up_to_what_varied(server):
    visitor = visit(server, "study2", max_rounds=1).go_to("Debrief")
    assert "Not everyone saw the same study" in visitor.html


def test_a_withdrawal_deletes_a_group_that_is_the_persons_gender(server):
    session = server.create_session("study3", max_rounds=1)
    row = session.row(Visitor(session.link).go_to("Debrief").submit(withdrawn=1))
    assert row["participant.treatment"] in ("fair", "unfair")
    assert "female" not in row.values()
    report = server.admin().get(f"{server.url}/AdminReport/{session.code}")
    assert "AI, withdrawn" in report.text
