"""People in one market are not independent, so every test takes the market as its unit."""

import numpy as np
import pandas as pd
import pytest

from loanlab.analysis import factorial, models
from loanlab.analysis.dropout import Sides
from loanlab.analysis.loan.estimates import estimate
from loanlab.core.terms import read_term
from loanlab.experiments import design_of
from settings import loan

LEARNING = design_of(loan("bank", "", lender="learning"))
MIXED = design_of(loan("bank", "", factors={"lender": ["fixed", "learning"]}))
TERMS = {
    LEARNING: ["fair_ai", "disadvantaged", "group[blue]", "fair_ai:group[blue]"],
    MIXED: ["disadvantaged", "lender[learning]", "fair_ai:lender[learning]"],
}


def studies_without_effect(design, markets, spread, studies, size=8):
    """Markets differ by `spread` SDs, and so do their groups. A sixth of the people are lost."""
    rng = np.random.default_rng(markets)
    market = np.arange(len(design.cells) * markets * size) // size
    shape, blue = (studies, len(market)), np.arange(len(market)) % 2
    cells = pd.DataFrame(design.cell_configs).iloc[market // markets]
    learns, unfair = (cells["lender"] == "learning").values, (cells["treatment"] != "fair").values
    luck = rng.normal(size=(3, studies, market.max() + 1))[..., market]
    shared = spread * learns * (luck[0] + np.where(blue, luck[1], luck[2])) / 2**0.5
    people = {name: rng.normal(size=shape) for name in models.COVARIATES}
    outcome = rng.normal(size=shape) + shared + 0.3 * people["initial_level"]
    same = {
        "treatment": cells["treatment"].to_numpy(str),
        "lender": cells["lender"].to_numpy(str),
        "applicant_group": np.array(["red", "blue"])[blue],
        "standing": np.array(["fair", "advantaged", "disadvantaged"])[unfair * (1 + blue)],
        "market": np.where(learns, market + 1, np.nan),
    }
    people["retention"] = np.where(rng.random(shape) < 1 / 6, np.nan, outcome)
    return people | {name: np.broadcast_to(column, shape) for name, column in same.items()}


def estimates_of(design, people):
    terms = {text: read_term(text, design) for text in TERMS[design]}
    found = {
        text: models.model_for(design, "retention", term).estimates(people, [term])[0]
        for text, term in terms.items()
    }
    paper = models.estimate_by_market(people, "retention", "own_group")
    return found | {"the paper's": paper["disadvantaged"]}


def one_study(design, markets=4):
    people = studies_without_effect(design, markets, 1, 1)
    table = pd.DataFrame({name: column[0] for name, column in people.items()})
    table = table.dropna(subset="retention")
    arms = {"fair_ai": "fair", "advantaged": "advantaged", "disadvantaged": "disadvantaged"}
    return table.assign(
        **{term: table["standing"] == standing for term, standing in arms.items()},
        improvement=table["retention"] ** 2,
        perceived_fairness=abs(table["retention"]),
    )


@pytest.mark.parametrize(
    ("design", "markets", "spread"),
    [(LEARNING, 6, 0), (LEARNING, 6, 1), (LEARNING, 10, 1), (LEARNING, 30, 0.5), (MIXED, 6, 1)],
)
def test_false_positives_stay_near_five_percent(design, markets, spread):
    people = studies_without_effect(design, markets, spread, 1500, size=8 if markets < 30 else 4)
    for term, found in estimates_of(design, people).items():
        assert 0.03 < np.mean(found.p_value() < 0.05) < 0.07, term


def test_taking_people_as_the_unit_would_not_do():
    people = studies_without_effect(LEARNING, 6, 1, 200)
    del people["market"]
    assert np.mean(estimates_of(LEARNING, people)["fair_ai"].p_value() < 0.05) > 0.2


@pytest.mark.parametrize("design", [LEARNING, MIXED])
def test_standard_errors_are_cr2_as_it_is_defined(design):
    people = one_study(design)
    x, y = models.predictors(people, "own_group"), people["retention"].to_numpy()
    solver = np.linalg.pinv(x)
    rest = np.eye(len(x)) - x @ solver
    units, variance = people["market"].fillna(-1 - people.index.to_series()), 0
    for rows in people.groupby(units).indices.values():
        values, axes = np.linalg.eigh(rest[np.ix_(rows, rows)])
        variance += (solver[:, rows] @ (axes / values**0.5) @ axes.T @ (rest @ y)[rows]) ** 2
    found = models.estimate_by_market(people, "retention", "own_group").values()
    assert [each.value for each in found] == pytest.approx(solver @ y)
    assert [each.se for each in found] == pytest.approx(variance**0.5)


def test_markets_change_the_papers_intervals_but_not_its_estimates():
    people = one_study(LEARNING)
    with_markets = estimate(people).coefficients
    without = estimate(people.drop(columns="market")).coefficients
    assert with_markets["estimate"].to_list() == pytest.approx(without["estimate"].to_list())
    low, _ = models.estimate_by_market(people, "improvement", "across_groups")["fair_ai"].interval()
    assert with_markets["ci_low"][0] == low != without["ci_low"][0]


def dropout_tests(markets, chances, studies):
    """Each study's p, by market and by person, if each market draws its chance of leaving."""
    rng, market = np.random.default_rng(0), np.arange(2 * markets * 20) // 20
    for _ in range(studies):
        stays = rng.random(len(market)) > chances(rng, 2 * markets)[market]
        people = pd.DataFrame({"market": market + 1, "finished": stays})
        sides = people[market < markets], people[market >= markets]
        yield [Sides("", "", "", *sides, by_market=at).p for at in (True, False)]


def test_markets_that_lose_people_together_are_no_sign_of_lopsided_dropout():
    p = np.array(list(dropout_tests(6, lambda rng, size: rng.beta(1, 3, size), 200)))
    by_market, by_person = (p < 0.05).mean(axis=0)
    assert by_market < 0.07
    assert by_person > 0.2


def test_dropout_that_is_lopsided_in_all_markets_is_found():
    ((p, _),) = dropout_tests(6, lambda rng, size: np.repeat([0, 0.45], size // 2), 1)
    assert p < 0.001


def test_a_cells_interval_is_that_of_its_markets_means():
    people = pd.DataFrame({"market": [1, 1, 2, 2, 3, 3], "retention": [1, 3, 4, 6, 7, 9]})
    means = factorial.describe_cells(LEARNING, people.assign(treatment="fair"), ["retention"])
    assert means["ci_high"].iloc[0] == pytest.approx(5 + 4.302653 * 3 / 3**0.5)


def test_one_market_in_a_cell_gives_a_reason_and_no_estimate():
    people = one_study(LEARNING)
    people["market"] = 1 + people["fair_ai"]
    paper = estimate(people)
    own = factorial.estimate_factorial(LEARNING, people, ["retention"], {})
    for found in (paper, own):
        assert found.coefficients.empty
        assert "it needs 2 markets in each" in found.omissions[0]
