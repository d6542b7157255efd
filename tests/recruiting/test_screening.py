import time

import pytest

from loanlab.recruiting import recaptcha
from tests.support.browser import PHONE, check_usable, open_tab, press
from tests.support.standins import Recaptcha
from tests.support.visitor import Visitor, enter


@pytest.fixture(scope="module")
def google():
    with Recaptcha() as stand_in:
        yield stand_in
        stand_in.release.set()


@pytest.fixture(scope="module")
def guarded(google, tmp_path_factory):
    with google.server(tmp_path_factory.mktemp("recaptcha")) as server:
        yield server


def stored(session):
    return [
        (row["consent.1.player.recaptcha_status"], row["consent.1.player.recaptcha_score"])
        for row in session.export()
    ]


def eventually(look, expected):
    deadline = time.monotonic() + 20
    while look() != expected and time.monotonic() < deadline:
        time.sleep(0.05)
    assert look() == expected


def test_each_answer_from_google_is_stored_as_the_right_status(guarded):
    expected = {
        "over_quota": ("unavailable", ""),
        "expired": ("unavailable", ""),
        "outage": ("unavailable", ""),
        "": ("unavailable", ""),
        "made_up": ("failed", ""),
        "other_action": ("failed", ""),
        "other_site": ("failed", ""),
        "failing": ("failed", "0.3"),
        "passing": ("passed", "0.9"),
    }
    session = guarded.create_session("study1", len(expected))
    for token in expected:
        assert Visitor(session.link).submit(recaptcha_token=token).page == "Persona"
    eventually(lambda: stored(session), list(expected.values()))


def test_a_score_at_the_configured_threshold_passes(guarded):
    session = guarded.create_session("study1", 1, recaptcha_threshold=0.3)
    Visitor(session.link).submit(recaptcha_token="failing")
    eventually(lambda: stored(session), [("passed", "0.3")])


def test_everyone_carries_on_while_google_hangs(guarded, google):
    waiting = 12  # more than the threads that serve pages on a small machine
    session = guarded.create_session("study1", waiting + 1, max_rounds=1)
    for _ in range(waiting):
        Visitor(session.link).submit(recaptcha_token="hanging")
    eventually(lambda: google.tokens.count("hanging"), waiting)
    Visitor(session.link).submit(recaptcha_token="passing").go_to("Round")
    eventually(lambda: stored(session), [("unavailable", "")] * waiting + [("passed", "0.9")])
    # Late answers are still stored, which shows that those calls were open all along.
    google.release.set()
    eventually(lambda: stored(session), [("passed", "0.9")] * (waiting + 1))
    google.release.clear()


def test_a_call_that_is_never_answered_ends_as_unavailable(google, monkeypatch):
    monkeypatch.setenv("RECAPTCHA_SECRET_KEY", google.SECRET)
    monkeypatch.setenv("RECAPTCHA_VERIFY_URL", google.url)
    monkeypatch.setattr(recaptcha, "SECONDS_TO_ANSWER", 0.05)
    assert recaptcha.verify("hanging", ["127.0.0.1"], 0.5) == recaptcha.UNAVAILABLE
    google.tokens.clear()


def test_the_browser_calls_google_only_after_consent(guarded, google, browser):
    session = guarded.create_session("study1", 3)
    declines, agrees, blocks = tabs = [open_tab(browser, PHONE) for _ in range(3)]
    google.paths.clear()
    for tab in tabs:
        enter(tab, session.link)
    assert "reCAPTCHA" in agrees.inner_text(".prose") and google.SECRET not in agrees.content()
    check_usable(agrees)
    press(declines, "I do not agree")
    assert google.paths == []

    press(agrees, "I agree to take part")
    blocks.route("**/api.js*", lambda route: route.abort())
    press(blocks, "I agree to take part")
    assert "/Persona/" in blocks.url and declines.problems + agrees.problems == []
    eventually(lambda: stored(session), [("", ""), ("passed", "0.9"), ("unavailable", "")])


def test_without_keys_recaptcha_is_off_and_the_consent_text_names_only_what_is_on(server):
    session = server.create_session("study1", 1)
    visitor = Visitor(session.link)
    assert "hidden field" in visitor.html and "checks attention" in visitor.html
    assert "press a key" in visitor.html
    assert "recaptcha" not in visitor.html.lower()
    visitor.submit(recaptcha_token="passing")
    assert stored(session) == [("off", "")]
    shortlisting = Visitor(server.create_session("shortlisting", 1).link).html
    assert "checks attention" in shortlisting and "press a key" not in shortlisting


def test_the_honeypot_flags_but_does_not_change_the_pay(server):
    session = server.create_session("study3", 2, max_rounds=1)
    for text in ("", "spam"):
        Visitor(session.link).submit(reference=text).go_to("Debrief")
    rows = session.export()
    assert [row["consent.1.player.honeypot_filled"] for row in rows] == ["0", "1"]
    assert [float(row["participant.payoff"]) for row in rows] == [1.95, 1.95]
