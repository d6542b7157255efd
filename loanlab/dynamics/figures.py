"""Figures of the three models' results."""

from collections.abc import Sequence
from itertools import cycle
from math import ceil
from textwrap import fill

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from loanlab.dynamics.labels import PERCENTAGES, label
from loanlab.dynamics.models import EFFECTS, MITIGATIONS
from loanlab.reporting.figures import INK, MUTED, PALETTE, legend_above, new_figure, styled

_TITLE_WIDTH, _TITLE_LINE = 36, 0.16  # in letters, and in inches
# Dashes and markers keep the policies apart in grey print, and where two coincide.
_DASHES = ("-", "--", "-.", ":", (0, (6, 1.5)), (0, (3, 1, 1, 1, 1, 1)))
_MARKERS = {"o": 7.5, "s": 9.5, "D": 4.5, "^": 8, "v": 8, "P": 8}  # and their sizes
_FIXED_COLORS = {"both_effects": INK} | dict(zip(EFFECTS[:2] + MITIGATIONS, PALETTE, strict=False))


@styled
def draw_outcome_curves(curves: pd.DataFrame, policies: pd.DataFrame) -> Figure:
    """Each group's curve from `outcome_curves`, with the policies from `first_step` on it."""
    groups = curves["group"].unique()
    figure, panels = _panels(list(groups), legend_rows=1, sharey=True)
    for axes, group in zip(panels, groups, strict=True):
        curve = curves[curves["group"] == group]
        rates, changes = curve["selection_rate"], curve["mean_score_change"]
        axes.axhline(0, color=MUTED, linewidth=0.6)
        axes.plot(rates, changes, color=INK, linewidth=1.3)
        axes.fill_between(
            rates, changes, where=(changes < 0).tolist(), interpolate=True, color=MUTED, alpha=0.12
        )
        points = policies[policies["group"] == group].to_dict("records")
        for point, marker, color in zip(points, cycle(_MARKERS), cycle(PALETTE)):
            axes.plot(
                point["selection_rate"],
                point["mean_score_change"],
                marker,
                color=color,
                markersize=_MARKERS[marker],
                markerfacecolor="none",
                markeredgewidth=1.5,
                clip_on=False,
                label=label(point["policy"]),
            )
        axes.set(xlabel="Selection rate", xlim=(0, 1))
        axes.xaxis.set_major_formatter(_percent)
    for axes in panels[::2]:
        axes.set_ylabel(label("score_change"))
    legend_above(figure)
    return figure


@styled
def draw_over_time(history: pd.DataFrame, groups: Sequence[str], *measures: str) -> Figure:
    """A panel for each of these groups and columns of a model's result, and a line per policy."""
    policies = history["policy"].unique()
    views = [(group, measure) for group in groups for measure in measures]
    legend_rows = ceil(len(policies) / 4)
    # On one scale, a large group's share would flatten a small one's.
    one_scale = len(measures) == 1 and "share" not in measures
    figure, panels = _panels([group for group, _ in views], legend_rows, sharey=one_scale)
    for position, (axes, (group, measure)) in enumerate(zip(panels, views, strict=True)):
        of_group = history[history["group"] == group]
        for policy, dashes, color in zip(policies, cycle(_DASHES), cycle(PALETTE)):
            rows = of_group[of_group["policy"] == policy]
            axes.plot(
                rows["period"],
                rows[measure],
                color=_FIXED_COLORS.get(policy, color),
                linestyle=dashes,
                label=label(policy),
                clip_on=False,  # or a line at 0% or 100% loses half of its width
            )
        axes.set(xlabel="Period", xlim=(0, history["period"].max()))
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
        if not one_scale or position % 2 == 0:
            axes.set_ylabel(label(measure))
    for axes, (_, measure) in zip(panels, views, strict=True):
        if measure in PERCENTAGES:
            axes.set_ylim(0, min(max(axes.get_ylim()[1], 0.01), 1))
            axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
            axes.yaxis.set_major_formatter(_percent)
    legend_above(figure, columns=ceil(len(policies) / legend_rows))
    return figure


def _panels(groups: Sequence[str], legend_rows: int, sharey: bool) -> tuple[Figure, list[Axes]]:
    """One for each of `groups`, under the group's whole name."""
    titles = [fill(f"Group: {group}", _TITLE_WIDTH) for group in groups]
    count, names = len(titles), _TITLE_LINE * max(title.count("\n") for title in titles)
    rows, top = ceil(count / 2), 0.4 + 0.2 * legend_rows + names
    figure, panels = new_figure(
        rows,
        min(count, 2),
        height=top + 2.7 * rows + names * (rows - 1),
        top=top,
        right=0.25,
        column_gap=0.45 if sharey else 0.85,
        row_gap=0.8 + names,
        sharey=sharey,
    )
    for axes, title in zip(panels, titles, strict=False):
        axes.set_title(title)
    for spare in panels[count:]:
        spare.remove()
    return figure, panels[:count]


def _percent(share: float, _position: float) -> str:
    return f"{100 * share:g}%"
