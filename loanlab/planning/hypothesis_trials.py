"""Simulated studies, each given the tests of a design's hypotheses and Holm's correction."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from loanlab.analysis import models
from loanlab.analysis.cell_means import Estimate
from loanlab.core.arrays import Floats
from loanlab.core.design import Design
from loanlab.core.errors import LoanlabError
from loanlab.core.hypotheses import Hypothesis, baseline_of
from loanlab.planning.cohorts import FITTED, declared_sds
from loanlab.planning.paper_trials import FITTED_SD, MARKET_PILOTS, PUBLISHED, published_effect
from loanlab.planning.pool import pool_of
from loanlab.planning.replies import assumed_of
from loanlab.reporting.numbers import number

LARGEST_SAMPLE = 1_000_000
PILOT_STUDIES, NORMAL_DRAWS = 200, 2000


class HypothesisTrials:
    """Every hypothesis is true in each study, at the size that it gives."""

    def __init__(
        self, design: Design, hypotheses: Sequence[Hypothesis], rng: np.random.Generator
    ) -> None:
        self.design, self.hypotheses, self.rng = design, hypotheses, rng
        self.effects = {claim.name: _effect_of(claim) for claim in hypotheses}
        self.declared_sds = declared_sds(hypotheses)
        planted: dict[str, float] = {}
        for claim in hypotheses:
            is_known = claim.outcome in FITTED or design.outcomes[claim.outcome].of_play
            if not (is_known or claim.outcome in self.declared_sds):
                raise LoanlabError(
                    f'{claim.name} needs an "sd", or --sd: loanlab does not know how much '
                    f"{claim.outcome} varies within a cell. Take it from an earlier study"
                )
            name, effect = f"{claim.outcome}.{claim.term.name}", self.effects[claim.name]
            if planted.setdefault(name, effect) != effect:
                raise LoanlabError(
                    f"the hypotheses expect {name} to be both {planted[name]:g} and {effect:g}: "
                    "give them the same effect"
                )
        self.pool = pool_of(design.config, effects=planted)
        self.sds = {h.outcome: self.pool.sd_of(h.outcome) for h in hypotheses} | self.declared_sds

        self.models = [
            models.model_for(design, h.outcome, h.term, h.covariates) for h in hypotheses
        ]
        self.fewest = max(model.fewest_people for model in self.models)
        self.large = min(10 * self.fewest, 3000)
        self.aims = {claim.name: claim.name for claim in hypotheses}
        self.is_null = not any(h.bound or self.effects[h.name] for h in hypotheses)
        self.main_aims = list(self.aims)
        self.goals = {aim: f"for {aim}" for aim in self.aims}

    def verdicts(self, n: int, studies: int, rng: np.random.Generator) -> Iterator[pd.DataFrame]:
        for estimates in self._estimates(n, studies, rng):
            supported = models.judge(self.hypotheses, estimates).supported
            yield pd.DataFrame(supported, columns=list(self.aims))

    def approximate(self, aim: str, n: float) -> float:
        powers = self._normal_powers
        return float(np.interp(np.log(n), np.log(powers.index), powers[aim], left=0))

    def rows(self, shares: Mapping[str, float]) -> list[dict[str, Any]]:
        return [
            {
                "hypothesis": claim.name,
                "outcome": claim.outcome,
                "term": claim.term.name,
                "effect": self.effects[claim.name],
                "sd": self.sds[claim.outcome],
                "power": shares[claim.name],
            }
            for claim in self.hypotheses
        ]

    @property
    def assumptions(self) -> list[str]:
        stated = []
        for claim in self.hypotheses:
            is_published = claim.effect is None and not claim.bound
            source = FITTED_SD if claim.outcome in FITTED else "from the behaviour assumed below"
            stated.append(
                f"{claim.name}: {claim.term.name} on {claim.outcome}"
                f"{f', claimed to lie within ±{claim.bound:g},' if claim.bound else ''} "
                f"is {number(self.effects[claim.name], 'g')}"
                f"{f', {PUBLISHED}' if is_published else ''}. "
                f"The SD within a cell is {self.sds[claim.outcome]:.3g}"
                f"{'' if claim.outcome in self.declared_sds else f', {source}'}."
            )
        stated += [caveat for outcome in self.sds for caveat in self.pool.caveats(outcome)]
        unit = ", with the market as the unit" * self.pool.has_markets
        stated.append(f"The test is that of analyze, at 5%{unit}.")
        if (count := len(self.hypotheses)) > 1:
            stated[-1] += (
                f" Holm's method corrects for all {count}, which are all true in every study."
            )
        if any(claim.covariates for claim in self.hypotheses):
            stated.append(
                "Scales and fields that are covariates explain nothing here, so they add no power."
            )
        return stated + assumed_of(self.design)

    def _estimates(
        self, n: int, studies: int, rng: np.random.Generator
    ) -> Iterator[list[Estimate]]:
        """Each hypothesis's estimates, for a batch of studies at a time."""
        pool = self.pool.at_size(n)
        at_once = pool.studies_at_once(n)
        needed = dict.fromkeys(
            name for model in self.models for name in (model.outcome, *model.covariates)
        )
        sds = {name: self.declared_sds.get(name) for name in needed if name in self.design.outcomes}
        others = [name for name in needed if name not in (*sds, *baseline_of(self.design))]
        divided = {division.column for model in self.models for division in model.divisions}
        for start in range(0, studies, at_once):
            people = pool.recruit(n, rng, min(at_once, studies - start))
            drawn = people.measures(sds, rng)
            if others:
                drawn |= people.traits(rng)
            drawn |= {name: rng.normal(size=len(people)) for name in others if name not in drawn}
            table = people.table(divided, drawn)
            yield [
                models.estimate_hypothesis(self.design, claim, table) for claim in self.hypotheses
            ]

    @cached_property
    def _normal_powers(self) -> pd.DataFrame:
        """Each hypothesis's power by n, if the estimates are jointly normal.

        Large simulated studies give their standard errors and correlations. The verdicts on
        normal draws are then those of the analysis, so Holm's correction is in them.
        """
        pilot_n = max(1000, 5 * self.fewest)
        studies = MARKET_PILOTS if self.pool.has_markets else PILOT_STUDIES
        batches = list(self._estimates(pilot_n, studies, self.rng))
        values = np.hstack([[each.value for each in batch] for batch in batches])
        variances = np.hstack([[each.se**2 for each in batch] for batch in batches])
        errors = np.sqrt(np.nanmean(variances, axis=1))
        if np.isnan(values).all(axis=1).any():
            raise LoanlabError("analyze could not test these hypotheses, even on a large sample")
        pilot_df = np.array([[np.nanmean(each.df)] for each in batches[0]])
        # A covariate that the treatment moves takes away part of what was planted.
        planted, found = np.array(list(self.effects.values())), np.nanmean(values, axis=1)
        truth = np.where(abs(found - planted) > 4 * errors / studies**0.5, found, planted)
        luck = _correlated_normals(pd.DataFrame(values.T).corr().to_numpy(), self.rng)
        luck_with_errors = self.rng.permutation(luck, axis=1)
        means = np.array([[len(model.cells)] for model in self.models])
        powers = {}
        for n in np.geomspace(self.fewest, LARGEST_SAMPLE, 120):
            ses = errors[:, None] * np.sqrt(pilot_n / n)
            # A term has the df of only the cells that it weighs, so they grow in proportion.
            growth = 1 if self.pool.has_markets else (n - means) / (pilot_n - means)
            dfs = np.maximum(pilot_df * growth, 1)
            # A standard error is itself estimated. This is Fisher's approximation of its spread.
            found_ses = ses * abs(np.sqrt(2 * dfs - 1) + luck_with_errors) / np.sqrt(2 * dfs)
            estimates = [
                Estimate(value, se, df, n)
                for value, se, df in zip(truth[:, None] + ses * luck, found_ses, dfs, strict=True)
            ]
            powers[n] = models.judge(self.hypotheses, estimates).supported.mean(axis=0)
        return pd.DataFrame(powers, index=list(self.aims)).T


def _effect_of(claim: Hypothesis) -> float:
    if claim.effect is not None or claim.bound:
        return claim.effect or 0.0
    if (published := published_effect(claim.outcome, claim.term.name)) is None:
        raise LoanlabError(
            f'{claim.name} needs an "effect", or --effect: loanlab does not know how large '
            f"{claim.term.name} is on {claim.outcome}. Give the smallest that would matter"
        )
    return published


def _correlated_normals(correlations: Floats, rng: np.random.Generator) -> Floats:
    """Shape (variables, draws). Each has evenly spaced quantiles, so its own tails are exact."""
    draws = rng.multivariate_normal(np.zeros(len(correlations)), correlations, NORMAL_DRAWS)
    ranks = draws.argsort(axis=0).argsort(axis=0)
    return np.asarray(ndtri((ranks.T + 0.5) / NORMAL_DRAWS))
