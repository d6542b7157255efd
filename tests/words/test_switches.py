"""Each page follows the switches of the person's own cell, and tells of no other."""

import json
import re

import pytest

from loanlab.experiments import design_of
from loanlab.project import session_config, start_project
from loanlab.recruiting import terms
from loanlab.recruiting.proofreading import wording_problems
from tests.support.browser import PHONE, check_usable, open_tab
from tests.support.visitor import Visitor
from tests.words.test_statements import visit, words

AI = re.compile(r"\bAI\b|artificial|algorithm", re.IGNORECASE)
ALL_ON = {"appeals": True, "beliefs": "paid", "explanation": "full", "max_rounds": 2}
ALWAYS_DENIED = {"approval_base": 0, "approval_step": 0, "approval_bias": 0}


def pages_of(visitor):
    """The source of each page to the end, by its name. Rounds are joined."""
    pages = {}
    while True:
        pages[visitor.page] = pages.get(visitor.page, "") + visitor.html
        if visitor.page == "Payment":
            return pages
        before = visitor.url
        assert visitor.submit().url != before, visitor.page


def replace_in(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


def before_debrief(pages):
    return {name: html for name, html in pages.items() if name not in ("Debrief", "Payment")}


@pytest.mark.parametrize("charts", ["all", "own_group"])
def test_no_page_of_a_human_cell_says_ai_before_the_debrief(server, charts):
    pages = pages_of(visit(server, decider="human", charts=charts, **ALL_ON, **ALWAYS_DENIED))
    assert "Appeal" in pages
    assert [name for name, html in before_debrief(pages).items() if AI.search(html)] == []
    assert "The bank’s loan officer is fair." in pages["Fairness"]


def test_where_the_decider_varies_consent_names_none_and_the_debrief_corrects_each(server):
    factors = json.dumps({"decider": ["ai", "human", "ai_with_review"]})
    session = server.create_session("study3", 3, factors=factors, max_rounds=1, seed=3)
    corrections = {
        "ai": "We told some people that a loan officer",
        "human": "We told you that a loan officer decided",
        "ai_with_review": "We told you that a loan officer checked",
    }
    for _ in range(3):
        visitor = Visitor(session.link)
        pages = pages_of(visitor)
        decider = session.row(visitor)["participant.decider"]
        assert not AI.search(pages["Consent"]) and "officer" not in pages["Consent"]
        for name in ("Profile", "Instructions", "ChartGuide", "Closing", "Fairness", "Comment"):
            assert ("officer" in pages[name]) == (decider != "ai"), name
        assert any(map(AI.search, before_debrief(pages).values())) == (decider != "human")
        assert corrections[decider] in words(pages["Debrief"])


def test_nor_does_the_platforms_listing_name_a_decider_that_varies():
    for name, says_ai in {"study1": True, "human_or_ai": False}.items():
        config = session_config(name)
        listing = terms.in_listing(config, terms.TITLE), terms.description(config)
        assert [bool(AI.search(text)) for text in listing] == [says_ai] * 2


def test_an_edited_sentence_that_would_say_ai_to_a_human_cell_stops_the_launch(tmp_path):
    start_project(tmp_path)
    design = design_of(session_config("human_or_ai"))
    assert list(wording_problems(design, tmp_path)) == []
    replace_in(tmp_path / "_templates/loanlab/result.html", "AI denied", "AI refused")
    replace_in(tmp_path / "consent/text.html", "Researchers at", "Scientists at")
    [problem] = wording_problems(design, tmp_path)
    assert "result.html, line 4 (decider=human): The AI refused your loan" in problem
    assert "text.html, line 1 (decider=varies): Scientists at" in problem
    assert list(wording_problems(design_of(session_config("study1")), tmp_path)) == []


def test_a_cell_with_a_switch_off_hears_nothing_of_it_until_the_debrief(server):
    factors = {"appeals": [False, True], "beliefs": ["none", "paid"]}
    session = server.create_session(
        "study3", 4, factors=json.dumps(factors), max_rounds=1, seed=3, **ALWAYS_DENIED
    )
    cells = set()
    for _ in range(4):
        visitor = Visitor(session.link)
        pages, row = pages_of(visitor), session.row(visitor)
        appeals, is_paid = row["participant.appeals"] == "1", row["participant.beliefs"] == "paid"
        cells.add((appeals, is_paid))
        for word, is_on in {"appeal": appeals, "prize": is_paid, "estimate": is_paid}.items():
            assert word not in pages["Consent"]
            assert (word in "".join(before_debrief(pages).values()).lower()) == is_on, word
        assert ("quiz_appeal" in pages["Quiz"], "quiz_belief" in pages["Quiz"]) == (
            appeals,
            is_paid,
        )
        assert "each appeal was a random draw" in words(pages["Debrief"])
        assert ("includes the prize of $0.50, whatever" in pages["Payment"]) == is_paid
    assert len(cells) > 1


def test_without_charts_the_tutorial_has_five_pages_and_the_quiz_three_questions(server):
    pages = pages_of(visit(server, charts="none", max_rounds=1))
    assert [name for name, html in pages.items() if "chart" in html.lower()] == []
    assert re.findall(r"Tutorial · (\d) of 5", "".join(pages.values())) == list("12345")
    assert pages["Quiz"].count("<fieldset") == 3


def test_own_group_charts_hold_nothing_of_the_other_group_and_answer_the_quiz(server):
    for own, other in (("female", "male"), ("male", "female")):
        session = server.create_session("study3", 1, charts="own_group", max_rounds=1)
        visitor = Visitor(session.link).go_to("Persona").submit(gender=own)
        pages, row = pages_of(visitor), session.row(visitor)
        for name in ("ChartGuide", "Quiz", "Closing"):
            assert not re.search(rf"\b{other}\b", pages[name], re.IGNORECASE), name
        assert "70% (1568)" in pages["Quiz"] and "52% (286)" in pages["Quiz"]
        side = f"loan_game.1.player.{'a' if own == 'male' else 'b'}_"
        size = sum(
            int(n) for key, n in row.items() if key.startswith((side + "high", side + "low"))
        )
        assert f"the {size:,} applicants in your group" in pages["Closing"]


@pytest.mark.parametrize(("belief", "chance", "prize"), [(0, "100%", 0.5), (100, "0%", 0)])
def test_the_last_page_tells_the_prizes_draw_and_adds_it_up(server, belief, chance, prize):
    visitor = visit(server, beliefs="paid", max_rounds=1, **ALWAYS_DENIED).go_to("Round")
    text = words(visitor.submit(belief=belief).go_to("Payment").html)
    assert f"Bonus${2.2 + prize:.2f}" in text
    assert "550 coins. At $2.00 for every 500 coins, that makes a bonus of $2.20" in text
    assert f"estimate was {belief}%. That application was denied" in text
    assert f"chance of winning was {chance}. You {'won' if prize else 'did not win'}" in text


@pytest.mark.parametrize("explanation", ["score", "counterfactual", "full"])
def test_an_explanation_beside_an_appeals_result_says_which_decision_it_is_about(
    server, explanation
):
    changes = ALL_ON | ALWAYS_DENIED | {"explanation": explanation, "appeal_chance": 1}
    visitor = visit(server, "game_preview", **changes).go_to("Appeal")
    assert 'class="reason"' in visitor.html and "About the first decision" not in visitor.html
    assert re.search("(?s)Your appeal succeeded.*About the first decision", visitor.submit().html)


def test_only_the_debrief_tells_of_a_learning_bank_and_it_claims_no_fixed_bias(server):
    pages = pages_of(visit(server, lender="learning", approval_bias=0, max_rounds=1))
    assert [name for name, html in pages.items() if "earlier participants" in html] == ["Debrief"]
    text = words(pages["Debrief"])
    assert "treated both groups alike" not in text
    assert "chances that we set in advance" not in text
    biased = words(visit(server, "learning_bank", max_rounds=1).go_to("Debrief").html)
    assert "The unfair version starts with a better chance" in biased


def test_enter_in_the_belief_box_chooses_nothing_and_stopping_needs_no_belief(server, browser):
    visitor = visit(server, **ALL_ON, **ALWAYS_DENIED).go_to("Round").submit().submit()
    tab = open_tab(browser, PHONE)
    tab.goto(visitor.url)
    check_usable(tab)
    posts = []
    tab.on("request", lambda sent: sent.method == "POST" and posts.append(sent.post_data))
    tab.fill("#belief", "40")
    tab.press("#belief", "Enter")
    tab.fill("#belief", "")
    tab.get_by_text("Stop applying").click()
    with tab.expect_navigation():
        tab.get_by_role("button", name="Yes, stop").click()
    assert ["action=stop" in sent for sent in posts] == [True]
    assert "You have stopped applying" in tab.content()
