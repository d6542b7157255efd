"""Least squares with a mean for each cell and a slope for each covariate, on arrays.

Shapes: n people, c cells, p covariates; `...` is any batch of studies. The
covariates are shaped (..., n, p).

Taking each cell's means off leaves a regression on the covariates alone (Frisch and Waugh), so
the cost does not grow with the number of cells. Standard errors are HC2, which allows each person
a variance of their own. They are those of statsmodels' `fit(cov_type="HC2")`. The degrees of
freedom are Satterthwaite's, since small or uneven cells would otherwise give false positives.
Where people share markets, the market takes the place of the person: see `markets`.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import stdtr, stdtrit

from loanlab.analysis.markets import Markets
from loanlab.core.arrays import Floats, Integers

# Anything smaller is rounding error, which must not pass for variation or for an effect.
_NOISE = 1e-9


@dataclass(frozen=True)
class Estimate:
    """Of one term. Each field is shaped (...), and `value` is NaN where there is no estimate."""

    value: Floats
    se: Floats
    df: Floats
    n: Integers

    def interval(self, level: float = 0.95) -> tuple[Floats, Floats]:
        margin = stdtrit(self.df, (1 + level) / 2) * self.se
        return self.value - margin, self.value + margin

    def p_value(self, bound: float | None = None) -> Any:
        """Two-sided, against zero; or with a bound, the larger of two one-sided tests' p."""
        se = np.maximum(self.se, _NOISE)
        if bound is None:
            return 2 * stdtr(self.df, -abs(self.value) / se)
        return stdtr(self.df, (abs(self.value) - bound) / se)


class CellMeans:
    """The fit of `outcome` (..., n) to `cell` (..., n), from 0 to c - 1, and covariates.

    Someone whose cell is -1, or who lacks a value, is left out. So is a covariate that is constant.
    `market` (..., n) is -1 for someone who is in none.
    """

    def __init__(
        self,
        outcome: Floats,
        cell: Integers,
        c: int,
        covariates: Floats,
        market: Integers | None = None,
    ) -> None:
        values = np.concatenate([outcome[..., None], covariates], axis=-1)
        self.counted = (cell >= 0) & ~np.isnan(values).any(axis=-1)
        self.cell, self.c = np.where(self.counted, cell, 0), c
        self.sizes = self._totals(np.ones(cell.shape)).astype(np.int64)
        self.shares = 1 / np.maximum(self.sizes, 1)

        columns = np.moveaxis(values, -1, 0)
        means = np.stack([self._totals(column) * self.shares for column in columns], axis=-1)
        within = values - np.take_along_axis(means, self.cell[..., None], axis=-2)
        within = np.where(self.counted[..., None] & (abs(within) > _NOISE), within, 0)
        y, z = within[..., :1], within[..., 1:]
        inverse = np.linalg.pinv(z.mT @ z, rcond=1e-12, hermitian=True)
        # How each person's outcome enters each slope: (..., n, p).
        self.slope_weights = z @ inverse
        self.slopes = slopes = self.slope_weights.mT @ y
        self.covariate_means = means[..., 1:]
        self.adjusted_means = means[..., 0] - (self.covariate_means @ slopes)[..., 0]

        leverage = (self.slope_weights * z).sum(axis=-1)
        self.df = self.sizes.sum(axis=-1) - c - np.round(leverage.sum(axis=-1))
        share = self._of_each_person(self.shares)
        self.leverage, self.residuals = leverage + share, (y - z @ slopes)[..., 0]
        self.variances = self.residuals**2 / np.maximum(1 - self.leverage, _NOISE)

        self.markets, self.markets_in = None, np.zeros(self.sizes.shape)
        if market is not None and (market[self.counted] >= 0).any():
            scales, axes = np.linalg.eigh(inverse)
            whitened = z @ (axes * np.sqrt(np.maximum(scales, 0))[..., None, :])
            self.markets = Markets(np.where(self.counted, market, -1), self.cell, share, whitened)
            self.markets_in = self._totals(self.markets.first_in_cell)

    def contrast(self, weights: Floats) -> Estimate:
        """The sum of the cells' adjusted means under `weights` (c,)."""
        imbalance = weights @ self.covariate_means
        person_weights = self._of_each_person(weights * self.shares)
        person_weights -= (self.slope_weights @ imbalance[..., None])[..., 0]
        # Each cell's part of the variance is known from its own people alone.
        parts, own_df = weights**2 * self.shares, np.maximum(self.sizes - 1, 1)
        df = parts.sum(axis=-1) ** 2 / (parts**2 / own_df).sum(axis=-1)
        df *= self.df / own_df.sum(axis=-1)  # what the covariates leave of it
        return self._estimate(self.adjusted_means @ weights, person_weights, df)

    def slope(self, covariate: int) -> Estimate:
        value, person_weights = self.slopes[..., covariate, 0], self.slope_weights[..., covariate]
        return self._estimate(value, person_weights, self.df)

    @property
    def varies(self) -> Any:
        """Whether the outcome differs at all, within the cells or between them."""
        between = np.ptp(self.adjusted_means, axis=-1)
        return np.maximum(self.variances.max(axis=-1, initial=0), between) > _NOISE

    def _estimate(self, value: Floats, person_weights: Floats, df: Floats) -> Estimate:
        """`value` is the sum of each person's outcome times their weight."""
        if self.markets:
            weights = person_weights * self.counted
            variance, df = self.markets.variance(weights, self.residuals, self.leverage)
        else:
            variance = (person_weights**2 * self.variances).sum(axis=-1)
        return Estimate(value, np.sqrt(variance), df, self.sizes.sum(axis=-1))

    def _totals(self, values: Floats) -> Floats:
        """From (..., n) to each cell's sum, (..., c)."""
        batch = self.cell.shape[:-1]
        studies = int(np.prod(batch))
        place = self.cell + self.c * np.arange(studies).reshape(*batch, 1)
        totals = np.bincount(place[self.counted], values[self.counted], studies * self.c)
        return totals.astype(float).reshape(*batch, self.c)

    def _of_each_person(self, by_cell: Floats) -> Floats:
        return np.take_along_axis(by_cell, self.cell, axis=-1)
