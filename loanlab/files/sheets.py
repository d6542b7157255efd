"""Read a table as people save it: CSV with commas, semicolons or tabs, or a workbook.

    sheet = read_sheet(path, ["Score", "Group"])
    scores = sheet.column("Score", float)

Headers match in any case, with spaces, dots or underscores. Rows are numbered as a spreadsheet
shows them. This module does without pandas, because the server uses it too.
"""

import csv
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

from loanlab.core.errors import LoanlabError
from loanlab.files import workbooks
from loanlab.files.numbers import (
    has_decimal_comma,
    may_be_thousands,
    parse_number,
    parse_whole_number,
)

Kind = TypeVar("Kind", str, int, float, bool)

HEADER_WITHIN_ROWS = 50
FLAGS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}

# Otherwise one participant's very long answer would make a whole export unreadable.
csv.field_size_limit(2**31 - 1)


class SheetError(LoanlabError):
    """A table that cannot be read. The message names the file and, where there is one, the row."""


def header_key(name: str) -> str:
    """What two spellings of one header have in common."""
    return "_".join(name.casefold().replace("_", " ").split())


def _letters(name: str) -> str:
    """Statistics programs drop a header's dots and spaces, or turn one into another."""
    return re.sub(r"[\s._]", "", name.casefold())


@dataclass(frozen=True)
class Sheet:
    """The rows under a header, without the blank ones. Every row is as wide as the header."""

    path: Path
    header: list[str]
    rows: list[list[str]]
    row_numbers: list[int]

    def __contains__(self, name: str) -> bool:
        return _letters(name) in self._positions

    def __len__(self) -> int:
        return len(self.rows)

    def error(self, index: int, cause: str) -> SheetError:
        """An error about `rows[index]`, for the caller to raise."""
        return SheetError(f"{self.path}, row {self.row_numbers[index]}: {cause}")

    def column(self, name: str, kind: type[Kind]) -> list[Kind]:
        """A column of str, int, float or bool, in which no cell may be empty."""
        values = self.optional(name, kind)
        if None in values:
            raise self.error(values.index(None), f"{name} is empty")
        return [value for value in values if value is not None]

    def optional(self, name: str, kind: type[Kind]) -> list[Kind | None]:
        """A column of str, int, float or bool, with None for each empty cell."""
        if name not in self:
            raise SheetError(f"{self.path} has no column {name}")
        alike = self._positions[_letters(name)]
        exact = [at for at in alike if header_key(self.header[at]) == header_key(name)]
        position, *others = exact or alike
        if others:
            raise SheetError(f"{self.path} has more than one column called {name}")
        cells = self._columns[position]
        # Each distinct cell is parsed once: most columns of a large export have only a few.
        parsed = dict.fromkeys(cells)
        parsers: dict[type, Callable[[str], Any]] = {
            str: str,
            int: parse_whole_number,
            float: partial(self._decimal, among_commas="," in "".join(parsed)),
            bool: _flag,
        }
        for cell in parsed:
            try:
                parsed[cell] = parsers[kind](cell.strip()) if cell.strip() else None
            except ValueError as problem:
                raise self.error(cells.index(cell), f"{name} is {cell!r:.60}, {problem}") from None
        return list(map(parsed.__getitem__, cells))

    def fractions(self, name: str) -> list[float]:
        """A column of floats, in which a cell such as 25% means 0.25."""
        bare = replace(
            self, rows=[[cell.strip().removesuffix("%") for cell in row] for row in self.rows]
        )
        cells = zip(self.column(name, str), bare.column(name, float), strict=True)
        return [number / 100 if text.endswith("%") else number for text, number in cells]

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for position, name in enumerate(self.header):
            positions.setdefault(_letters(name), []).append(position)
        return positions

    @cached_property
    def _columns(self) -> list[tuple[str, ...]]:
        return list(zip(*self.rows, strict=True)) or [() for _ in self.header]

    @cached_property
    def _has_decimal_commas(self) -> bool:
        cells = (cell.strip() for row in self.rows if "," in "".join(row) for cell in row)
        return any(map(has_decimal_comma, cells))

    def _decimal(self, text: str, among_commas: bool) -> float:
        maybe_thousands = among_commas and may_be_thousands(text)
        if maybe_thousands and ("." in text or not self._has_decimal_commas):
            raise ValueError(
                "which could be a decimal or thousands. "
                "Use one decimal mark throughout, and no thousands separator"
            )
        return parse_number(text)


