"""What every command's results share: a figure style, an HTML report and tidy CSV files."""

from loanlab.reporting.figures import (
    ACCENT,
    COLORS,
    INK,
    MARKERS,
    MUTED,
    PALETTE,
    RULE,
    legend_above,
    new_figure,
    save_figure,
    styled,
)
from loanlab.reporting.numbers import counted, number, p_in_words, p_value, span, with_interval
from loanlab.reporting.report import Block, Bullets, Chart, Note, Section, Table, write_report
from loanlab.reporting.tables import write_csv

__all__ = [
    "ACCENT",
    "COLORS",
    "INK",
    "MARKERS",
    "MUTED",
    "PALETTE",
    "RULE",
    "Block",
    "Bullets",
    "Chart",
    "Note",
    "Section",
    "Table",
    "counted",
    "legend_above",
    "new_figure",
    "number",
    "p_in_words",
    "p_value",
    "save_figure",
    "span",
    "styled",
    "with_interval",
    "write_csv",
    "write_report",
]
