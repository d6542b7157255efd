"""The paper's regressions, Tables 2 to 4, with bootstrap intervals and equivalence tests."""

from collections.abc import Collection, Mapping
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from loanlab.analysis import models, published
from loanlab.analysis.coefficients import Estimates, coefficient_table, evidence, intervals
from loanlab.analysis.least_squares import bootstrap, fit, interval
from loanlab.analysis.models import FEWEST_PEOPLE, MODELS, OUTCOMES, TERMS, TREATMENT_TERMS
from loanlab.core.errors import LoanlabError
from loanlab.core.hypotheses import require_known

FEWEST_IN_AN_ARM = 3
_Evidence = dict[tuple[str, str], dict[str, Any]]  # by outcome and term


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
    constant = [name for name in (*OUTCOMES, *models.COVARIATES) if data[name].nunique() == 1]
    titles = OUTCOMES | TERMS
    omissions = [f"{titles[at]} is the same for everyone, so it is left out." for at in constant]
    outcomes = data[[name for name in OUTCOMES if name not in constant]]
    has_markets = models.market_numbers(people) is not None
    rows: list[dict[str, Any]] = []
    for model, terms in MODELS.items():
        design = data.assign(constant=1.0)[[term for term in terms if term not in constant]]
        if obstacle := _obstacle(design, model) or (has_markets and _lone_market(people, model)):
            omissions.append(f"There is no model with {models.MODEL_NAMES[model]}: {obstacle}.")
            continue
        found = _by_market(people, model) if has_markets else _bootstrapped(design, outcomes, seed)
        for outcome, term in product(outcomes.columns, design.columns):
            bound = bounds[outcome] if term in TREATMENT_TERMS[model] else None
            about = {"outcome": outcome, "model": model, "term": term, "bound": bound}
            rows.append(about | found[outcome, term])
    rows.sort(key=lambda row: list(OUTCOMES).index(row["outcome"]))
    return Estimates(coefficient_table(rows), omissions)


def beside_published(coefficients: pd.DataFrame, paper_study: str | None) -> pd.DataFrame:
    """Add published_estimate, published_ci_low and published_ci_high from that study."""
    keys = ["outcome", "model", "term"]
    paper = published.coefficients()
    paper = paper[paper["study"] == paper_study].drop(columns="study").set_index(keys)
    return coefficients.join(paper.add_prefix("published_"), on=keys)


def _obstacle(design: pd.DataFrame, model: str) -> str | None:
    treated = design[list(TREATMENT_TERMS[model])].sum()
    others = len(design) - treated.sum()
    if model == "across_groups":
        arms = {"under the fair AI": treated["fair_ai"], "under the unfair AI": others}
    else:
        arms = {"under the fair AI": others, **treated}
    for arm, size in arms.items():
        if size < FEWEST_IN_AN_ARM:
            return f"it needs {FEWEST_IN_AN_ARM} people who were {arm}, and has {size:.0f}"
    if np.isnan(fit(design.to_numpy(), np.ones((len(design), 1)))).any():
        return "one of its predictors follows exactly from the others"
    return None


def _lone_market(people: pd.DataFrame, model: str) -> str | None:
    is_lone = np.isnan(models.estimate_by_market(people, "retention", model)["constant"].value)
    return "it needs 2 markets in each arm" if is_lone else None


def _by_market(people: pd.DataFrame, model: str) -> _Evidence:
    return {
        (outcome, term): evidence(found)
        for outcome in OUTCOMES
        for term, found in models.estimate_by_market(people, outcome, model).items()
    }


def _bootstrapped(design: pd.DataFrame, outcomes: pd.DataFrame, seed: int) -> _Evidence:
    arrays = design.to_numpy(), outcomes.to_numpy()
    values, draws = fit(*arrays), bootstrap(*arrays, np.random.default_rng(seed))
    return {
        (outcome, term): {"estimate": values[k, m], "n": len(design)}
        | intervals(partial(interval, draws[k, m]))
        for m, outcome in enumerate(outcomes.columns)
        for k, term in enumerate(design.columns)
    }
