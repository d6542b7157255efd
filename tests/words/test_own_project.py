"""A project with its own words: a language, a reworded sentence, a factor and awkward choices."""

import json
import re
import subprocess
import sys
from html import unescape

import pytest
import requests
from babel.messages.pofile import write_po

from loanlab.core.catalogues import forms, read_catalogue
from loanlab.core.extraction import extend_catalogue, sentences_of
from loanlab.experiments import design_of
from loanlab.project import session_config, start_project
from tests.support.server import Server
from tests.support.visitor import Visitor
from tests.words.test_switches import pages_of, replace_in

CHOICES = ['Say "no"', "Other <x>"]
SCALES = {"reliance": {"items": ["I would rely on it."], "points": 7}}
SETTINGS = f"""
SESSION_CONFIG_DEFAULTS |= {{"contact": "42@7", "institution": "42", "protocol": "42"}}
SESSION_CONFIGS += [
    loan("toned", "Toned", factors={{"tone": ["plain", "warm"]}}, max_rounds=1),
    loan("switched", "Switched", factors={{"decider": ["ai", "human", "ai_with_review"]}},
         appeals=True, beliefs="paid", max_rounds=2,
         approval_base=0.01, approval_step=0.001, approval_bias=0.01),
    loan("scaled", "Scaled", scales={SCALES}, max_rounds=2, max_quiz_attempts=3),
]
"""
REWORDED = """
msgctxt "tone=warm"
msgid "How the game works"
msgstr "Welcome, friend"
"""
MISTAKES = {
    "nickname": "7" * 99,
    "quiz_denial": "a",
    "age": "7",
    "reliance_1": "",
    "fairness_comment": "7" * 10_001,
}
_NOT_WORDS = r"\{\{.*?\}\}|\{\w+\}|<[^>]*>"


def pseudo(text):
    """Every letter that people read becomes ж, so that any Latin letter left is untranslated."""
    text = re.sub(r"(?<=count\()[^)]*", lambda found: re.sub("[a-z]", "ж", found[0]), text)
    return re.sub(rf"({_NOT_WORDS})|[A-Za-z]", lambda found: found[1] or "ж", text)


@pytest.fixture(scope="module")
def own_server(tmp_path_factory):
    project = tmp_path_factory.mktemp("own_words") / "project"
    start_project(project)
    with (project / "settings.py").open("a", encoding="utf-8") as settings:
        settings.write(SETTINGS)
    command = [sys.executable, "-m", "loanlab", "translate", "switched", "ru"]
    subprocess.run(command, cwd=project, check=True, capture_output=True)
    abroad = session_config("study1", {"country": "DE", "scales": json.dumps(SCALES)})
    for config in (abroad, session_config("shortlisting")):
        extend_catalogue(project / "_locale/ru.po", sentences_of(design_of(config), project))
    catalogue = read_catalogue(project / "_locale/ru.po")
    for entry in filter(lambda entry: entry.id, catalogue):
        text = pseudo(forms(entry.id)[-1])
        entry.string = (text,) * 3 if entry.pluralizable else text
    with (project / "_locale/ru.po").open("wb") as file:
        write_po(file, catalogue)
    (project / "_locale/en.po").write_text(REWORDED, "utf-8")

    printed = "{{ if tone }}<p>{{ tone }}: {{ applicant.nickname }}</p>{{ endif }}<div class"
    replace_in(project / "tutorial/Instructions.html", "<div class", printed)
    choices = f"def party_choices(player):\n    return {CHOICES} if player.session.config['name'] == 'toned' else ['Democrat']\n\n\nclass AboutYou"  # noqa: E501
    replace_in(project / "survey/__init__.py", "class AboutYou", choices)
    with Server(project) as running:
        yield running


def latin_words(html):
    spoken = re.findall(r'(?:aria-label|data-waiting)="([^"]*)"', html)
    shown = re.sub(
        r'(?s)<(script|style|bdi)\b.*?</\1>|class="code">\w+|<[^<>]*?(?=>|class="code")', " ", html
    )
    return re.findall("[A-Za-z]+", unescape(" ".join([shown, *spoken])))


