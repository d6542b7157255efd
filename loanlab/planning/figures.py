"""The figures of `loanlab solve` and `loanlab power`."""

import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from loanlab.analysis.loan.figures import STANDINGS
from loanlab.loan.rules import LEVELS, Action
from loanlab.planning.power import Power
from loanlab.reporting import ACCENT, MUTED, PALETTE, RULE, legend_above, new_figure, styled

SCHEMES = {
    "constant": "Constant",
    "easy_to_hard": "Easy to hard",
    "hard_to_easy": "Hard to easy",
    "none": "No improvement",
}
TOTALS = {"attempts": "Attempts", "applications": "Applications", "value": "Net coins"}
# Lines often coincide, so each later one is thinner and has its own marker.
SCHEME_LINES = [(PALETTE[4], "o", 6.5, 2.6), (PALETTE[0], "s", 4, 1.5), (PALETTE[6], "x", 3.5, 0.7)]
ACTION_CELLS = {
    Action.STOP: ("Stop", RULE),
    Action.APPLY: ("Apply", PALETTE[4]),
    Action.IMPROVE: ("Improve and apply", ACCENT),
}


@styled
def draw_expectations(expectations: pd.DataFrame) -> Figure:
    """The counterpart of one of Figures A6 to A9, from one cost's rows of `expectations`."""
    figure, panels = new_figure(
        3,
        3,
        height=5.6,
        left=0.6,
        top=0.6,
        column_gap=0.45,
        row_gap=0.45,
        sharex=True,
        sharey="col",
    )
    grid = np.reshape(np.array(panels), (3, 3))
    for row, (standing, standing_name) in zip(grid, STANDINGS.items(), strict=True):
        by_scheme = expectations[expectations["standing"] == standing].groupby("improvement")
        for axes, total in zip(row, TOTALS, strict=True):
            for (scheme, rows), (color, marker, size, width) in zip(
                by_scheme, SCHEME_LINES, strict=False
            ):
                axes.plot(
                    rows["start_level"], rows[total], color=color, marker=marker,
                    markersize=size, linewidth=width, label=SCHEMES[str(scheme)],
                )  # fmt: skip
            axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
        row[0].set_ylabel(standing_name, weight="bold")
    most = max(1, expectations["applications"].max())
    for top, bottom, (total, name) in zip(grid[0], grid[-1], TOTALS.items(), strict=True):
        top.set_title(name)
        bottom.set(xlabel="Start level", xticks=expectations["start_level"].unique())
        if total != "value":
            top.set_ylim(-0.06 * most, 1.06 * most)
    legend_above(figure)
    return figure


@styled
def draw_policy(policies: pd.DataFrame) -> Figure:
    """The best action by round and level, from one cost's rows of `policies`."""
    schemes = policies["improvement"].unique()
    figure, panels = new_figure(
        3, len(schemes), width=max(3.6, 1.1 + 1.8 * len(schemes)), height=5.6, left=0.8, top=0.6,
        column_gap=0.25, row_gap=0.25, sharex=True, sharey=True,
    )  # fmt: skip
    grid = np.reshape(np.array(panels), (3, len(schemes)))
    colors = ListedColormap([color for _, color in ACTION_CELLS.values()])
    coded = policies.assign(action=policies["action"].map(list(ACTION_CELLS).index))
    best = coded.set_index(["standing", "improvement", "level", "round"])["action"].unstack()
    for row, (standing, standing_name) in zip(grid, STANDINGS.items(), strict=True):
        for axes, scheme in zip(row, schemes, strict=True):
            axes.grid(False)
            axes.pcolormesh(
                np.arange(best.shape[1] + 1) + 0.5, np.arange(LEVELS + 1) - 0.5,
                best.loc[standing].loc[scheme],
                cmap=colors, vmin=0, vmax=colors.N - 1, edgecolors="white", linewidth=0.6,
            )  # fmt: skip
            axes.spines[:].set_visible(False)
            axes.tick_params(length=0)
        row[0].set(ylabel=f"{standing_name}\nLevel", yticks=range(0, LEVELS, 2))
    for top, bottom, scheme in zip(grid[0], grid[-1], schemes, strict=True):
        top.set_title(SCHEMES[scheme])
        bottom.set(xlabel="Round", xticks=best.columns)
    keys = [Patch(color=color, label=name) for name, color in ACTION_CELLS.values()]
    figure.legend(handles=keys, loc="upper center", ncols=len(keys))
    return figure


@styled
def draw_power(result: Power) -> Figure:
    """Simulated power with its 95% Monte Carlo interval, over the normal approximation."""
    figure, (axes,) = new_figure(height=3.6, top=0.45, right=0.25)
    curve = result.curve
    sizes = np.linspace(0, 1.08 * curve["n"].max(), 200)[1:]
    aims = [
        ("power", result.detection, "o", f"Detect an effect of {result.effect:g}"),
        (
            "equivalence_power",
            result.equivalence,
            "s",
            f"Rule out ±{result.bound:g} if there is none",
        ),
    ]
    axes.axhline(0.8, color=MUTED, linewidth=0.8, linestyle="--")
    for (column, power_at, marker, label), color in zip(aims, PALETTE, strict=False):
        axes.plot(sizes, [power_at(n) for n in sizes], color=color, linewidth=1, alpha=0.6)
        axes.errorbar(
            curve["n"], curve[column], 1.96 * curve[f"{column}_mc_error"],
            fmt=marker, color=color, fillstyle="none", elinewidth=1,
 label=label.replace("-", "−"), clip_on=False,
        )  # fmt: skip
    axes.set(
        xlabel="Participants after exclusions", ylabel="Power", xlim=(0, sizes[-1]), ylim=(0, 1)
    )
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    legend_above(figure)
    return figure
