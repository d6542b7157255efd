"""The numbers of a researcher's own design: the factorial model, cell means and hypotheses."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from loanlab.analysis import models
from loanlab.analysis.cell_means import Estimate
from loanlab.analysis.coefficients import Estimates, coefficient_table, evidence, means_by
from loanlab.analysis.models import Model, model_for
from loanlab.analysis.pools import SessionPool
from loanlab.core.design import Design
from loanlab.core.factors import describe_cell
from loanlab.core.hypotheses import Hypothesis, read_hypotheses
from loanlab.core.terms import Term, divisions_of, factorial_terms
from loanlab.reporting.numbers import counted

MODEL = "factorial"
HYPOTHESIS_COLUMNS = (
    "hypothesis", "outcome", "term", "covariates", "predicted", "bound", "n", "estimate", "se",
    "df", "ci_low", "ci_high", "ci90_low", "ci90_high", "p", "p_holm", "verdict", "reason",
)  # fmt: skip
_CELL_COLUMNS = ("cell", "n", "mean", "sd", "ci_low", "ci_high")
VERDICTS = {
    "supported": "Holm's p is below .05, and the sign is the one predicted, if any",
    "contradicted": "Holm's p is below .05, but the sign is the opposite",
    "not_supported": "Holm's p is .05 or more",
    "not_tested": "the data were too few, or the study departs from the plan",
}
_UNTESTABLE = {
    "n": 0,
    "verdict": "not_tested",
    "reason": "the study lacks its outcome, term or covariate",
}


def estimate_factorial(
    design: Design, people: pd.DataFrame, outcomes: Iterable[str], bounds: Mapping[str, float]
) -> Estimates:
    """Every main effect and interaction for each outcome, then the covariate and the constant."""
    rows = []
    obstacles: dict[str, list[str]] = {}
    for outcome in outcomes:
        model, terms = model_for(design, outcome), factorial_terms(design, outcome)
        if not terms:
            continue
        if why := obstacle(model, people):
            obstacles.setdefault(why, []).append(design.outcomes[outcome].title.lower())
            continue
        fit = model.fit(people)
        effects = {term.name: fit.contrast(model.weights(term)) for term in terms}
        others = {name: fit.slope(place) for place, name in enumerate(model.covariates)}
        others["constant"] = fit.contrast(model.weights(Term(())))
        for name, estimate in (effects | others).items():
            bound = bounds.get(outcome) if name in effects else None
            if name in effects or estimate.se > 0:  # a covariate that never varies has no slope
                about = {"outcome": outcome, "model": MODEL, "term": name, "bound": bound}
                rows.append(about | evidence(estimate))
    omissions = [
        f"There is no factorial model of {', '.join(titles)}: {why}."
        for why, titles in obstacles.items()
    ]
    return Estimates(coefficient_table(rows), omissions)


def judge_hypotheses(pool: SessionPool, people: pd.DataFrame) -> pd.DataFrame:
    """The rows of hypotheses.csv. They are one family for Holm's correction, tested or not."""
    design, claims = pool.design, read_hypotheses(pool.design)
    untested = [
        {"hypothesis": name, "outcome": at["outcome"], "term": at["term"], **_UNTESTABLE}
        for name, at in pool.untestable.items()
    ]
    if not claims:
        return pd.DataFrame(untested, columns=HYPOTHESIS_COLUMNS)
    estimates = [models.estimate_hypothesis(design, claim, people) for claim in claims]
    found = models.judge(claims, estimates, len(untested))
    rows = [_row(design, *pair, people) for pair in zip(claims, estimates, strict=True)]
    outcomes = [found.supported, found.contradicted, ~np.isnan(found.p)]
    verdict = np.select(outcomes, ["supported", "contradicted", "not_supported"], "not_tested")
    table = pd.DataFrame(rows).assign(p=found.p, p_holm=found.p_holm, verdict=verdict)
    return pd.DataFrame([*table.to_dict("records"), *untested], columns=HYPOTHESIS_COLUMNS)


def describe_cells(design: Design, people: pd.DataFrame, outcomes: Iterable[str]) -> pd.DataFrame:
    """For each outcome and each cell that has it, even if empty: n, mean, sd and an interval."""
    cells = pd.DataFrame({"cell": [describe_cell(cell) for cell in design.cells]})
    for factor in design.factors:
        name = f"own.{factor.column}" if factor.column in _CELL_COLUMNS else factor.column
        cells[name] = pd.Series([cell[factor.key] for cell in design.cells], dtype=object)
    tables = {}
    for outcome in outcomes:
        values = pd.Series(models.numbers(people[outcome]))
        model = Model(outcome, divisions_of(design), ())
        means = cells.join(
            means_by(values, model.cell_numbers(people), models.market_numbers(people))
        )
        measured = model_for(design, outcome).cells
        means = means[[cell in measured for cell in model.cells]]
        tables[outcome] = means.fillna({"n": 0}).astype({"n": int})
    if not tables:
        return pd.DataFrame()
    return pd.concat(tables, names=["outcome"]).reset_index("outcome")


def obstacle(model: Model, people: pd.DataFrame) -> str | None:
    """Why `model.estimates` gives nothing for these people, if it does."""
    fit = model.fit(people)
    if fit.sizes.sum() < model.fewest_people:
        return f"it needs {model.fewest_people:,} people, and has {fit.sizes.sum():,}"
    keys = [division.key for division in model.divisions]
    cells = [describe_cell(dict(zip(keys, cell, strict=True))) for cell in model.cells]
    if (fewest := fit.sizes.min()) < models.FEWEST_IN_A_CELL:
        needed = counted(models.FEWEST_IN_A_CELL)
        return f"it needs {needed} in each cell, and {cells[fit.sizes.argmin()]} has {fewest}"
    if (lone := fit.markets_in == 1).any():
        return f"it needs 2 markets in each cell, and {cells[lone.argmax()]} has 1"
    return None if fit.varies else "the outcome is the same for everyone"


def _row(
    design: Design, claim: Hypothesis, estimate: Estimate, people: pd.DataFrame
) -> dict[str, Any]:
    model = model_for(design, claim.outcome, claim.term, claim.covariates)
    about = {
        "hypothesis": claim.name,
        "outcome": claim.outcome,
        "term": claim.term.name,
        "covariates": ", ".join(model.covariates),
        "predicted": claim.effect,
        "bound": claim.bound,
    }
    if np.isnan(estimate.value):
        return about | {"n": int(estimate.n), "reason": obstacle(model, people)}
    return about | evidence(estimate) | {"se": float(estimate.se), "df": float(estimate.df)}
