"""The Prolific tab, on a real server, against the stand-in."""

import html
import os
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from subprocess import TimeoutExpired

import pytest
import requests
from axe_playwright_python.sync_playwright import Axe

from tests.support.browser import DESKTOP, PHONE, press
from tests.support.commands import loanlab
from tests.support.paying import Office
from tests.support.prolific import PROJECT, TOKEN, ProlificStandIn
from tests.support.recruits import PROLIFIC, new_id, prolific_link
from tests.support.server import Server, Session, csrf_token
from tests.support.visitor import Visitor

FITS = """[...document.querySelectorAll("html, .table-responsive")]
    .every(box => box.scrollWidth <= box.clientWidth)"""


@pytest.fixture(scope="module")
def stand_in():
    with ProlificStandIn() as running:
        yield running


@pytest.fixture(scope="module")
def server(stand_in, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("prolific"), **stand_in.environment) as running:
        yield running


@pytest.fixture(autouse=True)
def _as_new(stand_in):
    stand_in.mend()
    stand_in.currency, stand_in.funds, stand_in.is_slow_to_show = "USD", 1_000_000, False


def public(link):
    return "https://example.org/join/" + link.rpartition("/")[2]


def finish(visitor, **answers):
    visitor.go_to("Round").submit().submit(action="stop").go_to("Debrief").submit(**answers)


class Desk:
    """A session, a researcher without a browser, and people who come from Prolific."""

    def __init__(self, server, stand_in, config="study3", session=None, **keys):
        self.stand_in, self.admin = stand_in, server.admin()
        keys = PROLIFIC | {"study_family": new_id()} | keys
        self.session = session or server.create_session(config, 1, **keys)
        self.url = f"{server.url}/SessionProlific/{self.session.code}"
        self.token = csrf_token(self.admin.get(f"{server.url}/SessionPeople/{self.session.code}"))

    def page(self):
        return html.unescape(self.admin.get(self.url).text)

    def post(self, action, **fields):
        reply = self.admin.post(self.url, {"csrftoken": self.token, "action": action, **fields})
        assert reply.status_code == 200
        return html.unescape(reply.text)

    def ask(self, action):
        return re.search(r'name="confirmed" value="(.*?)"', self.post(action))[1]

    def draft(self):
        link = public(self.session.link)
        return self.post("draft", project=PROJECT, places=2, link=link, blocklist="on")

    def publish(self):
        self.draft()
        self.post("PUBLISH", confirmed=2)
        return self

    @property
    def study(self):
        [own] = (
            s for s in self.stand_in.studies.values() if self.session.code in s["internal_name"]
        )
        return own

    def recruit(self, status="AWAITING REVIEW", code="CFINISHED", finishes=True, **answers):
        person, study = new_id(), self.study["id"]
        submission = self.stand_in.submit(study, person, status, code)
        visitor = Visitor(prolific_link(self.session, person, study, submission)).submit()
        if finishes:
            finish(visitor, **answers)
        return person

    def bonuses(self):
        return self.stand_in.bonuses(self.study["id"])


def look(tab, name):
    """LOANLAB_SCREENSHOTS names a folder for pictures of each step."""
    assert Axe().run(tab, context=".prolific").response["violations"] == []
    assert TOKEN not in tab.content()
    for viewport in (PHONE, DESKTOP):
        tab.set_viewport_size(viewport)
        assert tab.evaluate(FITS), name
        if folder := os.environ.get("LOANLAB_SCREENSHOTS"):
            tab.screenshot(path=f"{folder}/{name}-{viewport['width']}.png", full_page=True)


def create_session(tab, server, **keys):
    tab.goto(f"{server.url}/create_session")
    tab.select_option("[name=session_config]", "study3")
    tab.fill("[name=num_participants]", "2")
    tab.locator("#config-study3").get_by_text("Configure session").click()
    for key, value in keys.items():
        tab.fill(f"[name='study3.{key}']", str(value))
    press(tab, "Create")
    link = tab.inner_text("#link").partition("?")[0]
    return Session(server, {"code": tab.url.rpartition("/")[2], "session_wide_url": link})


