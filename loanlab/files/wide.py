"""What `pay` and `analyze` share about oTree's wide export: its rows, and whose they are."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from loanlab.core.columns import ENDING, OTREE_PARTICIPANT, STATUS, player_column
from loanlab.core.exclusions import CONSENT_REVOKED
from loanlab.core.spreadsheet import unguard
from loanlab.files.people import Person, utc_time
from loanlab.files.sheets import Sheet, SheetError, header_key, read_sheet

CODE = "participant.code"
CONSENTED = player_column("consent", "consented")
WITHDRAWN = player_column("debrief", "withdrawn")

# Stata drops a header's dots, and R's clean_names() makes them underscores.
_WITHOUT_DOTS = re.compile(
    r"(?:(participant)|(session)_?(config)?|(\w{1,100}?)_?(\d{1,4})_?(player|group|subsession))_?(\w+)"
)
_LONGEST_IN_STATA = 32
_OTREE_FIELDS = ("round_number", "id_in_group", "id_in_subsession", "real_world_currency_per_point")
_ROW_NUMBERS = re.compile(r"unnamed: \d+|x|\.\.\.1|v1", re.IGNORECASE)
_MISSING_MARKS = {"NA", "NaN", "nan", "<NA>", "None", "NULL", ".", "#NULL!", "#N/A"}
_NEVER_TEXT = (".role", ".mturk_assignment_id", ".mturk_hitid", ".total_seconds", ".withdrawn")
_DIGITS_AS_TEXT = ("participant.label", "session.config.seed")


def read_wide(path: Path | str, fields: Collection[str] = ()) -> Sheet:
    """A wide export as oTree wrote it, even if a statistics program has saved it again.

    Stata cuts long headers short. Those that end in one of `fields` are made whole.
    """
    sheet = read_sheet(path, [CODE], what="oTree's all_apps_wide export")
    sheet = _as_written(replace(sheet, header=[_header(name, fields) for name in sheet.header]))
    if "player.id_in_group" in sheet:
        raise SheetError(
            f"{sheet.path} is the export of one app. "
            'In the admin, open Data and download "All apps" (all_apps_wide.csv)'
        )
    if ENDING not in sheet:
        cause = f"it has no column {ENDING}"
        raise SheetError(f"{sheet.path} is not the wide export of a loanlab study: {cause}")
    if not sheet.rows:
        raise SheetError(f"{sheet.path} has a header but no participants")
    return sheet


def require_columns(sheet: Sheet, headers: Iterable[str]) -> None:
    if missing := next((header for header in headers if header not in sheet), None):
        is_from_stata = any(re.fullmatch(r"v\d+", header) for header in sheet.header)
        cause = ": Stata has replaced the long names by v2, v3 and so on" if is_from_stata else ""
        raise SheetError(f"{sheet.path} has no column {missing}{cause}. Download the export again")


def texts(sheet: Sheet, header: str) -> list[str]:
    """A column of text as it was stored, with "" for an empty cell or a missing column."""
    if header not in sheet:
        return [""] * len(sheet)
    return [unguard(cell or "") for cell in sheet.optional(header, str)]


def flags(sheet: Sheet, header: str) -> list[bool | None]:
    """A column of flags, with None for an empty cell or a missing column."""
    return sheet.optional(header, bool) if header in sheet else [None] * len(sheet)


def people_in(sheet: Sheet) -> list[Person]:
    """The person in each row."""
    arrivals = map(utc_time, texts(sheet, "participant.time_started_utc"))
    return list(map(Person, sheet.column(CODE, str), texts(sheet, "participant.label"), arrivals))


def latest_rows(sheets: Sequence[Sheet]) -> list[int]:
    """The row with each person's latest state, counted from 0 through all the sheets in turn.

    They come in the order in which their places first appear. Two of them can have one code.
    """
    people = [person for sheet in sheets for person in people_in(sheet)]
    rows_of_place: dict[str, list[int]] = {}
    for row, person in enumerate(people):
        rows_of_place.setdefault(person.code.casefold(), []).append(row)
    if len(rows_of_place) == len(people):
        return list(range(len(people)))
    progress = [step for sheet in sheets for step in _progress(sheet)]
    latest = []
    for rows in rows_of_place.values():
        # A row that names nobody comes last, or it would join two people into one.
        rows.sort(key=lambda row: (not people[row].label, not people[row].arrived))
        rows_of_holder: dict[Person, list[int]] = {}
        for row in rows:
            holder = next(filter(people[row].is_same_as, rows_of_holder), people[row])
            rows_of_holder.setdefault(holder, []).append(row)
        latest += [
            max(own, key=lambda row: (progress[row], row)) for own in rows_of_holder.values()
        ]
    return latest


def _progress(sheet: Sheet) -> Iterable[tuple[bool, bool, int, int]]:
    """Taking back one's consent comes after everything else, though it empties cells."""
    return zip(
        map(bool, flags(sheet, WITHDRAWN)),
        (status in CONSENT_REVOKED for status in texts(sheet, STATUS)),
        (page or 0 for page in sheet.optional("participant._index_in_pages", int)),
        (len(row) - row.count("") for row in sheet.rows),
        strict=True,
    )


def _header(name: str, fields: Collection[str]) -> str:
    if _ROW_NUMBERS.fullmatch(name):
        return ""
    found = _WITHOUT_DOTS.fullmatch(header_key(name))
    if not found:
        return name
    *start, field = filter(None, found.groups())
    if start == ["participant"] and f"_{field}" in OTREE_PARTICIPANT:
        field = f"_{field}"
    if len(name) == _LONGEST_IN_STATA and field not in fields:
        whole = {known for known in (*fields, *_OTREE_FIELDS) if known.startswith(field)}
        field = whole.pop() if len(whole) == 1 else field
    return ".".join([*start, field])


def _as_written(sheet: Sheet) -> Sheet:
    """Undo R's NA for an empty cell, and pandas's 17.0 for 17.

    Someone may really answer NA. It means empty only if it is also where oTree writes no text.
    """
    headers = [header.lower() for header in sheet.header]
    never_text = [at for at, header in enumerate(headers) if header.endswith(_NEVER_TEXT)]
    marks = _MISSING_MARKS & {row[at] for row in sheet.rows for at in never_text}
    digits = [at for at, header in enumerate(headers) if header in _DIGITS_AS_TEXT]
    for row in sheet.rows:
        if marks:
            row[:] = ["" if cell in marks else cell for cell in row]
        for at in digits:
            if re.fullmatch(r"\d+\.0", row[at]):
                row[at] = row[at].removesuffix(".0")
    return sheet
