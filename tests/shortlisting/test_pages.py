import re

import pytest
from playwright.sync_api import expect

from loanlab.planning.rehearsal import rehearse
from loanlab.project import session_config
from loanlab.shortlisting.tasks import RATINGS
from tests.support.browser import DESKTOP, PHONE, check_usable, open_tab, press
from tests.support.shortlisting import task_file
from tests.support.visitor import Visitor, enter

ANSWERS = {item.name: 4 for item in RATINGS} | {"attention_check": 2, "attention_check_2": 5}
DESCRIBED = re.compile(r"Of (\d+) (\w+) applicants, ARA shortlisted (\d+)")
TWO_TASKS = ("0,10,20,5,10", "0.5,100,12,75,3")


def stored(row, number, name):
    return row[f"shortlisting.{number}.player.{name}"]


@pytest.mark.parametrize(
    ("viewport", "last"), [(DESKTOP, 4), (PHONE, 24)], ids=["desktop", "phone"]
)
def test_a_participant_finishes_in_chromium_and_what_they_saw_is_stored(
    server, browser, tmp_path, viewport, last
):
    own_tasks = "" if last == 24 else str(task_file(tmp_path / "tasks.csv", *TWO_TASKS))
    session = server.create_session("shortlisting", 1, task_file=own_tasks)
    tab = open_tab(browser, viewport)
    enter(tab, session.link)
    press(tab, "I agree")
    check_usable(tab)
    press(tab, "Start the practice")
    seen = {}
    for number in range(1, last + 1):
        if number == 3:
            check_usable(tab)
            tab.get_by_role("button", name="Next task").scroll_into_view_if_needed()
            rates = tab.locator(".reminder" if viewport == PHONE else ".pools")
            expect(rates).to_be_in_viewport()
            men, women = tab.locator(".rate").all_inner_texts()
            expect(tab.locator(".reminder")).to_contain_text(f"{men} of men, {women} of women")
        seen[number] = tab.locator(".pools svg").evaluate_all(
            "all => all.map(svg => [svg.ariaLabel, svg.querySelectorAll('use').length,"
            " svg.querySelectorAll('.filled use').length])"
        )
        tab.locator(f"[value='{number % 5 + 1}']").evaluate_all("all => all.map(e => e.click())")
        press(tab, "Finish" if number == last else "Next task")
    assert "ARA and the applicants were simulated" in tab.inner_text("main")
    check_usable(tab)
    tab.get_by_label("Yes, use my data").check()
    press(tab, "Continue")
    assert "$3.00" in tab.inner_text("main")
    assert tab.problems == []

    [row] = session.export()
    for number in range(3, last + 1):
        assert {stored(row, number, item.name) for item in RATINGS} == {str(number % 5 + 1)}
        for label, icons, filled in seen[number]:
            applicants, gender, shortlisted = DESCRIBED.match(label).groups()
            assert str(icons) == applicants == stored(row, number, f"{gender}_applicants")
            assert str(filled) == shortlisted == stored(row, number, f"{gender}_shortlisted")


def test_a_refresh_a_repeated_form_or_a_missing_answer_changes_nothing(server):
    session = server.create_session("shortlisting", 1)
    visitor = Visitor(session.link).go_to("Task").submit(**ANSWERS).submit(**ANSWERS)
    first, shown = visitor.url, DESCRIBED.findall(visitor.html)
    assert DESCRIBED.findall(visitor.open(first).html) == shown
    visitor.submit(**ANSWERS | {"trust_3": ""})
    assert (visitor.url, visitor.html.count(" checked")) == (first, 6)
    second = visitor.submit(**ANSWERS).url
    assert visitor.post(first, **ANSWERS | {"fairness": 1}).url == second
    row = session.row(visitor)
    assert [stored(row, number, "fairness") for number in (2, 3, 4)] == ["", "4", ""]


def test_those_who_decline_do_not_upset_the_counterbalancing(server):
    session = server.create_session("shortlisting", 4)
    shortlists = set()
    for _ in range(2):
        assert Visitor(session.link).submit(consented="False").page == "Payment"
        shortlists.add(tuple(DESCRIBED.findall(Visitor(session.link).go_to("Task").html)))
    assert len(shortlists) == 2


def test_own_tasks_are_found_from_where_the_server_started_and_kept_with_the_session(server):
    path = task_file(server.folder / "my tasks.csv", *TWO_TASKS)
    session = server.create_session("shortlisting", 1, task_file=path.name, favored_gender="female")
    task_file(path, TWO_TASKS[0], "0.9,10,10,1,1")
    refusal = server.request_session("shortlisting", task_file=path.name)
    assert refusal.status_code == 400
    assert "my tasks.csv, row 3: parity_difference is 0.9" in refusal.text

    visitor = Visitor(session.link).go_to("Task")
    for _ in range(4):
        visitor.submit(**ANSWERS)
    assert visitor.page == "Debrief"
    row = session.row(visitor)
    assert {stored(row, number, "female_applicants") for number in (3, 4, 5)} == {"10", "100", ""}
    assert (stored(row, 4, "attention_check"), row["participant.ending"]) == ("2", "finished")
    assert stored(row, 4, "attention_check_2") == "5"


def test_careless_bots_finish_a_table_named_by_a_relative_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    task_file(tmp_path / "tasks.csv", *TWO_TASKS)
    config = session_config("shortlisting", {"task_file": "tasks.csv"})
    export = rehearse(config, 2, tmp_path / "out", case="careless").read_text("utf-8")
    assert export.count(",finished,") == export.count(",0.5,1,") == 2
