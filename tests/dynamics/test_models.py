"""The paper's claims, the conditions that they need, and figures worked out independently."""

from dataclasses import replace

import numpy as np
import pytest

from loanlab import dynamics
from loanlab.dynamics import DynamicsError, Population, ScoreRule, criteria, findings, reactions
from loanlab.dynamics.models import curve_landmarks

BORROWERS = dynamics.synthetic_borrowers()
SMALL = Population(
    groups=("high", "low"),
    sizes=np.array([900.0, 100.0]),
    scores=np.array([300.0, 500.0, 700.0, 850.0]),
    shares=np.array([[0.1, 0.3, 0.4, 0.2], [0.2, 0.6, 0.2, 0.0]]),
    repay_rates=np.array([[0.1, 0.4, 0.9, 1.0]] * 2),
)


def final(history, group):
    return findings.last_period(history[history["group"] == group]).set_index("policy")


def with_minority(share):
    return replace(BORROWERS, sizes=np.array([1 - share, share]))


def test_retention_ends_at_the_shares_of_a_separate_calculation():
    shares = final(dynamics.retention(dynamics.synthetic_users()), "a")["share"]
    expected = {
        "same_threshold": 0.114,
        "equal_false_positive_rate": 0.128,
        "demographic_parity": 0.065,
        "equal_loss": 0.5,
    }
    assert shares[list(expected)].to_dict() == pytest.approx(expected, abs=0.002)


@pytest.mark.parametrize(
    ("reaction", "matched"),
    [
        (reactions.error, "equal_loss"),
        (reactions.rejection, "demographic_parity"),
        (reactions.wrongful_rejection, "equal_opportunity"),
    ],
)
def test_only_the_criterion_that_matches_the_reaction_shrinks_no_group(reaction, matched):
    history = dynamics.retention(dynamics.synthetic_users(), 60, reaction=reaction)
    smallest = findings.last_period(history).groupby("policy")["share"].min()
    assert smallest[matched] == pytest.approx(0.5)
    assert smallest.drop(matched).max() < 0.45


def test_a_group_settles_at_its_arrivals_over_its_leaving_rate():
    last = dynamics.simulate(SMALL, criteria.none, 200, reaction=reactions.error).tail(2)
    assert last["size"].tolist() == pytest.approx([900 / 0.17, 100 / 0.28])


def test_the_first_step_matches_a_calculation_by_hand():
    first = dynamics.first_step(dynamics.impact(SMALL, 1)).query("group == 'low'")
    # A loan at 700 is worth +52.5 points, and one at 500 is worth −60. Equal opportunity reaches
    # 56/69 of the qualified, who are 0.44 of this group: 0.18 at 700, and the rest at 500.
    at_500 = (56 / 69 * 0.44 - 0.18) / 0.4
    assert first["selection_rate"].tolist() == pytest.approx([0.2, 0.6, 0.2 + at_500])
    assert first["mean_score_change"].tolist() == pytest.approx([10.5, -13.5, 10.5 - 60 * at_500])
    assert first["threshold"].tolist()[:2] == pytest.approx([700, 500 + 200 / 3])


def test_the_outcome_curve_peaks_and_turns_negative_where_worked_out_by_hand():
    landmarks = curve_landmarks(dynamics.outcome_curves(SMALL)).set_index("group")
    assert landmarks.loc["low"].tolist() == pytest.approx([0.2, 10.5, 0.2 + 10.5 / 60])
    assert np.isnan(landmarks.loc["high", "harm_from_rate"])


def test_parity_lowers_the_scores_of_a_small_low_scoring_group_and_profit_does_not():
    history = dynamics.impact(BORROWERS).query("group == 'disadvantaged' and period > 0")
    assert history.query("policy == 'demographic_parity'")["score_change"].max() < -15
    assert history.query("policy == 'max_profit'")["score_change"].min() > 0


def test_parity_raises_the_scores_of_a_group_large_enough_to_sway_the_lender():
    history = dynamics.impact(with_minority(0.5)).query("group == 'disadvantaged' and period > 0")
    assert history.query("policy == 'demographic_parity'")["score_change"].min() > 0


def test_the_second_step_matches_a_calculation_by_hand():
    rule = ScoreRule(gain=150, drop=200, fade=0.25)
    low = dynamics.simulate(SMALL, criteria.none, 2, score_rule=rule).query("group == 'low'")
    # Only the 0.2 at 700 borrow: nine in ten rise to 850 and stay, and the rest fall to 500.
    # A quarter of them then go back to 700, and borrow again.
    step = 0.2 * (0.9 * 150 - 0.1 * 200)
    assert low["score_change"].tolist() == pytest.approx([0, step, 0.75 * step + 0.25 * step])
    assert low["selection_rate"].iloc[1] == pytest.approx(0.75 * 0.18 + 0.25 * 0.2)


