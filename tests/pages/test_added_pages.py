"""The appeal, the belief box, declared scales and the separate yes behave as every page does."""

import re

import pytest

from tests.support.browser import PHONE, check_usable, open_tab, press
from tests.support.visitor import Visitor, page_name

NOTICE = "already answered"
ALWAYS_DENIED = {"approval_base": 0, "approval_step": 0, "approval_bias": 0}
APPLY = re.compile("^Apply")


def preview(server, **changes):
    session = server.create_session("game_preview", 1, start_coins=700, **changes)
    return session, Visitor(session.link)


def stored(session, name, round_number=1):
    return session.export()[0][f"loan_game.{round_number}.player.{name}"]


def test_an_appeal_is_paid_for_once_and_a_change_of_mind_gets_the_notice(server):
    session, visitor = preview(server, appeals=True, appeal_chance=0, **ALWAYS_DENIED)
    appeal = visitor.submit().url
    visitor.submit(appealed=True)
    assert NOTICE not in visitor.post(appeal, appealed=True).html
    assert NOTICE in visitor.post(appeal, appealed=False).html
    assert (stored(session, "appealed"), stored(session, "balance")) == ("1", "640")


def test_another_belief_from_a_second_tab_gets_the_notice(server):
    session, visitor = preview(server, beliefs="unpaid")
    first_round = visitor.url
    visitor.submit(belief=30)
    assert NOTICE in visitor.post(first_round, action="apply", belief=70).html
    assert stored(session, "belief") == "30"


@pytest.mark.parametrize("typed", ["", "101", "-1", "4.5", "half"])
def test_a_faulty_belief_plays_no_round(server, typed):
    session, visitor = preview(server, beliefs="unpaid")
    assert 'class="error"' in visitor.submit(belief=typed).html
    assert stored(session, "approved") == ""


@pytest.mark.parametrize("typed", ["", "50"])
def test_someone_who_stops_needs_no_belief_and_has_none_stored(server, typed):
    session, visitor = preview(server, beliefs="unpaid")
    assert visitor.submit(belief=0).submit(action="stop", belief=typed).page == "Closing"
    assert stored(session, "belief", 2) == ""


def test_a_belief_survives_a_reload_but_enter_sends_nothing_and_the_next_box_is_empty(
    server, browser
):
    session, visitor = preview(server, beliefs="unpaid")
    tab = open_tab(browser)
    tab.goto(visitor.url)
    tab.fill("#belief", "0")
    tab.press("#belief", "Enter")
    tab.reload()
    assert (tab.url, tab.input_value("#belief")) == (visitor.url, "0")
    press(tab, APPLY)
    assert (stored(session, "belief"), tab.input_value("#belief")) == ("0", "")


def test_the_separate_yes_and_a_scale_keep_drafts_on_a_phone(server, browser):
    scales = '{"ease": {"items": ["It was easy."], "points": 7}}'
    session = server.create_session("study1", 1, max_rounds=1, country="IE", scales=scales)
    visitor, tab = Visitor(session.link), open_tab(browser, PHONE)
    for page, label in (("Permission", "No, skip"), ("Scales", "Somewhat agree")):
        tab.goto(visitor.go_to(page).url)
        assert tab.locator("input:checked").count() == 0
        check_usable(tab)
        tab.get_by_label(label).check()
        tab.reload()
        press(tab, "Continue")
        assert page_name(tab.url) != page
        visitor.open(tab.url)
    row = session.row(visitor)
    assert (row["survey.1.player.sensitive_consent"], row["survey.1.player.ease_1"]) == ("0", "5")
    assert tab.problems == []
