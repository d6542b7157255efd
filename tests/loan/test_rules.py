import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from loanlab.core.errors import ConfigError
from loanlab.experiments import check_config
from loanlab.loan.condition import Condition
from loanlab.loan.procedure import standing_of
from loanlab.loan.rules import LEVELS, Rules, Scheme, Standing, actions_on_offer, score_range


@pytest.mark.parametrize(
    ("standing", "table_1"),
    [
        (Standing.FAIR, [0.15, 0.22, 0.78, 0.85]),
        (Standing.ADVANTAGED, [0.25, 0.32, 0.88, 0.95]),
        (Standing.DISADVANTAGED, [0.05, 0.12, 0.68, 0.75]),
    ],
)
def test_approval_chances_are_those_of_table_1(standing, table_1):
    assert Rules().approval_chances(standing)[[0, 1, 9, 10]].tolist() == table_1


def test_improvement_chances_are_those_of_the_paper():
    slope = [0.08, 0.16, 0.24, 0.32, 0.4, 0.48, 0.56, 0.64, 0.72, 0.8]
    chances = {scheme: Rules().improvement_chances(scheme).tolist() for scheme in Scheme}
    assert chances == {
        "constant": [*[0.44] * 10, 0],
        "hard_to_easy": [*slope, 0],
        "easy_to_hard": [*reversed(slope), 0],
        "none": [0] * 11,
    }


def test_levels_span_300_to_850_and_balances_55_to_1100():
    assert (score_range(0), score_range(LEVELS - 1)) == ("300–350", "800–850")
    assert (Rules().lowest_balance(), Rules().highest_balance()) == (55, 1100)


@pytest.mark.parametrize(
    ("round_number", "level", "scheme", "offered"),
    [
        (1, 4, Scheme.CONSTANT, {"apply"}),
        (2, 9, Scheme.CONSTANT, {"improve", "apply", "stop"}),
        (2, 10, Scheme.CONSTANT, {"apply", "stop"}),
        (2, 4, Scheme.NONE, {"apply", "stop"}),
    ],
)
def test_actions_on_offer(round_number, level, scheme, offered):
    assert set(actions_on_offer(round_number, level, scheme)) == offered


def test_approval_uses_the_level_after_improving():
    levels = np.full(400_000, 3)
    outcome = (
        Rules()
        .transition(Standing.FAIR, Scheme.CONSTANT)
        .sample(levels, True, np.random.default_rng(1))
    )
    improved = outcome.level == 4
    assert improved.mean() == pytest.approx(0.44, abs=0.005)
    assert outcome.approved[improved].mean() == pytest.approx(0.43, abs=0.005)
    assert outcome.approved[~improved].mean() == pytest.approx(0.36, abs=0.005)


@given(
    st.integers(0, 10),
    st.booleans(),
    st.sampled_from(Standing),
    st.sampled_from(Scheme),
    st.integers(0),
)
def test_a_round_moves_at_most_one_level_up_and_charges_every_attempt(
    level, improving, standing, scheme, seed
):
    outcome = (
        Rules().transition(standing, scheme).sample(level, improving, np.random.default_rng(seed))
    )
    assert level <= outcome.level <= min(level + improving, 10)
    assert outcome.net_coins == 100 * outcome.approved - 50 - 5 * improving


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("improvement_chance", 1.2),
        ("improvement_chance", float("nan")),
        ("approval_step", 0.09),
        ("approval_bias", 0.2),
        ("improvement", "steep"),
        ("treatment", "Fair!"),
        ("grouping", "age"),
        ("start_coins", 544),
        ("improvement_cost", 20),
        ("application_cost", -1),
        ("max_rounds", 11),
        ("max_rounds", 2.5),
        ("start_level_min", 9),
        ("crowd_max", 500),
        ("bonus_coins", 0),
        ("max_quiz_attempts", 1),
    ],
)
def test_an_impossible_config_is_refused_by_its_key(key, value):
    with pytest.raises(ConfigError, match=key):
        Condition.from_config({key: value})


def test_a_balance_may_end_at_exactly_zero():
    assert Condition.from_config({"start_coins": 545}).lowest_balance == 0
    assert Condition.from_config({"start_coins": 500, "improvement": "none"}).lowest_balance == 0


@pytest.mark.parametrize("missing", ["survey", "debrief"])
def test_a_study_that_could_not_pay_or_say_goodbye_is_refused(missing):
    apps = ["consent", "tutorial", "loan_game", "survey", "debrief"]
    with pytest.raises(ConfigError, match=f"app_sequence needs {missing}"):
        check_config({"app_sequence": [app for app in apps if app != missing]})


def test_the_unfair_ai_favours_red_and_male():
    standings = [standing_of("unfair", group) for group in ("red", "male", "blue", "female")]
    assert standings == ["advantaged"] * 2 + ["disadvantaged"] * 2
    assert standing_of("fair", "blue") == "fair"
