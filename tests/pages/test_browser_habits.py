"""What people do in a real browser: Back, reload, slow double clicks, and losing the connection."""

import re

import pytest

from tests.support.browser import answer_with, chromium_path, open_tab, press
from tests.support.referee import rounds_of
from tests.support.visitor import ANSWERS, Visitor, enter, page_name

COMMENT = "First line\nsecond line"


def tab_on(page, session, browser, **options):
    tab = open_tab(browser, **options)
    tab.goto(Visitor(session.link).go_to(page).url)
    return tab


def actions_in(session):
    return [played["action"] for played in rounds_of(session.export()[0])]


def test_back_shows_the_current_round_with_the_back_forward_cache_on(server, browser):
    # Playwright switches the cache off, and so does watching a tab's requests.
    with browser.browser_type.launch(
        executable_path=chromium_path(),
        ignore_default_args=["--disable-back-forward-cache"],
    ) as ordinary:
        session = server.create_session("game_preview", 1)
        tab = ordinary.new_page()
        tab.add_init_script(
            "onpageshow = (shown) => shown.persisted && (sessionStorage.cached = 1)"
        )
        tab.goto(Visitor(session.link).url)  # a cookie that changes would empty the cache
        for _ in range(2):
            press(tab, re.compile("^Apply"))
        with tab.expect_response(lambda response: response.ok and "/Round/" in response.url):
            tab.evaluate("history.back()")
        tab.get_by_text("Round 3 of 10").wait_for()
        assert tab.evaluate("sessionStorage.cached") == "1", "the cache was not used"
        press(tab, "Improve and apply")
    assert actions_in(session) == ["apply", "apply", "improve"]


@pytest.mark.parametrize("javascript", [True, False])
def test_back_and_reload_after_a_refused_quiz_spend_no_attempt(server, browser, javascript):
    session = server.create_session("study1", 1, max_quiz_attempts=3)
    tab = tab_on("Quiz", session, browser, java_script_enabled=javascript)
    quiz = tab.url
    for wrong in "ac":
        answer_with(tab, ANSWERS["Quiz"] | {"quiz_denial": wrong})
        press(tab, "Check my answers")
        assert "Not quite" in tab.inner_text("main")
        assert tab.locator("input:checked").count() == 5
    tab.go_back()
    tab.reload()
    assert tab.url == quiz and "last attempt" in tab.inner_text("main")
    assert session.export()[0]["tutorial.1.player.quiz_attempts"] == "2"


def slow_double_click(tab, first, second):
    """The second click falls on `second`, at the moment 350 ms after that has appeared.

    The guard's clock is held there, so that a busy machine cannot make the click late.
    """
    first.hover()
    devtools = tab.context.new_cdp_session(tab)
    devtools.send("Animation.enable")
    devtools.send("Animation.setPlaybackRate", {"playbackRate": 0})
    first.click()
    second.scroll_into_view_if_needed()
    tab.evaluate("document.getAnimations().forEach((running) => (running.currentTime = 350))")
    box = second.bounding_box()
    tab.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    tab.evaluate("document.getAnimations().forEach((running) => running.finish())")
    devtools.send("Animation.setPlaybackRate", {"playbackRate": 1})


def test_a_slow_double_click_answers_nothing_on_the_next_page(server, browser):
    session = server.create_session("study1", 1, max_rounds=1)
    tab = tab_on("Attitudes", session, browser, viewport={"width": 1920, "height": 950}, guard=True)
    answer_with(tab, ANSWERS["Attitudes"])
    rating = tab.locator("[name=fairness_5][value='1']")
    slow_double_click(tab, tab.get_by_role("button", name="Continue"), rating)
    assert page_name(tab.url) == "Fairness" and tab.locator("input:checked").count() == 0
    rating.check()


def test_a_slow_double_click_does_not_confirm_stopping(server, browser):
    session = server.create_session("game_preview", 1)
    tab = open_tab(browser, {"width": 1366, "height": 650}, guard=True)
    tab.goto(Visitor(session.link).submit().url)
    confirm = tab.get_by_role("button", name="Yes, stop")
    slow_double_click(tab, tab.get_by_text("Stop applying"), confirm)
    press(tab, "Improve and apply")
    assert actions_in(session) == ["apply", "improve"]


def test_a_slow_double_click_plays_one_round(server, browser):
    session = server.create_session("game_preview", 1)
    tab = open_tab(browser, {"width": 1440, "height": 2400}, guard=True)
    tab.goto(Visitor(session.link).submit().url)
    apply = tab.locator("[value=apply]")
    slow_double_click(tab, apply, apply)
    press(tab, "Improve and apply")
    assert actions_in(session) == ["apply", "apply", "improve"]


def test_a_comment_survives_a_lost_connection_and_a_new_tab_and_is_then_cleared(server, browser):
    session = server.create_session("study1", 1, max_rounds=1)
    link = session.link + "?participant_label=sam"
    Visitor(link).go_to("Comment")
    tab = open_tab(browser)
    enter(tab, link)
    tab.locator("textarea").press_sequentially(COMMENT)
    tab.context.set_offline(True)
    with tab.expect_event("requestfailed"):
        tab.get_by_role("button", name="Submit").click()
    tab.context.set_offline(False)
    new_tab = tab.context.new_page()
    tab.close()
    enter(new_tab, link)
    assert new_tab.input_value("textarea") == COMMENT
    press(new_tab, "Submit")
    assert new_tab.evaluate("localStorage.length") == 0
    [row] = session.export()
    assert row["survey.1.player.comment_keys"] == str(len(COMMENT))
    assert row["survey.1.player.fairness_comment"].splitlines() == COMMENT.splitlines()


def test_a_draft_keeps_any_kind_of_answer_and_invents_none(server, browser):
    tab = tab_on("Profile", server.create_session("study1", 1), browser)
    added = """<input type=checkbox name=many value=a><input type=checkbox name=many value=b>
        <input type=radio name=one value='"x"'><input type=range name=untouched>
        <select name=menu><option>c<option>d</select></form>"""

    def add_questions(route):
        route.fulfill(content_type="text/html", body=route.fetch().text().replace("</form>", added))

    tab.route(tab.url, add_questions)
    tab.reload()
    tab.check("[name=many][value=b]")
    tab.check("[name=one]")
    tab.select_option("[name=menu]", "d")
    tab.reload()
    chosen = tab.locator("form :checked").evaluate_all("all => all.map(each => each.value)")
    assert chosen == ["b", '"x"', "d"]
    assert "untouched" not in tab.evaluate("JSON.stringify(localStorage)")


def test_pages_work_where_cookies_and_storage_are_blocked(server, browser, tmp_path):
    (tmp_path / "Default").mkdir()
    blocked = '{"profile": {"default_content_setting_values": {"cookies": 2}}}'
    (tmp_path / "Default" / "Preferences").write_text(blocked)
    session, errors = server.create_session("study1", 1), []
    launch = browser.browser_type.launch_persistent_context
    with launch(tmp_path, executable_path=chromium_path()) as profile:
        tab = profile.new_page()
        tab.on("pageerror", errors.append)
        enter(tab, session.link)
        assert (
            tab.evaluate("() => { try { localStorage } catch { return 'blocked' } }") == "blocked"
        )
        press(tab, "I agree")
        answer_with(tab, ANSWERS["Persona"])
        press(tab, "Continue")
    assert errors == []
    assert session.export()[0]["participant.forms_watched"] == "1"
