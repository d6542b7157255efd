import base64
import json
import shutil

import pytest
import requests
from itsdangerous import TimestampSigner

from loanlab.server.folder import DEFAULT, DataFolder
from tests.support.browser import PHONE, check_usable, open_tab, press
from tests.support.prodserver import Prodserver
from tests.support.recruits import PROLIFIC, new_id, places_taken, prolific_link
from tests.support.visitor import Visitor


def single_use_link(session):
    return f"{session.server.url}/InitializeParticipant/{session.export()[0]['participant.code']}"


@pytest.mark.parametrize(
    ("changes", "link_of"),
    [
        ({}, lambda session: session.link),
        ({}, lambda session: f"{session.link}?participant_label=sam"),
        ({}, single_use_link),
        (PROLIFIC, lambda session: prolific_link(session, new_id())),
    ],
    ids=["plain", "labelled", "single-use", "prolific"],
)
def test_a_preview_takes_no_place_and_starts_no_clock(server, changes, link_of):
    session = server.create_session("study1", 1, **changes)
    link, before = link_of(session), session.export()
    for method in ("HEAD", "GET"):
        assert requests.request(method, link).ok
    assert session.export() == before
    assert Visitor(link).page == "Consent"


def test_game_preview_leads_straight_in_but_not_for_a_head_request(server):
    session = server.create_session("game_preview", 1)
    requests.head(session.link, allow_redirects=True)
    assert "/Round/" in requests.get(session.link).url


def test_begin_works_without_javascript_and_twice_takes_one_place(server, browser):
    session = server.create_session("study1")
    tab = open_tab(browser, PHONE)
    tab.goto(session.link)
    check_usable(tab)
    slow_first_click = {cookie["name"]: cookie["value"] for cookie in tab.context.cookies()}
    first = requests.post(session.link, cookies=slow_first_click)
    press(tab, "Begin")
    assert tab.url == first.url and places_taken(session) == 1

    tab = open_tab(browser, java_script_enabled=False)
    tab.goto(session.link)
    press(tab, "Begin")
    assert "/Consent/" in tab.url


def test_a_prolific_session_seats_nobody_by_a_single_use_link(server):
    session = server.create_session("study1", **PROLIFIC)
    assert "lacks your ID" in requests.post(single_use_link(session)).text
    assert places_taken(session) == 0


def test_only_finishing_reveals_the_completion_code(server):
    session = server.create_session("study1", max_rounds=1)
    visitor, seen = Visitor(session.link), ""
    while visitor.page != "Comment":
        seen += visitor.url + visitor.submit().html
    assert session.row(visitor)["participant.completion_code"] == ""
    code = session.row(visitor.go_to("Payment"))["participant.completion_code"]
    assert code in visitor.html and code not in seen + visitor.url


@pytest.fixture(scope="module")
def own_server(tmp_path_factory):
    """With a room, and a config that has a seed."""
    server = Prodserver(tmp_path_factory.mktemp("entrance"))
    with (server.folder / "settings.py").open("a") as settings:
        settings.write('ROOMS = [{"name": "lab", "display_name": "Lab"}]\n')
        settings.write('SESSION_CONFIGS.append(loan("seeded", "Seeded", seed=7))\n')
    with server:
        yield server


def test_a_session_made_in_a_room_with_its_seed_cleared(own_server, browser):
    admin = own_server.admin()
    tab = open_tab(browser)
    tab.context.add_cookies(
        [{"name": name, "value": at, "url": own_server.url} for name, at in admin.cookies.items()]
    )
    tab.goto(f"{own_server.url}/room_without_session/lab")
    tab.select_option("[name=session_config]", "seeded")
    tab.fill("[name=num_participants]", "1")
    tab.locator("#config-seeded summary").click()
    tab.fill("[name='seeded.seed']", "")
    press(tab, "Create")
    assert int(tab.inner_text("#offer dd:last-of-type")) != 7

    link = f"{own_server.url}/room/lab"
    assert all(requests.get(link + query).ok for query in ("", "?welcome_page_ok=1"))
    assert Visitor(link).page == "Consent" and "is full" in requests.post(link).text


def test_places_outlast_a_new_password_and_codes_are_not_inherited_after_a_restore(own_server):
    session = own_server.create_session("study1", 2)
    early = Visitor(session.link).go_to("Quiz")
    database = DataFolder(own_server.folder / DEFAULT).database.parent
    backup = shutil.copytree(database, own_server.folder / "copy")
    lost = Visitor(session.link)

    own_server.stop()
    shutil.rmtree(database)
    backup.rename(database)
    own_server.environment["OTREE_ADMIN_PASSWORD"] = "another-password"
    own_server.start()
    assert early.code == early.open(session.link).code and early.page == "Quiz"
    assert Visitor(session.link).code != lost.code
    assert lost.client.get(lost.url).status_code == 404


def test_someone_who_began_under_format_1_is_known_by_a_cookie_of_an_old_password(server):
    session = server.create_session("study1")
    early = Visitor(session.link).go_to("Quiz")
    stored = json.dumps({f"session_{session.code}_participant": early.code})
    cookie = TimestampSigner("an old password").sign(base64.b64encode(stored.encode())).decode()
    assert requests.get(session.link, cookies={"session": cookie}).url == early.url
    for odd in ("", "x", "W10=", "e30=.a.b"):
        assert 'id="begin"' in requests.get(session.link, cookies={"session": odd}).text
