from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from loanlab.loan.procedure import STRATA, Procedure, standing_of

designs = st.builds(
    Procedure,
    treatment=st.sampled_from(["random", "fair", "unfair"]),
    improvement=st.sampled_from(["constant", "random", "none"]),
)


@given(designs, st.integers(0), st.sampled_from(STRATA))
def test_every_block_holds_each_arm_twice(design, seed, stratum):
    size = 2 * len(design.arms)
    for block in range(3):
        arms = [design.assign(seed, stratum, block * size + place) for place in range(size)]
        assert Counter(arms) == dict.fromkeys(design.arms, 2)


def test_the_order_of_arms_differs_between_seeds_and_between_groups():
    orders = {
        tuple(Procedure().assign(seed, group, position) for position in range(24))
        for seed in (1, 2)
        for group in ("red", "blue")
    }
    assert len(orders) == 4


def test_study_2_crosses_the_treatments_with_the_two_slopes():
    assert set(Procedure(improvement="random").arms) == {
        (treatment, scheme)
        for treatment in ("fair", "unfair")
        for scheme in ("easy_to_hard", "hard_to_easy")
    }


def test_the_unfair_ai_favours_red_and_male():
    standings = [standing_of("unfair", group) for group in ("red", "male", "blue", "female")]
    assert standings == ["advantaged"] * 2 + ["disadvantaged"] * 2
    assert standing_of("fair", "blue") == "fair"
