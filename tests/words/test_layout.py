"""Layouts at the sizes where they once failed, in Chromium."""

import json

import pytest

from tests.support.browser import check_usable, open_tab
from tests.support.visitor import Visitor

CROSSING_LABELS = """() => [...document.querySelectorAll('.rating .option')].filter(option => {
  const box = option.getBoundingClientRect(), text = document.createRange();
  const words = [...option.childNodes].findLast(node => node.nodeType == 3 && node.data.trim());
  text.selectNode(words);
  const lines = [...text.getClientRects()].filter(line => line.width > 4);
  return lines.length > words.data.trim().split(' ').length  // a word is broken
    || lines.some(line => line.left < box.left || line.right > box.right) || box.width < 24;
}).map(option => option.textContent)"""
SMALLEST_CHART_TEXT = """() => Math.min(...[...document.querySelectorAll('.flow text')].map(
  text => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a))"""
IS_IN_SIGHT = """element => {
  const box = element.getBoundingClientRect();
  const found = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
  const around = element.closest('.chart') ?? element;
  return box.top >= 0 && box.bottom <= innerHeight + 1 && around.contains(found);
}"""


def show(browser, visitor, width, height=640):
    tab = open_tab(browser, {"width": width, "height": height})
    tab.goto(visitor.url)
    return tab


def test_charts_stay_legible_and_a_long_nickname_fits_at_every_width(server, browser):
    visitor = Visitor(server.create_session("study1", 1).link).go_to("Persona")
    tab = show(browser, visitor.submit(nickname="W" * 24).go_to("Round").submit(), 320)
    for width in (320, 360, 641, 670, 700, 961, 1024, 1280):
        tab.set_viewport_size({"width": width, "height": 640})
        assert tab.evaluate(SMALLEST_CHART_TEXT) >= 10, width
        assert tab.evaluate("document.documentElement.scrollWidth") <= width


def test_ratings_of_2_to_11_points_keep_to_their_boxes(server, browser):
    scales = {f"s{n}": {"items": [f"{n} points"], "points": n} for n in range(2, 12)}
    session = server.create_session("study1", 1, max_rounds=1, scales=json.dumps(scales))
    tab = show(browser, Visitor(session.link).go_to("Scales"), 320)
    check_usable(tab)
    for width in (320, 360, 560, 700, 1280):
        tab.set_viewport_size({"width": width, "height": 640})
        assert tab.evaluate(CROSSING_LABELS) == [], width


@pytest.mark.parametrize("page", ["Profile", "ChartGuide"])
def test_each_tip_is_in_sight_with_what_it_points_at_and_the_keyboard_goes_on(
    server, browser, page
):
    tab = show(browser, Visitor(server.create_session("study1", 1).link).go_to(page), 360)
    tab.locator(".click-guard").wait_for(state="hidden")
    onward = tab.get_by_role("button", name="Next tip")
    onward.focus()
    while onward.get_attribute("aria-disabled") == "false":
        tab.keyboard.press("Enter")
        assert tab.locator(".pointed-at").first.evaluate(IS_IN_SIGHT)
        assert tab.locator(".tour h2:visible").evaluate(IS_IN_SIGHT)
    tab.keyboard.press("Tab")
    assert tab.evaluate("document.activeElement.textContent") == "Continue"
    assert tab.problems == []


def test_after_a_failed_quiz_the_hint_is_on_the_first_screen(server, browser):
    visitor = Visitor(server.create_session("study1", 1).link).go_to("Quiz")
    tab = show(browser, visitor.submit(quiz_closeup="a"), 360)
    tab.locator(".click-guard").wait_for(state="hidden")
    assert tab.get_by_text("follow the band from").first.evaluate(IS_IN_SIGHT)
    tab.get_by_role("link", name="Question 5").click()
    assert tab.get_by_text("5. What share").evaluate(IS_IN_SIGHT)
