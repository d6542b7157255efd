"""Write the tables, figures and report of `loanlab power`."""

from itertools import cycle
from math import ceil
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from loanlab.core.money import to_cents
from loanlab.planning.hypothesis_trials import LARGEST_SAMPLE
from loanlab.planning.power import Power, mc_error
from loanlab.reporting.figures import MUTED, PALETTE, legend_above, new_figure, save_figure, styled
from loanlab.reporting.report import Block, Bullets, Chart, Section, Table, write_report
from loanlab.reporting.tables import write_csv

STAMP = "Synthetic data"
LEGEND_COLUMNS = 4
_HEADINGS = {"aim": "Aim", "power": "Power", "n": "Analyzed", "recruit": "Recruit"}


def write_power(result: Power, source: str, out: Path) -> list[Block]:
    """Write the results into `out`, and return what the terminal should show of them."""
    needed = result.needed()
    write_csv(result.curve.round(4), out / "power.csv")
    write_csv(needed, out / "sample_needed.csv")
    chart = Chart(
        save_figure(_draw_power(result), out / "power", STAMP),
        "Points are simulated, with 95% Monte Carlo intervals. Lines are the normal approximation. "
        "It is too hopeful for small samples, so those are advised by simulation.",
        "Power rises with the number of participants. The next table gives the values.",
    )
    advice, curve = _advice(result, needed), _curve_table(result)
    samples = [_needed_table(result, needed)] if len(needed) else []
    assumptions = Bullets([*result.trials.assumptions, *result.budget.assumptions])
    sections = [
        Section("Sample needed", [advice, *samples]),
        Section("What this assumes", [assumptions]),
        Section("Power curve", [chart, curve]),
    ]
    subtitle = f"{source} {result.studies:,} studies of each size, seed {result.seed}."
    write_report(out / "report.html", "Power", sections, subtitle=subtitle, stamp=STAMP)
    return [subtitle, assumptions, curve, *samples, advice]


def _advice(result: Power, needed: pd.DataFrame) -> str:
    if result.trials.is_null:
        return "With an effect of 0, the share of studies that find one is the false-positive rate."
    aims = result.trials.main_aims
    goal = result.trials.goals[aims[0]] if len(aims) == 1 else "for each hypothesis"
    enough = needed[needed["aim"].isin(aims) & (needed["power"] == 0.8)]
    if len(enough) < len(aims):
        return f"Not even {LARGEST_SAMPLE:,} people would give 80% power {goal}."
    most = enough.sort_values("n").iloc[-1]
    cost = result.budget.study.money.format(to_cents(most["cost"]))
    return (
        f"To have 80% power {goal}, recruit {most['recruit']:,} people, so that {most['n']:,} are "
        f"left to analyze. That costs about {cost}."
    )


@styled
def _draw_power(result: Power) -> Figure:
    """Simulated power with its 95% Monte Carlo interval, over the normal approximation."""
    trials, shares = result.trials, result.shares
    legend_rows = ceil(len(trials.aims) / LEGEND_COLUMNS)
    top = 0.25 + 0.2 * legend_rows
    figure, (axes,) = new_figure(height=3.15 + top, top=top, right=0.25)
    sizes = np.linspace(trials.fewest, 1.08 * shares.index.max(), 200)
    axes.axhline(0.8, color=MUTED, linewidth=0.8, linestyle="--")
    for (aim, label), marker, color in zip(trials.aims.items(), cycle("os^Dv"), cycle(PALETTE)):
        approximate = [trials.approximate(aim, n) for n in sizes]
        axes.plot(sizes, approximate, color=color, linewidth=1, alpha=0.6, clip_on=False)
        axes.errorbar(
            shares.index, shares[aim], 1.96 * mc_error(shares[aim], result.studies),
            fmt=marker, color=color, fillstyle="none", elinewidth=1, label=label, clip_on=False,
        )  # fmt: skip
    axes.set(
        xlabel="Participants after exclusions", ylabel="Power", xlim=(0, sizes[-1]), ylim=(0, 1)
    )
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    legend_above(figure, min(len(trials.aims), LEGEND_COLUMNS))
    return figure


def _curve_table(result: Power) -> Table:
    shares, labels = result.shares, result.trials.aims
    powers = shares[list(labels)].rename(columns=labels)
    powers = powers.map(lambda at: f"{at:.1%} ± {100 * mc_error(at, result.studies):.1f}")
    if "false_positive" in shares:
        powers["False positives"] = shares["false_positive"].map("{:.1%}".format)
    costs = _headed(result, result.budget.added_to(pd.DataFrame({"n": shares.index}, shares.index)))
    shown = pd.concat([costs.iloc[:, :1], powers, costs.iloc[:, 1:]], axis=1)
    caption = "Simulated power, ± its Monte Carlo standard error."
    return Table(shown, caption, {shown.columns[-1]: ",.0f"}, right=powers.columns)


def _needed_table(result: Power, needed: pd.DataFrame) -> Table:
    shown = _headed(result, needed.assign(aim=needed["aim"].map(result.trials.aims)))
    caption = "Participants to analyze and to recruit, and their cost."
    return Table(shown, caption, {"Power": ".0%", shown.columns[-1]: ",.0f"})


def _headed(result: Power, rows: pd.DataFrame) -> pd.DataFrame:
    return rows.rename(columns=_HEADINGS | {"cost": f"Cost, {result.budget.study.currency}"})
