"""Read oTree's wide exports, of either experiment, into one typed table."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from loanlab.core import columns
from loanlab.core.columns import Column, player_column
from loanlab.core.errors import LoanlabError
from loanlab.core.spreadsheet import unguard
from loanlab.core.study import Study
from loanlab.files.sheets import Sheet, SheetError, header_key, read_sheet
from loanlab.loan.columns import APPLICANT, LOAN_APPS
from loanlab.loan.procedure import Procedure
from loanlab.loan.rules import Rules
from loanlab.loan.survey import ATTENTION_CHECK, SCALES
from loanlab.shortlisting.columns import SHORTLISTING
from loanlab.shortlisting.tasks import Shortlisting

CODE = "participant.code"
WITHDRAWN = player_column("debrief", "withdrawn")

CONFIG = columns.by_name(
    Column("name", str, "The session config."),
    *(
        Column(key, type(default), section.model_fields[key].description or "")
        for section in (Study, Procedure, Rules, Shortlisting)
        for key, default in section.defaults().items()
    ),
)
# The declared columns, by the start of their header, with the round number left out.
DECLARED = {
    "participant": columns.OTREE_PARTICIPANT | (APPLICANT | columns.PARTICIPANT),
    "session": columns.OTREE_SESSION,
    "session.config": CONFIG,
    **{f"{app}.player": fields for app, fields in LOAN_APPS.items()},
    "shortlisting.player": SHORTLISTING,
}

# Without one of these, people would be wrongly counted, kept or paid.
_ALWAYS_NEEDED = (
    *(f"participant.{name}" for name in ("_is_bot", "_index_in_pages", "visited", "payoff")),
    *(f"session.{name}" for name in ("code", "is_demo", "config.name")),
)
_NEEDED_OF_APP = {
    "consent": ("consented", "honeypot_filled", "recaptcha_status"),
    "loan_game": ("action", "level_before", "level", "approved", "balance"),
    "survey": (ATTENTION_CHECK.name, *(item.name for scale in SCALES for item in scale.items)),
    "shortlisting": tuple(name for name in SHORTLISTING if name != "task_seconds"),
    "debrief": ("withdrawn",),
}
_NEEDED_WITH_LOAN_GAME = (
    *(f"participant.{name}" for name in ("treatment", "applicant_group", "improvement_scheme")),
    *(f"participant.{name}" for name in ("start_level", "outside_groups")),
    *(f"session.config.{key}" for key in (*Rules.model_fields, *Procedure.model_fields)),
)
# Text that the analysis branches on. Other lists of options are the researcher's to change.
_FIXED_TEXT = {
    "treatment", "applicant_group", "improvement_scheme", "ending", "action", "recaptcha_status",
    "favored",
}  # fmt: skip

_ROUND = re.compile(r"\.\d+(?=\.(player|group|subsession)\.)")
_BY_KEY = {
    header_key(f"{start}.{name}"): column
    for start, fields in DECLARED.items()
    for name, column in fields.items()
}


def read_exports(paths: Path | str | Iterable[Path | str]) -> pd.DataFrame:
    """One row for each oTree participant, at their latest state in any of the files.

    Columns keep oTree's headers, and `file` and `row` say where each row was read. Whole numbers
    are `Int64`, flags are `boolean`, and an empty cell is missing. Nobody is left out: unused
    slots, bots and those who withdrew are all here.
    """
    paths = [paths] if isinstance(paths, Path | str) else paths
    export = pd.concat([_read_export(path) for path in paths], ignore_index=True).copy()
    if export[CODE].is_unique:
        return export
    progress = pd.DataFrame(
        {
            "person": pd.factorize(export[CODE])[0],
            "withdrew": is_true(export, WITHDRAWN),
            "page": export["participant._index_in_pages"],
            "filled": export.notna().sum(axis=1),
        }
    )
    latest = progress.sort_values(progress.columns.tolist()).drop_duplicates("person", keep="last")
    return export.loc[latest.index].reset_index(drop=True)


def declared(header: str) -> Column | None:
    """What core declares about an export's column. None for a researcher's own, or oTree's."""
    return _BY_KEY.get(_ROUND.sub("", header_key(header)))


def cells(export: pd.DataFrame, header: str) -> "pd.Series[Any]":
    """A column, which is empty if no session in the export had its app."""
    return export[header] if header in export else pd.Series(np.nan, export.index, dtype=object)


def is_true(export: pd.DataFrame, header: str) -> "pd.Series[bool]":
    """Where a flag is 1. An empty cell, or a missing column, is not."""
    return cells(export, header).astype("boolean").fillna(False).astype(bool)


def has_app(export: pd.DataFrame, app: str) -> "pd.Series[bool]":
    """The rows whose session includes this app."""
    return cells(export, f"{app}.1.subsession.round_number").notna()