def read_sheet(path: Path | str, required: Sequence[str], what: str = "") -> Sheet:
    """Read the table whose header has the `required` names. Rows above the header are skipped.

    `what` says which file was expected, for the message when those names are not there.
    """
    path = Path(path)
    if not path.is_file():
        raise SheetError(f"{path} is a folder" if path.is_dir() else f"there is no file {path}")
    wanted = set(map(_letters, required))

    def fit(row: list[str]) -> tuple[int, int]:
        return len(wanted.intersection(map(_letters, row))), sum(map(bool, row))

    candidates = [
        (number, row, read)
        for read in _readings(path)
        for number, row in enumerate(read(limit=HEADER_WITHIN_ROWS), start=1)
        if not _is_blank(row)
    ]
    if not candidates:
        raise SheetError(f"{path} is empty")
    header_number, header, read = max(candidates, key=lambda candidate: fit(candidate[1]))
    found = set(map(_letters, header))
    if missing := [name for name in required if _letters(name) not in found]:
        expected = f". It should be {what}" if what else ""
        raise SheetError(f"{path} has no column {', '.join(missing)}{expected}")
    lines = enumerate(read(limit=None), start=1)
    return _under_header(path, header, islice(lines, header_number, None))


def _under_header(path: Path, header: list[str], lines: Iterable[tuple[int, list[str]]]) -> Sheet:
    width = max(position for position, name in enumerate(header, start=1) if name.strip())
    sheet = Sheet(path, [name.strip() for name in header[:width]], [], [])
    for number, row in lines:
        if _is_blank(row) or row == header:
            continue
        if len(row) < width or not _is_blank(row[width:]):
            hint = "The file may be cut short" if len(row) < width else "Check its separators"
            cause = f"the header has {width} cells, but this has {len(row)}"
            raise SheetError(f"{path}, row {number}: {cause}. {hint}")
        # Sharing one copy of each distinct cell halves the memory that a large export needs.
        sheet.rows.append(list(map(sys.intern, row[:width])))
        sheet.row_numbers.append(number)
    return sheet


def _readings(path: Path) -> list[Callable[..., Iterable[list[str]]]]:
    """Each way to take the file's rows: one for each sheet of a workbook, or for each separator."""
    if path.suffix.lower() not in workbooks.SUFFIXES:
        return [partial(_csv_rows, path, separator) for separator in ",;\t"]
    try:
        return [partial(workbooks.tab_rows, tab) for tab in workbooks.open_tabs(path)]
    except ValueError as problem:
        raise SheetError(f"{path} cannot be opened as a workbook: {problem}") from None


def _csv_rows(path: Path, separator: str, limit: int | None) -> Iterator[list[str]]:
    rows_read, whole = 0, limit is None
    with path.open(encoding="utf-8-sig", newline="") as file:
        try:
            rows = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=whole)
            for row in islice(_unwrapped(rows, separator), limit):
                rows_read += 1
                yield row
        except UnicodeDecodeError:
            raise SheetError(
                f"{path} is not UTF-8 text. Open it in Excel, choose File > Save As, and pick "
                'the type "CSV UTF-8" or "Excel Workbook", not plain "CSV" or "Unicode Text"'
            ) from None
        except csv.Error as problem:
            if whole:  # otherwise this may just be the wrong separator
                raise SheetError(
                    f"{path}, row {rows_read + 1}: {problem}. The file is damaged or cut short"
                ) from None


def _unwrapped(rows: Iterator[list[str]], separator: str) -> Iterator[list[str]]:
    """A spreadsheet that expects another separator saves each line as one quoted cell."""
    for row in rows:
        if len(row) == 1 and (separator in row[0] or row[0].startswith('"')):
            # An answer with a line break goes on in the next row.
            lines = (separator.join(line) + "\n" for line in chain([row], rows))
            row = next(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        yield row


def _is_blank(row: list[str]) -> bool:
    return not any(map(str.strip, row))


def _flag(text: str) -> bool:
    word = re.sub(r"^([01])[.,]0+$", r"\1", text.casefold())
    if word not in FLAGS:
        raise ValueError("but it should be 1 or 0, or TRUE or FALSE")
    return FLAGS[word]
