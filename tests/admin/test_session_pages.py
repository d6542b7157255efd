import sqlite3
from contextlib import closing

import requests

from tests.support.browser import PHONE, press
from tests.support.recruits import PROLIFIC, STUDY_ID, new_id, places_taken, prolific_link
from tests.support.visitor import Visitor

PAGES = [
    "AdminReport",
    *(f"Session{name}" for name in ("StartLinks", "Monitor", "People", "Payments", "Description")),
    "SessionEditProperties",
]


def show(tab, session, page="SessionStartLinks"):
    tab.goto(f"{session.server.url}/{page}/{session.code}")
    return " ".join(tab.inner_text("body").split())


def choose(tab, session, button, where=""):
    tab.goto(f"{session.server.url}/sessions{where}")
    tab.check(f"[value='{session.code}']")
    press(tab, button)


def exists(session):
    return session.code in session.server.rest("GET", "/api/sessions").text


def test_deleting_says_how_many_people_it_holds_and_backs_up_first(tab, server):
    session = server.create_session("study1", max_rounds=1)
    finisher = Visitor(session.link).go_to("Payment")
    choose(tab, session, "Delete")
    assert "1 person" in tab.inner_text("body") and exists(session)

    Visitor(session.link)
    press(tab, "Back up and delete")
    assert "2 people" in tab.inner_text("body") and exists(session)

    press(tab, "Back up and delete")
    assert not exists(session)
    with closing(sqlite3.connect(tab.inner_text(".alert code"))) as backup:
        query = "SELECT status FROM otree_participant WHERE code = ?"
        assert backup.execute(query, [finisher.code]).fetchall() == [("finished",)]


def test_a_closed_session_lets_people_finish_and_takes_nothing_from_newcomers(tab, server):
    pilot, late = server.create_session("study1", **PROLIFIC, max_rounds=1), new_id()
    own_link = prolific_link(pilot, new_id())
    Visitor(own_link).go_to("Quiz")
    show(tab, pilot)
    press(tab, "Close session")
    for method in ("GET", "POST"):
        page = requests.request(method, prolific_link(pilot, late)).text
        assert "This study has closed" in page and "CCLOSED" in page
    assert "CFINISHED" in Visitor(own_link).go_to("Payment").html and places_taken(pilot) == 1
    assert Visitor(prolific_link(server.create_session("study1", **PROLIFIC), late))

    press(tab, "Reopen")
    assert Visitor(prolific_link(pilot, new_id())).page == "Consent"


def test_archiving_closes_every_link_until_the_session_is_reopened(tab, server):
    session = server.create_session("study1")
    show(tab, session)
    links = [session.link, tab.locator(".participant-link").first.get_attribute("href")]
    for button, where in (("Archive", ""), ("Un-archive", "?archived=1")):
        choose(tab, session, button, where)
        assert all("has closed" in requests.post(link).text for link in links)
    assert places_taken(session) == 0


def test_a_full_session_grows_and_its_new_places_play_to_the_end(tab, server):
    session = server.create_session("study1", 1, max_rounds=1)
    first = Visitor(session.link).go_to("Round")
    show(tab, session)
    for size, shown in (("2", "1 of 2"), ("2", "1 of 2"), ("1", "close it"), ("x", "whole number")):
        tab.get_by_label("Places in all").fill(size)
        press(tab, "Add places")
        assert shown in tab.inner_text("body")
    for visitor in (Visitor(session.link), first):
        assert session.row(visitor.go_to("Payment"))["participant.ending"] == "finished"


def test_a_link_from_another_prolific_study_is_noticed_and_can_be_shut_out(tab, server):
    session, other = server.create_session("study1", 2, **PROLIFIC), new_id()
    Visitor(prolific_link(session, new_id()))
    Visitor(prolific_link(session, new_id(), study=other))
    tab.goto(f"{server.url}/sessions")
    assert "2 Prolific studies" in tab.inner_text(f"tr:has([value='{session.code}'])")
    assert all("2 Prolific studies" in show(tab, session, page) for page in reversed(PAGES))
    show(tab, session)

    with tab.expect_navigation():
        tab.click(f"button[value='{STUDY_ID}']")
    assert "another study" in requests.post(prolific_link(session, new_id(), study=other)).text
    assert "1 visit turned away" in show(tab, session)
    press(tab, "Clear the warning")
    assert "visit turned away" not in tab.inner_text("body")
    answers = [requests.post(prolific_link(session, new_id())).ok for _ in range(25)]
    assert answers == [True] * 24 + [False] and places_taken(session) == 3 * 2 + 20


def test_the_admin_offers_only_what_works(tab, server):
    session = server.create_session("study1", **PROLIFIC)
    links = show(tab, session)
    assert (
        "PROLIFIC_PID={{%PROLIFIC_PID%}}" in links and "InitializeParticipant" not in tab.content()
    )
    visitor = Visitor(prolific_link(session, new_id()))
    monitor = show(tab, session, "SessionMonitor")
    tab.get_by_text(visitor.code).wait_for()
    tab.goto(f"{server.url}/create_session")
    assert "Advance" not in monitor
    assert "room" not in (links + tab.inner_text("body")).lower()


def test_the_menu_and_the_tabs_fit_a_phone(tab, server):
    session = server.create_session("study1", **PROLIFIC)
    Visitor(prolific_link(session, new_id())).go_to("Round")
    tab.set_viewport_size(PHONE)
    for page in PAGES:
        assert session.code in show(tab, session, page)
        assert tab.evaluate("document.documentElement.scrollWidth - innerWidth") <= 0, page
    tab.get_by_role("link", name="Sessions").click()
    tab.wait_for_url("**/sessions")


def test_the_report_counts_each_level_and_cell_of_the_design(tab, server):
    session = server.create_session("study1", factors={"tone": ["plain", "warm"]})
    row = session.row(Visitor(session.link).go_to("Round"))
    tone, treatment = row["participant.tone"], row["participant.treatment"]
    report = show(tab, session, "AdminReport")
    assert f"treatment = {treatment}, tone = {tone} 1 0 1 0" in report
    assert f"tone = {({'plain', 'warm'} - {tone}).pop()} 0 0 0 0" in report
    assert f"group = {row['participant.applicant_group']} 1 0 1 0" in report


def test_payments_are_in_the_sessions_own_currency(tab, server):
    session = server.create_session("study1", currency="GBP", max_rounds=1)
    Visitor(session.link).go_to("Payment")
    for page in ("SessionPayments", "SessionStartLinks", "AdminReport"):
        shown = show(tab, session, page)
        assert "£2.00" in shown and "$" not in shown


def test_a_demo_has_links_that_lead_straight_in(tab, server):
    tab.goto(f"{server.url}/demo/study1")
    links = [
        tab.get_attribute(link, "href") for link in ("#link", "tr:last-child .participant-link")
    ]
    assert all("/Consent/" in requests.get(link).url for link in links)


def test_the_new_pages_need_the_login_and_the_forms_token(server):
    session, admin = server.create_session("study1"), server.admin()
    paths = [f"Session{name}/{session.code}" for name in ("People", "Recruitment")]
    person = Visitor(session.link).code
    assert requests.get(f"{server.url}/ExportPerson/{person}").url.endswith("/login")
    for path in (*paths, "DeleteSessions", f"PersonRequests/{person}"):
        for method in ("GET", "POST"):
            assert requests.request(method, f"{server.url}/{path}").url.endswith("/login")
        assert admin.post(f"{server.url}/{path}").status_code == 403
