"""A form that comes after its page was answered, as from a second tab."""

import pytest

from loanlab.shortlisting.tasks import RATINGS
from tests.support.recruits import PROLIFIC
from tests.support.visitor import Visitor

NOTICE = "already answered"
WITHDRAWN = "debrief.1.player.withdrawn"


def fail_quiz(session, query=""):
    visitor = Visitor(session.link + query).go_to("Quiz")
    return visitor.submit(quiz_denial="a").submit(quiz_denial="c")


def test_another_answer_gets_one_notice_and_the_same_answer_gets_none(server):
    session = server.create_session("game_preview", 1)
    visitor = Visitor(session.link).submit()
    second_round = visitor.url
    visitor.submit(action="improve", _had_input=1)
    assert NOTICE not in visitor.post(second_round, action="improve", _had_input=0).html
    assert NOTICE in visitor.post(second_round, action="stop").html
    assert NOTICE not in visitor.open(visitor.url).html
    visitor.submit(action="apply")
    assert NOTICE in visitor.post(second_round, action="apply").html
    assert session.row(visitor)["loan_game.2.player.action"] == "improve"


def test_a_declared_scale_gives_the_notice_too(server):
    scales = '{"ease": {"items": ["It was easy.", "It was quick."], "points": 7}}'
    session = server.create_session("study1", 1, max_rounds=1, scales=scales)
    visitor = Visitor(session.link).go_to("Scales")
    page = visitor.url
    visitor.submit(ease_1=7, ease_2=6)
    assert NOTICE in visitor.post(page, ease_1=1, ease_2=1).html
    assert session.row(visitor)["survey.1.player.ease_1"] == "7"


def test_shortlisting_gives_the_notice_too(server):
    visitor = Visitor(server.create_session("shortlisting", 1).link).go_to("Task")
    task, ratings = visitor.url, {item.name: 4 for item in RATINGS}
    visitor.submit(**ratings)
    assert NOTICE not in visitor.post(task, **ratings).html
    assert NOTICE in visitor.post(task, **ratings | {"fairness": 1}).html


@pytest.mark.parametrize("answers", [("False", "True"), ("True", "False"), ("True", "True")])
def test_a_withdrawal_counts_whichever_tab_sends_it_and_the_last_page_says_so(server, answers):
    session = server.create_session("study1", 1, max_rounds=1)
    visitor = Visitor(session.link).go_to("Debrief")
    debrief, before = visitor.url, session.row(visitor)
    for answer in answers:
        visitor.post(debrief, withdrawn=answer)
    assert visitor.page == "Payment"
    assert "withdrawn" in visitor.html and "answers are saved" not in visitor.html
    assert (NOTICE in visitor.html) == (answers[-1] == "False")
    row = session.row(visitor)
    assert (row[WITHDRAWN], row["survey.1.player.fairness_comment"]) == ("1", "")
    assert row["participant.payoff"] == before["participant.payoff"]


@pytest.mark.parametrize("reached", ["Round", "Debrief"])
def test_declining_after_agreeing_is_a_withdrawal_that_keeps_any_pay(server, reached):
    session = server.create_session("study1", 1, max_rounds=1)
    visitor = Visitor(session.link)
    consent = visitor.url
    open_page, before = visitor.go_to(reached).url, session.row(visitor)
    assert "withdrawn" in visitor.post(consent, consented="False").html
    visitor.post(open_page, action="apply", withdrawn="False")
    row = session.row(visitor)
    assert (row[WITHDRAWN], row["tutorial.1.player.nickname"]) == ("1", "")
    assert row["loan_game.1.player.action"] == ""
    assert row["participant.payoff"] == before["participant.payoff"]


def test_declining_twice_stays_a_refusal(server):
    session = server.create_session("study1", 1)
    visitor = Visitor(session.link)
    consent = visitor.url
    visitor.submit(consented="False").post(consent, consented="False")
    row = session.row(visitor)
    assert (row["consent.1.player.consented"], row[WITHDRAWN]) == ("0", "")


@pytest.mark.parametrize("index", ["1", "999", "x", "9" * 5000])
def test_a_wrong_address_withdraws_nobody_in_mid_study(server, index):
    session = server.create_session("study1", 1)
    visitor = Visitor(session.link).go_to("Profile")
    visitor.post(f"{server.url}/p/{visitor.code}/end/Debrief/{index}", withdrawn="True")
    assert (visitor.page, session.row(visitor)[WITHDRAWN]) == ("Profile", "")


def test_someone_who_runs_out_of_quiz_attempts_can_withdraw_and_keeps_their_pay(server):
    session = server.create_session("study1", 1, max_quiz_attempts=2)
    visitor = fail_quiz(session)
    assert visitor.page == "Debrief"
    assert "withdrawn" in visitor.submit(withdrawn="True").html and "$2.00" in visitor.html
    row = session.row(visitor)
    assert (row[WITHDRAWN], row["tutorial.1.player.nickname"]) == ("1", "")
    assert row["participant.completion_code"] in visitor.html


def test_on_prolific_withdrawing_does_not_turn_a_failed_quiz_into_a_paid_submission(server):
    session = server.create_session("study1", 1, max_quiz_attempts=2, **PROLIFIC)
    visitor = fail_quiz(session, f"?PROLIFIC_PID={'7' * 24}").submit(withdrawn="True")
    assert PROLIFIC["prolific_code_failed_quiz"] in visitor.html


def test_only_a_paid_ending_makes_a_completion_code_and_only_the_last_page_shows_it(server):
    session = server.create_session("study1", 2, max_rounds=1)
    declined = Visitor(session.link).submit(consented="False")
    assert session.row(declined)["participant.completion_code"] == ""
    assert 'class="done"' not in declined.html
    visitor = Visitor(session.link).go_to("Debrief")
    code = session.row(visitor)["participant.completion_code"]
    assert len(code) == 8 and code not in visitor.html + visitor.url
    assert f">{code}<" in visitor.submit().html
