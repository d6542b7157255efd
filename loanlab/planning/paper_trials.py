"""Simulated studies, each given one of the paper's regressions and its bootstrap."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import cycle
from math import isfinite, sqrt
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from loanlab.analysis import models, published
from loanlab.analysis.least_squares import RESAMPLES, bootstrap
from loanlab.analysis.loan.estimates import FEWEST_IN_AN_ARM
from loanlab.core.config import Config
from loanlab.core.errors import LoanlabError
from loanlab.experiments import design_of
from loanlab.loan.game import Floats
from loanlab.planning.pool import People, pool_of
from loanlab.reporting import number

STUDIES_AT_ONCE = 50
NORMAL = NormalDist()
PUBLISHED = "the paper's estimate in study 1"
FITTED_SD = "that of the human-like player, which is fitted to the paper's study 1"


def published_effect(outcome: str, term: str) -> float | None:
    """The paper's estimate in study 1, if it has one."""
    rows = published.coefficients().set_index(["study", "outcome", "term"])["estimate"]
    return rows.to_dict().get(("study1", outcome, term))


class PaperTrials:
    """The people of each study give their outcome twice: with the effect, and without it."""

    def __init__(
        self,
        config: Config,
        outcome: str,
        term: str,
        rng: np.random.Generator,
        *,
        effect: float | None,
        sd: float | None,
        bound: float | None,
    ) -> None:
        self.outcome, self.term, self.rng, self.sd = outcome, term, rng, sd
        self.is_published = effect is None
        self.effect = (published_effect(outcome, term) or 0) if effect is None else effect
        self.bound = models.EQUIVALENCE_BOUNDS[outcome] if bound is None else bound
        self.null = pool_of(config, effects={f"{outcome}.{term}": 0})
        self._check()
        self.pool = pool_of(config, effects={f"{outcome}.{term}": self.effect})

        self.model = next(name for name, terms in models.MODELS.items() if term in terms)
        design = self.pool.design
        self.parts = [design]
        if not (design.declares_factors or design.hypotheses):
            schemes = [cell["improvement"] for cell in design.cell_configs]
            self.parts = [design_of({**config, "improvement": at}) for at in dict.fromkeys(schemes)]
        self.fewest = models.FEWEST_PEOPLE * len(self.parts)
        self.large = 20 * self.fewest
        self.aims = {
            "detect": f"Detect {number(self.effect, 'g')}",
            "equivalence": f"Rule out ±{self.bound:g}",
        }

    def verdicts(self, n: int, studies: int, rng: np.random.Generator) -> Iterator[pd.DataFrame]:
        for draws, is_analyzed in self._bootstraps(n, studies, rng):
            with_effect, without = draws[:, 0], draws[:, 1]
            yield pd.DataFrame(
                {
                    "detect": is_analyzed & models.is_reliable(with_effect),
                    "equivalence": is_analyzed & models.is_equivalent(without, self.bound),
                    "false_positive": is_analyzed & models.is_reliable(without),
                }
            )

    def approximate(self, aim: str, n: float) -> float:
        with_effect, without = (error / sqrt(n) for error in self._unit_errors)
        if aim == "detect":
            signal, z = abs(self.effect) / with_effect, NORMAL.inv_cdf(1 - models.ALPHA / 2)
            return NORMAL.cdf(signal - z) + NORMAL.cdf(-signal - z)
        z = NORMAL.inv_cdf((1 + models.EQUIVALENCE_LEVEL) / 2)
        return max(0, 2 * NORMAL.cdf(self.bound / without - z) - 1)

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
        own_sd = np.mean([cohort.outcomes[self.outcome].sd for cohort in self.pool.cohorts])
        stated = [
            f"{models.TERMS[self.term]} on {models.OUTCOMES[self.outcome].lower()}: the effect is "
            f"{number(self.effect, 'g')}, {PUBLISHED if self.is_published else 'as you gave it'}.",
            f"The SD within an arm is {self.sd or own_sd:.3g}, "
            f"{'as you gave it' if self.sd else FITTED_SD}.",
            f"The test is the paper's regression, with {RESAMPLES:,} bootstrap resamples. "
            f"Equivalence is within ±{self.bound:g}, in studies with no effect.",
        ]
        if len(self.parts) > 1:
            stated.append(
                "The two schemes are analyzed apart, so each regression has half of the people, "
                "and the study needs twice as many as one with a single scheme."
            )
        return stated

    def _check(self) -> None:
        if all(factor.key != "treatment" for factor in self.null.design.factors):
            raise LoanlabError(
                f"treatment is {self.null.design.config['treatment']}, so there is no other arm to "
                "compare with: choose another --term, or --set treatment=random"
            )
        self.null.require_variation(self.outcome)
        if not (isfinite(self.bound) and self.bound > 0):
            raise LoanlabError(f"the bound cannot be {self.bound:g}: it should be a number above 0")

    @cached_property
    def _unit_errors(self) -> tuple[float, float]:
        """The standard error times √n, with the effect and without it.

        They are measured on large studies of their own, since a pilot's bootstrap overstates them.
        """
        n, rng = 1000, self.rng
        draws = np.concatenate([draws for draws, _ in self._bootstraps(n, 100, rng)])
        with_effect, without = draws.std(axis=-1).mean(axis=0) * sqrt(n)
        return float(with_effect), float(without)

    def _bootstraps(
        self, n: int, studies: int, rng: np.random.Generator
    ) -> Iterator[tuple[Floats, Any]]:
        """Batches of the term's draws (batch, 2, resamples), and which studies `analyze` accepts.

        Two schemes are analyzed apart, so each model has half of `n`, and they take turns.
        """
        names, parts = models.MODELS[self.model], cycle(self.parts)
        for start in range(0, studies, STUDIES_AT_ONCE):
            shape = min(STUDIES_AT_ONCE, studies - start), n // len(self.parts)
            each = [self.pool.recruit(shape[1], rng, next(parts)) for _ in range(shape[0])]
            people = People.joined(each)
            terms = models.TREATMENT_TERMS[self.model]
            columns = {term: self.pool.column(people, term) for term in terms}
            columns |= self.pool.traits(people, rng) | {"initial_level": people.start_level}
            predictors = models.predictors(columns, self.model)
            # As in the analysis, a covariate that is the same for everyone is left out.
            used = (np.array(names) != "initial_level") | (np.ptp(people.start_level) > 0)
            outcomes = [
                pool.measures({self.outcome: self.sd}, people, rng)[self.outcome]
                for pool in (self.pool, self.null)
            ]
            draws = bootstrap(
                predictors[:, used].reshape(*shape, -1),
                np.stack(outcomes, axis=-1, dtype=float).reshape(*shape, -1),
                rng,
            )
            arms = [columns[term] for term in terms]
            sizes = np.reshape([*arms, 1 - sum(arms)], (-1, *shape)).sum(axis=-1)
            yield draws[:, names.index(self.term)], sizes.min(axis=0) >= FEWEST_IN_AN_ARM
