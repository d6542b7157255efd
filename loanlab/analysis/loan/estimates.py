"""The paper's regressions, Tables 2 to 4, with bootstrap intervals and equivalence tests."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from loanlab.analysis import models, published
from loanlab.analysis.coefficients import Estimates, coefficient_table, evidence, intervals
from loanlab.analysis.least_squares import bootstrap, fit, interval
from loanlab.analysis.models import (
    COVARIATES,
    FEWEST_PEOPLE,
    MODEL_NAMES,
    MODELS,
    OUTCOMES,
    TERMS,
    TREATMENT_TERMS,
)
from loanlab.core.errors import LoanlabError
from loanlab.core.hypotheses import require_known

FEWEST_IN_AN_ARM = 3


def equivalence_bounds(
    changes: Mapping[str, float] | None = None, outcomes: Collection[str] = OUTCOMES
) -> dict[str, float]:
    for outcome, bound in (changes or {}).items():
        require_known("outcome", outcome, outcomes)
        if not 0 < bound < np.inf:
            raise LoanlabError(f"the bound for {outcome} cannot be {bound}: it should be above 0")
    return {**models.EQUIVALENCE_BOUNDS, **(changes or {})}


def estimate(
    people: pd.DataFrame, seed: int = 0, bounds: Mapping[str, float] | None = None
) -> Estimates:
    """Both models of each outcome, for one study's rows of participants.csv."""
    bounds = equivalence_bounds(bounds)
    if len(people) < FEWEST_PEOPLE:
        why = f"The paper's regressions need at least {FEWEST_PEOPLE} people, not {len(people)}."
        return Estimates(coefficient_table([]), [why])
    variables = [*OUTCOMES, *(term for term in TERMS if term != "constant")]
    # Sorted by value, so that a seed gives the same intervals whatever the order of the rows.
    data = people[variables].astype(float).sort_values(variables)
    if data.isna().any(axis=None):
        raise LoanlabError("some of these people did not finish: pass the rows that are `included`")
    constant = [name for name in (*OUTCOMES, *COVARIATES) if data[name].nunique() == 1]
    titles = OUTCOMES | TERMS
    omissions = [
        f"{titles[name]} is the same for everyone, so it is left out." for name in constant
    ]
    rows = []
    for model in MODELS:
        if obstacle := _obstacle(data, model, constant) or _lone_market(people, model):
            omissions.append(f"There is no model with {MODEL_NAMES[model]}: {obstacle}.")
        elif models.market_numbers(people) is not None:
            rows += _fit_by_market(people, model, constant, bounds)
        else:
            rows += _fit_model(data, model, constant, np.random.default_rng(seed), bounds)
    rows.sort(key=lambda row: list(OUTCOMES).index(row["outcome"]))
    return Estimates(coefficient_table(rows), omissions)


def beside_published(coefficients: pd.DataFrame, paper_study: str | None) -> pd.DataFrame:
    """Add published_estimate, published_ci_low and published_ci_high from that study."""
    keys = ["outcome", "model", "term"]
    paper = published.coefficients()
    paper = paper[paper["study"] == paper_study].drop(columns="study").set_index(keys)
    return coefficients.join(paper.add_prefix("published_"), on=keys)


def _design(data: pd.DataFrame, model: str, constant: list[str]) -> pd.DataFrame:
    design = pd.DataFrame(models.predictors(data, model), columns=MODELS[model])
    return design.drop(columns=constant, errors="ignore")


def _obstacle(data: pd.DataFrame, model: str, constant: list[str]) -> str | None:
    arms = {"under the fair AI": data["fair_ai"]}
    if model == "across_groups":
        arms["under the unfair AI"] = 1 - data["fair_ai"]
    else:
        arms |= {term: data[term] for term in TREATMENT_TERMS[model]}
    for arm, members in arms.items():
        if members.sum() < FEWEST_IN_AN_ARM:
            return f"it needs {FEWEST_IN_AN_ARM} people who were {arm}, and has {members.sum():.0f}"
    if np.isnan(fit(_design(data, model, constant).to_numpy(), np.ones((len(data), 1)))).any():
        return "one of its predictors follows exactly from the others"
    return None


def _lone_market(people: pd.DataFrame, model: str) -> str | None:
    if models.market_numbers(people) is None:
        return None
    if np.isnan(models.estimate_by_market(people, "retention", model)["constant"].value):
        return "it needs 2 markets in each arm"
    return None


def _about(outcome: str, model: str, term: str, bounds: Mapping[str, float]) -> dict[str, Any]:
    bound = bounds[outcome] if term in TREATMENT_TERMS[model] else None
    return {"outcome": outcome, "model": model, "term": term, "bound": bound}


def _fit_by_market(
    people: pd.DataFrame, model: str, constant: list[str], bounds: Mapping[str, float]
) -> list[dict[str, Any]]:
    return [
        _about(outcome, model, term, bounds) | evidence(found)
        for outcome in OUTCOMES
        for term, found in models.estimate_by_market(people, outcome, model).items()
        if outcome not in constant and term not in constant
    ]


def _fit_model(
    data: pd.DataFrame,
    model: str,
    constant: list[str],
    rng: np.random.Generator,
    bounds: Mapping[str, float],
) -> list[dict[str, Any]]:
    design = _design(data, model, constant)
    outcomes = [outcome for outcome in OUTCOMES if outcome not in constant]
    arrays = design.to_numpy(), data[outcomes].to_numpy()
    coefficients, draws = fit(*arrays), bootstrap(*arrays, rng)
    return [
        {
            **_about(outcome, model, term, bounds),
            "estimate": coefficients[k, m],
            "n": len(data),
            **intervals(interval(draws[k, m]), interval(draws[k, m], models.EQUIVALENCE_LEVEL)),
        }
        for m, outcome in enumerate(outcomes)
        for k, term in enumerate(design.columns)
    ]
