from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.formula.api import mixedlm, ols
from statsmodels.stats.anova import AnovaRM
from statsmodels.stats.multicomp import pairwise_tukeyhsd

from loanlab.analysis.coefficients import means_by
from loanlab.analysis.shortlisting import anova
from loanlab.analysis.shortlisting.bands import Band, parse_bands
from loanlab.analysis.shortlisting.estimates import estimate
from loanlab.analysis.shortlisting.figures import draw_means
from loanlab.analysis.shortlisting.slopes import within_slope
from loanlab.analysis.shortlisting.tidy import normalize
from loanlab.core.errors import LoanlabError
from tests.support.shortlisting import planted


@pytest.fixture(scope="module")
def ratings():
    return planted(12, seed=1, near=-1.5, far=-0.5, trust_on_fairness=0.5)


@pytest.fixture(scope="module")
def tables(ratings):
    return estimate(ratings).tables


def slope(tables, effect, outcome="fairness", scale="raw"):
    return tables["slopes"].set_index(["outcome", "scale", "effect"]).loc[outcome, scale, effect]


def test_the_names_of_five_bands_do_not_collide():
    names = ["0–0.15", "0.2–0.35", "0.4–0.55", "0.6–0.75", "0.8–0.95"]
    rows = pd.DataFrame({"factor": "band", "group": names, "mean": 0.5, "ci_high": 0.6})
    figure = draw_means(pd.concat(rows.assign(outcome=name) for name in ("fairness", "trust")))
    figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in figure.axes[0].get_xticklabels()]
    assert not any(left.overlaps(right) for left, right in pairwise(boxes))


def test_ratings_are_normalized_by_each_persons_own_range():
    normalized = normalize(pd.Series([2, 3, 4, 1, 5, 3, 3]), pd.Series([*"aaabbcc"]))
    np.testing.assert_array_equal(normalized, [0, 0.5, 1, 0, 1, np.nan, np.nan])


@pytest.mark.parametrize(("groups", "df"), [(2, 1), (22, 3), (3, 30), (11, 429), (22, 50_000)])
def test_the_studentized_range_equals_scipys(groups, df):
    q = np.array([0.5, 3.0, 5.0, 9.0])
    expected = stats.studentized_range.sf(q, groups, df)
    assert anova.studentized_range_tail(q, groups, df) == pytest.approx(expected, abs=1e-8)


def test_means_and_tukey_equal_the_references_in_unequal_groups():
    rng = np.random.default_rng(2)
    samples = [rng.normal(mean, 1, size) for mean, size in [(0, 8), (1, 15), (0.5, 30)]]
    values = pd.Series(np.concatenate(samples))
    groups = pd.Series(np.repeat([*"abc"], [8, 15, 30]))
    means = means_by(values, groups)
    interval = stats.ttest_1samp(samples[0], 0).confidence_interval()
    assert means.loc["a", ["ci_low", "ci_high"]].tolist() == pytest.approx(list(interval))
    assert anova.one_way(means)[2:] == pytest.approx(tuple(stats.f_oneway(*samples)))

    ours, theirs = anova.tukey(means), pairwise_tukeyhsd(values, groups)
    np.testing.assert_allclose(ours["difference"], theirs.meandiffs)
    np.testing.assert_allclose(ours[["ci_low", "ci_high"]], theirs.confint, atol=1e-7)
    np.testing.assert_allclose(ours["p"], theirs.pvalues, atol=1e-7)


def test_the_repeated_measures_anova_equals_statsmodels_with_boxs_epsilon(ratings, tables):
    value, within = "fairness_normalized", "parity_difference"
    theirs = AnovaRM(ratings, value, "code", [within], aggregate_func="mean").fit().anova_table
    contrasts = np.linalg.qr(np.diff(np.eye(11), axis=1))[0]
    cells = ratings.pivot_table(value, "code", within).to_numpy()
    eigenvalues = np.linalg.eigvalsh(np.cov(cells @ contrasts, rowvar=False))
    epsilon = eigenvalues.sum() ** 2 / (10 * (eigenvalues**2).sum())
    f, df1, df2 = theirs.iloc[0, :3] * [1, epsilon, epsilon]
    ours = tables["repeated_anova"].loc[0, ["f", "df1", "df2", "p"]]
    assert ours.tolist() == pytest.approx([f, df1, df2, stats.f.sf(f, df1, df2)], rel=1e-8)


