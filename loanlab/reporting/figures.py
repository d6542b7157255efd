"""One figure style, fit to print, that leaves matplotlib's own settings as it found them.

@styled
def draw_retention(rounds: pd.DataFrame) -> Figure:
    figure, (axes,) = new_figure()
    axes.plot(rounds["round"], rounds["share"], color=COLORS["fair"], label="Fair")
    legend_above(figure)
    return figure

svg = save_figure(draw_retention(rounds), out / "retention", stamp="Synthetic data")
"""

import io
from pathlib import Path
from typing import Any, Literal

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.rcsetup import cycler

INK, MUTED, RULE, ACCENT = "#1d2733", "#566273", "#dfe2e6", "#0f6b63"
# Okabe and Ito's colours, which colour-blind readers can tell apart.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
COLORS = {"advantaged": PALETTE[0], "disadvantaged": PALETTE[1], "fair": PALETTE[2]}
MARKERS = {"advantaged": "^", "disadvantaged": "s", "fair": "o"}  # for grey print

# DejaVu Sans cut down to Latin-1, dashes and quotes. Embedding the whole font in a PDF takes as
# long as drawing the figure. Any other letter still comes from it.
fontManager.addfont(Path(__file__).parent / "font" / "latin.ttf")

_STYLE: dict[Any, Any] = {
    "font.family": ["Loanlab Latin", "sans-serif"],
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 8.5,
    "text.color": INK,
    "text.parse_math": False,  # a "$" in a label is a dollar
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # a fixed height spares measuring every tick label
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "grid.color": RULE,
    "grid.linewidth": 0.5,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "lines.linewidth": 1.6,
    "lines.markersize": 4.5,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "savefig.bbox": "standard",
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "ps.fonttype": 42,  # or a PDF with a minus sign embeds its font twice
    "svg.fonttype": "none",
    "svg.hashsalt": "loanlab",  # the same figure gives the same bytes
}
# Put `@styled` on every function that makes a figure.
styled = mpl.rc_context(_STYLE)


@styled
def new_figure(
    rows: int = 1,
    columns: int = 1,
    *,
    width: float = 6.5,
    height: float = 3.2,
    left: float = 0.7,
    right: float = 0.15,
    top: float = 0.55,
    bottom: float = 0.6,
    column_gap: float = 0.6,
    row_gap: float = 0.7,
    sharex: bool | Literal["row", "col"] = False,
    sharey: bool | Literal["row", "col"] = False,
) -> tuple[Figure, list[Axes]]:
    """A figure and its panels, row by row. All lengths are in inches.

    Margins are fixed because a layout engine doubles the cost of drawing. The defaults leave room
    for numeric ticks, axis labels, panel titles, a one-line legend and the stamp.
    """
    panel_width = (width - left - right - column_gap * (columns - 1)) / columns
    panel_height = (height - top - bottom - row_gap * (rows - 1)) / rows
    figure = Figure(figsize=(width, height))
    grid = figure.add_gridspec(
        rows,
        columns,
        left=left / width,
        right=1 - right / width,
        top=1 - top / height,
        bottom=bottom / height,
        wspace=column_gap / panel_width,
        hspace=row_gap / panel_height,
    )
    return figure, list(grid.subplots(sharex=sharex, sharey=sharey, squeeze=False).flat)


@styled
def legend_above(figure: Figure, columns: int | None = None) -> None:
    """One legend along the top, naming once each label that any panel uses."""
    handles = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(handles.values(), handles, loc="upper center", ncols=columns or len(handles))


@styled
def save_figure(figure: Figure, path: Path, stamp: str | None = None) -> str:
    """Write `path` as a PDF for print, and return the figure as SVG for a report's `Chart`."""
    if stamp:
        figure.text(0.995, 0.01, stamp, ha="right", va="bottom", size=7, color="#8a4b00")
    path.parent.mkdir(parents=True, exist_ok=True)
    pdf = io.BytesIO()  # on a full disk, matplotlib's own writer hides the cause
    figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    path.with_name(path.name.removesuffix(".pdf") + ".pdf").write_bytes(pdf.getvalue())
    svg = io.StringIO()
    figure.savefig(svg, format="svg", metadata={"Date": None})
    return svg.getvalue()
