"""A table of the report as LaTeX. It needs the booktabs package."""

import re
import textwrap

from loanlab.reporting.report import Table

_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": "$<$", ">": "$>$", "−": "$-$", "±": r"$\pm$", "–": "--", "’": "'"}
    | {"×": r"$\times$"}
    | {"[": "{[}", "*": "$^{*}$"}  # either would change the meaning of a line break before it
)


def latex_table(table: Table, label: str, stamp: str | None = None) -> str:
    caption = f"{table.caption} ({stamp})" if stamp else table.caption
    lines = [
        r"\begin{table}[tbp]",
        r"\centering\footnotesize\setlength{\tabcolsep}{3pt}",
        rf"\caption{{{_escape(caption)}}}\label{{tab:{label}}}",
        r"\begin{tabular}{" + "".join("r" if right else "l" for right in table.aligns_right) + "}",
        r"\toprule",
        " & ".join(map(_heading, table.frame.columns)) + r" \\",
        r"\midrule",
        *(" & ".join(map(_cell, row)) + r" \\" for row in table.rows),
        r"\bottomrule",
        r"\end{tabular}",
        *([rf"\par\smallskip {_escape(table.note)}"] if table.note else []),
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _heading(name: str) -> str:
    """On several short lines, with anything in parentheses on its own."""
    lines = [line for part in re.split(r" (?=\()", name) for line in textwrap.wrap(part, 13)]
    return r"\shortstack{" + r"\\".join(map(_escape, lines)) + "}"


def _cell(text: str) -> str:
    """An interval goes under its estimate, and each part of a product on a line of its own."""
    lines = re.split(r" (?=\[)|(?<= ×) ", text)
    if len(lines) == 1:
        return _escape(text)
    side = "l" if "×" in text else "r"
    stacked = r"\\".join(map(_escape, lines))
    return rf"\begin{{tabular}}[t]{{@{{}}{side}@{{}}}}{stacked}\end{{tabular}}"


def _escape(text: str) -> str:
    return text.translate(_ESCAPES)
