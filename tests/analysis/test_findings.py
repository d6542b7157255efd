"""What the report concludes: hypotheses, factorial models, dropout and flagged people."""

import json
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from loanlab.analysis.dropout import Sides, bounds_table
from loanlab.analysis.exports import read_exports
from loanlab.analysis.loan.results import loan_results
from loanlab.analysis.loan.summary import paper_effects
from loanlab.analysis.models import OUTCOMES
from loanlab.analysis.results import Options
from loanlab.analysis.sentences import verdict_in_words
from loanlab.core.hypotheses import read_hypotheses
from loanlab.experiments import design_of
from loanlab.project import session_config
from loanlab.reporting.numbers import span, with_interval
from tests.support.exports import leave, save, synthetic
from tests.support.reports import analyzed

DECLARED = {
    "factors": {"improvement_cost": [5, 10], "tone": ["plain", "warm"]},
    "scales": {"trust": {"items": ["I rely on it.", "I doubt it."], "reversed": [2], "points": 7}},
    "hypotheses": {
        "H1": {"outcome": "trust", "term": "improvement_cost[10]", "effect": -2, "sd": 2},
        "H2": {"outcome": "trust", "term": "improvement_cost", "effect": 1},
        "H3": {"outcome": "perceived_fairness", "term": "tone[warm]", "equivalence": 3},
        "H4": {"outcome": "trust", "term": "disadvantaged:tone[warm]", "covariates": ["risk"]},
    },
}
DECLARED["hypotheses"]["H4"]["equivalence"] = 0.1  # too narrow to be shown


def own_study(n, **changes):
    declared = {key: json.dumps(value) for key, value in (DECLARED | changes).items()}
    return synthetic(n=n, effects={"trust.improvement_cost[10]": -2.0}, **declared)


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    export = own_study(240)
    export["participant.automated_browser"] = ["1"] * 30 + [""] * 210
    return analyzed(export, tmp_path_factory.mktemp("own"), bounds={"trust": 1.0})


def test_the_factorial_rows_equal_statsmodels_on_participants_csv(own):
    people = pd.read_csv(own[0] / "participants.csv").copy()
    table = pd.read_csv(own[0] / "coefficients.csv").query("model == 'factorial'")
    coded = {"treatment[unfair]": "a", "improvement_cost[10]": "b", "tone[warm]": "c"}
    people["a"] = (people["treatment"] == "unfair") - 0.5
    people["b"] = (people["improvement_cost"] == 10) - 0.5
    people["c"] = (people["tone"] == "warm") - 0.5
    coded |= {"constant": "Intercept", "initial_level": "initial_level"}
    assert table["outcome"].nunique() == 4
    for outcome, rows in table.groupby("outcome"):
        fit = smf.ols(f"{outcome} ~ a*b*c + initial_level", people).fit(cov_type="HC2", use_t=True)
        names = [":".join(coded[part] for part in term.split(":")) for term in rows["term"]]
        assert sorted(names) == sorted(fit.params.index)
        np.testing.assert_allclose(rows["estimate"], fit.params[names], rtol=0, atol=1e-8)
        np.testing.assert_allclose(
            rows[["ci_low", "ci_high"]], fit.conf_int().loc[names], atol=0.02
        )


def test_cell_means_and_reliability_are_those_of_the_people(own):
    people = pd.read_csv(own[0] / "participants.csv")
    keys = ["treatment", "improvement_cost", "tone"]
    means = pd.read_csv(own[0] / "cell_means.csv").query("outcome == 'trust'").set_index(keys)
    assert means["mean"].to_dict() == pytest.approx(people.groupby(keys)["trust"].mean().to_dict())
    covariance = np.cov(people["trust_1"], 8 - people["trust_2"])
    alpha = pd.read_csv(own[0] / "scales.csv", index_col="scale").loc["trust", "alpha"]
    assert alpha == pytest.approx(4 * covariance[0, 1] / covariance.sum())


def test_the_report_opens_with_the_verdicts_of_hypotheses_csv(own):
    table = pd.read_csv(own[0] / "hypotheses.csv", index_col="hypothesis")
    assert table["verdict"].tolist() == ["supported", "contradicted", "supported", "not_supported"]
    assert table.loc["H1", "ci_low"] < -2 < table.loc["H1", "ci_high"]
    assert table.loc["H4", "covariates"] == "initial_level, risk"
    opening = own[1].partition("Who took part")[0]
    assert (
        f"H1 is supported: people with improvement_cost = 10 scored {-table['estimate']['H1']:.2f} "
        "points lower on trust (from 2 to 14) than those with improvement_cost = 5"
    ) in opening
    assert "H2, which predicted the opposite, is contradicted" in opening
    low, high = table.loc["H3", ["ci90_low", "ci90_high"]]
    assert re.search(r"H3, that [^(]*\(from 6 to 30\)[^(]*\(90% CI", opening)
    assert span(low, high) in opening
    assert "researcher added" not in (own[0] / "codebook.csv").read_text("utf-8")
    shared = pd.read_csv(own[0] / "public" / "hypotheses.csv", index_col="hypothesis")
    assert shared["verdict"].equals(table["verdict"])


