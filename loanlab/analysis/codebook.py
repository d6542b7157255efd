"""Stack tables, and write them beside the codebook that explains each of their columns."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from loanlab.core.columns import Column, Columns, by_name
from loanlab.reporting.tables import write_csv

Tables = Mapping[str, pd.DataFrame]

STAMP_COLUMN = Column("test_data", str, "Says that bots and demo sessions were let in.")
PUBLIC_ID = Column("id", int, "A number for the participant, which links the public files only.")
_TYPES = {str: "text", int: "whole number", float: "number", bool: "True or False"}


def by_study(tables: Tables, header: Sequence[str] = ()) -> pd.DataFrame:
    """One table with the column `study`. If there are no rows, it still has this header."""
    filled = {name: table for name, table in tables.items() if len(table)}
    if not filled:
        return pd.DataFrame(columns=["study", *header])
    return pd.concat(filled, names=["study"]).reset_index("study")


def stacked(parts: Sequence[Tables]) -> dict[str, pd.DataFrame]:
    """The tables of one name, one under another."""
    return {
        name: pd.concat([part[name] for part in parts if name in part], ignore_index=True)
        for name in dict.fromkeys(name for part in parts for name in part)
    }


def write_tables(
    tables: Tables,
    glossary: Columns,
    folder: Path,
    stamp: str | None,
    yes_or_no: str = _TYPES[bool],
) -> None:
    """Write NAME.csv for each table, and codebook.csv."""
    stamped = {STAMP_COLUMN.name: stamp} if stamp else {}
    tables = {name: table.assign(**stamped) for name, table in tables.items()}
    book = codebook(tables, glossary).replace({"type": {_TYPES[bool]: yes_or_no}})
    for name, table in {**tables, "codebook": book.assign(**stamped)}.items():
        write_csv(table, folder / f"{name}.csv")


def codebook(tables: Tables, glossary: Columns) -> pd.DataFrame:
    """A row for each column of each table: file, column, type, meaning and values."""
    glossary = glossary | by_name(PUBLIC_ID, STAMP_COLUMN)
    rows = [
        {"file": f"{name}.csv", "column": header, **_entry(glossary.get(header))}
        for name, table in tables.items()
        for header in table.columns
    ]
    return pd.DataFrame(rows)


def _entry(column: Column | None) -> dict[str, str]:
    if column is None:
        return {"type": "", "meaning": "A field that the researcher added.", "values": ""}
    values = (
        label if label == str(value) else f"{value} = {label}"
        for value, label in column.values.items()
    )
    return {"type": _TYPES[column.type], "meaning": column.meaning, "values": "; ".join(values)}
