"""Effects to plant in synthetic participants, on any term that the analysis knows."""

from collections.abc import Mapping, Sequence
from math import isfinite

import numpy as np
import pandas as pd

from loanlab.analysis import models
from loanlab.core.arrays import Floats
from loanlab.core.design import Design
from loanlab.core.errors import LoanlabError
from loanlab.core.hypotheses import Hypothesis, require_known
from loanlab.core.terms import Term, in_the_paper, read_term
from loanlab.planning.cohorts import FITTED, Cohort

Effects = Mapping[str, float]
"""Such as {"retention.disadvantaged": -1.0}: OUTCOME.TERM and its size, in the outcome's units."""
PAPER_TERMS = [contrast.name for contrast in in_the_paper()]
TOLERANCE = 0.005
"""How far a planted effect may be from its size. A refusal rounds the nearest by no more."""
MOST_TRIES = 12
LEAST_SPREAD = 0.05
"""With a smaller SD in every cohort, nearly everyone has the same value."""


def read_effect(name: str, size: float, design: Design) -> Hypothesis:
    """As the hypothesis that planting it makes true."""
    outcome, dot, term = name.partition(".")
    if not dot:
        raise LoanlabError(f"there is no effect {name!r}; write OUTCOME.TERM")
    require_known("outcome", outcome, design.outcomes)
    if not isfinite(size):
        raise LoanlabError(f"the effect {name} cannot be {size}: it should be a number")
    return Hypothesis(name, outcome, read_term(term, design, outcome), size)


def plant(design: Design, cohorts: Sequence[Cohort], effects: Sequence[Hypothesis]) -> list[Cohort]:
    """The design's cohorts, with these effects in place of the fitted ones."""
    outcomes = dict.fromkeys(effect.outcome for effect in effects)
    aims = [_Aims(design, cohorts, [e for e in effects if e.outcome == name]) for name in outcomes]
    for _ in range(MOST_TRIES):
        planted = [
            cohort.aiming_at({a.outcome: a.means[place] for a in aims if place in a.means}, design)
            for place, cohort in enumerate(cohorts)
        ]
        moved = [each.make_up(planted) for each in aims]
        if not any(moved):
            break
    for each in aims:
        each.require_met(planted)
    return planted


class _Aims:
    """The effects on one outcome, and the mean at which each cohort aims so as to give them."""

    def __init__(
        self, design: Design, cohorts: Sequence[Cohort], effects: Sequence[Hypothesis]
    ) -> None:
        self.effects, self.outcome = effects, effects[0].outcome
        fitted = self._of(cohorts)
        table = pd.DataFrame([cohort.columns for cohort in cohorts]).loc[fitted.index]
        self.sizes = np.array([effect.effect for effect in effects])
        self.weights = np.array([_weights(design, effect, table) for effect in effects])
        patterns = np.array([models.planted(effect.term, table) for effect in effects])

        means = fitted.copy()
        for effect, weights, pattern in zip(effects, self.weights, patterns, strict=True):
            strata = (weights * means).groupby(_strata(design, effect.term, table))
            means -= pattern * strata.transform("sum") * strata.ngroups
        # One term's pattern can move another term, as `advantaged` moves `fair_ai`.
        amounts = np.linalg.lstsq(self.weights @ patterns.T, self.sizes - self.weights @ means)[0]
        means += amounts @ patterns
        if not np.allclose(self.weights @ means, self.sizes):
            names = ", ".join(effect.name for effect in effects)
            raise LoanlabError(f"{names} cannot all have these sizes: one follows from the others")
        if self.outcome not in FITTED and not design.outcomes[self.outcome].of_play:
            means += fitted.mean() - (means.min() + means.max()) / 2  # leaves most room each way

        compared = np.any(self.weights, axis=0)
        self.means = means[compared | ~np.isclose(means, fitted)]
        """By place in the cohorts. The others have no aim."""
        varies = np.array([cohorts[place].outcomes[self.outcome].varies for place in fitted.index])
        self.may_move = compared & varies
        if any(_shares_its_reference(effect.term) for effect in effects):
            self.may_move &= patterns.any(axis=0)  # no pattern moves the level of reference

    def make_up(self, planted: Sequence[Cohort]) -> bool:
        """Share what the effects lack among the cohorts that are not at their limit, if any."""
        reached = self._of(planted)
        lacking = self.sizes - self.weights @ reached
        # A cohort that fell short of its aim, in the direction that is needed, is at its limit.
        shortfall = (self.means - reached) * np.sign(lacking @ self.weights)
        free = self.may_move & (shortfall <= TOLERANCE)
        if abs(lacking).max() <= TOLERANCE or not free.any():
            return False
        self.means.update(reached[free] + np.linalg.lstsq(self.weights[:, free], lacking)[0])
        return True

    def require_met(self, planted: Sequence[Cohort]) -> None:
        found = self.weights @ self._of(planted)
        asked = " and ".join(f"{effect.name} {effect.effect:+g}" for effect in self.effects)
        if abs(found - self.sizes).max() > TOLERANCE:
            advice = f": the nearest is {found[0]:+z.2f}" if len(found) == 1 else " together"
            raise LoanlabError(f"these rules cannot make {asked}{advice}")
        spread = pd.Series([cohort.outcomes[self.outcome].sd for cohort in planted]).max()
        if self.may_move.any() and spread < LEAST_SPREAD:
            raise LoanlabError(f"these rules make {asked} only if {self.outcome} never varies")

    def _of(self, cohorts: Sequence[Cohort]) -> "pd.Series[float]":
        """The means of those that have the outcome, by their place."""
        return pd.Series([cohort.outcomes[self.outcome].mean for cohort in cohorts]).dropna()


def _shares_its_reference(term: Term) -> bool:
    """Whether other terms are measured from the same level, so that moving it would change them."""
    has_siblings = (len(at.division.levels) > 2 and not at.is_slope for at in term.contrasts)
    return term.name in PAPER_TERMS or any(has_siblings)


def _weights(design: Design, effect: Hypothesis, cohorts: pd.DataFrame) -> Floats:
    """Of the cohorts' means. Their weighted sum is what the analysis estimates."""
    model = models.model_for(design, effect.outcome, effect.term)
    cell = models.cell_numbers(cohorts, model.divisions, (len(cohorts),))
    return np.asarray(model.weights(effect.term)[cell] / np.bincount(cell)[cell])


def _strata(design: Design, term: Term, cohorts: pd.DataFrame) -> "pd.Series[int]":
    """A number for each combination of the factors, and the group, that a term leaves out."""
    used = {key for contrast in term.contrasts for key in contrast.uses}
    columns = {f.key: f.column for f in design.factors} | {"group": "applicant_group"}
    others = [column for key, column in columns.items() if key not in used]
    return cohorts.groupby(others).ngroup() if others else pd.Series(0, cohorts.index)
