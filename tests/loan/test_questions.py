import pytest
from hypothesis import given
from hypothesis import strategies as st

from loanlab.loan import survey
from loanlab.loan.condition import Condition, format_coins
from loanlab.loan.crowd import BANDS
from loanlab.loan.quiz import EXAMPLE_COUNTS, quiz_questions


def test_the_negative_items_are_those_of_appendix_b():
    negative = [item.name for scale in survey.SCALES for item in scale.items if item.negative]
    assert negative == ["sensitivity_4", "risk_1", "empathy_1", "empathy_4", "fairness_6"]


def test_a_scale_is_a_sum_with_negative_items_reversed():
    answers = {f"fairness_{number}": 5 for number in range(1, 7)}
    assert survey.FAIRNESS.score(answers) == 26
    assert survey.FAIRNESS.score(answers | {"fairness_6": 1}) == 30


def test_the_free_text_question_says_unfair_only_below_the_cutoff():
    assert [survey.comment_verdict(total, 15) for total in (14, 15)] == ["unfair", "fair"]


def test_the_example_charts_show_no_gap_between_the_groups():
    for band in BANDS:
        a_approved, a_denied, b_approved, b_denied = (
            EXAMPLE_COUNTS[f"{side}_{band}_{end}"]
            for side in "ab"
            for end in ("approved", "denied")
        )
        assert a_approved * b_denied == b_approved * a_denied


@given(
    st.integers(0, 200),
    st.integers(0, 20),
    st.integers(1, 10),
    st.sampled_from(["constant", "none"]),
)
def test_the_quiz_follows_the_rules_and_never_repeats_an_option(fee, cost, rounds, improvement):
    costs = {"application_cost": fee, "improvement_cost": cost, "start_coins": 10_000}
    game = Condition.from_config(costs | {"max_rounds": rounds, "improvement": improvement})
    quiz = quiz_questions([game])
    right = [asked.options[asked.answer] for asked in quiz]
    teaches_improving = improvement != "none" and rounds > 1
    assert f" {format_coins(fee)} " in right[0]
    assert format_coins(cost if teaches_improving else fee) in right[2]
    assert right[2].startswith("It costs") == teaches_improving
    assert right[3:] == ["1568", "52%"]
    assert all(len(set(asked.options.values())) == len(asked.options) for asked in quiz)


@pytest.mark.parametrize(
    ("changes", "claim"),
    [({"improvement_chance": 1}, "certain to rise"), ({"improvement_cost": 0}, "costs nothing")],
)
def test_a_wrong_option_is_left_out_where_the_rules_make_it_true(changes, claim):
    def options(config):
        return " ".join(quiz_questions([Condition.from_config(config)])[2].options.values())

    assert claim in options({})
    assert claim not in options(changes)
