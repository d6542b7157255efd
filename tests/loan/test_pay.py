from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st

from loanlab.loan.condition import Condition


@given(st.integers(0, 5000), st.integers(1, 1000), st.integers(1, 2000))
def test_the_bonus_is_rounded_to_the_cent_with_halves_up(balance, rate_cents, coins):
    condition = Condition.from_config({"bonus_dollars": rate_cents / 100, "bonus_coins": coins})
    exact = Fraction(balance * rate_cents, coins)
    assert condition.bonus_cents(balance) == int(exact + Fraction(1, 2))


def test_study_3_announces_a_rate_but_pays_everyone_the_highest_bonus():
    condition = Condition.from_config({"bonus_dollars": 1.5, "fixed_bonus": True})
    assert condition.cents_for_coins(55) == 17  # 16.5 exactly, which floats round down
    assert {condition.bonus_cents(balance) for balance in range(55, 1101)} == {330}


def test_study_1_pays_at_most_4_40():
    assert Condition.from_config({}).bonus_cents(1100) == 440