def test_no_page_of_the_loan_study_has_an_untranslated_word(own_server):
    for config in ("scaled", "study3"):
        session = own_server.create_session(config, 1, language="ru")
        assert latin_words(requests.get(session.link, timeout=60).text) == []
        visitor = Visitor(session.link)
        assert '<html lang="ru">' in visitor.html
        while visitor.page != "Payment":
            assert latin_words(visitor.html) == [], visitor.page
            if visitor.page in ("Persona", "Quiz", "AboutYou", "Scales", "Comment"):
                visitor.submit(**MISTAKES)
                assert 'class="error' in visitor.html
                assert latin_words(visitor.html) == [], visitor.page
            before = visitor.url
            assert visitor.submit(reliance_1=1).url != before
        assert latin_words(visitor.html) == []
        assert latin_words(requests.post(session.link, timeout=60).text) == []  # full


@pytest.mark.parametrize(
    "changes",
    [
        {"explanation": "score", "charts": "own_group", "lender": "learning"},
        {"explanation": "counterfactual", "charts": "none", "beliefs": "unpaid"},
        {"explanation": "full", "country": "DE", "fixed_bonus": True},
    ],
)
def test_nor_with_each_switch_on_for_each_decider(own_server, changes):
    session = own_server.create_session("switched", 3, language="ru", seed=3, **changes)
    for _ in range(3):
        pages = pages_of(Visitor(session.link))
        assert "Appeal" in pages
        assert {name: found for name in pages if (found := latin_words(pages[name]))} == {}


def test_nor_on_the_way_out_of_those_who_decline_or_fail_and_withdraw(own_server):
    session = own_server.create_session("scaled", 2, language="ru", max_quiz_attempts=2)
    assert latin_words(Visitor(session.link).submit(consented="False").html) == []
    failed = Visitor(session.link).go_to("Quiz").submit(quiz_denial="a").submit(quiz_denial="c")
    assert (failed.page, latin_words(failed.html)) == ("Debrief", [])
    assert latin_words(failed.submit(withdrawn=1).html) == []


def test_nor_does_shortlisting_and_english_beside_it_is_untouched(own_server):
    english = Visitor(own_server.create_session("shortlisting", 1).link)
    visitor = Visitor(own_server.create_session("shortlisting", 1, language="ru").link)
    for _ in range(3):
        assert latin_words(visitor.html) == [], visitor.page
        assert "ж" not in english.html
        visitor.submit(), english.submit()


def test_a_factor_of_ones_own_is_read_by_its_key_and_rewords_a_sentence(own_server):
    session = own_server.create_session("toned", 6, seed=1)
    seen = set()
    for _ in range(6):
        visitor = Visitor(session.link).go_to("Persona").submit(nickname="<i>").submit()
        tone = session.row(visitor)["participant.tone"]
        assert f"<p>{tone}: &lt;i&gt;</p>" in visitor.html
        seen.add((tone, re.search("<h1>(.*)</h1>", visitor.html)[1]))
    assert seen == {("plain", "How the game works"), ("warm", "Welcome, friend")}


def test_a_choice_with_a_quote_or_a_tag_is_shown_and_stored(own_server):
    session = own_server.create_session("toned", 1)
    visitor = Visitor(session.link).go_to("AboutYou")
    options = re.findall(r'name="party" value="([^"]*)"[^>]*> ([^<]*)</label>', visitor.html)
    assert [(unescape(value), unescape(label)) for value, label in options] == [
        (choice, choice) for choice in CHOICES
    ]
    assert session.row(visitor.submit(party=CHOICES[0]))["survey.1.player.party"] == CHOICES[0]


def test_a_link_that_leads_nowhere_names_the_contact(own_server):
    assert "contact 42@7" in requests.get(f"{own_server.url}/join/nothing", timeout=60).text
