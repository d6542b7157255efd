"""Honour withdrawals by message or through Prolific, and keep later runs from undoing any."""

import csv
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from loanlab.analysis.exclusions import TEST_DATA
from loanlab.analysis.exports import CODE, cells, has_finished, is_revoked, is_true, otree_code
from loanlab.core.columns import STATUS
from loanlab.core.errors import LoanlabError
from loanlab.core.exclusions import CONSENT_REVOKED
from loanlab.files.submissions import Visit, match_files
from loanlab.files.wide import WITHDRAWN

_IDS = (CODE, "participant.label", "participant.mturk_worker_id")
_WITHDRAWALS = ("withdrew", "returned")


def withdraw(export: pd.DataFrame, people: Collection[str]) -> pd.DataFrame:
    """The export as if these had withdrawn at the debrief. Give a platform's ID or oTree's code."""
    if not people:
        return export
    ids = pd.DataFrame({name: cells(export, name).astype("string").str.lower() for name in _IDS})
    ids["otree_code"] = ids[CODE].map(otree_code)
    withdrawn = cells(export, WITHDRAWN).astype("boolean")
    for person in people:
        found = (ids == person.strip().lower()).any(axis="columns")
        if not found.any():
            raise LoanlabError(f"nobody in the export has the ID or code {person!r}")
        if found.sum() > 1:
            codes = ", ".join(export.loc[found, CODE])
            raise LoanlabError(f"{person!r} is in several rows. Name each by its code: {codes}")
        withdrawn = withdrawn.mask(found, True)
    return export.assign(**{WITHDRAWN: withdrawn})


def with_submissions(export: pd.DataFrame, paths: Sequence[Path]) -> tuple[pd.DataFrame, list[str]]:
    """The export with the statuses in Prolific's files, and what to know about those files."""
    if not paths:
        return export, []
    rows = export[is_true(export, "participant.visited")]
    labels = cells(rows, "participant.label").fillna("")
    ids = cells(rows, "participant.prolific_session_id").fillna("")
    finished = has_finished(rows) & ~TEST_DATA.applies(rows)
    matched = match_files(paths, list(map(Visit, labels, ids, finished)))
    found = pd.Series([at and at.status for at in matched.submissions], rows.index, dtype=object)
    # A file from before someone returned their submission must not bring them back.
    stored = cells(export, STATUS).astype(object)
    status = stored.where(is_revoked(export), found.reindex(export.index).fillna(stored))
    return export.assign(**{STATUS: status}), matched.notes


def refuse_to_undo(earlier: Path, participants: Iterable[pd.DataFrame]) -> None:
    """Stop if someone who had withdrawn in the `earlier` participants.csv no longer has."""
    if not earlier.is_file():
        return
    # Not `read_sheet`: a file that is not ours is for `output_folder` to refuse, in its own words.
    with earlier.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        gone = {row.get("code") for row in csv.DictReader(file) if _has_withdrawn(row)}
    now = pd.concat(participants).filter(["code", "exclusion", "submission_status"])
    gone -= {
        code
        for row in now.to_dict("records")
        if _has_withdrawn(row) or row["exclusion"] == TEST_DATA.name
        for code in (row["code"], otree_code(row["code"]))
    }
    back = now.loc[now["code"].isin(gone) | now["code"].map(otree_code).isin(gone), "code"]
    if not back.empty:
        raise LoanlabError(
            f"this run would bring back people whom {earlier} lists as withdrawn or returned: "
            f"{', '.join(back)}. Repeat that run's --withdrew and --submissions, with an export "
            "as new as its own, or choose another --out."
        )


def _has_withdrawn(row: Mapping[Any, Any]) -> bool:
    return row.get("exclusion") in _WITHDRAWALS or row.get("submission_status") in CONSENT_REVOKED
