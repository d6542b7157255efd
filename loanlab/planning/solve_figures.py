"""The figures of `loanlab solve`."""

from collections.abc import Iterable, Mapping
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from loanlab.loan.rules import LEVELS, Action
from loanlab.reporting.figures import ACCENT, PALETTE, RULE, legend_above, new_figure, styled

STANDINGS = {"fair": "Fair AI", "advantaged": "Advantaged", "disadvantaged": "Disadvantaged"}
SCHEMES = {
    "constant": "Constant",
    "easy_to_hard": "Easy to hard",
    "hard_to_easy": "Hard to easy",
    "none": "No improvement",
}
TOTALS = {"attempts": "Attempts", "applications": "Applications", "value": "Net coins"}
# Lines often coincide, so each later one is thinner and has its own marker.
SCHEME_LINES: list[dict[str, Any]] = [
    {"color": PALETTE[4], "marker": "o", "markersize": 6.5, "linewidth": 2.6},
    {"color": PALETTE[0], "marker": "s", "markersize": 4, "linewidth": 1.5},
    {"color": PALETTE[6], "marker": "x", "markersize": 3.5, "linewidth": 0.7},
    {"color": PALETTE[1], "marker": "+", "markersize": 3.5, "linewidth": 0.7},
]
ACTION_CELLS = {
    Action.STOP: ("Stop", RULE),
    Action.APPLY: ("Apply", PALETTE[4]),
    Action.IMPROVE: ("Improve and apply", ACCENT),
}


@styled
def save_expectations(variants: Mapping[Path, pd.DataFrame]) -> None:
    """The counterparts of Figures A6 to A9: a PDF for each cost's rows of `expectations`."""
    figure, panels = new_figure(
        3, 3, height=5.6, left=0.6, top=0.6, column_gap=0.45, row_gap=0.45,
        sharex=True, sharey="col",
    )  # fmt: skip
    _label_grid(panels, TOTALS.values(), "Start level", "{}")
    for top in panels[:3]:
        top.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    for path, expectations in variants.items():
        for axes, (standing, total) in zip(panels, product(STANDINGS, TOTALS), strict=True):
            by_scheme = expectations[expectations["standing"] == standing].groupby("improvement")
            for (scheme, rows), line in zip(by_scheme, SCHEME_LINES, strict=False):
                axes.plot(rows["start_level"], rows[total], label=SCHEMES[str(scheme)], **line)
        levels = expectations["start_level"].unique()
        panels[0].set(xticks=levels, xlim=(levels[0] - 0.4, levels[-1] + 0.4))
        for top, scale in zip(panels[:3], ("applications", "applications", "value"), strict=True):
            least, most = min(0, expectations[scale].min()), max(1, expectations[scale].max())
            top.set_ylim(least - 0.06 * most, 1.06 * most)
        legend_above(figure)
        _save_and_empty(figure, path)


@styled
def save_policies(variants: Mapping[Path, pd.DataFrame]) -> None:
    """The best action by round and level: a PDF for each cost's rows of `policies`."""
    schemes = next(iter(variants.values()))["improvement"].unique()
    figure, panels = new_figure(
        3, len(schemes), width=max(3.6, 1.1 + 1.8 * len(schemes)), height=5.6, left=0.8, top=0.6,
        column_gap=0.25, row_gap=0.25, sharex=True, sharey=True,
    )  # fmt: skip
    _label_grid(panels, [SCHEMES[scheme] for scheme in schemes], "Round", "{}\nLevel")
    panels[0].set_yticks(range(0, LEVELS, 2))
    for path, policies in variants.items():
        best = policies.set_index(["standing", "improvement", "level", "round"])["action"].unstack()
        for axes, (standing, scheme) in zip(panels, product(STANDINGS, schemes), strict=True):
            _draw_actions(axes, best.loc[standing].loc[scheme])
        panels[0].set(xticks=best.columns, xlim=(0.5, len(best.columns) + 0.5))
        _action_legend(figure)
        _save_and_empty(figure, path)


def _label_grid(panels: list[Axes], titles: Iterable[str], across: str, down: str) -> None:
    """A row for each standing. Ticks take most of the time, so only the bottom row has its own."""
    grid = np.reshape(np.array(panels), (len(STANDINGS), -1))
    for row, standing_name in zip(grid, STANDINGS.values(), strict=True):
        row[0].set_ylabel(down.format(standing_name))
    for column, title in zip(grid.T, titles, strict=True):
        column[0].set_title(title)
        column[-1].set_xlabel(across)
    for axes in grid[:-1].flat:
        axes.xaxis.set_visible(False)
    for axes in grid[:, 1:].flat:  # with no label to place, their ticks need not be measured
        axes.yaxis.set_label_coords(0, 0)


def _save_and_empty(figure: Figure, path: Path) -> None:
    """Making panels and their ticks takes half of the time, so the next figure reuses them."""
    figure.savefig(path, metadata={"CreationDate": None})
    figure.legends.clear()
    for axes in figure.axes:
        for drawn in (*axes.lines, *axes.collections):
            drawn.remove()


@styled
def draw_first_choices(choices: pd.DataFrame) -> Figure:
    """The best `action` from each start `level`: a row for each scheme and `variant`."""
    choices = choices.sort_values("improvement", kind="stable")
    names = choices["improvement"].map(SCHEMES) + ", " + choices["variant"]
    choices = choices.assign(row=names.mask(choices["own"], "► " + names))
    rows = choices["row"].unique()
    left = 0.2 + 0.065 * max(map(len, rows))
    figure, panels = new_figure(
        1, 3, width=left + 4.6, height=1.15 + 0.22 * len(rows), left=left, top=0.6, bottom=0.55,
        column_gap=0.15, sharey=True,
    )  # fmt: skip
    for axes, (standing, standing_name) in zip(panels, STANDINGS.items(), strict=True):
        own = choices[choices["standing"] == standing]
        grid = own.pivot(index="row", columns="level", values="action").reindex(rows)
        _draw_actions(axes, grid.reset_index(drop=True))
        axes.set(title=standing_name, xlabel="Start level", xticks=grid.columns)
    panels[0].set_yticks(range(len(rows)), rows)
    panels[0].invert_yaxis()
    _action_legend(figure)
    return figure


def _draw_actions(axes: Axes, actions: pd.DataFrame) -> None:
    """A coloured cell for each action, at the whole numbers that label its row and column."""
    places = actions.map({action: place for place, action in enumerate(ACTION_CELLS)}.get)
    edges = [np.arange(at.min(), at.max() + 2) - 0.5 for at in actions.axes[::-1]]
    colors = ListedColormap([color for _, color in ACTION_CELLS.values()])
    axes.grid(False)
    axes.pcolormesh(
        *edges, places.astype(float),
        cmap=colors, vmin=0, vmax=colors.N - 1, edgecolors="white", linewidth=0.6,
    )  # fmt: skip
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0, bottom=False, left=False)
    axes.yaxis.set_visible(axes.yaxis.get_tick_params()["labelleft"])  # or it has nothing to show


def _action_legend(figure: Figure) -> None:
    keys = [Patch(color=color, label=name) for name, color in ACTION_CELLS.values()]
    figure.legend(handles=keys, loc="upper center", ncols=len(keys))
