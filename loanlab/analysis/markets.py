"""Standard errors when people share markets, and so are not independent.

They are Bell and McCaffrey's CR2, as R's clubSandwich gives them. A fit draws each market's
residuals towards zero, the more so the fewer markets there are. CR2 undoes that: with H the
market's block of the hat matrix, it multiplies by (I - H)^(-1/2). For someone who is in no market,
that is HC2.

Shapes: n people, m of them in g markets; `...` is any batch of studies.
"""

from typing import Any

import numpy as np

from loanlab.core.arrays import Floats, Integers

_TINY = 1e-12


class Markets:
    """`market` (..., n) numbers them from 0 in each study, and is -1 for someone who is in none.

    The hat matrix of two people is `share` if they have the same `cell`, plus the product of
    their `whitened` covariates (..., n, p).
    """

    def __init__(self, market: Integers, cell: Integers, share: Floats, whitened: Floats) -> None:
        self.inside, self.batch = market >= 0, market.shape[:-1]
        study = np.flatnonzero(self.inside) // market.shape[-1]
        key = study * (market.max() + 1) + market[self.inside]
        _, first, self.market = np.unique(key, return_index=True, return_inverse=True)
        self.study = study[first]

        # A market spans a cell for each group at most, so H is B B' with few columns in B.
        key = self.market * (cell.max() + 1) + cell[self.inside]
        _, first, part = np.unique(key, return_index=True, return_inverse=True)
        self.first_in_cell = np.zeros(market.shape)
        """1 for one person of each market in each cell, so that a cell can count its markets."""
        self.first_in_cell.flat[np.flatnonzero(self.inside)[first]] = 1
        column = part - np.searchsorted(self.market[first], self.market)
        of_cells = np.eye(column.max() + 1)[column] * np.sqrt(share[self.inside])[:, None]
        basis = np.hstack([of_cells, whitened[self.inside]])

        leverages, axes = np.linalg.eigh(self._by_market(basis[:, :, None] * basis[:, None, :]))
        self.basis = (basis[:, None, :] @ axes[self.market])[:, 0]
        left = np.sqrt(np.maximum(1 - leverages, _TINY))
        self.stretch = 1 / (left * (1 + left))  # (I - H)^(-1/2) is I + B diag(stretch) B'

    def variance(self, weights: Floats, residuals: Floats, leverage: Floats) -> tuple[Any, Any]:
        """Of the sum of each person's outcome times their weight, and its degrees of freedom.

        These are Satterthwaite's: from the weights within the markets and within everyone else,
        and between those two from the variance found, as in Welch's test.
        """
        own = weights[self.inside]
        along = self.stretch * self._by_market(self.basis * own[:, None])
        raised = own + (self.basis * along[self.market]).sum(axis=-1)
        score, plain, adjusted = map(
            self._by_market, (raised * residuals[self.inside], own**2, raised**2)
        )
        markets = [self._by_study(each) for each in (score**2, plain, plain * adjusted)]

        plain = np.where(self.inside, 0, weights**2)
        adjusted = plain / np.maximum(1 - leverage, _TINY)
        others = [each.sum(axis=-1) for each in (adjusted * residuals**2, plain, plain * adjusted)]

        variance, weight, spread = np.stack([markets, others], axis=1)
        df = np.maximum(_ratio(weight**2, spread), 1)
        share = _ratio(variance, variance.sum(axis=0))
        joint = _ratio(np.ones(self.batch), (share**2 / df).sum(axis=0))
        return variance.sum(axis=0), np.maximum(joint, 1)

    def _by_market(self, values: Floats) -> Floats:
        """From (m, ...) to (g, ...)."""
        sums = [np.bincount(self.market, each) for each in values.reshape(len(values), -1).T]
        return np.stack(sums, axis=-1, dtype=float).reshape(-1, *values.shape[1:])

    def _by_study(self, values: Floats) -> Floats:
        sums = np.bincount(self.study, values, int(np.prod(self.batch)))
        return sums.astype(float).reshape(self.batch)


def _ratio(above: Floats, below: Floats) -> Floats:
    return above / np.where(below > 0, below, np.inf)