def confirm(tab, task, name):
    press(tab, task)
    look(tab, name)
    shown = tab.inner_text(".prolific")
    press(tab, "Confirm")
    return shown


def test_from_a_new_session_to_everyone_paid(server, stand_in, tab):
    desk = Desk(server, stand_in, session=create_session(tab, server, **PROLIFIC, target=2))
    tab.get_by_role("link", name="Prolific", exact=True).click()
    tab.select_option("#project", PROJECT)
    tab.fill("#link", public(desk.session.link))
    look(tab, "new")
    press(tab, "Create the draft")
    look(tab, "draft")
    assert {"$10.67,", "$10,000.00"} <= set(tab.inner_text(".prolific").split())
    for button, status in (("Publish", "ACTIVE"), ("Pause", "PAUSED"), ("Resume", "ACTIVE")):
        press(tab, button)
        assert desk.study["status"] == status
    assert requests.get(prolific_link(desk.session, new_id()), timeout=60).status_code == 403

    returned = desk.recruit("RETURNED", None, finishes=False)
    paid = [desk.recruit(), desk.recruit(withdrawn="True", code="CWITHDREW")]
    tab.reload()
    assert "1 of 2" in tab.inner_text(".prolific")
    assert "$5.33" in confirm(tab, "Top up by 1", "top-up")
    assert desk.study["total_available_places"] == 3
    early = desk.recruit(code="NOCODE", finishes=False)
    paid += [desk.recruit(code="NOCODE"), desk.recruit("RETURNED", None)]
    tab.reload()
    look(tab, "running")
    confirm(tab, "Stop", "stop")
    confirm(tab, "Approve: 3 people", "approve")
    confirm(tab, "Ask for a return: 1 person", "return")
    confirm(tab, "Send debrief: 2 people", "debrief")
    sums = confirm(tab, "Pay bonus: 4 people", "bonus")
    assert {"$13.20", "$4.40", "$17.60", *paid} <= set(sums.split())
    done = tab.inner_text(".prolific")
    assert "nothing to approve, pay or send" in done and "4 of 4" in done
    look(tab, "done")

    assert desk.bonuses() == {person: [330] for person in paid}
    debriefs = dict(stand_in.messages)
    assert all("were simulated\n\nThere was no real" in debriefs[who] for who in (returned, early))
    statuses = {
        r["participant.label"]: r["participant.submission_status"] for r in desk.session.export()
    }
    assert [statuses[who] for who in (returned, *paid)] == [
        "returned",
        *["approved"] * 3,
        "returned",
    ]
    assert desk.study["status"] == "COMPLETED"


def test_a_workspace_in_another_currency_is_refused_and_pounds_stay_pounds(server, stand_in):
    desk = Desk(server, stand_in, currency="GBP")
    assert "pays in USD, but this session promises GBP" in desk.draft()
    stand_in.currency = "GBP"
    person = desk.publish().recruit()
    for stand_in.funds, is_short in ((439, True), (440, False)):
        asked = desk.post("bonus")
        assert "£4.40" in asked and ("does not cover this" in asked) == is_short
    assert "$" not in desk.page().partition("<form")[2]
    desk.post("bonus", confirmed=desk.ask("bonus"))
    assert desk.bonuses() == {person: [330]}


def test_a_draft_is_made_once_and_keeps_out_the_familys_earlier_people(server, stand_in):
    earlier = Desk(server, stand_in, study_family="blocked").publish()
    person, desk = earlier.recruit(finishes=False), Desk(server, stand_in, study_family="blocked")
    stand_in.fail("create_study", 500, after=True)
    assert "It may still have been done" in desk.draft()
    desk.draft()
    assert {"filter_id": "custom_blocklist", "selected_values": [person]} in desk.study["filters"]
    desk.study["reward"] = 300
    assert "the consent page promises $4.00" in desk.post("PUBLISH", confirmed=2)
    del stand_in.studies[desk.study["id"]]
    assert "Create the draft" in desk.page()


