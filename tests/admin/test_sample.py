import csv
import re

import requests

from tests.support.commands import loanlab
from tests.support.recruits import PROLIFIC, new_id, places_taken, prolific_link
from tests.support.visitor import Visitor


def page(session, name):
    found = session.server.admin().get(f"{session.server.url}/{name}/{session.code}")
    return " ".join(re.sub(r"<[^>]+>", " ", found.text).split())


def is_full(link):
    return "is full" in requests.post(link).text


def test_the_report_counts_as_usable_those_whom_analyze_includes(server, tmp_path):
    changes = {"max_rounds": 1, "target": 5}
    session = server.create_session("study3_fair", 12, **PROLIFIC, **changes)

    def recruit():
        return Visitor(prolific_link(session, new_id()))

    recruit().go_to("Payment")
    recruit().go_to("Debrief")
    recruit().submit(reference="spam").go_to("Payment")
    recruit().go_to("Attitudes").submit(attention_check=1).go_to("Payment")
    recruit().go_to("Persona").submit(gender="other").go_to("Payment")
    recruit().go_to("Debrief").submit(withdrawn="True")
    returned = recruit().go_to("Payment")
    status = {"vars": {"submission_status": "returned"}}
    assert server.rest("POST", f"/api/participant_vars/{returned.code}", json=status).ok
    recruit().go_to("Round")
    recruit().submit(consented="False")

    export = tmp_path / "export.csv"
    export.write_bytes(server.rest("GET", f"/api/export_wide?session_code={session.code}").content)
    loanlab(server, "analyze", export, "--out", tmp_path / "out")
    with (tmp_path / "out" / "participants.csv").open(encoding="utf-8-sig") as file:
        included = sum(not person["exclusion"] for person in csv.DictReader(file))
    report = page(session, "AdminReport")
    assert included == 2 and "Usable 2 of 5 3 more needed Finished 7" in report
    for reason in ("honeypot", "attention check", "gender groups", "their data", "on Prolific"):
        assert f"{reason} 1 14%" in report


def test_a_session_grows_until_its_target_is_reached_by_usable_people(server):
    session = server.create_session("study1", 1, target=1, max_rounds=1)
    Visitor(session.link).submit(reference="spam").go_to("Payment")
    usable = Visitor(session.link).go_to("Debrief")
    assert is_full(session.link) and places_taken(session) == 2
    assert "The target is reached" in page(session, "AdminReport")
    usable.submit(withdrawn="True")
    assert not is_full(session.link)


def test_an_open_link_grows_a_session_only_as_far_as_its_highest_cost_says(server):
    session = server.create_session("study1", 1, target=2)
    assert "for 26 people" in page(session, "SessionStartLinks")
    assert [is_full(session.link) for _ in range(27)] == [False] * 26 + [True]
    assert "grown as far as it can" in page(session, "SessionStartLinks")


def test_a_session_without_a_target_or_a_study_keeps_its_size(server):
    session = server.create_session("study1", 1, **PROLIFIC)
    assert [is_full(prolific_link(session, new_id())) for _ in range(2)] == [False, True]


def test_the_report_shows_how_learning_banks_are_met_and_nothing_that_they_learned(server):
    switches = {"lender": "learning", "markets": 2, "treatment": "unfair"}
    session = server.create_session("study1", **switches)
    Visitor(session.link).go_to("Round").submit()
    report = page(session, "AdminReport")
    assert "Met by 0 1 50% Met by 1 1 50%" in report and "shift" not in report
