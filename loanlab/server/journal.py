"""What a restore must not undo, kept in the data folder but outside the database.

Each line is an event and a hash, so the file names nobody.
"""

import os
from collections.abc import Iterable
from enum import StrEnum
from hashlib import sha256

from loanlab.server.folder import DataFolder


class Event(StrEnum):
    WITHDRAWN = "withdrawn"
    ERASED = "erased"
    LINK_USED = "link_used"
    BONUS = "bonus"


def fingerprint(code: str, arrived: str | None = None) -> str:
    """With the time of arrival, it tells apart two people who have held one code."""
    return sha256(f"{code} {arrived}".encode()).hexdigest()


def noted(folder: DataFolder | None, event: Event) -> set[str]:
    if not (folder and folder.journal.exists()):
        return set()
    lines = (line.partition(" ") for line in folder.journal.read_text("utf-8").splitlines())
    return {found for kind, _, found in lines if kind == event}


def note(folder: DataFolder | None, event: Event, fingerprints: Iterable[str]) -> None:
    if folder and (new := set(fingerprints) - noted(folder, event)):
        with folder.journal.open("a", encoding="utf-8") as file:
            # The break comes first, so a line that a crash cut short does not spoil the next.
            file.writelines(f"\n{event} {each}" for each in sorted(new))
            file.flush()
            os.fsync(file.fileno())
