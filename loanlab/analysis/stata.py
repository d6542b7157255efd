"""A table as a Stata file, labelled from the glossary."""

from datetime import datetime
from pathlib import Path

import pandas as pd
from pandas.api.types import infer_dtype

from loanlab.analysis.codebook import PUBLIC_ID
from loanlab.core.columns import Column, Columns

_LONGEST_LABEL = 80
# The same data then give the same bytes, and the file does not tell when the study was analyzed.
_NO_DATE = datetime(2000, 1, 1)
_NUMBERS = ("integer", "floating", "mixed-integer-float", "empty")


def write_stata(table: pd.DataFrame, glossary: Columns, path: Path, title: str | None) -> None:
    glossary = glossary | {PUBLIC_ID.name: PUBLIC_ID}
    known = [glossary[name] for name in table.columns if name in glossary]
    columns = {
        name: values.astype("Float64").astype(float)
        if infer_dtype(values) in _NUMBERS
        else values.astype(object).fillna("").map(str).astype(object)
        for name, values in table.items()
    }
    labels = {at.name: _value_labels(at) for at in known if columns[at.name].dtype == float}
    pd.DataFrame(columns).to_stata(
        path,
        version=118,
        write_index=False,
        time_stamp=_NO_DATE,
        data_label=title,
        variable_labels={column.name: column.meaning[:_LONGEST_LABEL] for column in known},
        value_labels={name: found for name, found in labels.items() if found},
    )


def _value_labels(column: Column) -> dict[float, str]:
    """Stata labels only whole numbers. A namesake among the results may have added other values."""
    values = column.values.items()
    return {at: label for at, label in values if isinstance(at, int) and label != str(at)}
