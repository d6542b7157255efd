"""The participant flow: how many reached each stage, and why the others did not."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from loanlab.analysis.exclusions import Reached
from loanlab.analysis.pools import SessionPool
from loanlab.analysis.results import Exhibits, Tidied
from loanlab.reporting.figures import ACCENT, MUTED, new_figure, styled
from loanlab.reporting.report import Block, Note, Table

_PLACES = {
    "consent": "at consent",
    "tutorial": "in the tutorial or quiz",
    "loan_game": "in the game",
    "survey": "in the survey",
}
_LINE, _PADDING, _GAP = 0.165, 0.16, 0.1  # inches


class Stage(NamedTuple):
    title: str
    size: int
    lost: dict[str, int]
    """Those who came no further, by reason."""


def stages(screening: pd.DataFrame) -> list[Stage]:
    """From the export's rows to those analyzed, given the result of `exclusions.screen`."""
    place = screening["left_at"].map(lambda app: f" {_PLACES.get(app, f'in {app}')}", "ignore")
    why = screening["explanation"].astype(object).fillna("") + place.astype(object).fillna("")
    titles = ("Rows in the export", "Arrived", "Began the task", "Finished")
    flow = []
    for title, step in zip(titles, Reached, strict=True):
        lost = why[(screening["reached"] == step) & ~screening["included"]].value_counts()
        size = int((screening["reached"] >= step).sum())
        flow.append(Stage(title, size, {str(reason): int(n) for reason, n in lost.items()}))
    return [*flow, Stage("Analyzed", int(screening["included"].sum()), {})]


def analyzed_in(tidied: Tidied[Any], pool: SessionPool) -> pd.DataFrame:
    members = tidied.participants.loc[pool.members]
    return members[members["included"]]


def head_count(screening: pd.DataFrame, experiment: str) -> str:
    arrived, included = (screening[name].astype(bool).sum() for name in ("reached", "included"))
    verb = "is" if included == 1 else "are"
    return f"Of {arrived:,} who arrived for {experiment}, {included:,} {verb} analyzed."


def flow_blocks(
    name: str, tidied: Tidied[Any], notes: Sequence[str], exhibits: Exhibits
) -> list[Block]:
    """The notes, the diagram, which is saved as `name`, and the sessions."""
    flow = stages(tidied.screening)
    sizes = {pool.name: len(analyzed_in(tidied, pool)) for pool in tidied.pools}
    alt = " ".join("; ".join(_counted({at.title: at.size, **at.lost})) + "." for at in flow)
    caption = "Participant flow. Each person is counted once, under the first reason that applies."
    if tidied.screening["left_at"].notna().any():
        caption += " Anyone still under way when the export was downloaded counts as a dropout."
    chart = exhibits.chart(name, draw_flow(flow, sizes), caption, alt)
    return [*map(Note, notes), chart, _batches_table(tidied.batches)]


def _batches_table(batches: pd.DataFrame) -> Table:
    """The sessions, by the number that they have in participants.csv and the public files."""
    rows = [
        {
            "Batch": f"{row['batch']}: {row['session_config']}" + " (pilot)" * bool(row["pilot"]),
            "Study": row["study"],
            "Days": " to ".join(dict.fromkeys([row["first_day"], row["last_day"]])),
            **{name.capitalize(): row[name] for name in ("arrived", "finished", "analyzed")},
        }
        for row in batches.to_dict("records")
    ]
    note = "The days are of arrivals, in UTC. A pilot is never pooled with the main run."
    return Table(pd.DataFrame(rows), "Sessions", note=note)


@styled
def draw_flow(flow: list[Stage], analyzed: Mapping[str, int]) -> Figure:
    texts = [_counted({stage.title: stage.size}) for stage in flow]
    if len(analyzed) > 1:
        texts[-1] += _counted(analyzed)
    boxes = [_LINE * len(lines) + _PADDING for lines in texts]
    gaps = [_LINE * len(stage.lost) + _PADDING * bool(stage.lost) + 2 * _GAP for stage in flow]
    height = sum(boxes) + sum(gaps) + _GAP
    figure, (axes,) = new_figure(height=height, left=0, right=0, top=0, bottom=0)
    axes.set(xlim=(0, 6.5), ylim=(height, 0))
    axes.set_axis_off()

    def box(x: float, top: float, width: float, lines: list[str], fill: str, edge: str) -> None:
        size = _LINE * len(lines) + _PADDING
        axes.add_patch(Rectangle((x, top), width, size, facecolor=fill, edgecolor=edge, lw=0.8))
        for row, line in enumerate(lines):
            y = top + _PADDING / 2 + _LINE * (row + 0.5)
            axes.text(x + 0.12, y, line, va="center_baseline")

    def arrow(x: float, y: float, dx: float, dy: float) -> None:
        axes.arrow(
            x, y, dx, dy, length_includes_head=True, head_width=0.05, color=MUTED, linewidth=0.6
        )

    top = _GAP
    for stage, lines, size, gap in zip(flow, texts, boxes, gaps, strict=True):
        box(0.3, top, 2.9, lines, "#eef5f4", ACCENT)
        top += size
        if stage is not flow[-1]:
            arrow(1.75, top, 0, gap)
        if stage.lost:
            arrow(1.75, top + gap / 2, 1.75, 0)
            box(3.5, top + _GAP, 2.7, _counted(stage.lost), "white", MUTED)
        top += gap
    return figure


def _counted(counts: Mapping[str, int]) -> list[str]:
    return [f"{label}: {count:,}" for label, count in counts.items()]
