"""A researcher edits questions and templates, before a study and in the middle of one."""

import pytest

from tests.support.browser import open_tab, press
from tests.support.shortlisting import EditedServer
from tests.support.visitor import Visitor

CHOICES = ['The "best" one', "Other <x>", "A & B"]
QUESTION = f"""
from otree.api import models

Player.pick = models.StringField(label="Which one?", choices={CHOICES!r})
Debrief.form_fields = ["withdrawn", "pick"]
"""


@pytest.fixture(scope="module")
def own_server(tmp_path_factory):
    server = EditedServer(tmp_path_factory.mktemp("edited"))
    with (server.folder / "debrief/__init__.py").open("a") as app:
        app.write(QUESTION)
    with server:
        yield server


def test_choices_with_quotes_or_markup_are_shown_and_stored_as_written(own_server, browser):
    session = own_server.create_session("study1", len(CHOICES), max_rounds=1)
    tab = open_tab(browser)
    for choice in CHOICES:
        tab.goto(Visitor(session.link).go_to("Debrief").url)
        tab.get_by_label("Yes, use my data").check()
        tab.get_by_label(choice).check()
        press(tab, "Continue")
    assert [row["debrief.1.player.pick"] for row in session.export()] == CHOICES


def test_each_person_has_the_wordings_that_they_saw(own_server):
    session = own_server.create_session("study2", 6, max_rounds=1)

    def wording_of(visitor):
        return session.row(visitor)["participant.wording"]

    def wording_after(*edits):
        own_server.stop()
        for name, old, new in edits:
            path = own_server.folder / name
            assert old in path.read_text("utf-8")
            path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
        own_server.start()
        return wording_of(Visitor(session.link))

    under_way, gone = Visitor(session.link).go_to("Round"), Visitor(session.link)
    first = wording_of(gone.submit(consented="False"))
    assert wording_of(under_way) == first != ""

    assert first == wording_after(
        ("survey/Fairness.html", "\n", "\n  "),
        ("debrief/__init__.py", "\nclass C(", "\n# A comment.\nclass C("),
    )
    second = wording_after(("survey/Fairness.html", "AI system", "algorithm"))
    assert wording_of(under_way.submit()) == f"{first}+{second}"
    assert wording_of(gone.open(gone.url)) == first
    third = wording_after(("debrief/__init__.py", "Which one?", "Which do you like?"))
    assert len({first, second, third}) == 3
