"""What a restore must not undo, kept in the data folder but outside the database.

Each line is an event and a hash, so the file names nobody.
"""

import os
import threading
from collections import defaultdict
from collections.abc import Iterable
from enum import StrEnum
from functools import cache
from hashlib import sha256
from pathlib import Path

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
    with _lock:
        return set(_entries(folder, event))


def note(folder: DataFolder | None, event: Event, fingerprints: Iterable[str]) -> set[str]:
    """Returns those that were not noted before."""
    with _lock:
        new = set(fingerprints) - _entries(folder, event)
        if folder and new:
            with folder.journal.open("ab") as file:
                # The break comes first, so a line that a crash cut short does not spoil the next.
                file.writelines(f"\n{event} {each}".encode() for each in sorted(new))
                file.flush()
                os.fsync(file.fileno())
    return new


def _entries(folder: DataFolder | None, event: Event) -> set[str]:
    if not (folder and folder.journal.exists()):
        return set()
    return _reader_of(folder.journal).catch_up()[event]


class _Reader:
    """Reads only what was added, so that an arrival costs no more for those who came before."""

    def __init__(self, path: Path) -> None:
        self.path, self.last_line, self.last_line_at = path, b"", 0
        self.entries: dict[str, set[str]] = defaultdict(set)

    def catch_up(self) -> dict[str, set[str]]:
        with self.path.open("rb") as file:
            file.seek(self.last_line_at)
            if not (text := file.read()).startswith(self.last_line):  # the file was replaced
                self.entries.clear()
                file.seek(0)
                text = file.read()
            self.last_line = b"".join(text.splitlines(keepends=True)[-1:])
            self.last_line_at = file.tell() - len(self.last_line)
        for line in text.decode().splitlines():
            event, _, entry = line.partition(" ")
            self.entries[event].add(entry)
        return self.entries


_reader_of = cache(_Reader)
_lock = threading.Lock()  # the admin's tabs read while pages write