def rows_with_app(export: pd.DataFrame, app: str) -> pd.DataFrame:
    rows = export[has_app(export, app)]
    if rows.empty:
        raise LoanlabError(f"no session in this export has the app {app}")
    return rows


def config_of(row: "pd.Series[Any]") -> dict[str, Any]:
    """The session config in one row of an export, for `Rules.from_config` and its like."""
    config = row.filter(like="session.config.").dropna().to_dict()
    return {str(key).removeprefix("session.config."): value for key, value in config.items()}


def row_error(row: "pd.Series[Any]", cause: str) -> SheetError:
    """An error about one row of an export, for the caller to raise."""
    return SheetError(f"{row['file']}, row {row['row']}: {cause}")


def _read_export(path: Path | str) -> pd.DataFrame:
    sheet = read_sheet(path, [CODE], what="oTree's all_apps_wide export")
    _check_columns(sheet)
    for header in (CODE, *_ALWAYS_NEEDED):
        sheet.column(header, str)
    table = {_respelled(header): _typed(sheet, header) for header in sheet.header if header}
    return pd.DataFrame({"file": str(path), "row": sheet.row_numbers, **table})


def _check_columns(sheet: Sheet) -> None:
    if "player.id_in_group" in sheet:
        raise SheetError(
            f"{sheet.path} is the export of one app. "
            'In the admin, open Data and download "All apps" (all_apps_wide.csv)'
        )
    if "participant.ending" not in sheet:
        raise SheetError(
            f"{sheet.path} is not the wide export of a loanlab study: "
            "it has no column participant.ending"
        )
    needed = list(_ALWAYS_NEEDED)
    rounds = (re.match(r"(\w+)\.(\d+)\.", header.lower()) for header in sheet.header)
    for app, number in dict.fromkeys(match.groups() for match in rounds if match):
        if app in _NEEDED_OF_APP:
            needed += [player_column(app, name, int(number)) for name in _NEEDED_OF_APP[app]]
            needed.append(f"{app}.1.subsession.round_number")
    # One session's export has empty columns for every other app on the server, but no config.
    in_game = "loan_game.1.subsession.round_number"
    if in_game in sheet and any(sheet.optional(in_game, str)):
        needed += _NEEDED_WITH_LOAN_GAME
    for header in dict.fromkeys(needed):
        if header not in sheet:
            raise SheetError(f"{sheet.path} has no column {header}. Download the export again")
    if not sheet.rows:
        raise SheetError(f"{sheet.path} has a header but no participants")


def _respelled(header: str) -> str:
    """The header as oTree spells it, whatever a spreadsheet did to its case."""
    start, dot, name = header.rpartition(".")
    if column := declared(header):
        name = column.name
    elif header_key(name) in ("round_number", "id_in_group", "id_in_subsession", "role"):
        name = header_key(name)
    return header_key(start) + dot + name


def _typed(sheet: Sheet, header: str) -> Any:
    column = declared(header)
    if column is None:
        return _undeclared(sheet, header)
    kind: Any = column.type
    values = sheet.optional(header, kind)
    if column.values and (kind is int or column.name in _FIXED_TEXT):
        values = _among(column, values, sheet, header)
    return _array(values, kind)


def _undeclared(sheet: Sheet, header: str) -> Any:
    """Numbers if every cell is plainly one. A leading zero marks a code, such as a ZIP code."""
    texts = sheet.optional(header, str)
    if all(re.fullmatch(r"-?(0|[1-9]\d{0,14})([.,]\d+)?", text) for text in set(texts) if text):
        for kind in (int, float):
            with suppress(SheetError):
                return _array(sheet.optional(header, kind), kind)
    return _array(texts, str)


def _among(column: Column, values: list[Any], sheet: Sheet, header: str) -> list[Any]:
    allowed = {str(value).casefold(): value for value in column.values}
    spellings = {value: allowed.get(str(value).casefold()) for value in dict.fromkeys(values)}
    for value, spelling in spellings.items():
        if value is not None and spelling is None:
            cause = f"{header} is {value!r:.60}, but it should be one of {', '.join(allowed)}"
            raise sheet.error(values.index(value), cause)
    return [spellings[value] for value in values]


def _array(values: list[Any], kind: type) -> Any:
    if kind is str:
        return pd.Series([text and unguard(text) for text in values], dtype=str).array
    numbers = np.array(values, dtype=float)
    if kind is float:
        return numbers
    empty = np.isnan(numbers)
    filled = np.where(empty, 0, numbers)
    if kind is bool:
        return pd.arrays.BooleanArray(filled.astype(bool), empty)
    return pd.arrays.IntegerArray(filled.astype(np.int64), empty)
