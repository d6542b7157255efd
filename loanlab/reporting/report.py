"""A report in one HTML file that needs nothing else to open. All text is escaped."""

from base64 import b64encode
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from loanlab.reporting.numbers import MISSING, number


@dataclass(frozen=True)
class Table:
    """Shows `frame` without its index. `formats` maps a column to a format spec, such as ".1%".

    Other floats get two decimals. Numbers, and the columns of text named in `right`, align right.
    """

    frame: pd.DataFrame
    caption: str
    formats: Mapping[str, str] = field(default_factory=dict)
    note: str = ""
    right: Container[str] = ()

    @classmethod
    def of_cells(
        cls, cells: Iterable[tuple[str, str, str]], heading: str, caption: str, note: str = ""
    ) -> "Table":
        """From each cell's row, column and text. `heading` is over the rows' labels."""
        rows: dict[str, dict[str, str]] = {}
        for row, column, text in cells:
            rows.setdefault(row, {heading: row})[column] = text
        frame = pd.DataFrame(list(rows.values()))
        return cls(frame, caption, note=note, right=frame.columns[1:])

    @property
    def aligns_right(self) -> list[bool]:
        return [
            name in self.formats
            or name in self.right
            or (is_numeric_dtype(column) and not is_bool_dtype(column))
            for name, column in self.frame.items()
        ]

    @property
    def rows(self) -> list[list[str]]:
        specs = [self.formats.get(name) for name in self.frame.columns]
        return [
            [_format_cell(cell, spec) for cell, spec in zip(row, specs, strict=True)]
            for row in self.frame.astype(object).itertuples(index=False)
        ]


@dataclass(frozen=True)
class Chart:
    """`svg` comes from `save_figure`. `alt` says what it shows to someone who cannot see it."""

    svg: str
    caption: str
    alt: str

    @property
    def source(self) -> str:
        return "data:image/svg+xml;base64," + b64encode(self.svg.encode()).decode()


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Note:
    """A paragraph that the reader must not miss."""

    text: str


Block = str | Table | Chart | Bullets | Note  # a string is a paragraph


@dataclass(frozen=True)
class Section:
    """A section among another's blocks is a subsection."""

    title: str
    blocks: Sequence["Block | Section"]


def write_report(
    path: Path,
    title: str,
    sections: Sequence[Section],
    *,
    subtitle: str = "",
    stamp: str | None = None,
) -> None:
    """Write the sections under a table of contents. `stamp` is a banner above the title."""
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    assets = files("loanlab.reporting")
    page = environment.from_string((assets / "report.html").read_text("utf-8")).render(
        title=title,
        subtitle=subtitle,
        stamp=stamp,
        sections=sections,
        style=(assets / "report.css").read_text("utf-8"),
    )
    path.write_text(page, "utf-8")


def _format_cell(cell: Any, spec: str | None) -> str:
    if isinstance(cell, str):
        return cell
    if pd.isna(cell):
        return MISSING
    if isinstance(cell, bool):
        return "Yes" if cell else "No"
    if isinstance(cell, int | float):
        default = "," if isinstance(cell, int) else "z,.2f"
        return number(cell, spec or default)
    return str(cell)
