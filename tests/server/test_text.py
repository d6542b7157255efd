"""What people type stays text, and never makes a page fail."""

import csv
import io
from urllib.parse import quote

import pytest

from tests.support.sockets import Socket
from tests.support.visitor import Visitor

MARKUP = "</script><b>bold</b>"


def test_a_label_with_markup_is_text_in_the_admin(prodserver):
    session, admin = prodserver.create_session("probe"), prodserver.admin()
    Visitor(f"{session.link}?participant_label={quote(MARKUP)}")
    with Socket(prodserver.url, f"/session_monitor/{session.code}", admin) as monitor:
        shown = [monitor.receive()["rows"][0]["label"]]
    for page in ("SessionPayments", "session_data"):
        shown.append(admin.get(f"{prodserver.url}/{page}/{session.code}").text)
    for text in shown:
        assert "&lt;/script&gt;" in text
        assert MARKUP not in text


def test_an_answer_with_markup_is_text_in_a_template_and_in_js_vars(prodserver):
    html = Visitor(prodserver.create_session("probe").link).submit(text=MARKUP).html
    assert MARKUP not in html
    assert "&lt;b&gt;bold" in html
    assert r"\u003cb>bold" in html


def test_a_formula_is_text_in_every_download_and_a_negative_number_is_a_number(prodserver):
    session, admin = prodserver.create_session("probe"), prodserver.admin()
    Visitor(session.link).submit(text="=1+1", count=-5)
    only = f"session_code={session.code}&app=probe"
    downloads = [admin.get(f"{prodserver.url}/ExportWide/{session.code}").text]
    for export in ("export_wide", "export_app", "export_app_custom"):
        downloads.append(prodserver.rest("GET", f"/api/{export}?{only}").text)
    with Socket(prodserver.url, "/export", admin) as socket:
        downloads.append(socket.ask({"app_name": "probe"})["data"])
    for download in downloads:
        cells = {cell for row in csv.reader(io.StringIO(download)) for cell in row}
        assert "'=1+1" in cells
        assert not {"=1+1", "'-5"} & cells


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ({"text": "a\0b"}, "cannot be stored"),
        ({"text": "é" * 500_000}, "at most 10,000 characters"),
        ({"count": 2**31}, "too large"),
        ({"share": "inf"}, "Please enter a number"),
    ],
    ids=["NUL", "a megabyte", "2^31", "infinity"],
)
def test_an_answer_that_cannot_be_stored_is_refused_on_the_page(each_prodserver, answer, message):
    visitor = Visitor(each_prodserver.create_session("probe").link).submit(**answer)
    assert visitor.page == "Ask"
    assert message in visitor.html
