"""Effects to plant in synthetic participants, on any term that the analysis knows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isfinite
from typing import NamedTuple

import numpy as np
import pandas as pd

from loanlab.analysis.models import level_numbers, planted
from loanlab.core.design import Design
from loanlab.core.errors import LoanlabError
from loanlab.core.hypotheses import Term, read_term, require_known
from loanlab.loan.game import Floats, Integers

Effects = Mapping[str, float]
"""Such as {"retention.disadvantaged": -1.0}: OUTCOME.TERM and its size, in the outcome's units."""


class Effect(NamedTuple):
    outcome: str
    term: Term
    size: float

    @property
    def name(self) -> str:
        return f"{self.outcome}.{self.term.name}"


def read_effects(effects: Effects, design: Design) -> list[Effect]:
    found = []
    for name, size in effects.items():
        outcome, dot, term = name.partition(".")
        if not dot:
            raise LoanlabError(f"there is no effect {name!r}; write OUTCOME.TERM")
        require_known("outcome", outcome, design.outcomes)
        if not isfinite(size):
            raise LoanlabError(f"the effect {name} cannot be {size}: it should be a number")
        found.append(Effect(outcome, read_term(term, design, outcome), size))
    return found


@dataclass(frozen=True)
class Layout:
    """Each group in each cell of a design. Every array here has a value for each of them."""

    design: Design
    table: pd.DataFrame
    """Their columns of participants.csv."""

    def weights(self, term: Term) -> Floats:
        """Of the cohorts' means. Their weighted sum is what the analysis estimates as `term`."""
        strata = self._strata(term)
        weights = np.ones(len(self.table)) / (strata.max() + 1)
        for contrast in term.contrasts:
            weights *= np.array(contrast.weights)[level_numbers(self.table, contrast.division)]
        # Cohorts that the term cannot tell apart, such as both groups under the fair AI, share one.
        alike = self.table.groupby([strata, *(part.division.column for part in term.contrasts)])
        return np.asarray(weights / alike["standing"].transform("size"))

    def with_effects(self, means: Floats, effects: Sequence[Effect]) -> Floats:
        """One outcome's means, with these effects in place of those that they had."""
        weights = np.array([self.weights(effect.term) for effect in effects])
        patterns = np.array([planted(effect.term, self.table) for effect in effects])
        for effect, own_weights, pattern in zip(effects, weights, patterns, strict=True):
            strata = self._strata(effect.term)
            in_each_stratum = np.bincount(strata, own_weights * means) * (strata.max() + 1)
            means = means - pattern * in_each_stratum[strata]
        # One term's pattern can move another term, as `advantaged` moves `fair_ai`.
        sizes = np.array([effect.size for effect in effects])
        amounts = np.linalg.lstsq(weights @ patterns.T, sizes - weights @ means)[0]
        means = means + amounts @ patterns
        if not np.allclose(weights @ means, sizes):
            names = ", ".join(effect.name for effect in effects)
            raise LoanlabError(f"{names} cannot all have these sizes: one follows from the others")
        return np.asarray(means)

    def _strata(self, term: Term) -> Integers:
        """A number for each combination of the factors, and the group, that a term leaves out."""
        used = {key for contrast in term.contrasts for key in contrast.uses}
        columns = {f.key: f.column for f in self.design.factors} | {"group": "applicant_group"}
        others = [column for key, column in columns.items() if key not in used]
        if not others:
            return np.zeros(len(self.table), np.int64)
        return np.asarray(self.table.groupby(others).ngroup())