def test_results_are_given_with_and_without_flagged_people(own):
    assert set(pd.read_csv(own[0] / "coefficients.csv")["n"]) == {240}
    unflagged = (~pd.read_csv(own[0] / "participants.csv")["flagged"].astype(bool)).sum()
    assert unflagged <= 210
    assert set(pd.read_csv(own[0] / "coefficients_without_flagged.csv")["n"]) == {unflagged}
    assert "Hypotheses with and without flagged people" in own[1]


def test_a_pilot_gets_reasons_and_no_verdict_and_no_methods_that_were_not_run(tmp_path):
    out, report = analyzed(own_study(6), tmp_path)
    assert set(pd.read_csv(out / "hypotheses.csv")["verdict"]) == {"not_tested"}
    assert "H1 is not tested: it needs 20 people, and has 6." in report
    assert "need at least 20 people, not 6" in report.partition("Who took part")[0]
    assert "none of the paper's models could be fitted" in report
    methods = report.partition("Methods of the loan study")[2]
    assert "No model was fitted" in methods
    assert not re.search("least squares|resamples|Holm", methods)


@pytest.mark.parametrize("config", ["study1", "study2"])
def test_a_scale_is_an_outcome_without_further_factors(config, tmp_path):
    export = synthetic(config, 80, scales=json.dumps(DECLARED["scales"]))
    for result in loan_results(read_exports(save(export, tmp_path / "export.csv"))).studies:
        assert result.factorial_coefficients[["outcome", "term"]].iloc[0].tolist() == [
            "trust", "treatment[unfair]"
        ]  # fmt: skip
        assert set(result.factorial_coefficients["outcome"]) == {"trust"}
        assert len(result.paper_coefficients) == 39


def test_lopsided_dropout_is_tested_exactly_and_opens_the_report(tmp_path):
    export = synthetic(n=60, effects={"perceived_fairness.fair_ai": 6.0})
    fair, unfair = (
        export.index[export["participant.treatment"] == at] for at in ("fair", "unfair")
    )
    for row in unfair[:11]:
        leave(export, row, "survey")
    _, report = analyzed(export.loc[[*fair[:25], *unfair[:23]]], tmp_path)
    opening = report.partition("Who took part")[0]
    assert "11 of 23 people under the unfair AI left, against 0 of 25 under the fair AI" in opening
    assert "What the dropouts could change" in report
    assert re.search(r"People under the fair AI scored [\d.]+ points higher on perceived", opening)


def test_a_cell_may_have_one_round_and_a_factor_the_name_of_a_statistic(tmp_path):
    factors, scales = {"max_rounds": [1, 4], "mean": [False, True]}, {"value": {"items": ["Yes."]}}
    export = synthetic(n=48, factors=json.dumps(factors), scales=json.dumps(scales))
    out, report = analyzed(export, tmp_path)
    means = pd.read_csv(out / "cell_means.csv").query("outcome == 'retention' and max_rounds == 1")
    assert set(means["mean"]) == {1}
    assert "max_rounds[4] × mean[True]" in report
    assert re.search(r"People with max_rounds = 4 made [\d.]+ more loan applications", report)
    assert "Real against optimal play" in report


def test_the_bounds_give_dropouts_each_extreme():
    def side(scores):
        known = pd.notna(scores)
        return pd.DataFrame(
            dict.fromkeys(OUTCOMES, scores) | {"finished": known, "included": known}
        )

    sides = Sides("term", "who", "whom", side([4, 6, None, None]), side([3, 5, 4, None]))
    assert sides.bounds("retention", 0, 10) == (10 / 4 - 22 / 4, 30 / 4 - 12 / 4)
    late = side([1, 1, 9, 9]).assign(finished=[True, True, False, False])
    flipped = Sides("term", "who", "whom", late.assign(included=late["finished"]), side([2, 2]))
    design = design_of(session_config("study1_fair"))
    table = bounds_table([flipped], design, dict.fromkeys(design.outcomes, (0, 10)), "")
    assert table.rows[1] == ["Retention, term", "−1.00", "[3.00, 3.00]", "No"]
    sides = Sides("term", "who", "whom", side([None] * 11 + [1] * 12), side([1] * 25))
    assert sides.p == pytest.approx(stats.hypergeom.pmf(11, 48, 11, 23))
    assert sides.p == pytest.approx(0.00006, abs=5e-6)


