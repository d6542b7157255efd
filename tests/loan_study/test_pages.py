"""What the server does with refreshes, second tabs, forged forms and awkward text."""

import re
from html import escape

import pytest

from tests.support.referee import check_bonus, check_game, rounds_of
from tests.support.visitor import ANSWERS, Visitor


def draws(row):
    return [played | {"decision_seconds": None} for played in rounds_of(row)]


def words(visitor):
    return " ".join(re.sub(r"<[^>]*>", "", visitor.html).split())


def test_the_same_seed_gives_the_same_draws_and_no_seed_a_new_one(server):
    sessions = [
        server.create_session("game_preview", 1, **seed)
        for seed in ({"seed": 0}, {"seed": "0"}, {}, {})
    ]
    rows = [session.row(Visitor(session.link).go_to("Closing")) for session in sessions]
    assert draws(rows[0]) == draws(rows[1]) != draws(rows[2])
    assert len({row["session.config.seed"] for row in rows}) == 3


def test_refreshing_or_repeating_a_round_changes_nothing(server):
    session = server.create_session("game_preview")
    visitor = Visitor(session.link).submit()
    round_2 = visitor.url
    shown = visitor.submit(action="improve").html
    stored = session.row(visitor)
    assert visitor.open(visitor.url).html == shown
    assert visitor.post(round_2, action="improve").html == shown
    assert "already answered" in visitor.post(round_2, action="stop").html
    assert Visitor(round_2).html == shown
    assert session.row(visitor) == stored


def test_the_charts_show_the_counts_that_are_stored(server):
    session = server.create_session("game_preview", start_level_min=4)
    visitor = Visitor(session.link).submit()
    (played,) = rounds_of(session.row(visitor))
    bands = [("high", "low"), ("above", "own", "below")]
    stored = [
        played[f"{side}_{band}_{decision}"]
        for chart in bands
        for side in "ab"
        for band in chart
        for decision in ("approved", "denied")
    ]
    assert re.findall(r">\d+% \((\d+)\)<", visitor.html) == stored
    side = "a" if session.row(visitor)["participant.applicant_group"] == "red" else "b"
    own = int(played[f"{side}_own_approved"]) + int(played[f"{side}_own_denied"])
    assert f"{own} peopleyour level" in words(visitor)
    assert f"all {int(played['crowd_size']):,} applicants" in visitor.html


@pytest.mark.parametrize(
    ("changes", "rounds_played", "action"),
    [
        ({}, 0, "stop"),
        ({}, 0, "improve"),
        ({}, 1, "approve"),
        ({}, 1, ""),
        ({"improvement": "none"}, 1, "improve"),
        ({"start_level_min": 10, "start_level_max": 10}, 1, "improve"),
    ],
)
def test_an_action_that_is_not_on_offer_is_refused(server, changes, rounds_played, action):
    session = server.create_session("game_preview", 1, **changes)
    visitor = Visitor(session.link)
    for _ in range(rounds_played):
        visitor.submit()
    assert 'role="alert"' in visitor.submit(action=action).html
    assert len(rounds_of(session.row(visitor))) == rounds_played


def test_extra_fields_in_a_form_are_ignored(server):
    session = server.create_session("game_preview")
    visitor = Visitor(session.link).submit(balance=9999, level=10, approved=True)
    assert rounds_of(session.row(visitor))[0]["balance"] in ("550", "650")


def test_an_answer_that_is_neither_yes_nor_no_is_not_consent(server):
    session = server.create_session("study1", 1)
    visitor = Visitor(session.link).submit(consented="maybe")
    assert 'role="alert"' in visitor.html
    assert session.row(visitor)["consent.1.player.consented"] == ""


def test_the_debrief_suggests_no_answer_about_withdrawing(server):
    visitor = Visitor(server.create_session("study1", 1, max_rounds=1).link).go_to("Debrief")
    assert "checked" not in visitor.html
    assert visitor.post(visitor.url).page == "Debrief"


