"""The cells of a workbook, as text."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
MOST_EMPTY_CELLS = 2_000_000
"""A sheet may span this many, or 20 for each filled one if that is more."""

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})(\d{1,7})"[^<>]*(?<!/)>')
_REPEATED_ROWS = re.compile(rb'number-rows-repeated="(\d{1,9})"')
_MOST_REPEATED_ROWS = 10_000
_ADVICE = "Delete the stray cell that lies far from the table"


def open_tabs(path: Path) -> list[CalamineSheet]:
    """Raises ValueError, with the cause."""
    try:
        if zipfile.is_zipfile(path):
            _refuse_stray_cells(path)
        with CalamineWorkbook.from_path(path) as book:
            return [book.get_sheet_by_name(n, load_merged_cells=False) for n in book.sheet_names]
    except (CalamineError, zipfile.BadZipFile, zlib.error) as problem:
        raise ValueError(problem) from None


def tab_rows(tab: CalamineSheet, limit: int | None) -> Iterator[list[str]]:
    for row in tab.to_python(skip_empty_area=False, nrows=limit):
        yield [f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in row]


def _refuse_stray_cells(path: Path) -> None:
    """Calamine sets memory aside for every cell up to the furthest, so look before it does."""
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if name == "content.xml":
                _refuse_gap_in_ods(archive.read(name))
            cells = _FILLED_CELL.findall(archive.read(name)) if "worksheets/" in name else []
            if not cells:
                continue
            lowest = cells[-1]
            last_column = max({column for column, _ in cells}, key=_column_number)
            if int(lowest[1]) * _column_number(last_column) > max(
                MOST_EMPTY_CELLS, 20 * len(cells)
            ):
                rightmost = next(cell for cell in reversed(cells) if cell[0] == last_column)
                corners = dict.fromkeys(b"".join(cell).decode() for cell in (lowest, rightmost))
                raise ValueError(
                    f"a sheet reaches to {' and '.join(corners)}, but is nearly empty. {_ADVICE}"
                )


def _refuse_gap_in_ods(content: bytes) -> None:
    """Its cells have no addresses. Empty rows are written once, with their number."""
    for table in content.split(b"</table:table>"):
        above_last_cell = table.rpartition(b"office:value-type")[0]
        if (empty := sum(map(int, _REPEATED_ROWS.findall(above_last_cell)))) > _MOST_REPEATED_ROWS:
            raise ValueError(f"a sheet has {empty:,} empty rows above its last cell. {_ADVICE}")


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))
