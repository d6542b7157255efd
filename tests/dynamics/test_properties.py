"""What must hold for any population, with empty scores, certain outcomes and uneven curves."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import LinearConstraint, milp

from loanlab.dynamics import ScoreRule, best_policy, impact, outcome_curves, simulate
from loanlab.dynamics.criteria import CRITERIA
from loanlab.dynamics.reactions import REACTIONS
from tests.support.populations import populations

quick = settings(max_examples=40, derandomize=True, deadline=None, database=None)


def linear_form(name, shares, repay):
    """The criterion as slopes @ lending chances + constant, or None where it is undefined."""
    good, bad = shares * repay, shares * (1 - repay)
    return {
        "none": None,
        "same_threshold": (np.ones_like(shares), 0),
        "demographic_parity": (shares, 0),
        "equal_opportunity": (good / good.sum(), 0) if good.any() else None,
        "equal_false_positive_rate": (bad / bad.sum(), 0) if bad.any() else None,
        "equal_loss": (bad - good, good.sum()),
    }[name]


def most_profit_by_integer_programme(population, forms, earnings):
    """Variables: a lending chance x and a switch z at each score, then the common value."""
    count, cells = len(population.scores), earnings.size
    x, z, common = np.split(np.eye(2 * cells + 1), [cells, 2 * cells])
    below_top = [cell for cell in range(cells) if (cell + 1) % count]
    # x[s] <= z[s] <= x[s + 1]: no one gets a loan unless everyone above does.
    constraints = [
        LinearConstraint(x - z, ub=0),
        LinearConstraint(z[below_top] - x[np.add(below_top, 1)], ub=0),
    ]
    for group, (slopes, constant) in forms.items():
        row = slopes @ x[group * count : (group + 1) * count] - common
        constraints.append(LinearConstraint(row, -constant, -constant))
    result = milp(
        -earnings.ravel() @ x,
        constraints=constraints,
        integrality=z.sum(axis=0),
        bounds=(0, 1 + count * common[0]),
        options={"mip_rel_gap": 0},
    )
    return -result.fun


@pytest.mark.parametrize("name", CRITERIA)
@quick
@given(populations(), st.sampled_from([0, 0.5, 1, 4]))
def test_the_policy_meets_its_criterion_and_no_threshold_policy_earns_more(name, population, loss):
    shares, repay = population.shares, population.repay_rates
    depth = best_policy(population, CRITERIA[name], loss).depth
    lending = (depth - np.arange(len(population.scores))).clip(0, 1)[:, ::-1]
    forms = {
        group: form
        for group in range(len(shares))
        if (form := linear_form(name, shares[group], repay[group]))
    }
    values = [slopes @ lending[group] + constant for group, (slopes, constant) in forms.items()]
    assert values == pytest.approx(values[:1] * len(values), abs=1e-9)

    earnings = population.sizes[:, None] * shares * (repay - loss * (1 - repay))
    best = most_profit_by_integer_programme(population, forms, earnings)
    assert (earnings * lending).sum() == pytest.approx(best, abs=1e-3)


@quick
@given(populations(), st.sampled_from(list(CRITERIA)), st.sampled_from(list(REACTIONS)))
def test_each_change_in_size_is_someone_who_left_or_arrived(population, criterion, reaction):
    history = simulate(
        population, CRITERIA[criterion], 6, reaction=REACTIONS[reaction], score_rule=ScoreRule()
    )
    size, left, arrived, mean_score = (
        history[column].to_numpy().reshape(7, -1)
        for column in ("size", "left", "arrived", "mean_score")
    )
    assert size[1:] == pytest.approx((size - left + arrived)[:-1])
    assert ((left >= 0) & (left <= size) & (arrived == population.sizes)).all()
    assert mean_score.clip(*population.scores[[0, -1]]) == pytest.approx(mean_score)


@quick
@given(populations(), st.integers(0, 150), st.integers(0, 150))
def test_moving_scores_keeps_each_group_whole_and_gives_the_expected_change(population, gain, drop):
    rule, shares, scores = ScoreRule(gain, drop), population.shares, population.scores
    moved = rule.mover(population)(shares)
    repay = population.repay_rates
    expected = (scores + gain * repay - drop * (1 - repay)).clip(scores[0], scores[-1])
    assert (moved >= 0).all()
    assert moved.sum(axis=1) == pytest.approx(1)
    assert moved @ scores == pytest.approx((shares * expected).sum(axis=1))


@quick
@given(populations(), st.sampled_from(list(REACTIONS.values())))
def test_a_matched_criterion_keeps_every_share(population, reaction):
    helped = population.with_repayment_help(0.1)  # so that each group has qualified people
    shares = simulate(helped, reaction, 5, reaction=reaction)["share"].to_numpy().reshape(6, -1)
    assert shares[-1] == pytest.approx(shares[0])


@quick
@given(populations(), st.sampled_from(list(CRITERIA.values())), st.floats(0, 1))
def test_fading_leaves_the_first_step_alone_and_full_fading_repeats_it(population, criterion, fade):
    def changes(fade):
        history = simulate(population, criterion, 3, score_rule=ScoreRule(fade=fade))
        return history["score_change"].to_numpy().reshape(4, -1)

    assert changes(fade)[1] == pytest.approx(changes(1)[3], abs=1e-6)


@settings(quick, max_examples=15)
@given(populations())
def test_each_policy_lies_on_the_outcome_curve(population):
    history = impact(population, 1).query("group == 'a'")
    curve = outcome_curves(population).query("group == 'a'")
    rates = history.query("period == 0")["selection_rate"]
    on_curve = np.interp(rates, curve["selection_rate"], curve["mean_score_change"])
    assert history.query("period == 1")["score_change"].tolist() == pytest.approx(
        on_curve, abs=1e-8
    )
