"""A participant who goes through the loan study over plain HTTP."""

from urllib.parse import urlsplit

import requests

from loanlab.loan import survey
from loanlab.loan.condition import Condition
from loanlab.loan.quiz import quiz_questions

_ALL_ON = Condition.from_config({"appeals": True, "beliefs": "paid", "start_coins": 700})
_LONGEST_QUIZ = quiz_questions([_ALL_ON])
ANSWERS = {
    "Consent": {"consented": "True"},
    "Persona": {"nickname": "Sam", "avatar": "owl", "gender": "female"},
    "Quiz": {asked.name: asked.answer for asked in _LONGEST_QUIZ},
    "Round": {"action": "apply", "belief": "70"},
    "Appeal": {"appealed": "True"},
    "Permission": {"sensitive_consent": "True"},
    "AboutYou": {asked.name: next(iter(asked.options)) for asked in survey.DEMOGRAPHICS},
    "Attitudes": {item.name: 4 for scale in survey.SCALES for item in scale.items}
    | {"attention_check": survey.ATTENTION_ANSWER},
    "Fairness": {item.name: 3 for item in survey.FAIRNESS.items},
    "Comment": {"fairness_comment": "My score seemed to decide most of it."},
    "Debrief": {"withdrawn": 0},
}


def page_name(url):
    return urlsplit(url).path.split("/")[-2]


def begin(client, response):
    """What follows the welcome page, if the response is that page."""
    return client.post(response.url, timeout=60) if 'id="begin"' in response.text else response


def enter(tab, link):
    """Open a link in a browser's tab, and press Begin if it asks."""
    tab.goto(link)
    if tab.locator("#begin").count():
        with tab.expect_navigation():
            tab.click("#begin button")


class Visitor:
    def __init__(self, link):
        self.client = requests.Session()
        self.open(link)

    def open(self, url):
        """Open a link, and press Begin if it asks."""
        response = self.client.get(url, timeout=60)
        return self._arrive(begin(self.client, response))

    def post(self, url, **fields):
        return self._arrive(self.client.post(url, fields, timeout=60))

    def submit(self, **changes):
        """Send valid answers to the open page, but for `changes`."""
        answers = ANSWERS.get(self.page, {})
        asked = {name: at for name, at in answers.items() if f'name="{name}"' in self.html}
        return self.post(self.url, **(asked if self.page == "Round" else answers) | changes)

    def go_to(self, page):
        while self.page != page:
            before = self.url
            assert self.submit().url != before, f"stuck on {self.page}"
        return self

    @property
    def page(self):
        return page_name(self.url)

    @property
    def code(self):
        return urlsplit(self.url).path.split("/")[2]

    def _arrive(self, response):
        assert response.status_code == 200, (response.status_code, response.text[:500])
        self.url, self.html = response.url, response.text
        return self
