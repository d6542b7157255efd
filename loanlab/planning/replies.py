"""How synthetic people reply to the switches. The paper has no data on this, so it is assumed."""

from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np

from loanlab.core.arrays import Floats
from loanlab.core.design import Design
from loanlab.loan.game import APPLY, Game
from loanlab.loan.lenders import markets_of
from loanlab.loan.mechanics import Switches
from loanlab.planning.human import Human, Spread
from loanlab.planning.play import Rounds, play

PEOPLE_MEASURED = 20_000


@dataclass(frozen=True)
class Replies:
    """They change nobody's later choices: it is the first decision that makes people stop."""

    appeal_rate: float = 0.5
    """The chance of appealing a denial."""
    optimism: float = 0.0
    """How far stated chances lie above the true ones, before they are kept within 0 and 100."""
    belief_noise: float = 20.0
    """Their SD around that. Half of the variance is the person's, and half the round's."""

    @classmethod
    def best(cls, game: Game) -> Self:
        return cls(float(game.appeal_pays), optimism=0, belief_noise=0)

    def add_to(
        self, rounds: Rounds, game: Game, switches: Switches, rng: np.random.Generator
    ) -> None:
        """Fill in the switches' columns, and put what appeals cost and won into the balance."""
        applied, added = rounds.action >= APPLY, rounds.added
        applications = rounds.applications(game.transition)
        for mechanic in switches:
            for name, values in mechanic.record(applications).items():
                added[name] = np.where(applied, values, np.nan)
        if (appeals := switches.appeals).appeals:
            denied = applied & ~rounds.approved
            appealed = denied & (rng.random(denied.shape) < self.appeal_rate)
            overturned = appeals.review(rng, denied.size).reshape(denied.shape)
            added["appealed"] = np.where(denied, appealed, np.nan)
            added["overturned"] = np.where(appealed, overturned, np.nan)
            rounds.balance[:] += (appealed * appeals.net_coins(game.rules, overturned)).cumsum(0)
        if switches.beliefs.asks():
            noise = (rng.normal(size=applied.shape[1]) + rng.normal(size=applied.shape)) / 2**0.5
            belief = 100 * added["true_chance"] + self.optimism + self.belief_noise * noise
            added["belief"] = belief.clip(0, 100).round()

    def outcomes(self, human: Human, game: Game, switches: Switches) -> dict[str, Spread]:
        """The mean and SD of each outcome of these switches, among many people with fixed luck."""
        outcomes = [outcome for mechanic in switches for outcome in mechanic.outcomes()]
        if not outcomes:
            return {}
        played = _many_games(human, game)
        rounds = replace(played, balance=played.balance.copy(), added=copy(played.added))
        self.add_to(rounds, game, switches, np.random.default_rng(1))
        measured = {outcome.name: rounds.measure(outcome) for outcome in outcomes}
        return {name: Spread(float(at.mean()), float(at.std())) for name, at in measured.items()}

    def aiming_at(
        self, human: Human, game: Game, switches: Switches, means: Mapping[str, float]
    ) -> "Replies":
        """The replies that bring these outcomes as near to `means` as they can."""
        from scipy.optimize import approx_fprime, least_squares  # slow to import, seldom needed

        names, least, most = zip(*(MOVED_BY[outcome] for outcome in means), strict=True)

        def tuned(values: Iterable[float]) -> Replies:
            return replace(self, **dict(zip(names, values, strict=True)))

        def misses(values: Floats) -> Floats:
            got = tuned(values).outcomes(human, game, switches)
            return np.array([got[outcome].mean - mean for outcome, mean in means.items()])

        def slopes(values: Floats) -> Floats:
            """Over wide steps, since replies are whole numbers."""
            return np.atleast_2d(approx_fprime(values, misses, np.array(most) / 200))

        start = [getattr(self, name) for name in names]
        return tuned(least_squares(misses, start, slopes, (least, most), xtol=1e-4, max_nfev=12).x)


# For each outcome, the number that is tuned to plant an effect on it, and its range.
MOVED_BY = {
    "appeals": ("appeal_rate", 0, 1),
    "optimism": ("optimism", -100, 100),
    "belief_error": ("belief_noise", 0, 100),
}


def assumed_of(design: Design) -> list[str]:
    """For a report: what the human-like player does, without data, under a design's switches."""
    cells, usual = [Switches.from_config(cell) for cell in design.cell_configs], Replies()
    stated = []
    if any(cell != Switches.from_config({}) for cell in cells):
        stated.append("the switches change no choice or answer")
    if any(cell.appeals.appeals for cell in cells):
        stated.append(f"people appeal {usual.appeal_rate:.0%} of their denials")
    if any(cell.beliefs.asks() for cell in cells):
        stated.append(f"beliefs lie around the true chance, with an SD of {usual.belief_noise:g}")
    if any(markets_of(design)):
        stated.append("people in a market share only their bank, and each finishes before the next")
    opening = "Assumed, for lack of data, apart from any planted effect"
    return [f"{opening}: {'; '.join(stated)}."] if stated else []


@lru_cache(maxsize=16)
def _many_games(human: Human, game: Game) -> Rounds:
    start_levels = np.resize(game.start_levels, PEOPLE_MEASURED)
    return play(game, human.strategy(game), start_levels, np.random.default_rng(0))
