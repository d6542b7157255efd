import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from loanlab.loan.condition import Condition
from loanlab.loan.mechanics.beliefs import Beliefs, prize_chance
from loanlab.loan.mechanics.explanation import Explanation
from loanlab.loan.rules import Rules, Standing


@given(st.integers(0, 100))
def test_stating_ones_true_belief_earns_most(truth):
    stated, chance = np.arange(101), truth / 100
    expected = chance * prize_chance(stated, True) + (1 - chance) * prize_chance(stated, False)
    assert expected.argmax() == truth


def test_each_application_is_drawn_alike_and_wins_by_its_accuracy():
    rng = np.random.default_rng(1)
    scores = [Beliefs().score([100, 100, 50], [True, False, True], rng) for _ in range(3000)]
    for number, wins in {1: 1, 2: 0, 3: 0.75}.items():
        won = [score["prize_won"] for score in scores if score["prize_round"] == number]
        assert len(won) == pytest.approx(1000, abs=90)
        assert np.mean(won) == pytest.approx(wins, abs=0.04)


@pytest.mark.parametrize(
    ("kind", "told"),
    [
        ("none", {}),
        ("score", {"score_effect": -1}),
        ("counterfactual", {"needed_score": "600–650"}),
        ("full", {"chance": 0.19, "fair_chance": 0.29}),
    ],
)
def test_an_explanation_tells_its_own_part_and_no_more(kind, told):
    chances = (Rules().approval_chances(each) for each in (Standing.DISADVANTAGED, Standing.FAIR))
    assert Explanation(explanation=kind).reasons(2, 6, *chances) == told


def test_the_range_of_pay_allows_for_appeals_and_the_prize():
    condition = Condition.from_config({"start_coins": 700, "appeals": True, "beliefs": "paid"})
    assert condition.lowest_balance == 700 - 50 - 9 * 55 - 10 * 10
    assert (condition.lowest_bonus_cents, condition.highest_bonus_cents) == (22, 480 + 50)


def test_a_bonus_is_rounded_to_what_its_currency_can_pay():
    condition = Condition.from_config({"currency": "JPY", "bonus_dollars": 333})
    assert condition.bonus_cents(100) == 6700