@pytest.mark.parametrize(
    ("config", "language", "words"),
    [("shortlisting", "en", "What this study was about"), ("study1", "de", "Sie haben unsere")],
)
def test_the_debrief_goes_once_in_their_language_to_those_who_have_left(
    server, stand_in, config, language, words
):
    desk = Desk(server, stand_in, config, language=language).publish()
    left, playing = (desk.recruit(at, None, finishes=False) for at in ("TIMED-OUT", "ACTIVE"))
    confirmed = desk.ask("debrief")
    for _ in range(2):
        desk.post("debrief", confirmed=confirmed)
    [(person, text)] = [message for message in stand_in.messages if message[0] in (left, playing)]
    assert person == left and words in text and "lab@example.org" in text and "<" not in text


@pytest.mark.parametrize("after", [False, True])
def test_every_other_step_can_be_tried_again_after_a_fault(server, stand_in, after):
    desk = Desk(server, stand_in, target=3)
    for route in ("create_study", "transition", "update_study", "approve", "request_return"):
        stand_in.fail(route, 500, after)
    desk.draft()
    desk.publish().publish()
    finished, left = desk.recruit(), desk.recruit(code="NOCODE", finishes=False)
    for action in ("top_up", "approve", "return"):
        confirmed = desk.ask(action)
        for _ in range(2):
            desk.post(action, confirmed=confirmed)
    of = {found["participant_id"]: found for found in stand_in.submissions.values()}
    assert (desk.study["status"], desk.study["total_available_places"]) == ("ACTIVE", 4)
    assert of[finished]["status"] == "APPROVED" and of[left]["return_requested"]


def test_a_closed_session_is_not_recruited_for(server, stand_in):
    desk = Desk(server, stand_in).publish()
    close = {"csrftoken": desk.token, "action": "close"}
    desk.admin.post(desk.url.replace("Prolific", "Recruitment"), close)
    assert "still sending people" in desk.page()
    desk.post("PAUSE")
    assert "Reopen it" in desk.post("START") and desk.study["status"] == "PAUSED"


def test_two_clicks_at_once_pay_once_while_people_play_on(server, stand_in):
    desk = Desk(server, stand_in).publish()
    person, stand_in.is_slow_to_show = desk.recruit(), True
    confirmed = desk.ask("bonus")
    stand_in.fail("pay", "hang", after=True)
    with ThreadPoolExecutor() as clicks:
        both = [clicks.submit(desk.post, "bonus", confirmed=confirmed) for _ in range(2)]
        assert stand_in.hanging.wait(60)
        desk.recruit()
        assert not any(click.done() for click in both)
        stand_in.release.set()
    assert "In doubt" in desk.page() and desk.bonuses() == {person: [330]}
    assert "In doubt" not in desk.page()


def test_a_click_that_the_browser_gave_up_for_a_second_pays_once(server, stand_in):
    desk = Desk(server, stand_in).publish()
    person, stand_in.is_slow_to_show = desk.recruit(), True
    form = {"csrftoken": desk.token, "action": "bonus", "confirmed": desk.ask("bonus")}
    stand_in.fail("order_bonuses", "hang")  # the bonus is found to be owed, and not yet marked
    for _ in range(2):
        with pytest.raises(requests.Timeout):
            desk.admin.post(desk.url, form, timeout=(60, 0.5))
        assert stand_in.hanging.wait(60)
    stand_in.release.set()
    assert "Sent. Prolific shows it" in desk.page() and desk.bonuses() == {person: [330]}


def test_an_id_that_prolific_refuses_holds_up_nobody_else(server, stand_in):
    desk = Desk(server, stand_in).publish()
    refused, other = desk.recruit(), desk.recruit()
    stand_in.unpayable.add(refused)
    assert f"Prolific refuses their ID: {refused}" in desk.post("bonus")
    desk.post("bonus", confirmed=desk.ask("bonus"))
    assert desk.bonuses() == {other: [330]} and f"{refused} did not take part" in desk.post("bonus")


