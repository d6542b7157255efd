import numpy as np
import pytest
import statsmodels.api as sm

from loanlab.analysis import models
from loanlab.analysis.least_squares import bootstrap, fit, interval

EFFECT = -1.41


def studies(shape, seed=0):
    """Predictors and outcomes at the paper's scale, with EFFECT planted on `disadvantaged`."""
    rng = np.random.default_rng(seed)
    cell = rng.integers(4, size=shape)
    people = {name: rng.integers(5, 26, size=shape) for name in models.COVARIATES}
    people |= {"advantaged": cell == 0, "disadvantaged": cell == 1}
    outcome = 14 + EFFECT * (cell == 1) + 0.3 * people["risk"] + rng.normal(0, 5, size=shape)
    return models.predictors(people, "own_group"), outcome[..., None]


def test_estimates_equal_statsmodels():
    predictors, outcomes = studies((3, 400))
    expected = [sm.OLS(y, x).fit().params for x, y in zip(predictors, outcomes, strict=True)]
    np.testing.assert_allclose(fit(predictors, outcomes)[..., 0], expected, rtol=0, atol=1e-8)


@pytest.mark.parametrize("n", [50, 60_000])
def test_each_resample_equals_a_refit_with_statsmodels(n):
    predictors, outcomes = studies(n)
    draws = bootstrap(predictors, outcomes, np.random.default_rng(1), resamples=20)
    drawn = np.random.default_rng(1).integers(n, size=(20, n))
    for resample in (0, 19):
        refit = sm.OLS(outcomes[drawn[resample]], predictors[drawn[resample]]).fit()
        np.testing.assert_allclose(draws[:, 0, resample], refit.params, rtol=0, atol=1e-8)


def test_a_batch_gives_what_each_study_gives_alone():
    predictors, outcomes = studies((2, 80))
    together = bootstrap(predictors, outcomes, np.random.default_rng(1), resamples=10)
    alone = bootstrap(predictors[1], outcomes[1], np.random.default_rng(1), resamples=10)
    np.testing.assert_allclose(together[1], alone, rtol=1e-10)


def test_intervals_cover_a_planted_effect_about_95_percent_of_the_time():
    predictors, outcomes = studies((1000, 400))
    draws = bootstrap(predictors, outcomes, np.random.default_rng(1))[:, 1, 0]
    low, high = interval(draws)
    assert np.mean((low < EFFECT) & (high > EFFECT)) == pytest.approx(0.95, abs=0.02)
    assert fit(predictors, outcomes)[:, 1, 0].mean() == pytest.approx(EFFECT, abs=0.06)
    # With the true effect on the bound, equivalence is declared at the test's own 5%.
    assert models.is_equivalent(draws, -EFFECT).mean() == pytest.approx(0.05, abs=0.025)


def test_collinear_predictors_give_nan_and_spare_the_rest_of_the_batch():
    predictors, outcomes = studies((2, 60))
    predictors[0, :, 2] = 7
    coefficients = fit(predictors, outcomes)
    assert np.isnan(coefficients[0]).all()
    assert np.isfinite(coefficients[1]).all()


def test_an_interval_leaves_out_resamples_that_miss_a_whole_arm():
    predictors, outcomes = studies(40)
    predictors[:, 1] = np.arange(40) < 2
    draws = bootstrap(predictors, outcomes, np.random.default_rng(1), resamples=100)
    assert np.isnan(draws).any()
    assert np.isfinite(interval(draws)).all()
