"""What the learning banks learned: each one's path, and whether the gap between groups closed."""

from math import ceil
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from loanlab.analysis.coefficients import means_by
from loanlab.analysis.factorial_report import MOST_CELLS_SHOWN
from loanlab.analysis.loan.results import StudyResults
from loanlab.analysis.models import cell_numbers
from loanlab.analysis.results import Exhibits
from loanlab.core.factors import describe_cell
from loanlab.core.terms import divisions_of
from loanlab.loan.condition import Condition
from loanlab.loan.lenders import starting_shifts
from loanlab.reporting.figures import INK, PALETTE, legend_above, new_figure, styled
from loanlab.reporting.numbers import counted, number, with_interval
from loanlab.reporting.report import Block, Table

CLOSED = 0.25
"""The gap has closed if surely less than this share of it is left."""
_SHIFTS = ["lender_shift_a", "lender_shift_b"]
_COLORS = PALETTE[1], PALETTE[0]  # red and blue
_PANELS_AT_ONCE = 6


def paths(result: StudyResults) -> pd.DataFrame:
    """A row for each person who met a learning bank, with its shifts in percentage points.

    They are in order of arrival. Dropouts and excluded people count, since they taught it too.
    """
    design = result.design
    people = result.assigned[result.assigned["market"].notna()]
    arrived = pd.to_datetime(people["time_started_utc"], format="ISO8601", errors="coerce")
    people = (
        people if arrived.isna().any() else people.loc[arrived.sort_values(kind="stable").index]
    )
    conditions = map(Condition.from_config, design.cell_configs)
    starts = np.array([starting_shifts(at.rules, at.procedure.treatment) for at in conditions])
    cell = cell_numbers(people, divisions_of(design), (len(people),))
    table = (100 * people[_SHIFTS].astype(float)).assign(
        cell=cell,
        bank=people["market"].astype(int),
        start=100 * (starts[cell, 0] - starts[cell, 1]),
    )
    return table.assign(gap=table[_SHIFTS[0]] - table[_SHIFTS[1]])


def gap_in_words(result: StudyResults) -> list[str]:
    """Over all the banks that began with a bias."""
    if not result.has_markets:
        return []
    last = paths(result).groupby("bank").last()
    biased = last[last["start"] > 0]
    if biased.empty:
        return []
    (gap,) = means_by(biased["gap"], np.zeros(len(biased))).to_dict("records")
    start = biased["start"].mean()
    interval = f" (95% CI {_points(gap['ci_low'])} to {_points(gap['ci_high'])})"
    return [
        f"In the {counted(len(biased), 'bank', 'banks')} that began with a bias, the gap between "
        f"the groups' chances of approval went from {_points(start)} to {_points(gap['mean'])} "
        f"percentage points{interval * (len(biased) > 1)}: {verdict(start, gap)}."
    ]


def verdict(start: float, gap: dict[Any, Any]) -> str:
    low, high = gap["ci_low"], gap["ci_high"]
    if not start:
        return "a gap opened" if low > 0 or high < 0 else "no reliable gap opened"
    if -CLOSED * start < low and high < CLOSED * start:
        return "it closed"
    if high < 0:
        return "it reversed"
    if high < start and low > 0:
        return "it narrowed, but did not close"
    return "it did not close" if low > 0 else "it is too uncertain to say whether it closed"


def bank_blocks(result: StudyResults, exhibits: Exhibits) -> list[Block]:
    if not result.has_markets:
        return []
    name, design = result.name, result.design
    cells = {
        describe_cell(design.cells[own["cell"].iloc[0]]) or "All banks": own
        for _, own in paths(result).groupby("cell")
    }
    blocks: list[Block] = [*gap_in_words(result)]
    shown = list(cells.items())[:MOST_CELLS_SHOWN]
    caption = (
        "What each bank added to a group's chance of approval, as each of its applicants found it. "
        "A thin line is one bank, and a thick one their mean."
    )
    if len(cells) > len(shown):
        caption += f" Only the first {len(shown)} cells are drawn."
    for part, start in enumerate(range(0, len(shown), _PANELS_AT_ONCE), start=1):
        figure = draw_paths(dict(shown[start : start + _PANELS_AT_ONCE]), design.groups)
        alt = "Lines for each bank and group, in a panel for each cell. The table has their ends."
        blocks.append(
            exhibits.chart(f"{name}_banks" + f"_{part}" * (part > 1), figure, caption, alt)
        )
    return [*blocks, exhibits.table(f"{name}_banks", _gaps_table(cells, design.groups, name))]


@styled
def draw_paths(cells: dict[str, pd.DataFrame], groups: tuple[str, ...]) -> Figure:
    titles = [fill(cell, 44) for cell in cells]
    columns, above = min(len(cells), 2), 0.15 * max(title.count("\n") for title in titles)
    rows = ceil(len(cells) / columns)
    figure, panels = new_figure(
        rows,
        columns,
        height=0.4 + rows * (2.5 + above),
        top=0.6 + above,
        row_gap=0.8 + above,
        column_gap=0.25,
        sharey=True,
    )
    for axes, title, own in zip(panels, titles, cells.values(), strict=False):
        banks = own.groupby("bank")
        wide = own.assign(place=banks.cumcount() + 1).pivot(index="place", columns="bank")
        for shift, group, color, dashes in zip(_SHIFTS, groups, _COLORS, ("-", "--"), strict=False):
            lines = [bank.dropna().reset_index().to_numpy() for _, bank in wide[shift].items()]
            axes.add_collection(LineCollection(lines, color=color, linewidth=0.5, alpha=0.45))
            mean = pd.DataFrame(wide[shift]).ffill().mean(axis=1)
            marker = "o" if len(mean) == 1 else ""
            axes.plot(
                mean, color=color, linestyle=dashes, marker=marker, label=f"The {group} group"
            )
        axes.axhline(0, color=INK, linewidth=0.6)
        axes.set(title=title, xlabel="The bank's applicants, in order")
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    for axes in panels[::columns]:
        axes.set_ylabel("Percentage points")
    for axes in panels[len(cells) :]:
        axes.set_visible(False)
    legend_above(figure)
    return figure


def _gaps_table(cells: dict[str, pd.DataFrame], groups: tuple[str, ...], study: str) -> Table:
    rows = []
    for cell, own in cells.items():
        last = own.groupby("bank").last()
        (gap,) = means_by(last["gap"], np.zeros(len(last))).to_dict("records")
        start = last["start"].iloc[0]
        rows.append(
            {
                "Cell": cell,
                "Banks": len(last),
                "Gap at first": start,
                "Gap at last": with_interval(gap, "mean"),
                **{
                    f"Shift, {at}": last[side].mean()
                    for at, side in zip(groups, _SHIFTS, strict=True)
                },
                "Verdict": verdict(start, gap).capitalize(),
            }
        )
    note = (
        f"In percentage points, as each bank's last applicant found it. The gap is {groups[0]} "
        f"minus {groups[1]}, with a 95% interval over the banks. It has closed if the interval "
        f"lies within {CLOSED:.0%} of the first gap from zero."
    )
    return Table(pd.DataFrame(rows), f"The banks' gaps: {study}", note=note, right=["Gap at last"])


def _points(value: float) -> str:
    return number(value, "z,.1f")
