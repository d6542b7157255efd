"""Read a table as people save it: CSV with commas, semicolons or tabs, or a workbook.

    sheet = read_sheet(path, ["Score", "Group"])
    scores = sheet.column("Score", float)

Headers match in any case, with spaces, dots or underscores. Rows are numbered as a spreadsheet shows
them. This module does without pandas, because the server uses it too.
"""

import csv
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from loanlab.core.errors import LoanlabError

Kind = TypeVar("Kind", str, int, float, bool)

HEADER_WITHIN_ROWS = 50
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
FLAGS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d{1,2})?", re.IGNORECASE)
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,\s])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")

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
            int: _whole_number,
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
        return any(
            "," in cell and _NUMBER.fullmatch(cell) and not _MAYBE_THOUSANDS.fullmatch(cell)
            for cell in cells
        )

    def _decimal(self, text: str, among_commas: bool) -> float:
        maybe_thousands = among_commas and _MAYBE_THOUSANDS.fullmatch(text)
        if maybe_thousands and ("." in text or not self._has_decimal_commas):
            raise ValueError(
                "which could be a decimal or thousands. "
                "Use one decimal mark throughout, and no thousands separator"
            )
        return _number(text)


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
        for number, row in enumerate(islice(read(whole=False), HEADER_WITHIN_ROWS), start=1)
        if not _is_blank(row)
    ]
    if not candidates:
        raise SheetError(f"{path} is empty")
    header_number, header, read = max(candidates, key=lambda candidate: fit(candidate[1]))
    found = set(map(_letters, header))
    if missing := [name for name in required if _letters(name) not in found]:
        expected = f". It should be {what}" if what else ""
        raise SheetError(f"{path} has no column {', '.join(missing)}{expected}")
    lines = enumerate(read(whole=True), start=1)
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
    if path.suffix.lower() not in WORKBOOK_SUFFIXES:
        return [partial(_csv_rows, path, separator) for separator in ",;\t"]
    try:
        with CalamineWorkbook.from_path(path) as book:
            tabs = [book.get_sheet_by_name(n, load_merged_cells=False) for n in book.sheet_names]
    except CalamineError as problem:
        raise SheetError(f"{path} cannot be opened as a workbook: {problem}") from None
    return [partial(_workbook_rows, tab) for tab in tabs]


def _csv_rows(path: Path, separator: str, whole: bool) -> Iterator[list[str]]:
    rows_read = 0
    with path.open(encoding="utf-8-sig", newline="") as file:
        try:
            for row in csv.reader(file, delimiter=separator, skipinitialspace=True, strict=whole):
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


def _workbook_rows(tab: CalamineSheet, whole: bool) -> Iterator[list[str]]:
    for row in tab.to_python(skip_empty_area=False, nrows=None if whole else HEADER_WITHIN_ROWS):
        yield [f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in row]


def _is_blank(row: list[str]) -> bool:
    return not any(map(str.strip, row))


def _number(text: str) -> float:
    text = text.replace("−", "-")
    if (grouped := _GROUPED.fullmatch(text)) and not _MAYBE_THOUSANDS.fullmatch(text):
        text = text.replace(grouped[1], "")
    if not _NUMBER.fullmatch(text):
        raise ValueError("which is not a number")
    return float(text.replace(",", "."))


def _whole_number(text: str) -> int:
    if _MAYBE_THOUSANDS.fullmatch(text):
        raise ValueError("but it should be a whole number with no thousands separator")
    number = _number(text)
    if not number.is_integer() or abs(number) > 2**53:
        raise ValueError("which is not a whole number")
    return int(number)


def _flag(text: str) -> bool:
    word = re.sub(r"[.,]0+$", "", text.casefold())
    if word not in FLAGS:
        raise ValueError("but it should be 1 or 0, or TRUE or FALSE")
    return FLAGS[word]
