"""Read oTree's wide exports, of any experiment and design, into one typed table."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from loanlab.analysis.headers import FIELDS, declared, marker_of, needed_headers, respelled
from loanlab.core.columns import ENDING, STATUS, Column, player_column
from loanlab.core.design import Design
from loanlab.core.errors import ConfigError, LoanlabError
from loanlab.core.exclusions import CONSENT_REVOKED
from loanlab.core.experiment import Experiment
from loanlab.core.spreadsheet import unguard
from loanlab.core.study import Ending
from loanlab.experiments import EXPERIMENTS
from loanlab.files.sheets import Sheet, SheetError
from loanlab.files.submissions import status_named
from loanlab.files.wide import CODE as CODE
from loanlab.files.wide import latest_rows, read_wide, require_columns

ARRIVED = "participant.time_started_utc"
_NEVER_EMPTY = (
    *(f"participant.{name}" for name in ("code", "_is_bot", "_index_in_pages", "visited")),
    *("participant.payoff", "session.code", "session.is_demo", "session.config.name"),
)
# Text that the analysis branches on. Other lists of options are the researcher's to change.
_FIXED_TEXT = {
    "treatment", "applicant_group", "improvement_scheme", "ending", "action", "recaptcha_status",
    "favored",
}  # fmt: skip


def read_exports(paths: Path | str | Iterable[Path | str]) -> pd.DataFrame:
    """One row for each person or unused place, at its latest state in any of the files.

    Columns keep oTree's headers, and `file` and `row` say where each row was read. Whole numbers
    are `Int64`, flags are `boolean`, and an empty cell is missing. Nobody is left out: unused
    slots, bots and those who withdrew are all here. Where a restored backup gave one code to two
    people, they become CODE-1 and CODE-2, in order of arrival.
    """
    paths = [paths] if isinstance(paths, Path | str) else paths
    sheets = [read_wide(path, FIELDS) for path in paths]
    export = pd.concat(map(_typed_table, sheets), ignore_index=True)
    export = export.iloc[latest_rows(sheets)].reset_index(drop=True).copy()
    export[STATUS] = cells(export, STATUS).map(status_named, "ignore")
    codes = export.loc[in_order_of_arrival(export), CODE]
    shared = codes[codes.duplicated(keep=False)]
    export.loc[shared.index, CODE] = shared + "-" + (shared.groupby(shared).cumcount() + 1).map(str)
    return export


def otree_code(code: str) -> str:
    """The code as oTree gave it, which after a restore two people can have."""
    return re.sub(r"-\d$", "", code)


def arrival_times(export: pd.DataFrame) -> "pd.Series[Any]":
    """Missing where a spreadsheet has respelled the time, which may have swapped day and month."""
    return pd.to_datetime(cells(export, ARRIVED), format="ISO8601", errors="coerce", utc=True)


def in_order_of_arrival(export: pd.DataFrame) -> "pd.Index[Any]":
    """By time or, if any time cannot be read, by row."""
    times = arrival_times(export)
    is_readable = times.count() == cells(export, ARRIVED).count()
    return times.sort_values(kind="stable").index if is_readable else export.index


def designs(export: pd.DataFrame, experiment: Experiment) -> Iterator[tuple[Design, pd.DataFrame]]:
    """Each distinct design in these rows, with its own rows. A missing key takes its default."""
    keys = ("name", *experiment.defaults())
    headers = export.columns.intersection([f"session.config.{key}" for key in keys]).tolist()
    for _, rows in export.groupby(headers, dropna=False, sort=False):
        config = experiment.defaults() | config_of(rows[headers].iloc[0])
        try:
            design = _design(experiment, *config.items())
        except ConfigError as problem:
            raise row_error(rows.iloc[0], f"in the session's config, {problem}") from None
        yield design, rows


@lru_cache(maxsize=64)  # each step of the analysis asks again, and making one checks every cell
def _design(experiment: Experiment, *config: tuple[str, Any]) -> Design:
    return Design(experiment, dict(config))


def level_of(rows: pd.DataFrame, design: Design, key: str) -> "pd.Series[Any]":
    """The value of a config key that each person met: their own level, if it is a factor."""
    for factor in design.factors:
        if factor.key == key:
            return cells(rows, factor.header)
    return pd.Series(design.config[key], rows.index)


def has_finished(export: pd.DataFrame) -> "pd.Series[bool]":
    return export[ENDING] == Ending.FINISHED


def is_revoked(export: pd.DataFrame) -> "pd.Series[bool]":
    """Prolific takes a returned or rejected submission as consent revoked."""
    return cells(export, STATUS).isin(CONSENT_REVOKED)


def cells(export: pd.DataFrame, header: str) -> "pd.Series[Any]":
    """A column, which is empty if no session in the export had its app."""
    return export[header] if header in export else pd.Series(np.nan, export.index, dtype=object)


def is_true(export: pd.DataFrame, header: str) -> "pd.Series[bool]":
    """Where a flag is 1. An empty cell, or a missing column, is not."""
    return cells(export, header).astype("boolean").fillna(False).astype(bool)


def has_app(export: pd.DataFrame, app: str) -> "pd.Series[bool]":
    """The rows whose session includes this app."""
    return cells(export, marker_of(app)).notna()


def rows_with_app(export: pd.DataFrame, app: str) -> pd.DataFrame:
    rows = export[has_app(export, app)]
    if rows.empty:
        raise LoanlabError(f"no session in this export has the app {app}")
    return rows


def by_round(
    export: pd.DataFrame, app: str, rounds: range, fields: Mapping[str, str], signs: Sequence[str]
) -> pd.DataFrame:
    """A row for each round in which any of `signs` is filled, with the export's index.

    Its columns are `code`, `round`, and the app's `fields` under their keys.
    """
    tables = []
    for number in rounds:
        own = {name: cells(export, player_column(app, at, number)) for name, at in fields.items()}
        table = pd.DataFrame({"code": export[CODE], "round": number, **own})
        tables.append(table.dropna(how="all", subset=signs))
    played = [table for table in tables if len(table)] or tables[:1]
    return pd.concat(played).sort_index(kind="stable")


def config_of(row: "pd.Series[Any]") -> dict[str, Any]:
    """The session config in one row of an export, for `Rules.from_config` and its like."""
    config = row.filter(like="session.config.").dropna().to_dict()
    return {str(key).removeprefix("session.config."): value for key, value in config.items()}


def row_error(row: "pd.Series[Any]", cause: str) -> SheetError:
    """An error about one row of an export, for the caller to raise."""
    return SheetError(f"{row['file']}, row {row['row']}: {cause}")


def _typed_table(sheet: Sheet) -> pd.DataFrame:
    """The config is read first, since it declares the other columns."""
    require_columns(sheet, [*_NEVER_EMPTY, *needed_headers(sheet)])
    for header in _NEVER_EMPTY:
        sheet.column(header, str)
    columns = {respelled(header): _typed(sheet, header) for header in sheet.header if header}
    table = pd.DataFrame({"file": str(sheet.path), "row": sheet.row_numbers, **columns})
    found = [part for at in EXPERIMENTS for part in designs(table[has_app(table, at.app)], at)]
    names = {
        header.rpartition(".")[2]
        for design, _ in found
        for header in (*design.columns, *design.own_fields)
    }
    table = table.rename(columns=lambda header: respelled(header, names))
    parts = [_design_columns(sheet, design, rows.index) for design, rows in found]
    for header in dict.fromkeys(header for part in parts for header in part.columns):
        # Two sessions can give one name to columns of different kinds.
        own = pd.concat(part[header] for part in parts if header in part)
        own = own[~own.index.duplicated()]
        others = cells(table, header).drop(own.index).dropna()
        table[header] = pd.concat([own, others]) if len(others) else own
    return table


def _design_columns(sheet: Sheet, design: Design, places: "pd.Index[int]") -> pd.DataFrame:
    found = {header: column for header, column in design.columns.items() if header in sheet}
    own = replace(
        sheet,
        rows=[sheet.rows[place] for place in places],
        row_numbers=[sheet.row_numbers[place] for place in places],
    )
    typed = {header: _read(own, header, at, is_closed=True) for header, at in found.items()}
    return pd.DataFrame(typed, index=places)


def _typed(sheet: Sheet, header: str) -> Any:
    column = declared(header)
    if column is None:
        return _undeclared(sheet, header)
    return _read(sheet, header, column, is_closed=column.type is int or column.name in _FIXED_TEXT)


def _read(sheet: Sheet, header: str, column: Column, is_closed: bool) -> Any:
    """A closed column holds only its declared values, in any case."""
    kind: Any = column.type
    values = sheet.optional(header, kind)
    if is_closed and column.values:
        allowed = {str(value).casefold(): value for value in column.values}
        spellings = {value: allowed.get(str(value).casefold()) for value in dict.fromkeys(values)}
        for value, spelling in spellings.items():
            if value is not None and spelling is None:
                cause = f"{header} is {value!r:.60}, but it should be one of {', '.join(allowed)}"
                raise sheet.error(values.index(value), cause)
        values = [spellings[value] for value in values]
    return _array(values, kind)


def _undeclared(sheet: Sheet, header: str) -> Any:
    """Numbers if every cell is plainly one. A leading zero marks a code, such as a ZIP code."""
    texts = sheet.optional(header, str)
    if all(re.fullmatch(r"-?(0|[1-9]\d{0,14})([.,]\d+)?", text) for text in set(texts) if text):
        for kind in (int, float):
            with suppress(SheetError):
                return _array(sheet.optional(header, kind), kind)
    return _array(texts, str)


def _array(values: list[Any], kind: type) -> Any:
    if kind is str:
        return pd.Series([text and unguard(text) for text in values], dtype=str).array
    dtypes: dict[type, Any] = {float: float, int: "Int64", bool: "boolean"}
    return pd.array(np.array(values, dtype=float), dtype=dtypes[kind])
