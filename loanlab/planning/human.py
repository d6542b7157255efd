"""A human-like player, fitted to Table A2 of Gemalmaz and Yin by `python -m benchmarks.human`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from loanlab.core.arrays import Floats
from loanlab.core.outcomes import Outcome
from loanlab.loan.game import APPLY, IMPROVE, Game, Strategy, added_by_each_action
from loanlab.loan.outcomes import IMPROVEMENT, RETENTION
from loanlab.loan.rules import Standing
from loanlab.loan.survey import FAIRNESS

HABITS = (IMPROVEMENT, RETENTION)
"""The outcomes that the two habits move."""


class Spread(NamedTuple):
    mean: float
    sd: float

    @property
    def varies(self) -> bool:
        return self.sd > 1e-6


@dataclass(frozen=True)
class Human:
    """People have two independent habits, and know nothing of the chances or the costs."""

    stayers: float = 0.333
    """The share who play every round, whatever happens."""
    stop_after_denial: float = 0.406
    """The chance that one of the others stops after a denial. Nobody stops after an approval."""
    improvers: float = 0.935
    """The share who ever try to improve."""
    attempt_chance: float = 0.910
    """The chance that one of them tries, in a round where they apply and can improve."""
    fairness: float = 18.757
    """Mean perceived fairness under the fair AI. It does not depend on how the game went."""
    fairness_if_advantaged: float = 19.0
    fairness_if_disadvantaged: float = 17.0
    fairness_sd: float = 5.153

    def strategy(self, game: Game) -> Strategy:
        hazards = np.array([self.stop_after_denial, 0])
        stopping = [(self.stayers, 0 * hazards), (1 - self.stayers, hazards)]
        trying = [(self.improvers, self.attempt_chance), (1 - self.improvers, 0.0)]
        shares, weights = [], []
        for (stop_share, stop), (try_share, chance) in product(stopping, trying):
            attempt = chance * game.offered[:, IMPROVE, None]
            choices = np.broadcast_arrays(stop, (1 - stop) * (1 - attempt), (1 - stop) * attempt)
            shares.append(stop_share * try_share)
            weights.append(np.stack(choices, axis=-1))
        return game.strategy(np.array(weights)[:, None], shares)

    def outcomes(self, game: Game) -> dict[str, Spread]:
        """The exact mean and SD of the paper's three outcomes, over all start levels."""
        strategy = self.strategy(game)

        def spread(outcome: Outcome) -> Spread:
            mean, mean_square = (
                at[game.start_levels].mean() for at in game.count(outcome, strategy)
            )
            in_round_1 = added_by_each_action(outcome)[APPLY]
            return Spread(float(in_round_1 + mean), float(max(mean_square - mean**2, 0) ** 0.5))

        fairness = {
            Standing.FAIR: self.fairness,
            Standing.ADVANTAGED: self.fairness_if_advantaged,
            Standing.DISADVANTAGED: self.fairness_if_disadvantaged,
        }
        return {outcome.name: spread(outcome) for outcome in HABITS} | {
            FAIRNESS.name: Spread(fairness[game.standing], self.fairness_sd)
        }

    def aiming_at(self, game: Game, means: Mapping[str, float]) -> Self:
        """The player whose habits bring the outcomes of play as near to `means` as they can."""
        own = self.outcomes(game)
        if all(abs(own[name].mean - mean) < 1e-9 for name, mean in means.items()):
            return self
        from scipy.optimize import least_squares  # slow to import, and seldom needed

        def misses(pushes: Floats, weight: float) -> list[float]:
            got = self._pushed(*pushes).outcomes(game)
            # An outcome with no aim stays where it was, as far as the other allows.
            return [
                got[name].mean - means[name]
                if name in means
                else (got[name].mean - own[name].mean) * weight
                for name in (outcome.name for outcome in HABITS)
            ]

        pushes = np.zeros(2)
        for weight in (1, 0.001):  # the first is quick, and is the answer if both can be met
            pushes = least_squares(misses, pushes, bounds=(-12, 12), gtol=1e-14, args=[weight]).x
        return self._pushed(*pushes)

    def _pushed(self, to_stay: float, to_improve: float) -> Self:
        def push(chance: float, log_odds: float) -> float:
            return float(chance / (chance + (1 - chance) * np.exp(-log_odds)))

        return replace(
            self,
            stayers=push(self.stayers, to_stay),
            stop_after_denial=push(self.stop_after_denial, -to_stay),
            improvers=push(self.improvers, to_improve),
            attempt_chance=push(self.attempt_chance, to_improve),
        )
