"""The study in real Chromium, as a researcher and as participants."""

import csv
from itertools import combinations

import pytest

from tests.support.browser import DESKTOP, PHONE, answer_with, check_usable, open_tab, press
from tests.support.referee import check_bonus, check_game, rounds_of
from tests.support.server import PASSWORD
from tests.support.visitor import ANSWERS, Visitor, enter, page_name


def fill_in_new_session(admin, server, config, **changes):
    admin.goto(f"{server.url}/create_session")
    if "/login" in admin.url:
        admin.get_by_label("Username").fill("admin")
        admin.get_by_label("Password").fill(PASSWORD)
        press(admin, "Log in")
        admin.goto(f"{server.url}/create_session")
    admin.select_option("[name=session_config]", config)
    admin.fill("[name=num_participants]", "2")
    admin.locator(f"#config-{config}").get_by_text("Configure session").click()
    for key, value in changes.items():
        admin.fill(f"[name='{config}.{key}']", value)


def answer(tab, button="Continue"):
    """Check the open page, give valid answers to all its questions, and go on."""
    check_usable(tab)
    answer_with(tab, ANSWERS.get(page_name(tab.url), {}))
    press(tab, button)


def take_part(tab):
    check_usable(tab)
    press(tab, "I agree")
    answer(tab)
    tab.get_by_role("button", name="Next tip").click()
    assert "Credit score" in tab.locator(".pointed-at").inner_text()
    answer(tab)
    answer(tab)
    tab.get_by_role("button", name="Improve and apply").click()
    assert tab.get_by_role("heading", name="The AI approved").is_visible()
    answer(tab)
    answer(tab)
    answer(tab, "Check my answers")
    answer(tab, "Apply")
    answer(tab, "Improve and apply")
    tab.get_by_text("Stop applying").click()
    answer(tab, "Yes, stop")
    for button in ["Continue"] * 4 + ["Submit the survey", "Continue"]:
        answer(tab, button)
    check_usable(tab)


def test_a_researcher_makes_a_session_two_people_finish_it_and_the_export_has_them(server, browser):
    admin = open_tab(browser)
    fill_in_new_session(admin, server, "study1", institution="King's College <UK>")
    with admin.expect_navigation():
        admin.get_by_role("button", name="Create").click()
    session_code = admin.url.rpartition("/")[2]
    link = admin.locator("a[href*='/join/']").first.get_attribute("href")

    paid = []
    for viewport in (DESKTOP, PHONE):
        tab = open_tab(browser, viewport)
        enter(tab, link)
        assert "Researchers at King's College <UK> are" in tab.inner_text("main")
        take_part(tab)
        paid.append(tab.inner_text("main"))
        assert tab.problems == []

    admin.goto(f"{server.url}/ExportIndex")
    with admin.expect_download() as download:
        admin.click("#wide-csv")
    with download.value.path().open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["session.code"] == session_code]
    for row, last_page in zip(rows, paid, strict=True):
        assert [played["action"] for played in rounds_of(row)] == ["apply", "improve", "stop"]
        check_bonus(row, check_game(row))
        assert f"${float(row['participant.payoff']):.2f}" in last_page
        assert int(row["survey.1.player.comment_keys"]) == len(
            row["survey.1.player.fairness_comment"]
        )
    assert admin.problems == []


def test_the_admin_explains_why_a_session_is_refused(server, browser):
    admin = open_tab(browser)
    fill_in_new_session(admin, server, "study2", improvement_easy_chance="80")
    admin.get_by_role("button", name="Create").click()
    admin.get_by_text("improvement_easy_chance cannot be 80").wait_for()
    assert "Traceback" not in admin.inner_text("body")


@pytest.mark.parametrize("javascript", [True, False])
def test_the_game_can_be_played_by_keyboard_and_stopping_asks_first(server, browser, javascript):
    session = server.create_session("game_preview", 1)
    tab = open_tab(browser, java_script_enabled=javascript)
    tab.goto(session.link)
    for keys in (["Tab"], ["Tab", "Tab", "Tab", "Enter", "Tab"]):
        for key in keys:
            tab.keyboard.press(key)
        with tab.expect_navigation():
            tab.keyboard.press("Enter")
    assert [played["action"] for played in rounds_of(session.export()[0])] == ["apply", "stop"]


def test_answers_that_are_not_yet_sent_survive_a_refresh(server, browser):
    tab = open_tab(browser)
    tab.goto(Visitor(server.create_session("study1", max_rounds=1).link).go_to("AboutYou").url)
    tab.get_by_label("35-44 years old").check()
    tab.reload()
    assert tab.locator("input:checked").count() == 1
    assert tab.get_by_label("35-44 years old").is_checked()


TEXT_BOXES = """charts => charts.map(chart => [...chart.querySelectorAll("text")].map(text => {
    const {x, y, width, height} = text.getBBox(), view = chart.viewBox.baseVal;
    return {text: text.textContent, left: x, right: x + width, top: y + 1, bottom: y + height - 1,
            inside: x >= 0 && y >= -1 && x + width <= view.width && y + height <= view.height + 1};
}))"""


@pytest.mark.parametrize(
    "changes",
    [
        {"start_level_max": 0},
        {"start_level_min": 10, "start_level_max": 10},
        {"approval_base": 0, "approval_step": 0.1, "approval_bias": 0, "high_level": 10},
        {"approval_base": 0, "approval_step": 0, "approval_bias": 0, "high_level": 1},
        {"crowd_min": 100, "crowd_max": 100, "crowd_share": 0.01},
        {"crowd_min": 999_999, "crowd_max": 999_999, "approval_base": 0.9, "approval_step": 0},
    ],
)
def test_no_label_of_a_chart_meets_another_or_leaves_the_chart(server, browser, changes):
    session = server.create_session("game_preview", 1, treatment="unfair", **changes)
    tab = open_tab(browser, PHONE)
    tab.goto(Visitor(session.link).submit().url)
    charts = tab.locator("svg.flow").evaluate_all(TEXT_BOXES)
    assert len(charts) == 4
    for labels in charts:
        assert [label["text"] for label in labels if not label["inside"]] == []
        for one, other in combinations(labels, 2):
            beside = one["right"] <= other["left"] or other["right"] <= one["left"]
            stacked = one["bottom"] <= other["top"] or other["bottom"] <= one["top"]
            assert beside or stacked, (one, other)
