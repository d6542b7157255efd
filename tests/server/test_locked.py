import socket

import pytest
import requests

from tests.support.sockets import Socket
from tests.support.visitor import Visitor


def test_the_admin_exports_and_rest_need_credentials(prodserver):
    code = prodserver.create_session("study1").code
    admin = prodserver.admin()
    for path in [
        "/demo",
        "/sessions",
        f"/ExportWide/{code}",
        "/ExportPageTimes",
        f"/session_data/{code}",
    ]:
        assert requests.get(prodserver.url + path).url.endswith("/login")
        assert admin.get(prodserver.url + path).url.endswith(path)
    for path in ["/api/sessions", "/api/export_wide", "/api/export_app?app=consent"]:
        assert requests.get(prodserver.url + path).status_code == 403
        assert prodserver.rest("GET", path).ok


def test_participants_see_no_debug_output_even_when_a_page_fails(prodserver):
    visitor = Visitor(prodserver.create_session("probe").link)
    assert "Debug info" not in visitor.html
    failed = requests.post(visitor.url, {"text": "fail"})
    assert failed.status_code == 500
    assert "Your earlier answers are saved" in failed.text
    missing = requests.get(visitor.url.replace(visitor.code, "nobody"))
    assert (missing.status_code, "database" in missing.text) == (404, False)
    assert "ValueError: a bug" in prodserver.log.read_text()


def test_the_log_has_no_participants_id(prodserver):
    visitor = Visitor(prodserver.create_session("probe").link + "?participant_label=worker42")
    Socket(prodserver.url, f"/auto_advance?participant_code={visitor.code}&page_index=1").close()
    visitor.client.headers["X-Request-ID"] = "from-the-router"  # whose own log has the address
    visitor.submit()
    log = prodserver.log.read_text()
    assert "worker42" not in log
    assert "from-the-router" not in log
    assert visitor.code not in log


def test_a_password_from_the_environment_is_not_logged(prodserver):
    prodserver.admin()
    assert "as in OTREE_ADMIN_PASSWORD" in prodserver.log.read_text()


def test_the_server_check_page_calls_no_other_host(prodserver):
    page = prodserver.admin().get(f"{prodserver.url}/server_check").text
    assert "stored in SQLite" in page
    assert "alert-danger" not in page
    assert not (prodserver.folder / "asked_another_host").exists()


def test_cookies_are_marked_secure_behind_https(prodserver):
    response = requests.get(f"{prodserver.url}/login", headers={"X-Forwarded-Proto": "https"})
    assert response.headers["set-cookie"].endswith("; secure")


def test_an_oversized_request_is_refused_before_it_is_sent(prodserver):
    with socket.create_connection(("127.0.0.1", prodserver.port), timeout=10) as connection:
        connection.sendall(b"POST /login HTTP/1.1\r\nHost: x\r\nContent-Length: 9000000\r\n\r\n")
        assert connection.recv(12) == b"HTTP/1.1 413"


@pytest.mark.parametrize(
    ("request_options", "status"),
    [
        ({"data": iter([b"x" * 1_000_000] * 6)}, 413),
        ({"data": b"a=1&" * 5_000}, 413),
        ({"files": {"text": b"a file"}}, 400),
        ({"params": {"participant_label": "a\0b"}}, 400),
    ],
    ids=["no stated length", "many fields", "a file", "NUL in the link"],
)
def test_a_request_that_no_page_sends_is_refused(prodserver, request_options, status):
    visitor = Visitor(prodserver.create_session("probe").link)
    assert requests.post(visitor.url, **request_options).status_code == status
    assert visitor.open(visitor.url).page == "Ask"
