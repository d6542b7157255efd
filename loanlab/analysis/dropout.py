"""Whether some conditions lost more people than others, and what that could do to the effects."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import gammaln

from loanlab.analysis.cell_means import CellMeans
from loanlab.analysis.models import ALPHA, cell_numbers, holm, market_numbers, numbers
from loanlab.core.design import Design
from loanlab.core.terms import Division, divisions_of
from loanlab.reporting.numbers import number, p_in_words, p_value, span
from loanlab.reporting.report import Table


@dataclass(frozen=True)
class Sides:
    """Two sets of rows of participants.csv whose outcomes are compared, dropouts included."""

    name: str
    who: str
    whom: str
    first: pd.DataFrame
    second: pd.DataFrame
    by_market: bool = field(default=False, kw_only=True)
    """Whether they were in their markets already when they left."""

    @property
    def counts(self) -> list[tuple[int, int]]:
        """For each side, how many left and how many finished."""
        finished = [side["finished"].astype(bool) for side in (self.first, self.second)]
        return [(int((~side).sum()), int(side.sum())) for side in finished]

    @property
    def losses(self) -> list[str]:
        return [f"{left:,} of {left + stayed:,}" for left, stayed in self.counts]

    @cached_property
    def p(self) -> float:
        """With markets, the larger of two: clustered errors alone are too small if few leave."""
        return float(np.fmax(self._exact_p(), self._clustered_p()))

    def _clustered_p(self) -> float:
        """Of the difference in the share who left. NaN unless there are markets to compare."""
        if not self.by_market:
            return np.nan
        people = pd.concat([self.first, self.second])
        side = np.repeat([0, 1], [len(self.first), len(self.second)])
        left, no_covariates = 1 - numbers(people["finished"]), np.empty((len(side), 0))
        fit = CellMeans(left, side, 2, no_covariates, market_numbers(people))
        return np.nan if 1 in fit.markets_in else float(fit.contrast(np.array([1, -1])).p_value())

    def _exact_p(self) -> float:
        """Fisher's exact test, two-sided. Importing scipy.stats for it would take half a second."""
        (a, b), (c, d) = self.counts
        moved = np.arange(-min(a, d), min(b, c) + 1)  # each table with the same totals
        logs = -gammaln(1 + np.array([a + moved, b - moved, c - moved, d + moved])).sum(axis=0)
        chances = np.exp(logs - logs.max())
        return float(chances[logs <= logs[moved == 0] + 1e-7].sum() / chances.sum())

    def within(self, cells: Sequence[Division]) -> "Sides":
        """Without the people who are in none of these cells."""
        first, second = (
            side[cell_numbers(side, cells, (len(side),)) >= 0] for side in (self.first, self.second)
        )
        return replace(self, first=first, second=second)

    def bounds(self, outcome: str, lowest: float, highest: float) -> tuple[float, float]:
        """Manski's bounds on the difference in means: the dropouts could have scored anything."""

        def mean(side: pd.DataFrame, filled: float) -> float:
            values = numbers(side.loc[side["included"] | ~side["finished"], outcome])
            return float(pd.Series(values).fillna(filled).mean())

        return (
            mean(self.first, lowest) - mean(self.second, highest),
            mean(self.first, highest) - mean(self.second, lowest),
        )


def lopsided(comparisons: list[Sides]) -> list[Sides]:
    """Those whose dropout differs, after Holm's correction."""
    adjusted = holm(np.array([sides.p for sides in comparisons]))
    return [sides for sides, p in zip(comparisons, adjusted, strict=True) if p < ALPHA]


def warning(uneven: list[Sides]) -> str:
    sides = min(uneven, key=lambda sides: sides.p)
    first, second = sides.losses
    test = "" if sides.by_market else "Fisher's exact "
    return (
        f"Dropout was lopsided: {first} people {sides.who} left, against {second} {sides.whom} "
        f"({test}{p_in_words(sides.p)}). Those who stayed may differ between conditions "
        "for that reason alone, which can bias the effects."
    )


def tests_table(comparisons: list[Sides], study: str) -> Table:
    rows = [(sides.name, *sides.losses, p_value(sides.p)) for sides in comparisons]
    frame = pd.DataFrame(rows, columns=["Comparison", "Left", "Against", "p"])
    test = "Fisher's exact test"
    if comparisons[0].by_market:
        test += " or, if its p is larger, a t test that takes the market as the unit (CR2)"
    note = f"{test}. Dropout is called lopsided if a p is below .05 after Holm's correction."
    return Table(frame, f"Tests of equal dropout: {study}", note=note, right=frame.columns[1:])


def bounds_table(
    uneven: list[Sides],
    design: Design,
    ranges: Mapping[str, tuple[float, float]],
    study: str,
) -> Table:
    rows = []
    for outcome in design.outcomes.values():
        for sides in (each.within(divisions_of(design, outcome.name)) for each in uneven):
            if sides.first.empty or sides.second.empty:
                continue
            low, high = sides.bounds(outcome.name, *ranges[outcome.name])
            first, second = (
                pd.Series(numbers(side.loc[side["included"], outcome.name])).mean()
                for side in (sides.first, sides.second)
            )
            keeps_sign = bool((first > second and low > 0) or (first < second and high < 0))
            name = f"{outcome.title}, {sides.name}"
            rows.append((name, number(first - second), span(low, high), keeps_sign))
    frame = pd.DataFrame(rows, columns=["Effect", "As analyzed", "Bounds", "Keeps its sign"])
    note = (
        "Differences in means, without covariates or sampling error. The bounds give each dropout "
        "the lowest or the highest value possible, unless theirs is known. For a field of your "
        "own, these are the lowest and highest seen."
    )
    caption = f"What the dropouts could change: {study}"
    return Table(frame, caption, note=note, right=frame.columns[1:3])
