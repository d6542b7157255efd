"""Simulated studies, each given one of the paper's regressions and its test."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import cycle
from math import isfinite, sqrt
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from loanlab.analysis import models, published
from loanlab.analysis.least_squares import RESAMPLES, bootstrap
from loanlab.analysis.loan.estimates import FEWEST_IN_AN_ARM
from loanlab.core.design import Design
from loanlab.core.errors import LoanlabError
from loanlab.experiments import design_of
from loanlab.planning.people import Arrays
from loanlab.planning.pool import pool_of
from loanlab.planning.replies import assumed_of
from loanlab.reporting.numbers import number

STUDIES_AT_ONCE = 50
_OUTCOMES = ("with_effect", "without_effect")
PILOT_PEOPLE = 1000
MARKET_PILOTS = 600  # a few markets give a noisy standard error, so more studies are averaged
PUBLISHED = "the paper's estimate in study 1"
FITTED_SD = "that of the human-like player, which is fitted to the paper's study 1"

Given = Mapping[str, float]
"""Whichever of `effect`, `sd` and `bound` the researcher gave."""


def published_effect(outcome: str, term: str) -> float | None:
    """The paper's estimate in study 1, if it has one."""
    rows = published.coefficients().set_index(["study", "outcome", "term"])["estimate"]
    return rows.to_dict().get(("study1", outcome, term))