def test_without_fading_a_risky_loan_pays_off_later_since_only_those_who_repay_borrow_again():
    history = dynamics.impact(BORROWERS, score_rule=ScoreRule(fade=0))
    end = final(history, "disadvantaged")["score_change"]
    first = final(history.query("period == 1"), "disadvantaged")["score_change"]
    assert first["equal_opportunity"] < 0 < first["max_profit"]
    assert end["equal_opportunity"] > end["max_profit"]


@pytest.mark.parametrize("default_loss", [3, 4, 5])
@pytest.mark.parametrize("minority", [0.05, 0.1, 0.15])
def test_the_two_effects_compound(minority, default_loss):
    end = final(
        dynamics.combined(with_minority(minority), default_loss=default_loss), "disadvantaged"
    )
    score, share = end["score_change"], end["share"]
    assert score["both_effects"] < min(score["scores_alone"], 0) - 1
    assert share["both_effects"] < 0.97 * share["leaving_alone"] < share["scores_alone"]


@pytest.mark.parametrize("periods", [20, 200])
def test_a_group_that_shrinks_is_lent_more_and_its_scores_fall_further(periods):
    end = final(dynamics.combined(BORROWERS, periods), "disadvantaged")
    alone, both = end.loc["scores_alone"], end.loc["both_effects"]
    assert both["share"] < alone["share"] / 5
    assert both["selection_rate"] > alone["selection_rate"] + 0.2
    assert both["score_change"] < 2 * alone["score_change"] < 0


@pytest.mark.parametrize(
    ("minority", "settings", "verdict"),
    [
        (0.2, {}, "The effects compound:"),
        (0.25, {}, "The effects compound:"),
        (0.05, {"default_loss": 2}, "its share lower than with either"),
        (0.3, {}, "its score ends lower than with either"),
        (0.1, {"score_rule": ScoreRule(fade=0)}, "its share lower than with either"),
        (0.4, {}, "do not compound"),
        (0.15, {"reaction": reactions.error}, "do not compound"),
    ],
)
def test_the_findings_say_how_far_the_effects_compound(minority, settings, verdict):
    found = findings.of_combined(dynamics.combined(with_minority(minority), **settings))
    assert any(verdict in line for line in found)


def test_each_mitigation_improves_on_both_effects():
    end = final(dynamics.combined(BORROWERS), "disadvantaged")
    mitigated = end.loc[["rebalanced", "matched_criterion", "repayment_help"]]
    assert mitigated["score_change"].min() > end.loc["both_effects", "score_change"] + 40
    assert mitigated["share"].min() > end.loc["both_effects", "share"]
    assert end.loc["matched_criterion", "share"] == pytest.approx(0.15)


def test_one_function_adds_a_reaction_and_its_criterion():
    def mixed(outcomes):
        return 0.5 * outcomes.error_rate + 0.1 * (1 - outcomes.selection_rate)

    both = {"mixed": mixed, "parity": criteria.demographic_parity}
    shares = final(dynamics.retention(SMALL, 30, criteria=both, reaction=mixed), "low")["share"]
    assert shares["mixed"] == pytest.approx(0.1)
    assert shares["parity"] < 0.09


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: dynamics.best_policy(SMALL, lambda o: o.qualified), "no thresholds"),
        (lambda: dynamics.retention(SMALL, reaction=lambda o: o.error_rate + 1), "from 0 to 1"),
        (lambda: dynamics.impact(SMALL, 10_001), "periods must be from 1 to 10,000"),
        (lambda: dynamics.impact(SMALL, default_loss=float("nan")), "loss on default"),
        (lambda: dynamics.impact(SMALL, score_rule=ScoreRule(75, 600)), "do not fit scores"),
        (lambda: ScoreRule(fade=50), "from 0 to 1, not 50"),
        (lambda: ScoreRule(75, -150), "0 or more"),
        (lambda: dynamics.combined(SMALL, repayment_help=30), "from 0 to 1, not 30"),
        (lambda: replace(SMALL, shares=SMALL.shares * 2), "add up to 1"),
        (lambda: SMALL.select(["high", "mid"]), "no group 'mid'; choose from high, low"),
        (lambda: SMALL.select(["high", "High"]), "each once"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(DynamicsError, match=message):
        mistake()
