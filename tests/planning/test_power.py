from statistics import NormalDist

import pytest

from loanlab.planning.power import power
from loanlab.project import session_config
from loanlab.recruiting import terms

STUDY1 = session_config("study1")


def normal_power(effect, error, alpha=0.05):
    return NormalDist().cdf(abs(effect) / error + NormalDist().inv_cdf(alpha / 2))


@pytest.fixture(scope="module")
def reference():
    return power(STUDY1, [368, 665, 891], effect=-1.41, sd=5.3, studies=1000, seed=1)


def test_power_and_the_samples_needed_match_the_reference_values(reference):
    assert list(reference.curve.power) == pytest.approx([0.55, 0.8, 0.9], abs=0.03)
    assert reference.curve.false_positive_rate.mean() == pytest.approx(0.05, abs=0.015)
    assert reference.curve.power_mc_error[0] == pytest.approx(0.0157, abs=0.0003)

    detect = reference.needed().query("aim == 'detect'")
    assert list(detect.n) == pytest.approx([665, 891], rel=0.02)

    # Two one-sided tests: 2Φ(1.5 / SE − 1.645) − 1, with SE = 5.3 √(6 / n).
    assert list(reference.curve.equivalence_power) == pytest.approx([0.43, 0.82, 0.93], abs=0.04)


def test_excluded_people_are_recruited_and_paid_too():
    result = power(session_config("study3"), [80], exclusion_rate=0.2, studies=5, seed=1)
    assert result.curve[["recruit", "cost"]].values.tolist() == [[100, 530.0]]


@pytest.mark.parametrize(("platform", "cost"), [("prolific", 707), ("mturk", 676)])
def test_the_cost_has_the_platforms_fee_as_in_check(platform, cost):
    config = session_config("study3", {"platform": platform})  # everyone gets the same bonus
    result = power(config, [80], exclusion_rate=0.2, studies=5, seed=1)
    assert result.curve.cost.item() == cost
    assert f"${cost}.00 for 100 people" in " ".join(terms.budget(config, 100))


def test_an_effect_on_play_is_found_as_often_as_its_size_implies():
    result = power(
        STUDY1, [200], outcome="retention", term="fair_ai", effect=1, studies=500, seed=2
    )
    assert result.curve.power.item() == pytest.approx(
        normal_power(1, 2 * 3.78 / 200**0.5), abs=0.06
    )


def test_study_2_needs_twice_the_people_because_its_schemes_are_analyzed_apart():
    one, two = (
        power(session_config(name), [400], studies=50, seed=3).needed().n[0]
        for name in ("study1", "study2")
    )
    assert two / one == pytest.approx(2, rel=0.1)


def test_the_sample_needed_does_not_depend_on_the_sizes_simulated(reference):
    pilot = power(STUDY1, [20], effect=-1.41, sd=5.3, studies=10, seed=1)
    assert pilot.needed().equals(reference.needed())


def test_no_sample_detects_an_effect_of_zero():
    assert set(power(STUDY1, [50], effect=0, studies=10, seed=4).needed().aim) == {"equivalence"}


def test_a_size_gives_the_same_row_whatever_else_is_asked_for():
    steps = []
    alone = power(STUDY1, [60], studies=20, seed=5).curve
    among = power(STUDY1, [60, 40], studies=20, seed=5, progress=steps.append).curve
    assert alone.iloc[0].equals(among.iloc[1])
    assert steps == [0.4, 1]


def test_one_start_level_for_everyone_leaves_that_covariate_out():
    config = session_config("study1", {"start_level_min": 4, "start_level_max": 4})
    assert power(config, [100], effect=-8, studies=10, seed=6).curve.power.item() == 1