def test_the_slope_is_that_of_a_mixed_model_and_of_a_t_test_on_own_slopes(ratings, tables):
    ours = slope(tables, "slope")
    own = [
        np.polyfit(p["parity_difference"], p["fairness"], 1)[0] for _, p in ratings.groupby("code")
    ]
    test = stats.ttest_1samp(own, 0)
    expected = [*test.confidence_interval(), test.pvalue]
    assert ours[["ci_low", "ci_high", "p"]].tolist() == pytest.approx(expected)
    model = mixedlm("fairness ~ parity_difference", ratings, "~parity_difference", groups="code")
    mixed = model.fit()
    assert ours["estimate"] == pytest.approx(mixed.params["parity_difference"])
    assert ours["se"] == pytest.approx(mixed.bse["parity_difference"], rel=0.01)


def test_trust_on_fairness_equals_statsmodels_refitted_without_each_person(ratings, tables):
    def fit(rows):
        return (
            ols("trust ~ fairness + C(code) + C(parity_difference)", rows).fit().params["fairness"]
        )

    without = [fit(ratings[ratings["code"] != code]) for code in ratings["code"].unique()]
    ours = slope(tables, "on_fairness_at_level", "trust")
    assert ours["estimate"] == pytest.approx(fit(ratings))
    assert ours["se"] == pytest.approx(np.sqrt(11 * np.var(without)))


def test_planted_slopes_are_recovered():
    tables = estimate(planted(400, 3, near=-3, far=-1, women=0.6, trust_on_fairness=0.5)).tables
    truth = {
        ("slope", "fairness"): -1.7,
        ("slope_near", "fairness"): -2.7,
        ("slope_far", "fairness"): -0.7,
        ("near_minus_far", "fairness"): -2,
        ("women_minus_men", "fairness"): 0.6,
        ("on_fairness", "trust"): 0.5,
        ("on_fairness_at_level", "trust"): 0.5,
    }
    for key, value in truth.items():
        found = slope(tables, *key)
        assert abs(found["estimate"] - value) < 3 * found["se"] < 0.25, key
        assert slope(tables, *key, scale="normalized")["p"] < 0.001, key


def test_where_nothing_is_planted_one_study_in_twenty_finds_something():
    studies = 1000
    ratings = planted(20 * studies, seed=4)
    names = ["fairness_normalized", "trust_normalized", "parity_difference"]
    found = []
    for fairness, trust, gap in zip(
        *(ratings[name].to_numpy().reshape(studies, 20, 22) for name in names), strict=True
    ):
        tests = [
            within_slope(fairness, gap),
            within_slope(fairness, np.minimum(gap, 0.5), gap),
            within_slope(trust, fairness),
            anova.repeated_measures(fairness.reshape(20, 2, 11).mean(axis=1)),
        ]
        found.append([test.p < 0.05 for test in tests])
    assert np.mean(found, axis=0) == pytest.approx(0.05, abs=0.021)  # three standard errors


def test_a_straight_line_is_not_taken_for_h3_even_without_any_noise():
    ratings = planted(5, seed=5)
    ratings["fairness"] = 5 - 3 * ratings["parity_difference"]
    tables = estimate(ratings).tables
    assert slope(tables, "slope")["estimate"] == pytest.approx(-3)
    assert slope(tables, "near_minus_far")["p"] > 0.99


def test_levels_outside_the_bands_are_left_out_and_named(ratings):
    found = estimate(ratings, parse_bands("0.8–1, 0-.2"))
    assert found.tables["anova"].loc[1, ["df1", "df2"]].tolist() == [1, 12 * 2 * 2 - 2]
    assert "0.3, 0.4, 0.5, 0.6, 0.7." in found.cautions[0]
    alone = estimate(ratings, [Band(0, 0.3), Band(0.31, 0.32)])
    assert set(alone.tables["anova"]["factor"]) == {"level"}
    assert "not compared" in alone.cautions[1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0-1", "two or more"),
        ("0-0,3,0,4-1", "two or more"),
        ("0-0.5,0.5-1", "0–0.5 and 0.5–1 overlap"),
        ("0-30,40-100", "within 0 to 1"),
        ("0.3-0,0.4-1", "upwards"),
    ],
)
def test_impossible_bands_are_refused(text, cause):
    with pytest.raises(LoanlabError, match=cause):
        parse_bands(text)
