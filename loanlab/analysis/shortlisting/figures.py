"""The paper's plots of means."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter

from loanlab.analysis.shortlisting.tidy import OUTCOMES
from loanlab.reporting.figures import ACCENT, new_figure, styled


@styled
def draw_means(means: pd.DataFrame) -> Figure:
    """A panel for each outcome, from one factor's rows of the table of means."""
    outcomes = means.groupby("outcome", sort=False)
    is_crowded = means["group"].nunique() > 3 and means["factor"].iloc[0] == "band"
    figure, panels = new_figure(
        1, outcomes.ngroups, height=2.9, top=0.35, bottom=0.6 + 0.15 * is_crowded, column_gap=0.5
    )
    for axes, (outcome, rows) in zip(panels, outcomes, strict=True):
        if rows["factor"].iloc[0] == "level":
            places = rows["group"].astype(float).tolist()
            axes.xaxis.set_major_formatter(FormatStrFormatter("%g"))
        else:
            places = list(range(len(rows)))
            axes.set_xticks(
                places, rows["group"].str.replace("–", "–\n") if is_crowded else rows["group"]
            )
            axes.set_xlim(-0.5, len(rows) - 0.5)
        margin = rows["ci_high"] - rows["mean"]
        axes.errorbar(places, rows["mean"], margin, fmt="o-", color=ACCENT, lw=1.1, capsize=2)
        low, high = axes.get_ylim()
        axes.set(
            title=OUTCOMES[str(outcome)],
            xlabel="Parity difference (0 is fair)",
            ylim=(min(low, 0), max(high, 1)),
        )
    panels[0].set_ylabel("Mean normalized rating")
    return figure
