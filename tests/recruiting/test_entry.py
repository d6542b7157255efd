import pytest
import requests

from loanlab.loan.condition import Condition
from loanlab.loan.quiz import quiz_questions
from tests.support.browser import PHONE, check_usable, open_tab, press
from tests.support.recruits import PROLIFIC, STUDY_ID, new_id, places_taken, prolific_link
from tests.support.visitor import Visitor, enter

COMPLETE = "https://app.prolific.com/submissions/complete?cc="


def go_back_to_prolific(tab):
    """The address that the page's button asks for. The tab refuses to leave the machine."""
    assert [problem for problem in tab.problems if "status of 40" not in problem] == []
    with tab.expect_event("requestfailed") as refused:
        tab.get_by_role("link", name="Back to Prolific").click(no_wait_after=True)
    tab.context.close()
    return refused.value.url


def opened(browser, link):
    tab = open_tab(browser, PHONE)
    enter(tab, link)
    return tab


def fail_quiz(visitor):
    visitor.go_to("Quiz")
    for asked in quiz_questions([Condition.from_config({})])[:2]:
        visitor.submit(**{asked.name: min(asked.options.keys() - {asked.answer})})
    assert "simulated" in visitor.html
    return visitor.go_to("Payment")


def test_a_prolific_participant_changes_browser_and_returns_with_the_finished_code(server, browser):
    session, person = server.create_session("study1", **PROLIFIC, max_rounds=2), new_id()
    first = opened(browser, prolific_link(session, person))
    press(first, "I agree to take part")
    second = opened(browser, prolific_link(session, person.upper()))
    assert second.url == first.url and "/Persona/" in second.url
    assert first.problems == []
    first.context.close()

    Visitor(second.url).go_to("Debrief")
    second.reload()
    second.get_by_label("Yes, use my data").check()
    press(second, "Continue to payment")
    assert "$4.00" in second.inner_text(".ledger")
    check_usable(second)
    assert go_back_to_prolific(second) == COMPLETE + "CFINISHED"

    [row] = [row for row in session.export() if row["participant.visited"] == "1"]
    ids = ("label", "prolific_study_id", "prolific_session_id")
    assert [row[f"participant.{name}"] for name in ids] == [person, STUDY_ID, "5b" * 12]


def test_each_early_exit_returns_to_prolific_with_its_own_code(server, browser):
    changes = PROLIFIC | {"max_quiz_attempts": 2, "max_rounds": 1}
    session = server.create_session("study1", 3, **changes)
    declines, fails, withdraws, late = (new_id() for _ in range(4))

    tab = opened(browser, prolific_link(session, declines))
    press(tab, "I do not agree")
    assert "Please return your submission" in tab.content()
    assert go_back_to_prolific(tab) == COMPLETE + "CDECLINED"

    tab = opened(browser, fail_quiz(Visitor(prolific_link(session, fails))).url)
    assert "Please return your submission" in tab.content()
    assert go_back_to_prolific(tab) == COMPLETE + "CFAILEDQUIZ"

    visitor = Visitor(prolific_link(session, withdraws)).go_to("Debrief")
    tab = opened(browser, visitor.submit(withdrawn="True").url)
    assert "$4.00" in tab.inner_text(".ledger")
    assert go_back_to_prolific(tab) == COMPLETE + "CWITHDREW"

    assert go_back_to_prolific(opened(browser, prolific_link(session, late))) == COMPLETE + "CFULL"
    related = server.create_session("study3", **PROLIFIC)
    tab = opened(browser, prolific_link(related, withdraws.upper()))
    check_usable(tab)
    assert go_back_to_prolific(tab) == COMPLETE + "CREPEAT"
    assert places_taken(related) == 0


def test_a_missing_malformed_or_unfilled_id_gets_help_and_no_place(server):
    session = server.create_session("study1", **PROLIFIC)
    bad = ["", "{{%PROLIFIC_PID%}}", "abc123", new_id() + "0", "g" * 24, "<b>" * 8, "a" * 5000]
    for link in [session.link, *(prolific_link(session, person) for person in bad)]:
        response = requests.get(link)
        assert response.status_code == 400
        assert "Go back to Prolific" in response.text and COMPLETE not in response.text
    assert places_taken(session) == 0


def test_the_participant_id_alone_is_enough_under_either_name(server):
    session, person = server.create_session("study1", **PROLIFIC), new_id()
    first = Visitor(f"{session.link}?participant_label={person}&STUDY_ID={{{{%STUDY_ID%}}}}")
    assert Visitor(f"{session.link}?prolific_pid=%20{person}").code == first.code
    assert session.row(first)["participant.prolific_study_id"] == ""


@pytest.mark.parametrize(
    ("config", "family", "agreed", "is_let_in"),
    [
        ("study2", "", True, False),
        ("study2", "", False, True),
        ("study2", "second wave", True, True),
        ("shortlisting", "", True, True),
    ],
)
def test_only_a_related_study_keeps_someone_out(server, config, family, agreed, is_let_in):
    person = new_id()
    earlier = server.create_session("study1", 1, **PROLIFIC)
    Visitor(prolific_link(earlier, person)).submit(consented=str(agreed))
    later = server.create_session(config, 1, **PROLIFIC, study_family=family)
    assert requests.get(prolific_link(later, person)).ok == is_let_in


def test_a_second_prolific_study_on_the_same_link_does_not_pay_a_finisher_again(server):
    session, person = server.create_session("study1", **PROLIFIC, max_rounds=1), new_id()
    Visitor(prolific_link(session, person)).go_to("Payment")
    assert "CFINISHED" in requests.get(prolific_link(session, person)).text
    again = requests.get(prolific_link(session, person, study=new_id())).text
    assert "CREPEAT" in again and "CFINISHED" not in again


def test_a_label_on_a_plain_link_is_one_person_in_any_case(server):
    session = server.create_session("study1", 2)
    first = Visitor(f"{session.link}?participant_label=Émile7")
    assert Visitor(f"{session.link}?participant_label=éMILE7").code == first.code
    assert session.row(first)["participant.label"] == "Émile7"
    for label in ("{{%PROLIFIC_PID%}}", "%25SURVEY_CODE%25", "x" * 101):
        assert requests.get(f"{session.link}?participant_label={label}").status_code == 400

    unlabelled = Visitor(session.link)
    assert unlabelled.code == unlabelled.open(session.link).code != first.code
    assert "This study is full" in requests.get(session.link).text


def test_the_payments_page_and_report_pay_what_the_exit_pages_say(server):
    session = server.create_session("study3", 6, max_quiz_attempts=2, max_rounds=1)
    finisher = Visitor(session.link).go_to("Debrief").submit(withdrawn="True")
    failer = fail_quiz(Visitor(session.link))
    decliner = Visitor(session.link).submit(consented="False")
    Visitor(session.link).go_to("Quiz")
    assert "<dd>$3.95</dd>" in finisher.html
    assert "<dd>$2.00</dd>" in failer.html and "There is no payment" in decliner.html

    admin = server.admin()
    totals = admin.get(f"{server.url}/SessionPayments/{session.code}").text.partition("Summary")[2]
    assert "$5.95" in totals and "$2.98" in totals
    assert "<dd>$5.95</dd>" in admin.get(f"{server.url}/AdminReport/{session.code}").text
