"""Tabs in real Chromium that record whatever a page should never do."""

import os
import shutil
from urllib.parse import urlsplit

from axe_playwright_python.sync_playwright import Axe

DESKTOP = {"width": 1280, "height": 800}
PHONE = {"width": 360, "height": 740}
NO_CLICK_GUARD = """{
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(".click-guard { display: none }");
    document.adoptedStyleSheets = [sheet];
}"""


def chromium_path():
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


def open_tab(browser, viewport=DESKTOP, guard=False, **options):
    """A fresh browser profile. `tab.problems` lists errors, and requests for other hosts.

    Without `guard`, pages take clicks at once, which saves a test half a second on each.
    """
    context = browser.new_context(viewport=viewport, **options)
    if not guard:
        context.add_init_script(NO_CLICK_GUARD)
    tab = context.new_page()
    tab.problems = []

    def refuse(route):
        tab.problems.append(f"asked for {route.request.url}")
        route.abort()

    context.route(lambda url: urlsplit(url).hostname != "127.0.0.1", refuse)
    tab.on("pageerror", lambda error: tab.problems.append(str(error)))
    tab.on("console", lambda line: line.type == "error" and tab.problems.append(line.text))
    return tab


def check_usable(tab):
    """No serious axe-core finding, and no sideways scrolling."""
    findings = Axe().run(tab).response["violations"]
    serious = [found for found in findings if found["impact"] in ("serious", "critical")]
    assert [(found["id"], found["nodes"][0]["html"]) for found in serious] == [], tab.url
    overflow = tab.evaluate("document.documentElement.scrollWidth - innerWidth")
    assert overflow <= 0, tab.url


def answer_with(tab, answers):
    """Give those of the answers that the open page asks for."""
    for name, value in answers.items():
        for box in tab.locator(f"[type=text][name={name}], textarea[name={name}]").all():
            box.press_sequentially(value)
        for menu in tab.locator(f"select[name={name}]").all():
            menu.select_option(value)
        for option in tab.locator(f'[type=radio][name={name}][value="{value}"]').all():
            option.check()


def press(tab, name):
    """Press a button that leads to another page."""
    with tab.expect_navigation():
        tab.get_by_role("button", name=name).click()