@pytest.mark.parametrize("seed", range(4))
def test_the_opening_has_each_reliable_effect_with_its_size_and_sign_and_no_other(seed, tmp_path):
    rng = np.random.default_rng(seed)
    effects = {f"{name}.fair_ai": float(rng.choice([-1.5, 0, 1.5])) for name in OUTCOMES}
    export = save(synthetic(n=160, seed=seed, effects=effects), tmp_path / "export.csv")
    options = Options(bounds={"retention": rng.uniform(0.5, 4)})
    (result,) = loan_results(read_exports(export), options).studies
    sentences = paper_effects(result)
    for outcome, rows in result.coefficients.dropna(subset="bound").groupby("outcome"):
        noun = {"improvement": "to improve", "retention": "applications"}.get(outcome, "6 to 30")
        told = re.findall(rf"([\d.]+) (?:points )?(\w+) [^.]*{noun}", " ".join(sentences))
        sizes = [float(size) * (1 if way in ("more", "higher") else -1) for size, way in told]
        assert sizes == rows.loc[rows["reliable"], "estimate"].round(2).to_list()
        none = [at for at in sentences if at.startswith(f"{OUTCOMES[outcome]} did not")]
        assert len(none) == (not sizes)
        for sentence in none:
            equivalent = rows.set_index("term")["equivalent"]
            assert sentence.endswith("is ruled out.") == equivalent.all()
            assert ("is ruled out" in sentence) == equivalent["fair_ai"]


def test_no_interval_is_rounded_onto_the_bound_that_it_is_judged_by():
    assert span(-0.9971, 0.62, bound=1) == "[−0.9971, 0.62]"
    assert span(-0.9971, 0.62) == "[−1.00, 0.62]"


def test_the_exact_test_equals_scipys():
    for counts in np.random.default_rng(0).integers(1, 12, size=(60, 2, 2)) ** 2 - 1:
        first, second = (pd.DataFrame({"finished": np.repeat([False, True], at)}) for at in counts)
        assert Sides("", "", "", first, second).p == pytest.approx(
            stats.fisher_exact(counts).pvalue
        )


@pytest.mark.parametrize(
    ("term", "value", "words"),
    [
        ("fair_ai", -1, "the fair AI made 1.00 fewer loan applications than those under"),
        ("group[blue]", 1, "blue group made 1.00 more loan applications than those in the red"),
        ("improvement_cost", -1, "1.00 rounds lower for each further unit of improvement_cost"),
        ("fair_ai:tone[warm]", 1, "AI, was 1.00 rounds higher among people with tone = warm"),
    ],
)  # fmt: skip
def test_a_sentence_has_the_direction_of_its_estimate(term, value, words):
    claims = {"hypotheses": {"H": {"outcome": "retention", "term": term}}}
    design = design_of(session_config("study1") | DECLARED | claims)
    row = {"estimate": value, "ci_low": value - 0.5, "ci_high": value + 0.5, "p_holm": 0.0499}
    row |= {"verdict": "supported", "outcome": "retention"}
    sentence = verdict_in_words(design, *read_hypotheses(design), row)
    assert words in sentence
    assert "(95% CI 0.50 to 1.50; Holm's p = .0499)" in sentence
    sentence = verdict_in_words(
        design, *read_hypotheses(design), row | {"ci_low": -2, "ci_high": 3}
    )
    assert (
        "2.00 fewer to 3.00 more" if " made " in words else "2.00 lower to 3.00 higher"
    ) in sentence


def test_a_small_slope_keeps_its_digits():
    row = {"estimate": 0.00104, "ci_low": 0.00061, "ci_high": 0.00147}
    assert with_interval(row) == "0.00104 [0.00061, 0.00147]"
    declared = {"start_coins": [600, 2000]}
    claims = {"H1": {"outcome": "retention", "term": "start_coins"}}
    design = design_of(session_config("study1", {"factors": declared, "hypotheses": claims}))
    row |= {"verdict": "supported", "p_holm": 0.01}
    sentence = verdict_in_words(design, read_hypotheses(design)[0], row)
    assert "0.00104 rounds higher" in sentence
    assert "95% CI 0.00061 to 0.00147" in sentence


def test_two_slopes_in_a_product_are_each_given_their_unit():
    declared = {"start_coins": [600, 2000], "improvement_cost": [1, 5]}
    claims = {"H1": {"outcome": "retention", "term": "start_coins:improvement_cost:group[blue]"}}
    design = design_of(session_config("study1", {"factors": declared, "hypotheses": claims}))
    row = {"estimate": 1, "ci_low": 0.5, "ci_high": 1.5, "verdict": "supported", "p_holm": 0.01}
    sentence = verdict_in_words(design, read_hypotheses(design)[0], row)
    assert "2000) and for each further unit of improvement_cost (levels 1 to 5), was" in sentence
