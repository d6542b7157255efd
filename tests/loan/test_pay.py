from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st

from loanlab.loan.pay import announced_bonus_cents, bonus_cents
from loanlab.loan.rules import Rules


@given(st.integers(0, 5000), st.integers(1, 1000), st.integers(1, 2000))
def test_the_bonus_is_rounded_to_the_cent_with_halves_up(balance, rate_cents, coins):
    rules = Rules(bonus_dollars=rate_cents / 100, bonus_coins=coins)
    exact = Fraction(balance * rate_cents, coins)
    assert bonus_cents(rules, balance) == int(exact + Fraction(1, 2))


def test_study_3_announces_a_rate_but_pays_everyone_the_highest_bonus():
    rules = Rules(bonus_dollars=1.5, fixed_bonus=True)
    assert announced_bonus_cents(rules, 55) == 17  # 16.5 exactly, which floats round down
    assert {bonus_cents(rules, balance) for balance in range(55, 1101)} == {330}


def test_study_1_pays_at_most_4_40():
    assert bonus_cents(Rules(), 1100) == 440
