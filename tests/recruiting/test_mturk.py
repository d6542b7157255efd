import re
from xml.etree import ElementTree

import pytest
import requests

from tests.support.browser import open_tab
from tests.support.recruits import DETAILS
from tests.support.server import Session
from tests.support.sockets import Socket
from tests.support.standins import MTurk
from tests.support.visitor import Visitor


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with MTurk() as mturk, mturk.server(tmp_path_factory.mktemp("mturk")) as server:
        yield mturk, server


class Hit:
    """A session that is created and published as the admin's pages do it."""

    def __init__(self, running, config, workers, **changes):
        self.mturk, self.server = running
        self.mturk.calls.clear()
        self.mturk.assignments.clear()
        self.admin = self.server.admin()
        values = DETAILS | {"platform": "mturk"} | changes
        form = {"session_config": config, "num_participants": str(workers), "is_mturk": "y"}
        form |= {f"{config}.{key}": str(value) for key, value in values.items()}
        with Socket(self.server.url, "/create_session", self.admin) as socket:
            self.code = socket.ask(form)["session_url"].rpartition("/")[2]
        self.session = Session(self.server, {"code": self.code, "session_wide_url": None})
        self.post("MTurkCreateHIT")
        [self.request] = self.mturk.sent("CreateHIT")
        self.page = ElementTree.fromstring(self.request["Question"])[0].text

    def get(self, view):
        return self.admin.get(f"{self.server.url}/{view}/{self.code}").text

    def post(self, view, **form):
        token = re.search(r'name="csrftoken" value="(\d+)"', self.get("SessionEditProperties"))[1]
        # oTree publishes outside the sandbox only if the request names a public host.
        cookies = "; ".join(f"{name}={value}" for name, value in self.admin.cookies.items())
        response = requests.post(
            f"{self.server.url}/{view}/{self.code}",
            form | {"csrftoken": token},
            headers={"Host": "study.example.org", "Cookie": cookies},
            allow_redirects=False,
        )
        assert response.is_redirect and self.mturk.refused == []

    def link(self, worker, assignment):
        [path] = re.findall(r'"http://study.example.org(/MTurkStart/\w+)"', self.page)
        return f"{self.server.url}{path}?workerId={worker}&assignmentId={assignment}"


def test_a_hit_is_published_and_study_3_pays_the_same_bonus_at_any_balance(running):
    hit = Hit(running, "study3", 2, fixed_bonus="on", mturk_qualification_id="EARLIER1", seed=1)
    assert (hit.request["Reward"], hit.request["MaxAssignments"]) == ("2.0", 2)
    assert 'class="otree-link"' in hit.page and 'name="completion_code"' in hit.page
    assert [
        (need["QualificationTypeId"][-4:], need.get("IntegerValues") or need.get("LocaleValues"))
        for need in hit.request["QualificationRequirements"]
    ] == [("0071", [{"Country": "US"}]), ("00L0", [95]), ("0040", [1000]), ("IER1", None)]

    stops = Visitor(hit.link("A1", "TASK1")).go_to("Round").submit().submit(action="stop")
    workers = {"A1": stops, "A2": Visitor(hit.link("A2", "TASK2"))}
    balances = set()
    for number, (worker, visitor) in enumerate(workers.items(), start=1):
        assert "submit the HIT" in visitor.go_to("Payment").html
        hit.mturk.submit(worker, f"TASK{number}", re.search(r'"code">(\w+)<', visitor.html)[1])
    for row in hit.session.export()[:2]:
        played = [row[f"loan_game.{number}.player.balance"] for number in range(1, 11)]
        balances.add([balance for balance in played if balance][-1])
    assert len(balances) == 2

    payments = hit.get("MTurkSessionPayments")
    assert payments.count("<td>$5.30</td>") == 2
    code = hit.session.row(stops)["participant.completion_code"]
    assert f"<td>{code}</td><td>{code}</td>" in payments
    hit.post("PayMTurk", workers=list(workers))
    bonuses = {sent["WorkerId"]: sent["BonusAmount"] for sent in hit.mturk.sent("SendBonus")}
    assert bonuses == {"A1": "3.30", "A2": "3.30"}
    assert "Approved assignments" in hit.get("MTurkSessionPayments")
    granted = hit.mturk.sent("AssociateQualificationWithWorker")
    assert {(sent["WorkerId"], sent["QualificationTypeId"]) for sent in granted} == {
        ("A1", "EARLIER1"),
        ("A2", "EARLIER1"),
    }


def test_study_1_pays_by_the_balance(running):
    hit = Hit(running, "study1", 1, max_rounds=1)
    worker = Visitor(hit.link("B1", "TASK1")).go_to("Payment")
    hit.mturk.submit("B1", "TASK1", worker.code)
    hit.post("PayMTurk", workers=["B1"])
    balance = hit.session.row(worker)["loan_game.1.player.balance"]
    [bonus] = hit.mturk.sent("SendBonus")
    assert bonus["BonusAmount"] == {"550": "2.20", "650": "2.60"}[balance]


def test_workers_who_cannot_take_part_are_asked_to_return_the_hit(running):
    hit = Hit(running, "study1", 1)
    first = Visitor(hit.link("C1", "TASK1"))
    assert Visitor(hit.link("c1", "TASK2")).code == first.code
    preview = requests.get(hit.link("C2", "ASSIGNMENT_ID_NOT_AVAILABLE"))
    assert "accept the HIT" in preview.text
    assert "return the HIT" in Visitor(hit.link("C2", "TASK3")).submit(consented="False").html
    # A published HIT grows past its two places, but not for ever.
    assert all(requests.post(hit.link(f"E{n}", f"TASKE{n}")).ok for n in range(21))
    full = requests.get(hit.link("C3", "TASK4")).text
    assert "study is full" in full and "return the HIT" in full
    repeat = requests.get(Hit(running, "study2", 1).link("C1", "TASK5")).text
    assert "already taken part" in repeat and "return the HIT" in repeat


@pytest.fixture(scope="module")
def published(running):
    """Made before the browser starts, whose event loop would shut out the socket's."""
    return Hit(running, "study1", 1)


def test_the_hit_links_to_the_study_only_once_it_is_accepted(published, browser):
    tab = open_tab(browser)
    tab.route(
        "**/hit?*", lambda route: route.fulfill(body=published.page, content_type="text/html")
    )
    link = tab.get_by_text("Open the study")
    tab.goto(f"{published.server.url}/hit?assignmentId=ASSIGNMENT_ID_NOT_AVAILABLE")
    assert link.get_attribute("href") is None
    tab.goto(f"{published.server.url}/hit?workerId=D1&assignmentId=TASK1")
    address = link.get_attribute("href").replace("http://study.example.org", published.server.url)
    assert address == published.link("D1", "TASK1") and Visitor(address).page == "Consent"
