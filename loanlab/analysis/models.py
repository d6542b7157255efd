"""The models and their tests: those that a design implies, and then the paper's own.

`people` has the columns of participants.csv. It is a DataFrame, or for a batch of studies a
mapping of arrays shaped (..., n), so `power` runs the very tests that `analyze` does. If it
has a `market` for anyone, every test takes the market as its unit.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import prod
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loanlab.analysis.cell_means import CellMeans, Estimate
from loanlab.analysis.least_squares import interval
from loanlab.core.arrays import Floats, Integers
from loanlab.core.design import Design
from loanlab.core.hypotheses import Hypothesis, baseline_of
from loanlab.core.terms import STANDING, TREATMENT, Division, Term, divisions_of
from loanlab.loan.outcomes import PAPER_OUTCOMES

ALPHA = 0.05
FEWEST_PEOPLE = 20
FEWEST_IN_A_CELL = 2


@dataclass(frozen=True)
class Model:
    """An outcome's mean in each cell of some divisions, adjusted for covariates."""

    outcome: str
    divisions: tuple[Division, ...]
    covariates: tuple[str, ...]

    @property
    def cells(self) -> list[tuple[Any, ...]]:
        """The levels of each. The last division varies fastest."""
        return list(product(*(division.levels for division in self.divisions)))

    @property
    def fewest_people(self) -> int:
        return max(FEWEST_PEOPLE, FEWEST_IN_A_CELL * len(self.cells) + len(self.covariates))

    def weights(self, term: Term) -> Floats:
        """Of each cell's mean. The levels of a division that the term leaves out count equally."""
        own = {contrast.division: contrast.weights for contrast in term.contrasts}
        each = [own.get(d, [1 / len(d.levels)] * len(d.levels)) for d in self.divisions]
        return np.array([prod(parts) for parts in product(*each)], dtype=float)

    def cell_numbers(self, people: Any) -> Integers:
        """Each person's place in `cells`, or -1 for someone who is in none."""
        return cell_numbers(people, self.divisions, np.shape(people[self.outcome]))

    def fit(self, people: Any) -> CellMeans:
        outcome, cell = numbers(people[self.outcome]), self.cell_numbers(people)
        covariates = np.empty((*outcome.shape, len(self.covariates)))
        for place, name in enumerate(self.covariates):
            covariates[..., place] = numbers(people[name])
        return CellMeans(outcome, cell, len(self.cells), covariates, market_numbers(people))

    def estimates(self, people: Any, terms: Sequence[Term]) -> list[Estimate]:
        """NaN for a study with too few people, a cell with a lone market, or no variation."""
        fit = self.fit(people)
        enough = fit.sizes.sum(axis=-1) >= self.fewest_people
        enough &= fit.sizes.min(axis=-1) >= FEWEST_IN_A_CELL
        enough &= (fit.markets_in != 1).all(axis=-1) & fit.varies
        found = [fit.contrast(self.weights(term)) for term in terms]
        return [replace(each, value=np.where(enough, each.value, np.nan)) for each in found]


def model_for(
    design: Design, outcome: str, term: Term | None = None, covariates: Sequence[str] = ()
) -> Model:
    """The factorial model of the cells that have the outcome.

    It is divided further if the term is about groups or standings.
    """
    contrasts = term.contrasts if term else ()
    taken = {key for contrast in contrasts for key in contrast.uses}
    others = [division for division in divisions_of(design, outcome) if division.key not in taken]
    divisions = (*(contrast.division for contrast in contrasts), *others)
    return Model(outcome, divisions, tuple(dict.fromkeys([*baseline_of(design), *covariates])))


def estimate_hypothesis(design: Design, hypothesis: Hypothesis, people: Any) -> Estimate:
    model = model_for(design, hypothesis.outcome, hypothesis.term, hypothesis.covariates)
    return model.estimates(people, [hypothesis.term])[0]


@dataclass(frozen=True)
class Verdicts:
    """Of h hypotheses that are tested together. Each field is shaped (..., h)."""

    p: Floats
    p_holm: Floats
    supported: NDArray[np.bool_]
    contradicted: NDArray[np.bool_]
    """Reliable, but against the sign of the effect that was declared."""


def judge(
    hypotheses: Sequence[Hypothesis], estimates: Sequence[Estimate], untested: int = 0
) -> Verdicts:
    """`untested` counts further hypotheses of the family, which have no estimate."""
    pairs = list(zip(hypotheses, estimates, strict=True))
    p = np.stack([estimate.p_value(claim.bound) for claim, estimate in pairs], axis=-1)
    predicted = np.array([0 if claim.bound else claim.effect or 0 for claim in hypotheses])
    opposite = np.stack([estimate.value for estimate in estimates], axis=-1) * predicted < 0
    adjusted = holm(p, untested)
    return Verdicts(p, adjusted, (adjusted < ALPHA) & ~opposite, (adjusted < ALPHA) & opposite)


