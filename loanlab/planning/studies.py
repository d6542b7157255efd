"""Simulate many whole studies as arrays, and fit the analysis's own model to each."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle

import numpy as np
from threadpoolctl import threadpool_limits

from loanlab.analysis import models
from loanlab.analysis.least_squares import bootstrap
from loanlab.loan.rules import Scheme, Standing
from loanlab.planning.game import Floats, Integers
from loanlab.planning.population import People, Population

STUDIES_AT_ONCE = 50


@dataclass(frozen=True)
class Sampler:
    """The people of each study give their outcome twice: with the effect, and without it."""

    real: Population
    null: Population
    outcome: str
    term: str
    sd: float | None

    def bootstraps(self, n: int, studies: int, rng: np.random.Generator) -> Iterator[Floats]:
        """The term's bootstrap draws, a batch of studies at a time; shape (batch, 2, resamples).

        Two schemes are analyzed apart, so each model has half of `n`, and they take turns.
        """
        model = next(name for name, terms in models.MODELS.items() if self.term in terms)
        # As in the analysis, a covariate that is the same for everyone is left out.
        one_level = self.real.rules.start_level_min == self.real.rules.start_level_max
        used = [not (one_level and term == "initial_level") for term in models.MODELS[model]]
        schemes = cycle(self.real.schemes)
        # On products this small, threads gain little, and triple the time on a busy computer.
        with threadpool_limits(1):
            for start in range(0, studies, STUDIES_AT_ONCE):
                shape = min(STUDIES_AT_ONCE, studies - start), n // len(self.real.schemes)
                people = self._recruit([next(schemes) for _ in range(shape[0])], shape[1], rng)
                predictors = models.predictors(self._terms(people, rng), model)[:, used]
                outcomes = [self._outcomes(pool, people, rng) for pool in (self.real, self.null)]
                draws = bootstrap(
                    predictors.reshape(*shape, -1),
                    np.stack(outcomes, axis=-1, dtype=float).reshape(*shape, -1),
                    rng,
                )
                yield draws[:, models.MODELS[model].index(self.term)]

    def _recruit(self, schemes: list[Scheme], size: int, rng: np.random.Generator) -> People:
        """A study under each scheme given, one after the other."""
        studies = [self.real.recruit(size, rng, scheme) for scheme in schemes]
        return People(*map(np.concatenate, zip(*studies, strict=True)))

    def _terms(self, people: People, rng: np.random.Generator) -> dict[str, Integers]:
        terms = {standing: np.zeros_like(people.arm) for standing in Standing}
        for cell in self.real.cells:
            terms[cell.game.standing][cell.members(people)] = 1
        return self.real.traits(people, rng) | {
            "fair_ai": terms[Standing.FAIR],
            "advantaged": terms[Standing.ADVANTAGED],
            "disadvantaged": terms[Standing.DISADVANTAGED],
            "initial_level": people.start_level,
        }

    def _outcomes(self, pool: Population, people: People, rng: np.random.Generator) -> Integers:
        if self.outcome == "perceived_fairness" or self.sd is not None:
            return pool.scores(self.outcome, people, rng, self.sd)
        rounds = pool.play(people, rng)
        return rounds.retention if self.outcome == "retention" else rounds.improvement
