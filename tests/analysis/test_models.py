"""The design's models, against statsmodels and against effects that are planted."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.multitest import multipletests

from loanlab.analysis.models import estimate_hypothesis, holm, judge, model_for, planted
from loanlab.core.errors import ConfigError
from loanlab.core.hypotheses import read_hypotheses
from loanlab.core.terms import factorial_terms, read_term
from loanlab.experiments import design_of
from loanlab.project import session_config

FACTORS = {
    "treatment": ["fair", "unfair"],
    "tone": ["plain", "warm"],
    "improvement_cost": [5, 10, 20],
}


def declare(factors=FACTORS, **hypotheses):
    declared = {"factors": factors, "hypotheses": hypotheses, "start_coins": 1000}
    return design_of(session_config("study1") | declared)


DESIGN = declare()


def sample(*shape, seed=0, **effects):
    """Cells of unequal sizes and spreads, and an outcome that follows the initial level."""
    rng = np.random.default_rng(seed)
    people = {key: rng.choice(levels, shape) for key, levels in FACTORS.items()}
    people["tone"] = rng.choice(FACTORS["tone"], shape, p=[0.35, 0.65])
    people["applicant_group"] = rng.choice(["red", "blue"], shape)
    unfair = np.where(people["applicant_group"] == "red", "advantaged", "disadvantaged")
    people["standing"] = np.where(people["treatment"] == "fair", "fair", unfair)
    people["initial_level"] = rng.integers(10, size=shape)
    people["risk"] = rng.normal(size=shape)
    noise = rng.normal(size=shape) * np.where(people["tone"] == "plain", 2, 1)
    people["retention"] = 0.3 * people["initial_level"] + noise
    for term, size in effects.items():
        people["retention"] += size * planted(read_term(term, DESIGN), people)
    return people


def estimate(people, term, **more):
    design = declare(H={"outcome": "retention", "term": term, **more})
    return estimate_hypothesis(design, *read_hypotheses(design), people)


def test_the_factorial_model_equals_statsmodels():
    people = pd.DataFrame(sample(300, **{"tone[warm]": 1}))
    # Dummies that are centred on 1/levels give differences averaged equally over the others.
    coded = {
        f"{key}[{level}]": (people[key] == level) - 1 / len(levels)
        for key, levels in FACTORS.items()
        for level in levels[1:]
    }
    quoted = [[f"Q('{name}')" for name in coded if name.startswith(key)] for key in FACTORS]
    formula = "*".join(f"({' + '.join(names)})" for names in quoted)
    theirs = smf.ols(f"retention ~ {formula} + initial_level", people.assign(**coded))
    theirs = theirs.fit(cov_type="HC2")

    terms = factorial_terms(DESIGN)
    assert len(terms) == 11
    ours = model_for(DESIGN, "retention").estimates(people, terms)
    for term, found in zip(terms, ours, strict=True):
        name = ":".join(f"Q('{part.name}')" for part in term.contrasts)
        expected = theirs.params[name], theirs.bse[name]
        assert (found.value, found.se) == pytest.approx(expected, abs=1e-8)


def test_in_equal_cells_the_test_is_statsmodels_t_test():
    people = pd.DataFrame(sample(40)).assign(treatment=["fair", "unfair"] * 20)
    design = declare({"treatment": ["fair", "unfair"]})
    (ours,) = model_for(design, "retention").estimates(people, factorial_terms(design))
    theirs = smf.ols("retention ~ treatment + initial_level", people).fit(
        cov_type="HC2", use_t=True
    )
    expected = [theirs.pvalues.iloc[1], *theirs.conf_int().iloc[1]]
    assert [ours.p_value(), *ours.interval()] == pytest.approx(expected, abs=1e-8)


def test_the_papers_term_with_covariates_is_the_papers_coefficient():
    people = pd.DataFrame(sample(200))
    claim = {"outcome": "retention", "term": "disadvantaged", "covariates": ["risk"]}
    design = declare({"treatment": ["fair", "unfair"]}, H=claim)
    formula = "retention ~ C(standing, Treatment('fair')) + risk + initial_level"
    theirs = smf.ols(formula, people).fit().params.filter(like="T.disadvantaged").item()
    ours = estimate_hypothesis(design, *read_hypotheses(design), people)
    assert ours.value == pytest.approx(theirs, abs=1e-8)


TERMS = [
    "improvement_cost[20]",
    "improvement_cost",
    "group[blue]",
    "fair_ai",
    "disadvantaged",
    "treatment[unfair]:tone[warm]",
    "disadvantaged:improvement_cost",
    "fair_ai:group[blue]",
    "treatment[unfair]:tone[warm]:improvement_cost[10]",
]


@pytest.mark.parametrize("term", TERMS)
def test_a_planted_effect_is_recovered(term):
    with_it, without = sample(600, **{term: 0.7}), sample(600)
    assert estimate(with_it, term).value - estimate(without, term).value == pytest.approx(0.7)


def test_a_planted_term_leaves_the_other_terms_alone():
    model, terms = model_for(DESIGN, "retention"), factorial_terms(DESIGN)
    before = np.array([found.value for found in model.estimates(sample(300), terms)])
    for place, term in enumerate(terms):
        after = [found.value for found in model.estimates(sample(300, **{term.name: 1}), terms)]
        assert after - before == pytest.approx(np.eye(len(terms))[place], abs=1e-9)


def test_false_positives_are_near_five_percent():
    people = sample(3000, 200)
    for term in ("tone[warm]", "treatment[unfair]:tone[warm]", "improvement_cost"):
        assert 0.035 < (estimate(people, term).p_value() < 0.05).mean() < 0.065


def test_small_and_uneven_cells_give_no_more_false_positives():
    p = estimate(sample(6000, 60), "improvement_cost[20]").p_value()
    assert 0.03 < (p[~np.isnan(p)] < 0.05).mean() < 0.065


def test_power_agrees_with_the_normal_approximation():
    found = estimate(sample(1000, 600, **{"tone[warm]": 0.35}), "tone[warm]")
    se = np.sqrt(4 / (0.35 * 600) + 1 / (0.65 * 600))
    expected = stats.norm.cdf(0.35 / se - 1.96)
    assert (found.p_value() < 0.05).mean() == pytest.approx(expected, abs=0.045)


def test_a_batch_gives_what_each_study_gives_alone():
    batch = sample(3, 150)
    batch["retention"][1, :9] = np.nan
    together = estimate(batch, "tone[warm]")
    for study in range(3):
        alone = pd.DataFrame({name: column[study] for name, column in batch.items()}).dropna()
        found = estimate(alone, "tone[warm]")
        assert (found.value, found.p_value(), found.n) == pytest.approx(
            (together.value[study], together.p_value()[study], together.n[study])
        )


def test_nothing_is_estimated_from_an_empty_cell_or_a_constant_outcome():
    people = pd.DataFrame(sample(300))
    assert np.isnan(estimate(people[people["improvement_cost"] < 20], "tone[warm]").value)
    assert np.isnan(estimate(people.assign(retention=0.1), "tone[warm]").value)
    assert np.isnan(estimate(people[:0], "tone[warm]").value)
    assert np.isfinite(estimate(people.assign(initial_level=0.1), "tone[warm]").p_value())


def test_holm_equals_statsmodels_and_counts_a_test_that_was_not_run():
    p = np.random.default_rng(0).uniform(size=(20, 5)) ** 3
    assert holm(p) == pytest.approx(np.array([multipletests(row, method="holm")[1] for row in p]))
    assert holm(np.array([np.nan, 0.02])) == pytest.approx([np.nan, 0.04], nan_ok=True)


def test_verdicts_respect_the_predicted_sign_and_the_bound():
    claims = {
        "right": {"term": "tone[warm]", "effect": 1},
        "wrong": {"term": "tone[warm]", "effect": -1},
        "small": {"term": "fair_ai", "equivalence": 0.6},
        "large": {"term": "tone[warm]", "equivalence": 0.6},
    }
    design = declare(**{name: {"outcome": "retention", **c} for name, c in claims.items()})
    hypotheses, people = read_hypotheses(design), sample(900, **{"tone[warm]": 1})
    verdicts = judge(hypotheses, [estimate_hypothesis(design, h, people) for h in hypotheses])
    assert list(verdicts.supported) == [True, False, True, False]
    assert list(verdicts.contradicted) == [False, True, False, False]


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("improvement_cost[10.0]", "improvement_cost[10]"),
        (" improvement_cost[ 10 ] : fair_ai", "fair_ai:improvement_cost[10]"),
        ("fixed_bonus[true]", "fixed_bonus[True]"),
        ("fixed_bonus[1]:hint['a b']", "fixed_bonus[True]:hint[a b]"),
    ],
)
def test_a_level_may_be_spelled_in_several_ways(written, name):
    design = declare(FACTORS | {"fixed_bonus": [False, True], "hint": ["none", "a b"]})
    assert read_term(written, design).name == name


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"outcome": "retension"}, "did you mean 'retention'"),
        ({"term": "tone[plain]"}, "plain is the first level"),
        ({"term": "tone[cold]"}, r"Choose from tone\[warm\]"),
        ({"term": "tone"}, "needs one of the levels of tone"),
        ({"term": "disadvantaged:group[blue]"}, "both depend on group"),
        ({"term": ""}, "needs both"),
        ({"efect": 1}, "did you mean 'effect'"),
        ({"effect": "big"}, "effect cannot be 'big'"),
        ({"effect": 0}, "equivalence"),
        ({"sd": 0}, "sd cannot be 0"),
        ({"equivalence": True}, "takes its bound"),
        ({"equivalence": 1, "effect": 2}, "within the bound"),
        ({"covariates": ["retention"]}, "no covariate 'retention'"),
    ],
)
def test_a_mistaken_hypothesis_is_refused_by_name(change, message):
    with pytest.raises(ConfigError, match=f"in hypotheses, H7: .*{message}"):
        read_hypotheses(declare(H7={"outcome": "retention", "term": "fair_ai"} | change))
