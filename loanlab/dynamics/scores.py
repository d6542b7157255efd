"""How a loan moves its borrower's score."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from loanlab.core.arrays import Floats
from loanlab.dynamics.metrics import ratio
from loanlab.dynamics.population import DynamicsError, Population


@dataclass(frozen=True)
class ScoreRule:
    """A score rises by `gain` on repayment and falls by `drop` on default.

    Before each decision, the share `fade` of people go back to the scores that they started with.
    Without that, borrowers soon reach an end of the scale, and nothing moves any more.
    """

    gain: float = 75
    drop: float = 150
    fade: float = 0.5

    def __post_init__(self) -> None:
        if not (self.gain >= 0 and self.drop >= 0):
            raise DynamicsError("the score's gain and drop are both sizes: give 0 or more")
        if not 0 <= self.fade <= 1:
            raise DynamicsError(f"fade is a share of people, from 0 to 1, not {self.fade:g}")

    def expected_change(self, population: Population) -> Floats:
        """For a borrower at each score [G, S]. The expected new score stays within the scale."""
        scores, repay = population.scores, population.repay_rates
        lowest, highest = scores[0], scores[-1]
        if max(self.gain, self.drop) > highest - lowest:
            raise DynamicsError(
                f"a gain of {self.gain:g} and a drop of {self.drop:g} do not fit scores that run "
                f"from {lowest:g} to {highest:g}. Set --gain and --drop for your scale."
            )
        expected = scores + repay * self.gain - (1 - repay) * self.drop
        change: Floats = expected.clip(lowest, highest) - scores
        return change

    def mover(self, population: Population) -> Callable[[Floats], Floats]:
        """A function from the borrowers at each score [G, S] to where they end up [G, S].

        They split into those who rise and those who fall. Where an end of the scale cuts a move
        short, the split is the one that keeps `expected_change` as their mean. People who land
        between two scores are shared between them, which keeps the mean too.
        """
        scores, shape = population.scores, population.shares.shape
        up = np.minimum(scores + self.gain, scores[-1])
        down = np.maximum(scores - self.drop, scores[0])
        expected = scores + self.expected_change(population)
        rising = np.nan_to_num(ratio(expected - down, up - down)).clip(0, 1)

        landing = np.interp([up, down], scores, np.arange(len(scores)))[:, None, :]
        splits = np.stack([rising, 1 - rising])
        chances = np.stack([splits * (1 - landing % 1), splits * (landing % 1)])
        group_starts = np.arange(shape[0])[:, None] * shape[1]
        cells = (np.stack([np.floor(landing), np.ceil(landing)]) + group_starts).astype(int).ravel()

        def move(borrowers: Floats) -> Floats:
            moved = np.bincount(cells, (chances * borrowers).ravel(), minlength=borrowers.size)
            return np.asarray(moved, float).reshape(shape)

        return move


SCORE_RULE = ScoreRule()
