import socket

import pytest
import requests

from loanlab.server.database import make_engine
from tests.support.chaos import Chaos, Plan
from tests.support.prodserver import Prodserver
from tests.support.server import Server
from tests.support.sockets import Socket
from tests.support.visitor import Visitor


def test_a_request_that_fails_pays_nothing(each_prodserver):
    session = each_prodserver.create_session("probe")
    visitor = Visitor(session.link)
    for _ in range(3):
        failed = visitor.client.post(visitor.url, {"text": "fail"})
        assert (failed.status_code, failed.headers["connection"]) == (500, "close")
    assert float(session.row(visitor.submit())["participant.payoff"]) == 1


@pytest.mark.parametrize("route", ["REST", "admin"])
def test_people_play_on_during_an_export_which_sees_one_moment(each_prodserver, route):
    server = each_prodserver
    session = server.create_session("probe")
    visitor, name = Visitor(session.link), "custom_export_slow"

    def export():
        if route == "REST":
            return server.rest("GET", f"/api/export_app_custom?app=probe&function_name={name}").text
        with Socket(server.url, "/export", server.admin()) as page:
            return page.ask({"app_name": "probe", "is_custom": True, "function_name": name})["data"]

    with server.held_up(export) as new_answers_seen:
        visitor.submit(text="meanwhile")
    assert new_answers_seen.result().strip() == "0"
    assert session.row(visitor)["probe.1.player.text"] == "meanwhile"


@pytest.mark.parametrize("path", ["session_data/", "ExportWide/"])
def test_an_answer_given_while_the_data_tab_loads_is_kept(each_prodserver, path):
    server = each_prodserver
    session, admin = server.create_session("probe"), server.admin()
    visitor = Visitor(session.link)
    (server.folder / "hold").touch()
    with server.held_up(lambda: admin.get(f"{server.url}/{path}{session.code}")) as loaded:
        visitor.submit(text="meanwhile")
    assert (loaded.result().status_code, "meanwhile" in loaded.result().text) == (200, False)
    assert session.row(visitor)["probe.1.player.text"] == "meanwhile"


def test_pages_wait_while_a_session_is_created(prodserver):
    admin = prodserver.admin()
    form = {"session_config": "probe", "num_participants": "4", "probe.contact": "wait"}
    with (
        Socket(prodserver.url, "/create_session", admin) as creation,
        prodserver.held_up(lambda: creation.ask(form)) as created,
        pytest.raises(requests.Timeout),
    ):
        admin.get(f"{prodserver.url}/sessions", timeout=0.5)
    assert "session_url" in created.result()


def test_no_download_waits_for_a_page_or_sees_half_of_it(each_prodserver):
    server = each_prodserver
    session, admin = server.create_session("probe"), server.admin()
    visitor = Visitor(session.link)
    with server.held_up(lambda: visitor.submit(text="wait")):
        for path in (
            "ExportPageTimes",
            f"ExportWide/{session.code}",
            f"session_data/{session.code}",
        ):
            assert admin.get(f"{server.url}/{path}", timeout=20).ok
        assert float(session.row(visitor)["participant.payoff"]) == 0


@pytest.mark.parametrize("tab", ["SessionStartLinks", "SessionPayments", "AdminReport"])
def test_play_goes_on_while_a_long_tab_loads(each_prodserver, tab):
    server = each_prodserver
    session, admin = server.create_session("study1"), server.admin()
    visitor = Visitor(session.link)
    (server.folder / "hold_tab").touch()
    with server.held_up(lambda: admin.get(f"{server.url}/{tab}/{session.code}")) as loaded:
        assert visitor.submit().page == "Persona"
        assert not loaded.done()
    assert session.code in loaded.result().text


def test_someone_whose_form_is_still_on_its_way_delays_nobody(prodserver):
    link = prodserver.create_session("probe").link
    path = Visitor(link).url.removeprefix(prodserver.url)
    with socket.create_connection(("127.0.0.1", prodserver.port)) as slow:
        form = "Content-Type: application/x-www-form-urlencoded\r\nContent-Length: 9\r\n\r\ntext="
        slow.sendall(f"POST {path} HTTP/1.1\r\nHost: x\r\n{form}".encode())
        assert Visitor(link).submit().page == "Show"


def test_the_monitor_follows_play(prodserver):
    session = prodserver.create_session("probe")
    visitor = Visitor(session.link)
    with Socket(prodserver.url, f"/session_monitor/{session.code}", prodserver.admin()) as monitor:
        monitor.receive()
        visitor.submit()
        assert monitor.receive()["rows"][0]["_current_page_name"] == "Show"


def test_a_kill_keeps_the_page_and_its_times_but_no_half_made_session(tmp_path, database):
    with Prodserver(tmp_path, **database) as server:
        session, admin = server.create_session("game_preview"), server.admin()
        visitor = Visitor(session.link).submit().submit()
        page = visitor.html
        form = {"session_config": "probe", "num_participants": "4", "probe.contact": "wait"}
        with (
            Socket(server.url, "/create_session", admin) as creation,
            server.held_up(lambda: creation.ask(form)),
        ):
            server.stop()
        server.start()
        assert visitor.open(session.link).html == page
        assert admin.get(f"{server.url}/ExportPageTimes").text.count(visitor.code) == 3
        assert [made["code"] for made in server.rest("GET", "/api/sessions").json()] == [
            session.code
        ]


def test_the_admin_and_kills_during_play_lose_nothing(tmp_path, database, request):
    plan = Plan(4, 40, 0.03, monitors=30, data_tabs=20, exports=3, creations=1, kills=1)
    with Server(tmp_path, **database) as server:
        postgres = request.getfixturevalue("postgres") if database else None
        done = Chaos(server, plan, postgres).run()
    assert done["bonuses"] >= plan.players
    assert done["PostgreSQL crashes"] == bool(database)


def test_a_connection_that_postgresql_has_just_dropped_fails_no_request(postgres):
    url = postgres.new_database()
    engine, other = make_engine(url), make_engine(url)
    other.scalar("SELECT 1")
    for _ in range(3):
        process = engine.scalar("SELECT pg_backend_pid()")
        other.scalar(f"SELECT pg_terminate_backend({process})")
        while other.scalar(f"SELECT count(*) FROM pg_stat_activity WHERE pid = {process}"):
            pass
        assert engine.scalar("SELECT 1") == 1
