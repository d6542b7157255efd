"""How a threshold policy treats each group.

A policy is a depth for each group: how many scores get a loan, counted from the top. At depth 2.25
the two best scores get one, and so does a random quarter of the people at the third.
"""

from dataclasses import dataclass

import numpy as np

from loanlab.core.arrays import Floats


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Shares of each group, under one policy [G, 1] or at each whole depth [G, S + 1]."""

    depth: Floats
    repaid: Floats  # got a loan and repaid it
    defaulted: Floats  # got a loan and did not
    qualified: Floats  # would repay a loan
    unqualified: Floats

    @classmethod
    def at_every_depth(cls, shares: Floats, repay_rates: Floats) -> "Outcomes":
        repaid = sum_from_top(shares * repay_rates)
        defaulted = sum_from_top(shares * (1 - repay_rates))
        depth = np.zeros_like(repaid) + np.arange(repaid.shape[1])
        return cls(depth, repaid, defaulted, repaid[:, -1:], defaulted[:, -1:])

    @classmethod
    def of_policy(cls, shares: Floats, repay_rates: Floats, depth: Floats) -> "Outcomes":
        lent = shares * lending_chances(depth, shares.shape[1])
        default_rates = 1 - repay_rates
        return cls(
            depth,
            repaid=(lent * repay_rates).sum(axis=1, keepdims=True),
            defaulted=(lent * default_rates).sum(axis=1, keepdims=True),
            qualified=(shares * repay_rates).sum(axis=1, keepdims=True),
            unqualified=(shares * default_rates).sum(axis=1, keepdims=True),
        )

    @property
    def selection_rate(self) -> Floats:
        return self.repaid + self.defaulted

    @property
    def true_positive_rate(self) -> Floats:
        return ratio(self.repaid, self.qualified)

    @property
    def false_positive_rate(self) -> Floats:
        return ratio(self.defaulted, self.unqualified)

    @property
    def error_rate(self) -> Floats:
        return self.defaulted + (self.qualified - self.repaid)

    def profit(self, default_loss: float) -> Floats:
        """Per applicant, gaining 1 on repayment. At a loss of 1, most profit is least error."""
        return self.repaid - default_loss * self.defaulted


def ratio(part: Floats, whole: Floats) -> Floats:
    """A rate, which is NaN where there is no one to count it among."""
    return part / np.where(whole > 0, whole, np.nan)


def sum_from_top(by_score: Floats) -> Floats:
    """[G, S] by score, to its sum over the scores that each depth lends to [G, S + 1]."""
    sums = np.zeros((len(by_score), by_score.shape[1] + 1))
    np.cumsum(by_score[:, ::-1], axis=1, out=sums[:, 1:])
    return sums


def lending_chances(depth: Floats, score_count: int) -> Floats:
    """The chance of a loan at each score [G, S], from the depths [G, 1]."""
    return (depth - np.arange(score_count - 1, -1, -1)).clip(0, 1)


def thresholds(depth: Floats, scores: Floats) -> Floats:
    """The lowest score lent to, plus its chance of rejection times the gap to the next score."""
    above_everyone = 2 * scores[-1] - scores[-2]
    return np.interp(depth, np.arange(len(scores) + 1), np.append(above_everyone, scores[::-1]))
