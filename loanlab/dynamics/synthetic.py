"""Made-up populations, so that each model runs without any data."""

from statistics import NormalDist

import numpy as np

from loanlab.core.arrays import Floats
from loanlab.dynamics.metrics import ratio
from loanlab.dynamics.population import Population


def synthetic_borrowers() -> Population:
    """Two groups on a 300 to 850 scale. They differ in scores, but repay alike at any one score."""
    scores = np.arange(300.0, 851, 5)
    edges = np.append(scores, 855)
    shares = [_normal_shares(edges, 300, 855, mean, sd=100) for mean in (700, 480)]
    repay_rates = 0.99 / (1 + np.exp((580 - scores) / 50))
    return Population(
        groups=("advantaged", "disadvantaged"),
        sizes=np.array([8_500.0, 1_500.0]),
        scores=scores,
        shares=np.array(shares),
        repay_rates=np.array([repay_rates, repay_rates]),
        source="a synthetic population",
        synthetic=True,
    )


def synthetic_users() -> Population:
    """Two equal groups. In group a, the qualified are harder to tell from the unqualified."""
    edges = np.linspace(-8, 43, 1021)
    unqualified = np.array(
        [0.4 * _normal_shares(edges, -8, 19, 4, 5), 0.6 * _normal_shares(edges, -6, 25, 8, 3)]
    )
    qualified = np.array(
        [0.6 * _normal_shares(edges, 5, 35, 20, 6), 0.4 * _normal_shares(edges, 9, 43, 27, 6)]
    )
    shares = qualified + unqualified
    return Population(
        groups=("a", "b"),
        sizes=np.array([10_000.0, 10_000.0]),
        scores=edges[:-1],
        shares=shares,
        repay_rates=np.where(shares > 0, ratio(qualified, shares), edges[:-1] > 20),
        source="a synthetic population",
        synthetic=True,
    )


def _normal_shares(edges: Floats, low: float, high: float, mean: float, sd: float) -> Floats:
    """The share between each two edges, of a normal distribution cut off at `low` and `high`."""
    shares: Floats = np.diff([NormalDist(mean, sd).cdf(edge) for edge in edges.clip(low, high)])
    return shares / float(shares.sum())