class PaperTrials:
    """The people of each study give their outcome twice: with the effect, and without it."""

    def __init__(
        self, design: Design, outcome: str, term: str, rng: np.random.Generator, given: Given
    ) -> None:
        config = design.config
        self.outcome, self.term, self.rng, self.sd = outcome, term, rng, given.get("sd")
        self.is_published = "effect" not in given
        self.effect = given.get("effect", published_effect(outcome, term) or 0)
        self.bound = given.get("bound", models.EQUIVALENCE_BOUNDS[outcome])
        if all(factor.key != "treatment" for factor in design.factors):
            raise LoanlabError(
                f"treatment is {config['treatment']}, so there is no other arm to "
                "compare with: choose another --term, or --set treatment=random"
            )
        if not (isfinite(self.bound) and self.bound > 0):
            raise LoanlabError(f"the bound cannot be {self.bound:g}: it should be a number above 0")
        self.null = pool_of(config, effects={f"{outcome}.{term}": 0})
        self.null.require_testable(outcome)
        self.pool = pool_of(config, effects={f"{outcome}.{term}": self.effect})

        self.model = next(name for name, terms in models.MODELS.items() if term in terms)
        self.parts = [design]
        if not (design.declares_factors or design.hypotheses):
            schemes = [cell["improvement"] for cell in design.cell_configs]
            self.parts = [design_of({**config, "improvement": at}) for at in dict.fromkeys(schemes)]
        self.fewest = models.FEWEST_PEOPLE * len(self.parts)
        self.large = 20 * self.fewest
        self.is_null = self.effect == 0
        self.main_aims = ["detect"]  # the other is what one asks of a null result
        self.aims = {
            "detect": f"Detect {number(self.effect, 'g')}",
            "equivalence": f"Rule out ±{self.bound:g}",
        }
        self.goals = {
            "detect": "to detect the effect",
            "equivalence": f"to rule out ±{self.bound:g} if there is none",
        }

    def verdicts(self, n: int, studies: int, rng: np.random.Generator) -> Iterator[pd.DataFrame]:
        """Two schemes are analyzed apart, so each model has half of `n`, and they take turns."""
        pools = self.pool.at_size(n), self.null.at_size(n)
        test, at_once = self._bootstrap, STUDIES_AT_ONCE
        if self.pool.has_markets:
            test, at_once = self._test_by_market, self.pool.studies_at_once(n)
        arms = (*models.TREATMENT_TERMS[self.model], models.ARMS[self.model].column)
        parts, size = cycle(self.parts), n // len(self.parts)
        for start in range(0, studies, at_once):
            people = self.pool.recruit(size, rng, min(at_once, studies - start), parts)
            drawn = people.traits(rng)
            for name, pool in zip(_OUTCOMES, pools, strict=True):
                theirs = replace(people, cohorts=pool.cohorts)
                drawn[name] = theirs.measures({self.outcome: self.sd}, rng)[self.outcome]
            yield test(people.table(arms, drawn), rng)

    def approximate(self, aim: str, n: float) -> float:
        error, null_error = (
            self._pilot[at] * sqrt(PILOT_PEOPLE / n) for at in ("error", "null_error")
        )
        df = self._pilot["df"]
        if aim == "detect":
            signal, critical = abs(self.effect) / error, stdtrit(df, 1 - models.ALPHA / 2)
            return float(stdtr(df, signal - critical) + stdtr(df, -signal - critical))
        critical = stdtrit(df, (1 + models.EQUIVALENCE_LEVEL) / 2)
        return max(0, 2 * float(stdtr(df, self.bound / null_error - critical)) - 1)

    def rows(self, shares: Mapping[str, float]) -> list[dict[str, Any]]:
        return [
            {
                "power": shares["detect"],
                "equivalence_power": shares["equivalence"],
                "false_positive_rate": shares["false_positive"],
            }
        ]

    @property
    def assumptions(self) -> list[str]:
        method = f"{RESAMPLES:,} bootstrap resamples"
        if self.pool.has_markets:
            method = "the market as the unit"
        stated = [
            f"{models.TERMS[self.term]} on {models.OUTCOMES[self.outcome].lower()}: the effect is "
            f"{number(self.effect, 'g')}, {PUBLISHED if self.is_published else 'as you gave it'}.",
            f"The SD within an arm is {self.sd or self.pool.sd_of(self.outcome):.3g}, "
            f"{'as you gave it' if self.sd else FITTED_SD}.",
            f"The test is the paper's regression, with {method}. "
            f"Equivalence is within ±{self.bound:g}, in studies with no effect.",
        ]
        stated += [*self.pool.caveats(self.outcome), *assumed_of(self.pool.design)]
        if len(self.parts) > 1:
            stated.append(
                "The two schemes are analyzed apart, so each regression has half of the people, "
                "and the study needs twice as many as one with a single scheme."
            )
        return stated

    @cached_property
    def _pilot(self) -> "pd.Series[float]":
        """Mean standard errors in large studies, since a small one's bootstrap overstates them."""
        studies = MARKET_PILOTS if self.pool.has_markets else 100
        return pd.concat(self.verdicts(PILOT_PEOPLE, studies, self.rng)).mean()

    def _bootstrap(self, table: Arrays, rng: np.random.Generator) -> pd.DataFrame:
        names = models.MODELS[self.model]
        # As in the analysis, a covariate that is the same for everyone is left out.
        used = (np.array(names) != "initial_level") | (np.ptp(table["initial_level"]) > 0)
        outcomes = np.stack([table[name] for name in _OUTCOMES], axis=-1, dtype=float)
        draws = bootstrap(models.predictors(table, self.model)[..., used], outcomes, rng)
        with_effect, without = draws[:, names.index(self.term)].swapaxes(0, 1)
        arms = models.ARMS[self.model]
        sizes = [(table[arms.column] == level).sum(axis=-1) for level in arms.levels]
        is_analyzed = np.min(sizes, axis=0) >= FEWEST_IN_AN_ARM
        return pd.DataFrame(
            {
                "detect": is_analyzed & models.is_reliable(with_effect),
                "equivalence": is_analyzed & models.is_equivalent(without, self.bound),
                "false_positive": is_analyzed & models.is_reliable(without),
                "error": with_effect.std(axis=-1),
                "null_error": without.std(axis=-1),
                "df": np.inf,
            }
        )

    def _test_by_market(self, table: Arrays, rng: np.random.Generator) -> pd.DataFrame:
        with_effect, without = (
            models.estimate_by_market(table, name, self.model)[self.term] for name in _OUTCOMES
        )
        return pd.DataFrame(
            {
                "detect": with_effect.p_value() < models.ALPHA,
                "equivalence": without.p_value(self.bound) < models.ALPHA,
                "false_positive": without.p_value() < models.ALPHA,
                "error": np.sqrt(np.mean(with_effect.se**2)),
                "null_error": np.sqrt(np.mean(without.se**2)),
                "df": with_effect.df,
            }
        )
