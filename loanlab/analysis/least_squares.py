"""Least squares and its bootstrap, on arrays, for one study or a batch of them.

Shapes: n people, k predictors, m outcomes, R resamples; `...` is any batch of studies.

A resample only changes how often each person counts. So with w as those counts, its normal
equations X'diag(w)X b = X'diag(w)y are weighted sums of each person's cross products, and one
matrix product gives them for every resample at once.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from threadpoolctl import ThreadpoolController

from loanlab.core.arrays import Floats

RESAMPLES = 1000
# A predictor with less than this share of its sum of squares to itself is collinear.
_COLLINEAR = 1e-10
_COUNTS_AT_ONCE = 32_000
_STUDIES_AT_ONCE = 5
_THREADS = ThreadpoolController()


def fit(predictors: Floats, outcomes: Floats) -> Floats:
    """Coefficients (..., k, m) of predictors (..., n, k) for outcomes (..., n, m).

    They are NaN for a study whose predictors are collinear.
    """
    columns = np.concatenate([predictors, outcomes], axis=-1, dtype=float)
    equations = np.swapaxes(predictors, -1, -2) @ columns
    solution = _solve(np.moveaxis(equations, (-2, -1), (0, 1)))
    return np.moveaxis(solution, (0, 1), (-2, -1))


def bootstrap(
    predictors: Floats, outcomes: Floats, rng: np.random.Generator, resamples: int = RESAMPLES
) -> Floats:
    """Coefficients (..., k, m, R) in resamples of the people; NaN in a collinear resample.

    The studies of a batch are resampled at the same positions.
    """
    *batch, n, k = predictors.shape
    m = outcomes.shape[-1]
    left, right = np.triu_indices(k, m=k + m)
    data = np.concatenate([predictors, outcomes], axis=-1, dtype=float).reshape(-1, n, k + m)
    # Sums of small whole numbers are exact in single precision, which is twice as fast.
    if (data == data.round()).all() and n * abs(data).max(initial=0) ** 2 < 2**24:
        data = data.astype(np.float32)
    blocks: Iterable[Floats] = (at.astype(data.dtype) for at in _resample_counts(n, resamples, rng))
    if batch:
        blocks = [np.vstack(list(blocks))]
    draws = np.empty((len(data), k, m, resamples))
    # Products this small gain nothing from threads, which on a busy machine cost a great deal.
    with _THREADS.limit(limits=1):
        for start in range(0, len(data), _STUDIES_AT_ONCE):
            studies = slice(start, start + _STUDIES_AT_ONCE)
            columns = np.moveaxis(data[studies], -1, 0).copy()
            products = (columns[left] * columns[right]).reshape(-1, n)
            sums = np.hstack([products @ counts.T for counts in blocks])
            equations = np.empty((k, k + m, columns.shape[1], resamples))
            equations[left, right] = sums.reshape(len(left), -1, resamples)
            draws[studies] = np.moveaxis(_solve(equations), 2, 0)
    return draws.reshape(*batch, k, m, resamples)


def interval(draws: Floats, level: float = 0.95) -> tuple[Floats, Floats]:
    """The percentile interval over the last axis, leaving out collinear resamples."""
    quantile = np.nanquantile if np.isnan(draws).any() else np.quantile
    low, high = quantile(draws, [(1 - level) / 2, (1 + level) / 2], axis=-1)
    return low, high


def _resample_counts(n: int, resamples: int, rng: np.random.Generator) -> Iterator[Floats]:
    """How often each resample draws each person, in blocks (some resamples, n) that fit a cache."""
    step = max(16, _COUNTS_AT_ONCE // n)
    for start in range(0, resamples, step):
        counts = np.zeros((min(step, resamples - start), n))
        drawn = rng.integers(n, size=counts.shape)
        drawn += n * np.arange(len(counts))[:, None]
        np.add.at(counts.ravel(), drawn.ravel(), 1.0)
        yield counts


def _solve(equations: Floats) -> Floats:
    """Solve [X'X | X'Y], shape (k, k + m, ...), from its upper triangle, which is overwritten.

    Gaussian elimination along the batch is several times as fast as LAPACK on systems this
    small, and gives NaN for a singular one where numpy would give up on all of them.
    """
    k = len(equations)
    floors = [_COLLINEAR * equations[i, i] for i in range(k)]
    for i in range(k):
        pivot = np.where(equations[i, i] > floors[i], equations[i, i], np.nan)
        scaled = equations[i, i + 1 :] / pivot
        for j in range(i + 1, k):
            equations[j, j:] -= equations[i, j] * scaled[j - i - 1 :]
        equations[i, i + 1 :] = scaled
    solution = equations[:, k:].copy()
    for i in reversed(range(1, k)):
        solution[:i] -= equations[:i, i, None] * solution[i]
    return solution