def test_the_quiz_cannot_be_skipped(server):
    session = server.create_session("study1")
    visitor = Visitor(session.link).go_to("Quiz")
    quiz = visitor.url
    next_page = f"{server.url}/p/{visitor.code}/game/Round/{int(quiz.rpartition('/')[2]) + 1}"
    assert visitor.open(next_page).url == quiz
    assert visitor.post(next_page, action="apply").url == quiz
    for forged in ({}, {"timeout_happened": "1"}, {"back_button": "1"}, {"quiz_passed": "True"}):
        assert visitor.post(quiz, **forged).url == quiz
    assert visitor.submit(quiz_cost="z").url == quiz
    row = session.row(visitor)
    assert (row["participant.treatment"], row["tutorial.1.player.quiz_attempts"]) == ("", "")


def test_sending_the_same_wrong_answers_again_uses_no_attempt(server):
    visitor = Visitor(server.create_session("study1", max_quiz_attempts=2).link).go_to("Quiz")
    for _ in range(3):
        assert "This is your last attempt" in visitor.submit(quiz_denial="a").html
    assert "You pay for every application" in visitor.open(visitor.url).html
    assert visitor.submit().page == "Round"


def test_endless_guessing_is_counted_and_still_fits_its_field(server):
    session = server.create_session("study1", 1)
    visitor = Visitor(session.link).go_to("Quiz")
    for attempt in range(102):
        visitor.submit(quiz_denial="ac"[attempt % 2])
    row = session.row(visitor.submit())
    assert row["tutorial.1.player.quiz_attempts"] == "103"
    assert row["tutorial.1.player.quiz_mistakes"].split("|") == ["quiz_denial"] * 100


def test_the_admins_advance_button_invents_no_answer_and_takes_no_place(server):
    session = server.create_session("study1", 3)
    visitor = Visitor(session.link)
    admin = server.admin()
    monitor = admin.get(f"{server.url}/SessionMonitor/{session.code}").text
    token = re.search(r'name="csrftoken" value="(.*?)"', monitor)[1]
    for whom in ({"selected_participant": visitor.code}, {"advancemode": "all"}):
        form = whom | {"csrftoken": token}
        assert admin.post(f"{server.url}/AdvanceSession/{session.code}", form).text == "ok"
    assert session.row(visitor)["consent.1.player.consented"] == ""
    assert [row["participant.visited"] for row in session.export()] == ["1", "0", "0"]


def test_no_page_before_the_debrief_gives_away_the_arm_a_chance_or_the_seed(server):
    session = server.create_session("study2", seed=98765432109, approval_base=0.1234)
    visitor = Visitor(session.link)
    while visitor.page != "AboutYou":
        assert not re.search(r"98765432109|1234\b%|0\.1234|fair|advantaged|easy|hard", visitor.html)
        visitor.submit()


def test_leaving_stores_no_choice_and_earns_no_bonus(server):
    session = server.create_session("study1")
    row = session.row(Visitor(session.link).go_to("Round").submit())
    assert [played["action"] for played in rounds_of(row)] == ["apply"]
    assert (row["participant.ending"], float(row["participant.payoff"])) == ("", 0)


def test_the_bonus_is_set_by_the_survey_and_shown_on_the_payments_page(server):
    session = server.create_session("study1", 1)
    visitor = Visitor(session.link).go_to("Round").submit().submit(action="improve")
    row = session.row(visitor.submit(action="stop").go_to("Debrief"))
    check_bonus(row, check_game(row))
    bonus = f"${float(row['participant.payoff']):.2f}"
    assert bonus in server.admin().get(f"{server.url}/SessionPayments/{session.code}").text
    assert bonus in visitor.go_to("Payment").html
    assert visitor.submit().page == "Payment"


def test_the_pages_tell_the_sessions_own_numbers(server):
    changes = {"improvement_cost": 1, "application_cost": 30, "approval_reward": 75}
    changes |= {"max_rounds": 4, "high_level": 4, "bonus_dollars": 0.004, "bonus_coins": 1}
    visitor = Visitor(server.create_session("study1", 1, **changes).link)
    assert "$0.004 for every 1 coin that" in words(visitor)
    assert "highest possible bonus is $3.12" in words(visitor)
    rules = ("costs 30 coins", "receive 75 coins", "pay 1 coin before", "up to 4 rounds")
    for page in ("Instructions", "Quiz"):
        text = words(visitor.go_to(page))
        assert [rule for rule in rules if rule not in text] == []
        assert "the better the chance of a loan. A score of 500 or more counts as high" in text
    text = words(visitor.go_to("Round").submit())
    assert [part for part in ("Pay 1 coin to", "Round 2 of 4", "500+") if part not in text] == []


