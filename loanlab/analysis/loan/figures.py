"""The figures of one loan study."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from loanlab.analysis.models import OUTCOMES, TERMS
from loanlab.analysis.sentences import reworded
from loanlab.core.arrays import Floats
from loanlab.loan.rules import Standing
from loanlab.reporting.figures import (
    ACCENT,
    COLORS,
    INK,
    MARKERS,
    MUTED,
    legend_above,
    new_figure,
    styled,
)

UNITS = {"improvement": "Attempts", "retention": "Applications", "perceived_fairness": "Points"}


def arm_titles(decider: str) -> dict[Standing, str]:
    return {at: f"Fair {decider}" if at is Standing.FAIR else at.title() for at in Standing}


@styled
def draw_forest(coefficients: pd.DataFrame, terms: Sequence[str], decider: str = "AI") -> Figure:
    """Each term's estimate and 95% interval, over the published one and the equivalence bounds."""
    rows = coefficients.drop_duplicates(["outcome", "term"], keep="last")
    terms = [term for term in terms if term in set(rows["term"])]
    outcomes = rows["outcome"].unique()
    figure, panels = new_figure(
        1, len(outcomes), height=1.35 + 0.42 * len(terms), left=1.25, top=0.6, column_gap=0.3
    )
    place = np.arange(len(terms))
    for axes, outcome in zip(panels, outcomes, strict=True):
        shown = rows[rows["outcome"] == outcome].set_index("term").loc[terms]
        has_paper = shown["published_estimate"].notna().any()
        _intervals(axes, shown, "", place - 0.14 * has_paper, ACCENT, ACCENT, "This study")
        if has_paper:
            _intervals(axes, shown, "published_", place + 0.14, MUTED, "white", "Gemalmaz and Yin")
        if pd.notna(bound := shown["bound"].max()):
            axes.axvspan(-bound, bound, color="#eceff1", lw=0, zorder=0, label="Equivalence bounds")
        axes.axvline(0, color=INK, linewidth=0.6, zorder=1)
        axes.set(title=OUTCOMES[outcome], xlabel=UNITS[outcome], ylim=(len(terms) - 0.5, -0.5))
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axes.spines["left"].set_visible(False)
        axes.grid(False)
        axes.set_yticks([])
    panels[0].set_yticks(place, [reworded(TERMS, decider)[term] for term in terms], color=INK)
    panels[0].tick_params(axis="y", length=0)
    legend_above(figure)
    return figure


@styled
def draw_distributions(people: pd.DataFrame, max_rounds: int, decider: str = "AI") -> Figure:
    """Figures A2 to A5 for each arm: histograms of play, and a density of perceived fairness."""
    figure, panels = new_figure(1, 3, height=2.7, left=0.6, top=0.6, column_gap=0.45)
    *histograms, density = panels
    counts = {"improvement": np.arange(max_rounds), "retention": np.arange(1, max_rounds + 1)}
    totals = np.linspace(6, 30, 97)
    for offset, (standing, label) in enumerate(arm_titles(decider).items(), start=-1):
        arm, color = people[people["standing"] == standing], COLORS[standing]
        if arm.empty:
            continue
        for axes, (outcome, values) in zip(histograms, counts.items(), strict=True):
            shares = (arm[outcome].to_numpy(dtype=int)[:, None] == values).mean(axis=0)
            axes.vlines(values + 0.27 * offset, 0, shares, color=color, linewidth=2.9)
            axes.set_xticks(values)
        smooth = _kernel_density(arm["perceived_fairness"].to_numpy(dtype=float), totals)
        name, marker = f"{label} (n = {len(arm):,})", MARKERS[standing]
        density.plot(totals, smooth, color=color, marker=marker, markevery=16, label=name)
    for axes, outcome in zip(panels, OUTCOMES, strict=True):
        axes.set(title=OUTCOMES[outcome], xlabel=UNITS[outcome], ylim=(0, None))
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    density.set_xticks([6, 12, 18, 24, 30])
    panels[0].set_ylabel("Share of the arm")
    legend_above(figure)
    return figure


@styled
def draw_retention(curves: Mapping[str, pd.DataFrame], decider: str = "AI") -> Figure:
    """A panel for each titled result of `descriptives.retention_curves`."""
    figure, panels = new_figure(1, len(curves), height=2.9, top=0.6)
    for axes, (title, table) in zip(panels, curves.items(), strict=True):
        for standing, label in arm_titles(decider).items():
            if standing in table:
                color, marker = COLORS[standing], MARKERS[standing]
                axes.plot(table.index, table[standing], color=color, marker=marker, label=label)
        axes.set(title=title, xlabel="Round", xticks=table.index, ylim=(-0.03, 1.05))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    panels[0].set_ylabel("Still applying")
    legend_above(figure)
    return figure


def _intervals(
    axes: Axes, rows: pd.DataFrame, prefix: str, y: Any, color: str, fill: str, label: str
) -> None:
    axes.hlines(y, rows[f"{prefix}ci_low"], rows[f"{prefix}ci_high"], color=color, linewidth=1.3)
    axes.plot(rows[f"{prefix}estimate"], y, "o", color=color, markerfacecolor=fill, label=label)


def _kernel_density(values: Floats, at: Floats) -> Floats:
    """Gaussian, with Scott's bandwidth but at least the one point between possible totals."""
    width = max(values.std() * len(values) ** -0.2, 1.0)
    kernels = np.exp(-0.5 * ((at[:, None] - values) / width) ** 2)
    return np.asarray(kernels.mean(axis=1) / (width * np.sqrt(2 * np.pi)))
