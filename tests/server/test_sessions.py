import csv
import re

import pytest

from tests.support.sockets import Socket
from tests.support.visitor import Visitor


def create_in_admin(server, config, size="4", **changes):
    form = {f"{config}.{key}": value for key, value in changes.items()}
    with Socket(server.url, "/create_session", server.admin()) as page:
        return page.ask({"session_config": config, "num_participants": size} | form)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"approval_base": "2"}, "approval_base cannot be 2.0"),
        ({"improvement_cost": "2.5"}, "improvement_cost cannot be '2.5': it should be a whole"),
        ({"size": ""}, "number of participants"),
        ({"size": "1000000"}, "from 1 to 20,000"),
    ],
)
def test_the_admin_is_told_only_why_a_session_is_refused(prodserver, changes, cause):
    reply = create_in_admin(prodserver, "study1", **changes)
    assert cause in reply["error"]
    assert reply["traceback"].isspace()


@pytest.mark.parametrize("changes", [{"approval_base": 2}, {"size": 0}, {"size": "many"}])
def test_a_refusal_over_rest_is_a_400_with_one_line(prodserver, changes):
    response = prodserver.request_session("study1", **changes)
    assert (response.status_code, len(response.text.splitlines())) == (400, 1)


def test_a_bug_during_creation_shows_its_traceback_as_text_and_leaves_nothing(each_prodserver):
    before = each_prodserver.rest("GET", "/api/sessions").json()
    assert (
        "&lt;b&gt;a bug" in create_in_admin(each_prodserver, "probe", contact="fail")["traceback"]
    )
    assert each_prodserver.request_session("probe", contact="fail").status_code == 500
    assert each_prodserver.rest("GET", "/api/sessions").json() == before


def test_every_place_has_its_own_code_and_a_player_in_each_round(each_prodserver):
    session = each_prodserver.create_session("study1", 30)
    last = [Visitor(session.link) for _ in range(3)][-1].go_to("Payment")
    rows = session.export()
    assert len({row["participant.code"] for row in rows}) == 30
    for column in ("participant.id_in_session", "loan_game.10.player.id_in_group"):
        assert [int(row[column]) for row in rows] == list(range(1, 31))
    assert [row["participant.code"] for row in rows if row["survey.1.player.risk_1"]] == [last.code]


def test_a_session_is_deleted_only_with_a_confirmation(each_prodserver):
    server, admin = each_prodserver, each_prodserver.admin()
    session = server.create_session("study1")
    Visitor(session.link).go_to("Round")
    with Socket(server.url, "/delete_sessions", admin) as page:
        assert "Sessions page" in page.ask([session.code])["error"]
    token = re.search(r'name="csrftoken" value="(.*?)"', admin.get(f"{server.url}/sessions").text)
    for confirmation, is_left in (({}, True), ({"people": 1}, False)):
        form = {"csrftoken": token[1], "session": session.code} | confirmation
        assert admin.post(f"{server.url}/DeleteSessions", form).ok
        assert (session.code in server.rest("GET", "/api/sessions").text) == is_left


def test_the_wide_export_is_otrees_own_cell_for_cell(each_prodserver):
    server = each_prodserver
    Visitor(server.create_session("study1").link).go_to("Payment")
    Visitor(server.create_session("game_preview", 2).link).submit()
    Visitor(server.create_session("probe").link).submit(text='=a,"b"\r\né', count=0, share=0.1)
    stock = {"app": "probe", "function_name": "custom_export_stock_wide"}
    expected = server.rest("GET", "/api/export_app_custom", params=stock).content
    assert b"loan_game.10.player.approved" in expected
    ours = server.rest("GET", "/api/export_wide").content
    assert ours.count(line_break := "\r\né".encode()) == 1  # which oTree turns into spaces
    assert ours.replace(line_break, "  é".encode()) == expected


def test_the_export_of_an_unknown_session_is_not_found(prodserver):
    assert prodserver.rest("GET", "/api/export_wide?session_code=typo").status_code == 404


def test_each_download_on_a_sessions_data_tab_holds_that_session_alone(prodserver):
    prodserver.create_session("study1")
    code, admin = prodserver.create_session("study1", size=2).code, prodserver.admin()
    tab = admin.get(f"{prodserver.url}/SessionData/{code}").text
    regular, for_excel = re.findall(r'href="(.*)">\w+ CSV', tab)
    for link in (regular, for_excel):
        rows = csv.DictReader(admin.get(prodserver.url + link).text.splitlines())
        assert [row["session.code"] for row in rows] == [code, code]


def test_a_withdrawal_deletes_the_answers_on_either_database(each_prodserver):
    session = each_prodserver.create_session("study1", max_rounds=1)
    row = session.row(Visitor(session.link).go_to("Debrief").submit(withdrawn="True"))
    assert (row["survey.1.player.risk_1"], row["participant.ending"]) == ("", "finished")
