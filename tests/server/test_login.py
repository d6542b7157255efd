"""The admin's login: who gets it, where it counts, and how it ends."""

import time
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest
import requests
from websockets.exceptions import ConnectionClosed, InvalidStatusCode

from tests.support.server import PASSWORD, Server, csrf_token
from tests.support.sockets import Socket
from tests.support.visitor import Visitor

ADMIN_SOCKETS = ["/export", "/create_demo_session", "/session_monitor/any"]


def is_logged_in(server, client):
    return client.get(f"{server.url}/sessions").url.endswith("/sessions")


def try_password(server, password, address):
    client = requests.Session()
    client.headers["X-Forwarded-For"] = address
    token = csrf_token(client.get(f"{server.url}/login"))
    fields = {"username": "admin", "password": password, "csrftoken": token}
    return client.post(f"{server.url}/login", fields, allow_redirects=False).status_code


@pytest.mark.parametrize("path", ADMIN_SOCKETS)
def test_an_admin_socket_needs_the_login_and_our_own_page(server, path):
    admin = server.admin()
    Socket(server.url, path, admin, origin=server.url).close()
    for client, origin in [(None, server.url), (admin, "http://127.0.0.1:1"), (admin, "null")]:
        with pytest.raises(InvalidStatusCode, match="403"):
            Socket(server.url, path, client, origin)


def test_logout_ends_the_cookie_and_its_open_sockets_but_not_a_colleagues_login(server):
    admin, colleague, copy = server.admin(), server.admin(), requests.Session()
    copy.cookies.update(admin.cookies)
    session = server.create_session("game_preview")
    with (
        Socket(server.url, "/export", admin) as export,
        Socket(server.url, f"/session_monitor/{session.code}", admin) as monitor,
    ):
        assert monitor.receive() == {"rows": []}
        assert is_logged_in(server, copy)
        admin.get(f"{server.url}/logout")
        Visitor(session.link + "?participant_label=newcomer")
        for socket in (export, monitor):
            with pytest.raises(ConnectionClosed):
                socket.receive()
    assert [is_logged_in(server, client) for client in (admin, copy)] == [False, False]
    assert is_logged_in(server, colleague)
    with pytest.raises(InvalidStatusCode, match="403"):
        Socket(server.url, "/export", copy)


def test_a_restart_keeps_a_login_and_revives_none(tmp_path):
    with Server(tmp_path) as server:
        staying, leaving, copy = server.admin(), server.admin(), requests.Session()
        copy.cookies.update(leaving.cookies)
        leaving.get(f"{server.url}/logout")
        server.stop()
        server.start()
        assert [is_logged_in(server, client) for client in (staying, copy)] == [True, False]


def test_a_second_logout_shows_the_login_page(server):
    admin = server.admin()
    for _ in range(2):
        response = admin.get(f"{server.url}/logout")
        assert (response.status_code, response.url) == (200, f"{server.url}/login")


def test_wrong_passwords_wait_their_turn(server):
    start = time.monotonic()
    assert [try_password(server, "guess", "192.0.2.1") for _ in range(2)] == [200, 200]
    assert time.monotonic() - start >= 1


def test_a_flood_of_passwords_is_refused_and_keeps_nobody_else_out(server):
    link = server.create_session("game_preview").link
    with ThreadPoolExecutor(20) as pool:
        tries = [pool.submit(try_password, server, "guess", "192.0.2.2") for _ in range(20)]
        assert 429 in (done.result() for done in as_completed(tries))
        assert Visitor(link).page == "Round"
        assert try_password(server, PASSWORD, "192.0.2.3") == 302


def test_logout_in_one_tab_stops_the_download_in_another(server, browser):
    with browser.new_context() as context:
        tab = context.new_page()
        tab.goto(f"{server.url}/login")
        tab.fill("[name=username]", "admin")
        tab.fill("[name=password]", PASSWORD)
        with tab.expect_navigation():
            tab.press("[name=password]", "Enter")
        tab.evaluate("""() => new Promise(opened => {
            window.socket = new WebSocket(`ws://${location.host}/export`);
            socket.onopen = opened;
        })""")
        context.new_page().goto(f"{server.url}/logout")
        tab.wait_for_function("socket.readyState === WebSocket.CLOSED")