def holm(p: Floats, untested: int = 0) -> Floats:
    """Holm's adjusted p over the last axis. A test that could not be run (NaN) still counts."""
    order = np.argsort(p, axis=-1)
    scaled = np.take_along_axis(p, order, axis=-1) * (np.arange(p.shape[-1], 0, -1) + untested)
    adjusted = np.minimum(np.maximum.accumulate(scaled, axis=-1), 1)
    return np.take_along_axis(adjusted, np.argsort(order, axis=-1), axis=-1)


def planted(term: Term, people: Any) -> Floats:
    """How far an effect of 1 moves each person, while the design's other terms stay at zero.

    A main effect leaves the first level where it was, and an interaction the overall mean.
    """
    shift = np.ones(())
    for contrast in term.contrasts:
        origin = contrast.pattern[0] if len(term.contrasts) == 1 else 0
        pattern = np.array(contrast.pattern) - origin
        shift = shift * pattern[level_numbers(people, contrast.division)]
    return shift


def cell_numbers(people: Any, divisions: Sequence[Division], shape: tuple[int, ...]) -> Integers:
    cell = np.zeros(shape, dtype=np.int64)
    for division in divisions:
        level = level_numbers(people, division)
        cell = np.where((cell < 0) | (level < 0), -1, cell * len(division.levels) + level)
    return cell


def level_numbers(people: Any, division: Division) -> Integers:
    """Each person's level, counted from 0, or -1 for someone who has none."""
    column = people[division.column]
    if isinstance(column, pd.Series):
        column = column.astype(object).where(column.notna())
    matches = [np.asarray(column) == level for level in division.levels]
    return np.select(matches, list(range(len(matches))), -1)


def market_numbers(people: Any) -> Integers | None:
    """Each person's market, or -1 for someone who is in none. None if nobody is in one."""
    if "market" not in people or not ((market := numbers(people["market"])) > 0).any():
        return None
    return np.where(market > 0, market, -1).astype(np.int64)


def numbers(column: Any) -> Floats:
    if isinstance(column, pd.Series):
        return pd.to_numeric(column, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    return np.asarray(column, dtype=float)


# The paper's models, whose intervals are from the bootstrap unless there are markets.
OUTCOMES = {outcome.name: outcome.title for outcome in PAPER_OUTCOMES}
TERMS = {
    "fair_ai": "Fair AI",
    "advantaged": "Advantaged",
    "disadvantaged": "Disadvantaged",
    "risk": "Risk attitude",
    "sensitivity": "Fairness sensitivity",
    "empathy": "Empathy",
    "initial_level": "Initial credit level",
    "constant": "Constant",
}
TREATMENT_TERMS = {"across_groups": ("fair_ai",), "own_group": ("advantaged", "disadvantaged")}
ARMS = {"across_groups": TREATMENT, "own_group": STANDING}
MODEL_NAMES = {"across_groups": "Fair AI", "own_group": "Advantaged and Disadvantaged"}
COVARIATES = ("risk", "sensitivity", "empathy", "initial_level")
MODELS = {model: (*terms, *COVARIATES, "constant") for model, terms in TREATMENT_TERMS.items()}

# The smallest effects of interest: each is about 0.3 of the outcome's SD in the paper.
EQUIVALENCE_BOUNDS = {"improvement": 1.0, "retention": 1.0, "perceived_fairness": 1.5}
# Two one-sided tests at 5% reject together when the 90% interval is within the bounds.
EQUIVALENCE_LEVEL = 0.90


def predictors(people: Any, model: str) -> Floats:
    """The design matrix (..., n, k), with its columns in the order of MODELS[model]."""
    columns = [np.asarray(people[term], dtype=float) for term in MODELS[model][:-1]]
    return np.stack([*columns, np.ones_like(columns[0])], axis=-1)


def estimate_by_market(people: Any, outcome: str, model: str) -> dict[str, Estimate]:
    """Each term of one of the paper's models, NaN if an arm has a lone market.

    The values are the paper's. The bootstrap would need far more markets to hold its level.
    """
    arms = ARMS[model]
    fit = Model(outcome, (arms,), COVARIATES).fit(people)
    first, *others = np.eye(len(arms.levels))
    found = [fit.contrast(arm - first) for arm in others]
    found += [*map(fit.slope, range(len(COVARIATES))), fit.contrast(first)]
    enough = (fit.markets_in != 1).all(axis=-1)
    return {
        term: replace(each, value=np.where(enough, each.value, np.nan))
        for term, each in zip(MODELS[model], found, strict=True)
    }


def is_reliable(draws: Floats) -> Any:
    """The paper's test: the 95% interval of the bootstrap draws (..., R) leaves out zero."""
    low, high = interval(draws)
    return (low > 0) | (high < 0)


def is_equivalent(draws: Floats, bound: float) -> Any:
    """Whether the bootstrap draws (..., R) rule out an effect as large as ±bound."""
    low, high = interval(draws, EQUIVALENCE_LEVEL)
    return (low > -bound) & (high < bound)
