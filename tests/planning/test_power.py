import html
import threading
from statistics import NormalDist

import pytest
from typer.testing import CliRunner

from loanlab.cli import app
from loanlab.core.errors import LoanlabError
from loanlab.planning.power import power
from loanlab.planning.power_report import write_power
from loanlab.project import session_config
from loanlab.recruiting import terms
from tests.support.own_designs import EXAMPLE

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
    assert steps == [0.6, 1]


def test_an_interruption_stops_the_simulation_and_leaves_no_thread():
    def interrupt(share):
        raise KeyboardInterrupt

    before = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):  # the whole would take many minutes
        power(STUDY1, [900, 1000], studies=100_000, seed=1, progress=interrupt)
    assert set(threading.enumerate()) <= before


def test_one_start_level_for_everyone_leaves_that_covariate_out():
    config = session_config("study1", {"start_level_min": 4, "start_level_max": 4})
    assert power(config, [100], effect=-8, studies=10, seed=6).curve.power.item() == 1


@pytest.mark.parametrize("effect", [-7, -10])
def test_a_small_advised_sample_has_the_stated_power_and_can_be_analyzed(effect):
    advised = power(STUDY1, [20], effect=effect, bound=0.01, studies=1, seed=1).needed([0.8]).n[0]
    found = power(STUDY1, [advised], effect=effect, studies=600, seed=2).curve.power.item()
    assert advised >= 20
    assert 0.78 < found < 0.92


def with_hypotheses(**hypotheses):
    return session_config("study1", EXAMPLE | {"hypotheses": hypotheses})


def on_trust(term, **more):
    return {"outcome": "trust", "term": term, "sd": 3, **more}


def test_the_power_of_a_hypothesis_agrees_with_the_normal_approximation():
    result = power(session_config("study1", EXAMPLE), [200, 400], studies=1500, seed=1)
    expected = [normal_power(1, 2 * 3 / n**0.5) for n in (200, 400)]
    assert list(result.curve.power) == pytest.approx(expected, abs=0.03)
    assert list(result.needed().n) == pytest.approx([283, 378], rel=0.03)


def test_the_sample_advised_for_one_of_four_levels_follows_from_its_own_cells():
    claim = on_trust("tone[d]", effect=2, covariates=["has_borrowed"])
    own = {"factors": {"tone": [*"abcd"]}, "own_fields": {"has_borrowed": {}}}
    config = session_config("study1", EXAMPLE | own | {"hypotheses": {"H1": claim}})
    trials = power(config, [150], studies=1, seed=1).trials
    expected = normal_power(2, 3 * (8 / 150) ** 0.5)
    assert trials.approximate("H1", 150) == pytest.approx(expected, abs=0.03)


def test_holms_correction_costs_the_strongest_of_several_hypotheses_what_it_should():
    config = with_hypotheses(
        H1=on_trust("improvement_cost[10]", effect=-1),
        H2=on_trust("tone[warm]", effect=0.001),
        H3=on_trust("fair_ai", effect=0.001),
    )
    result = power(config, [300], studies=1500, seed=1)
    powers = result.curve.set_index("hypothesis").power
    assert pytest.approx(normal_power(1, 6 / 300**0.5, alpha=0.05 / 3), abs=0.035) == powers.H1
    assert powers.H2 < 0.025
    assert result.trials.approximate("H1", 300) == pytest.approx(powers.H1, abs=0.035)
    assert set(result.needed().aim) == {"H1"}


def test_a_claim_of_equivalence_is_planned_with_no_effect():
    config = with_hypotheses(H1=on_trust("tone[warm]", equivalence=1))
    expected = 2 * normal_power(1, 6 / 300**0.5, alpha=0.1) - 1
    assert power(config, [300], studies=800, seed=1).curve.power.item() == pytest.approx(
        expected, abs=0.045
    )


def test_with_no_effect_a_hypothesis_has_the_power_of_its_false_positives():
    config = with_hypotheses(H1=on_trust("improvement_cost[10]:tone[warm]", effect=1))
    assert 0.035 < power(config, [120], effect=0, studies=1500, seed=1).curve.power.item() < 0.065


def test_options_change_one_hypothesis_and_the_others_still_count():
    config = with_hypotheses(H1=on_trust("tone[warm]", effect=1), H2=on_trust("fair_ai", effect=1))
    curve = power(config, [40], term="fair_ai", effect=2, sd=2, studies=5, seed=1).curve
    assert curve[["hypothesis", "effect", "sd"]].values.tolist() == [["H1", 1, 2], ["H2", 2, 2]]
    with pytest.raises(LoanlabError, match="--effect could be meant for H1 or H2"):
        power(config, effect=2)


@pytest.mark.parametrize(
    ("hypotheses", "options", "cause"),
    [
        ({"H1": on_trust("tone[warm]")}, {}, 'H1 needs an "effect"'),
        ({"H1": {"outcome": "trust", "term": "tone[warm]", "effect": 1}}, {}, 'H1 needs an "sd"'),
        ({"H1": {"outcome": "retention", "term": "tone[warm]"}}, {}, 'H1 needs an "effect"'),
        ({}, {"outcome": "trust"}, 'needs an "effect"'),
        ({}, {"outcome": "trust", "effect": 1}, 'needs an "sd"'),
        ({"H1": on_trust("fair_ai", effect=1, sd=9)}, {}, "the SD cannot be 9"),
        (
            {"H1": on_trust("fair_ai", effect=1), "H2": on_trust("tone[warm]", effect=1, sd=2)},
            {},
            "an outcome has one",
        ),
    ],
)
def test_no_effect_or_sd_is_invented(hypotheses, options, cause):
    with pytest.raises(LoanlabError, match=cause):
        power(with_hypotheses(**hypotheses), [100], studies=2, **options)


def test_a_hypothesis_may_have_the_name_of_a_column(tmp_path):
    config = with_hypotheses(cost=on_trust("improvement_cost[10]", effect=-0.3))
    curve = write_power(power(config, [100], studies=5, seed=1), "", tmp_path)[2]
    assert list(curve.frame) == ["Analyzed", "cost", "Recruit", "Cost, USD"]
    assert "% ± " in curve.rows[0][1]


def test_the_report_names_its_config_and_what_it_assumed(tmp_path):
    command = f"power study2 -n 40 --studies 5 --seed 1 --set approval_bias=0.05 --out {tmp_path}"
    shown = CliRunner().invoke(app, command.split(), catch_exceptions=False).output
    report = html.unescape((tmp_path / "report.html").read_text("utf-8"))
    for fact in ("study2, with approval_bias=0.05", "the paper's estimate", "a guess", "twice"):
        assert fact in report
        assert fact in shown
