"""What anyone can send without a login is refused plainly: no 500, and nothing in the log."""

import http.client
import random
import socket
from contextlib import ExitStack, closing, suppress

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatusCode

from tests.support.server import Server
from tests.support.sockets import Socket
from tests.support.visitor import Visitor

PATHS = [
    *["/", "/login", "/login/", "/logout", "/demo", "/sessions", "/SaveDB", "/GBATInactive"],
    *["/api/sessions", "/api/export_wide", "/api/otree_version", "/browser_bot_start"],
    *["/room/none", "/ExportWide/x", "/ExportPageTimes", "/join/%ff", "/favicon.ico"],
    *["/static/", "/static/" + "é".join("x" * 200).replace("é", "%C3%A9"), "/static/loanlab"],
    *["/static/loanlab/page.css/x", "/static//etc", "/static/%0a", "*"],
]
QUERIES = ["", "?participant_label=" + "x" * 300, "?a=%ff&&=", "?participant_label=%ed%a0%80"]
HEADERS = [
    *({"Cookie": f"session={value}"} for value in ["x", "a.b", "é.é.é", '"']),
    *({"Host": value} for value in ["[", "[x]", "a b", "é", "x:port", ""]),
    *({"Content-Type": value} for value in ["Multipart/Form-Data", "é;é", "application/json"]),
    {"Content-Type": "application/x-www-form-urlencoded"},
    {"X-Forwarded-Proto": "gopher", "X-Forwarded-For": "é"},
    {"otree-rest-key": "é", "If-None-Match": "é", "Accept-Language": "é"},
    {"Connection": "upgrade", "Upgrade": "other"},
    {},
]
BODIES = [b"", b"{", b"[]", b"\xff\xfe", b"[" * 100_000, b"action=%00&action=1", b"=&count=9e999"]
SOCKETS = [
    *["/auto_advance", "/live", "/trial", "/chat?channel=x&participant_id=1", "/wait_page"],
    *["/static/x", "/login", "/wait_for_session_in_room", "/group_by_arrival_time"],
    "/auto_advance?participant_code=%00&page_index=1",
    "/subsession_wait_page?session_pk=1&page_index=1&participant_id=" + "9" * 30,
    "/live?session_code=x&page_index=1&participant_code=x&page_name=x",
    "/trial?session_code=x&page_index=1&participant_code=x&page_name=x",
]


@pytest.fixture
def new_log(prodserver):
    start = len(prodserver.log.read_text())
    return lambda: prodserver.log.read_text()[start:]


def status_of(server, method, path, body, headers):
    with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)) as connection:
        connection.request(method, path, body, headers)
        return connection.getresponse().status


def test_no_odd_request_is_a_server_error(prodserver, new_log):
    session = prodserver.create_session("study1", 200)
    visitor = Visitor(session.link)
    own = [url.removeprefix(prodserver.url) for url in (session.link, visitor.url)]
    own += [
        f"/{view}/{visitor.code}" for view in ("InitializeParticipant", "OutOfRangeNotification")
    ]
    own += [f"/{view}/{session.code}" for view in ("MTurkStart", "MTurkLandingPage", "AdminReport")]
    rng, failures = random.Random(1), []
    for path in PATHS + own:
        for number, headers in enumerate(HEADERS):
            method = rng.choice(["GET", "GET", "POST", "POST", "HEAD", "PUT", "DISPATCH"])
            sent = {"X-Forwarded-For": f"192.0.2.{100 + number}"} | headers
            request = (method, path + rng.choice(QUERIES), rng.choice(BODIES), sent)
            with suppress(ConnectionError):  # refused before all of it was sent
                if status_of(prodserver, *request) >= 500:
                    failures.append(str(request)[:200])
    assert failures == []
    assert new_log() == ""


def test_no_odd_socket_is_a_server_error(prodserver, new_log):
    for path in SOCKETS:
        try:
            with Socket(prodserver.url, path) as opened, suppress(ConnectionClosed):
                opened.send(7)
        except InvalidStatusCode as refusal:
            assert refusal.status_code == 403, path
    assert prodserver.rest("GET", "/api/sessions").ok
    assert new_log() == ""


def test_half_sent_requests_neither_stall_the_server_nor_fill_its_log(tmp_path):
    server = Server(tmp_path)
    server.command = ["sh", "-c", 'ulimit -n 256 && exec "$@"', "sh", *server.command]
    halves = [
        b"",
        b"GET /login HT",
        b"POST /login HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\n",
    ]
    halves += 3 * [  # and sockets that stay silent
        b"GET /browser_bot_wait HTTP/1.1\r\nHost: x\r\n"
        b"Connection: upgrade\r\nUpgrade: websocket\r\n"
        b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
    ]
    with server, ExitStack() as held:
        link = server.create_session("game_preview").link
        before = server.log.read_text()
        for number in range(600):
            connection = held.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            connection.sendall(halves[number % len(halves)])
        assert Visitor(link).submit().page == "Round"
    assert server.log.read_text() == before
