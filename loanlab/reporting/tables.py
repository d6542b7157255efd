"""Tidy CSV files that are safe to open in a spreadsheet."""

from pathlib import Path

import pandas as pd
from pandas.api.types import is_numeric_dtype

from loanlab.core.spreadsheet import guard


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Write the columns, without the index, as UTF-8. No text in it can run as a formula."""
    safe = frame.copy(deep=False)
    for name, column in frame.items():
        if not is_numeric_dtype(column):
            distinct = column.dropna().unique()
            if any(_guard_text(cell) is not cell for cell in distinct):
                safe[name] = column.astype(object).map(_guard_text)
    path.parent.mkdir(parents=True, exist_ok=True)
    # With CR LF as the line ending, a cell that holds either character is quoted.
    safe.rename(columns=_guard_text).to_csv(path, index=False, lineterminator="\r\n")


def _guard_text(cell: object) -> object:
    return guard(cell) if isinstance(cell, str) else cell
