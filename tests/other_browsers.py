"""One participant finishes in Firefox and one in WebKit: `pytest tests/other_browsers.py`.

The default run leaves this out. It needs Firefox, geckodriver, WebKitGTK's WebKitWebDriver and a
display, such as that of `xvfb-run`.
"""

import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.expected_conditions import url_changes
from selenium.webdriver.support.ui import Select, WebDriverWait

from tests.support.referee import check_bonus, check_game, rounds_of
from tests.support.visitor import ANSWERS, page_name

ONWARD = "form button:not([type=button])"


def program(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    assert path, f"{names[0]} is not on PATH"
    return path


def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox", "firefox-esr")
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


def webkit():
    service = webdriver.WebKitGTKService(program("WebKitWebDriver"))
    return webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service)


class Participant:
    def __init__(self, driver):
        self.driver = driver

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def wait_until(self, condition):
        WebDriverWait(self.driver, 30, poll_frequency=0.1).until(condition)

    def wait_for_page(self):
        is_ready = """return document.readyState == "complete" && !document.body.inert &&
            getComputedStyle(document.querySelector(".click-guard")).visibility == "hidden" """
        self.wait_until(lambda driver: driver.execute_script(is_ready))

    def click(self, element):
        self.wait_for_page()
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()

    def answer(self):
        for name, value in ANSWERS.get(page_name(self.driver.current_url), {}).items():
            for box in self.all(f"[type=text][name={name}], textarea[name={name}]"):
                box.send_keys(value)
            for menu in self.all(f"select[name={name}]"):
                Select(menu).select_by_value(value)
            for option in self.all(f'[type=radio][name={name}][value="{value}"]'):
                self.click(option)

    def send(self, button=ONWARD):
        before = self.driver.current_url
        self.click(self.all(button)[0])
        self.wait_until(url_changes(before))
        self.wait_for_page()

    def go_to(self, page):
        while page_name(self.driver.current_url) != page:
            self.answer()
            self.send()


@pytest.mark.parametrize("start", [firefox, webkit])
def test_a_participant_finishes_with_a_back_and_a_reload_on_the_way(server, start):
    session = server.create_session("study1", 1)
    with start() as driver:
        person = Participant(driver)
        driver.get(session.link)
        person.go_to("Round")
        person.send("[value=apply]")
        person.send("[value=improve]")
        third_round = driver.current_url
        driver.back()
        person.wait_until(lambda driver: driver.current_url == third_round)
        person.click(person.all(".stop summary")[0])
        person.send("[value=stop]")
        person.go_to("Comment")
        person.answer()
        driver.refresh()
        person.send()
        person.go_to("Payment")
        last_page = person.all("main")[0].text
        assert driver.execute_script("return localStorage.length") == 0

    [row] = session.export()
    assert [played["action"] for played in rounds_of(row)] == ["apply", "improve", "stop"]
    check_bonus(row, check_game(row))
    assert row["participant.completion_code"] in last_page
    assert row["survey.1.player.fairness_comment"] == ANSWERS["Comment"]["fairness_comment"]
    assert row["participant.automated_browser"] == "1"
    assert row["participant.forms_without_input"] == "0"