def test_a_bonus_is_either_the_tabs_or_for_loanlab_pay(server, stand_in, tmp_path):
    desk, office = Desk(server, stand_in).publish(), Office(tmp_path)
    desk.recruit()
    assert office.pay(*desk.session.export()) == [] and office.section("Not listed")
    desk.post("bonus", confirmed=desk.ask("bonus"))
    second = desk.recruit(withdrawn="True")
    confirmed = desk.ask("bonus")
    desk.post("leave_to_pay", confirmed="yes")
    desk.post("bonus", confirmed=confirmed)
    assert second not in desk.bonuses() and "The bonus of 1 person is left to" in desk.page()
    assert office.pay(*desk.session.export()) == [f"{second},3.30"]


def test_people_who_came_before_their_draft_was_found_stay_with_loanlab_pay(
    server, stand_in, tmp_path
):
    desk = Desk(server, stand_in)
    stand_in.fail("create_study", 500, after=True)
    desk.draft()
    desk.study["status"] = "ACTIVE"  # published on Prolific
    person = desk.recruit()
    assert Office(tmp_path).pay(*desk.session.export()) == [f"{person},3.30"]
    assert "is left to" in desk.draft()
    desk.post("bonus", confirmed=f"{person}:330")
    assert desk.bonuses() == {}


def test_work_for_another_study_is_not_approved_in_this_one(server, stand_in):
    desk, person = Desk(server, stand_in), new_id()
    finish(Visitor(prolific_link(desk.session, person)).submit())
    stand_in.submit(desk.publish().study["id"], person, code="CREPEAT")
    assert "Approve:" not in desk.page() and "Ask for a return: 1" in desk.page()
    assert desk.session.export()[0]["participant.submission_status"] == ""


@pytest.mark.parametrize("after", [False, True])
def test_a_kill_and_a_restore_pay_nobody_twice(server, stand_in, after):
    desk = Desk(server, stand_in).publish()
    person, stand_in.is_slow_to_show = desk.recruit(), True
    confirmed, backup = desk.ask("bonus"), loanlab(server, "backup")
    stand_in.fail("pay", server.stop, after)
    with pytest.raises(requests.ConnectionError):
        desk.post("bonus", confirmed=confirmed)
    loanlab(server, "restore", backup)
    server.start()
    assert "In doubt" in desk.post("bonus", confirmed=confirmed)
    assert desk.session.export()[0]["participant.bonus_status"] == "in_doubt"
    assert desk.bonuses() == ({person: [330]} if after else {})

    loanlab(server, "erase", person, "--yes")
    assert "an erasure lost them" in desk.page()
    stored = [path.read_bytes() for path in server.folder.rglob("*") if path.is_file()]
    assert not any(secret.encode() in file for file in stored for secret in (person, TOKEN))


def test_errors_come_in_plain_words_and_the_tab_needs_the_login(server, stand_in):
    desk = Desk(server, stand_in)
    stand_in.fail("workspaces", 401)
    assert "does not accept the token in PROLIFIC_TOKEN" in desk.page()
    calls = len(stand_in.calls)
    assert requests.get(desk.url, timeout=60).url.endswith("/login")
    assert desk.admin.post(desk.url, {"action": "draft"}).status_code == 403
    assert len(stand_in.calls) == calls


def test_the_server_can_be_stopped_in_the_middle_of_a_payment(server, stand_in):
    desk = Desk(server, stand_in).publish()
    person, stand_in.is_slow_to_show = desk.recruit(), True
    confirmed = desk.ask("bonus")

    def stop_serving():
        server.process.terminate()
        with suppress(TimeoutExpired):  # it waits for Prolific's answer, but no longer for clients
            server.process.wait(6)

    stand_in.fail("pay", stop_serving, after=True)
    with suppress(requests.ConnectionError):
        desk.post("bonus", confirmed=confirmed)
    server.process.wait(60)
    server.start()
    assert "In doubt" in desk.page() and desk.bonuses() == {person: [330]}
