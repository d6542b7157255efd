import sqlite3
from contextlib import closing

import pytest

from loanlab.server.folder import DEFAULT, DataFolder
from tests.support.browser import press
from tests.support.recruits import new_id
from tests.support.visitor import Visitor

OTREES_OWN = ("id_in_group", "role", "payoff")


def answers(row):
    filled = (name for name, cell in row.items() if cell and ".player." in name)
    return [name for name in filled if not name.endswith(OTREES_OWN)]


def ask(tab, session, wanted, request):
    tab.goto(f"{session.server.url}/SessionPeople/{session.code}")
    tab.get_by_label("Find an ID").fill(wanted)
    press(tab, "Find")
    tab.click("table a")
    press(tab, request)


def database(server):
    return closing(sqlite3.connect(DataFolder(server.folder / DEFAULT).database))


def test_withdrawing_deletes_all_but_the_id_arm_ending_and_pay(server):
    design = {"factors": {"tone": ["a", "b"]}, "scales": {"trust": {"items": ["I rely on it."]}}}
    session, secret = server.create_session("study1", max_rounds=1, **design), new_id()
    visitor = Visitor(f"{session.link}?participant_label=sam").go_to("Scales").submit(trust_1=2)
    before = session.row(visitor.submit(fairness_comment=secret))
    after = session.row(visitor.submit(withdrawn="True"))
    assert "survey.1.player.trust_1" in answers(before)
    assert answers(after) == ["debrief.1.player.withdrawn"] and not after["participant.home"]
    for kept in ("label", "treatment", "applicant_group", "tone", "ending", "payoff"):
        assert after[f"participant.{kept}"] == before[f"participant.{kept}"] != ""
    assert f">{before['participant.completion_code']}<" in visitor.html
    with database(server) as stored:
        assert secret not in "".join(stored.iterdump())


@pytest.mark.parametrize(("reached", "shown"), [("Round", "have withdrawn"), ("Debrief", "$2.00")])
def test_the_admin_withdraws_someone_who_asks_by_message(tab, server, reached, shown):
    session, person = server.create_session("study1", max_rounds=1), new_id()
    visitor = Visitor(f"{session.link}?participant_label={person}").go_to(reached)
    ask(tab, session, f" {person.upper()}", "Withdraw")
    assert len(answers(session.row(visitor))) > 1
    press(tab, "Yes, withdraw")
    code = visitor.code
    assert shown in visitor.submit().html
    [row] = [row for row in session.export() if row["participant.code"] == code]
    assert answers(row) == ["debrief.1.player.withdrawn"]
    assert row["debrief.1.player.withdrawn"] == "1"
    assert tab.goto(f"{server.url}/AdminReport/{session.code}").ok


def test_answers_withdrawn_before_the_upgrade_are_stored_but_in_no_download(server):
    session, secret = server.create_session("study1", max_rounds=1), new_id()
    visitor = Visitor(session.link).go_to("Comment").submit(fairness_comment=secret).submit()
    paths = ["/api/export_wide", "/api/export_app?app=survey", "/api/export_page_times"]

    def downloads():
        tab = server.admin().get(f"{server.url}/session_data/{session.code}")
        *tables, times = (server.rest("GET", path).text for path in paths)
        return [visitor.code in times, *(secret in text for text in (*tables, tab.text))]

    assert all(downloads())
    with database(server) as stored:
        own = "participant_id = (SELECT id FROM otree_participant WHERE code = ?)"
        stored.execute(f"UPDATE debrief_player SET withdrawn = 1 WHERE {own}", [visitor.code])
        stored.commit()
        assert not any(downloads()) and secret in "".join(stored.iterdump())
    row = session.row(visitor)
    assert answers(row) == ["debrief.1.player.withdrawn"] and not row["participant.home"]


def test_the_admin_erases_one_person_found_by_their_completion_code(tab, server):
    session, person = server.create_session("study1", max_rounds=1), new_id()
    asks = Visitor(f"{session.link}?participant_label={person}").go_to("Payment")
    other = Visitor(session.link).go_to("Round")
    before = session.row(other)
    ask(tab, session, session.row(asks)["participant.completion_code"], "Erase")
    assert person in str(session.export())
    press(tab, "Yes, erase")
    assert "erased" in tab.inner_text(".alert-success") and person not in str(session.export())
    assert session.row(other) == before and other.go_to("Payment")
    assert tab.goto(f"{server.url}/AdminReport/{session.code}").ok