def test_no_page_claims_an_effect_of_score_or_group_that_the_session_lacks(server):
    session = server.create_session("study1", 1, max_rounds=1, approval_step=0, approval_bias=0)
    visitor = Visitor(session.link)
    while visitor.page != "Payment":
        assert not re.search("better (the )?chance", words(visitor))
        visitor.submit()


@pytest.mark.parametrize(("improvement", "is_told"), [("constant", True), ("none", False)])
def test_someone_at_the_top_level_is_told_why_they_cannot_improve(server, improvement, is_told):
    top = {"start_level_min": 10, "start_level_max": 10, "improvement": improvement}
    visitor = Visitor(server.create_session("game_preview", 1, **top).link).submit()
    assert ("nothing left to improve" in visitor.html) == is_told


def test_a_shorter_game_closes_after_its_last_round(server):
    session = server.create_session("study1", max_rounds=2)
    visitor = Visitor(session.link).go_to("Closing")
    assert visitor.html.count('class="flow"') == 4
    assert len(rounds_of(session.row(visitor.go_to("AboutYou")))) == 2


@pytest.mark.parametrize(
    ("gender", "outside"), [("female", "0"), ("other", "1"), ("undisclosed", "1")]
)
def test_someone_outside_study_3s_groups_is_told_marked_and_paid_in_full(server, gender, outside):
    session = server.create_session("study3", max_rounds=1, bonus_dollars=5.0)
    visitor = Visitor(session.link).go_to("Persona").submit(gender=gender)
    assert ("we picked one at random" in visitor.html) == (outside == "1")
    assert 'name="gender"' not in visitor.go_to("AboutYou").html
    row = session.row(visitor.go_to("Debrief"))
    assert (row["participant.outside_groups"], row["participant.payoff"]) == (outside, "6.5")
    assert "That was not true" in visitor.html


@pytest.mark.parametrize(("answer", "verdict"), [(2, "unfair"), (3, "fair")])
def test_the_free_text_question_adapts_to_the_fairness_ratings(server, answer, verdict):
    visitor = Visitor(server.create_session("study1", max_rounds=1).link).go_to("Fairness")
    visitor.submit(**dict.fromkeys(ANSWERS["Fairness"], answer))
    assert f"system is <b>{verdict}</b> to" in visitor.html


@pytest.mark.parametrize("text", ["<script>x</script>", '"><b>{{ C }}', "🦊 Zoë 李"])
def test_markup_and_emoji_are_shown_and_stored_as_text(server, text):
    session = server.create_session("study1", max_rounds=1)
    visitor = Visitor(session.link).go_to("Persona").submit(nickname=text, avatar="")
    assert f'value="{escape(text)}"' in visitor.html
    assert f"<bdi>{escape(text)}</bdi>" in visitor.submit(nickname=text).html
    row = session.row(visitor.go_to("Comment").submit(fairness_comment=text))
    assert row["tutorial.1.player.nickname"] == row["survey.1.player.fairness_comment"] == text


@pytest.mark.parametrize(
    ("text", "message"),
    [("a\0b", "cannot store"), ("é" * 2**19, "at most"), (" ", "Please write something")],
    ids=["NUL", "megabyte", "blank"],
)
def test_text_that_cannot_be_stored_is_refused_and_other_answers_are_kept(server, text, message):
    visitor = Visitor(server.create_session("study3", max_rounds=1).link).go_to("Persona")
    page = visitor.submit(nickname=text).html
    assert message in page
    assert re.findall(r'value="(\w+)" required checked', page) == ["owl", "female"]
    page = visitor.go_to("Comment").submit(fairness_comment=text, comment_keys=12).html
    assert message in page
    assert 'name="comment_keys" value="12"' in page


@pytest.mark.parametrize(
    "changes",
    [
        {"approval_base": 1.5},
        {"start_coins": 10},
        {"improvement": "steep"},
        {"seed": "-1"},
        {"cost": 1},
    ],
)
def test_an_impossible_session_is_refused_by_its_key_and_leaves_nothing(server, changes):
    before = server.rest("GET", "/api/sessions").json()
    response = server.request_session("study1", **changes)
    assert response.status_code == 400
    assert next(iter(changes)) in response.text
    assert server.rest("GET", "/api/sessions").json() == before
