"""The German that we ship is whole and fits, and a study that lacks words is not launched."""

import json
from pathlib import Path

import pytest

from loanlab.core.catalogues import OURS, forms, read_catalogue
from loanlab.core.extraction import extend_catalogue, sentences_of, untranslated
from loanlab.experiments import design_of
from loanlab.project import session_config
from loanlab.recruiting import terms
from loanlab.recruiting.launch import is_refused, launch_problems
from tests.support.browser import PHONE, check_usable, open_tab
from tests.support.visitor import Visitor
from tests.words.test_layout import CROSSING_LABELS
from tests.words.test_statements import visit, words
from tests.words.test_switches import ALL_ON, before_debrief, pages_of

ROOT = Path(__file__).parents[2]
GERMAN = {"language": "de", "country": "DE", "currency": "EUR"}
READY = {"institution": "U", "contact": "a@b.example", "protocol": "1"}
EXAMPLES = ("explanations", "appeals", "human_or_ai", "shortlisting")
MISPLACED_CHART_TEXT = """() => [...document.querySelectorAll('.flow')].flatMap(chart => {
  const texts = [...chart.querySelectorAll('text')], box = text => text.getBBox();
  const meet = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && Math.abs(a.y - b.y) < 13;
  return texts.filter(text => {
    const own = box(text), frame = box(text.closest('.box')?.firstChild ?? chart);
    return own.x < frame.x || own.x + own.width > frame.x + frame.width
      || texts.some(other => other !== text && meet(own, box(other)));
  }).map(text => text.textContent);
})"""


def own_scale(item, **more):
    return {"scales": json.dumps({"trusting": {"items": [item], "points": 7, **more}})}


@pytest.mark.parametrize("name", EXAMPLES)
def test_german_lacks_no_sentence(name):
    design = design_of(session_config(name, {"language": "de"}))  # the US is asked the most
    assert [str(sentence) for sentence in untranslated(design, ROOT)] == []


def test_a_question_that_is_not_asked_needs_no_translation():
    for country, is_needed in {"US": True, "FR": False}.items():
        design = design_of(session_config("study1", {"language": "fr", "country": country}))
        assert any(each.text == "Wyoming" for each in untranslated(design, ROOT)) == is_needed


def test_our_catalogues_hold_no_sentence_that_is_gone():
    configs = [*map(session_config, EXAMPLES), session_config("study1", own_scale("1"))]
    shown = {forms(s.text)[0] for config in configs for s in sentences_of(design_of(config), ROOT)}
    for path in OURS.glob("*.po"):
        assert {forms(entry.id)[0] for entry in read_catalogue(path) if entry.id} - shown == set()


@pytest.mark.parametrize("pay", [{"platform": "prolific"}, {"participation_fee": 0}])
def test_a_paid_session_is_refused_with_each_untranslated_sentence(server, pay):
    """The second is a plain link that pays only a bonus."""
    changes = READY | own_scale("I trust this bank.") | {"language": "de"} | pay
    refusal = server.request_session("study1", **changes)
    assert not refusal.ok
    assert "Translate these sentences (1)" in refusal.text
    assert "settings.py: I trust this bank." in refusal.text


def test_an_unpaid_session_may_lack_words():
    unpaid = {"language": "fr", "participation_fee": 0}
    assert not is_refused(session_config("shortlisting", unpaid))
    assert is_refused(session_config("shortlisting", unpaid | {"participation_fee": 1}))


def test_a_scale_written_in_german_needs_a_translation_only_for_other_languages():
    changes = READY | own_scale("Ich vertraue dieser Bank.", language="de")
    assert launch_problems(session_config("study1", changes | {"language": "de"})) == []
    [problem] = launch_problems(session_config("study1", changes))
    assert "Ich vertraue dieser Bank." in problem


def test_the_listing_is_german_with_its_amounts():
    listing = terms.description(session_config("study1", GERMAN))
    assert "wird mit 2,00\xa0€ vergütet" in listing


def test_german_stores_what_english_does_and_a_human_cell_names_no_ki(server):
    rows = []
    for language in ("en", "de"):
        changes = GERMAN | ALL_ON | {"language": language, "decider": "human", "seed": 4}
        session = server.create_session("study1", 1, **changes)
        pages = pages_of(visitor := Visitor(session.link))
        row = session.row(visitor)
        stored = (key for key in row if key.startswith(("tutorial", "loan_game", "survey")))
        rows.append({key: row[key] for key in stored if not key.endswith("seconds")})
    assert rows[0] == rows[1]
    assert [name for name, html in before_debrief(pages).items() if "KI" in html] == []
    assert "2,00 € je 500 Münzen" in words(pages["Payment"])
    assert [name for name, html in pages.items() if "$" in html] == []


def test_an_error_that_quotes_a_number_is_german(server):
    visitor = visit(server, "game_preview", beliefs="unpaid", **GERMAN)
    assert "zwischen 0 und 100" in visitor.submit(belief=150).html


def test_translate_lists_our_german_for_rewording(tmp_path):
    path = tmp_path / "_locale/de.po"
    extend_catalogue(path, sentences_of(design_of(session_config("study1", GERMAN)), ROOT))
    entries = {forms(entry.id)[0]: forms(entry.string) for entry in read_catalogue(path)}
    assert entries["How the game works"] == ("So funktioniert das Spiel",)
    assert entries["{count} coin"] == ("{count} Münze", "{count} Münzen")


def test_an_error_page_is_in_the_language_of_the_person_who_meets_it(server):
    for changes, title in (
        (GERMAN, "Dieser Link führt ins Leere"),
        ({}, "This link leads nowhere"),
    ):
        visitor = visit(server, **changes)
        assert title in visitor.client.get(f"{visitor.url}/more", timeout=60).text


def test_german_pages_fit_a_phone_and_no_chart_label_is_cut_or_collides(server, browser):
    crowd = {"crowd_min": 90_000, "crowd_max": 90_000}
    visitor = visit(server, **GERMAN, **ALL_ON, **crowd)
    tab = open_tab(browser, PHONE)
    for page in ("Instructions", "ChartGuide", "Closing", "Attitudes"):
        tab.goto(visitor.go_to(page).url)
        check_usable(tab)
        assert tab.evaluate(MISPLACED_CHART_TEXT) == [], page
        assert tab.evaluate(CROSSING_LABELS) == [], page
