"""The record of every payment that `loanlab pay` has listed: a CSV file with a row for each person.

A batch must reach both the ledger and its own file, and the program can be killed between the two.
So it takes four steps, each of them atomic:

1. write the batch to a hidden file;
2. add it to the ledger as `writing`;
3. rename the hidden file, which is the moment at which the batch is issued;
4. mark it `written`.

A later run that finds a batch still `writing` looks for the hidden file. If that is there, nobody
can have paid the batch, and it is taken out of the ledger. If not, it was issued.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout

from loanlab.core.errors import LoanlabError
from loanlab.files import workbooks
from loanlab.files.people import is_rounded
from loanlab.files.privacy import keep_private, refuse_if_zipped
from loanlab.files.sheets import SheetError
from loanlab.recruiting.batches import Batch, Payment, ledger_content, read_batches
from loanlab.recruiting.listed import Listed


class Ledger:
    """Use it through `open_ledger`. `notes` collects what the researcher should be told."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.batches = read_batches(path) if path.exists() else []
        self.notes: list[str] = []
        for batch in [batch for batch in self.batches if not batch.is_written]:
            self._recover(batch)

    def require_unlisted(self, payments: Sequence[Payment], folders: Iterable[Path]) -> None:
        """Refuse payments that another ledger in these folders has: this is then the wrong one."""
        for other in _ledgers_in(folders):
            if other != self.path and (listed := _listed_in(other, payments)):
                raise LoanlabError(
                    f"{other} already lists {len(listed):,} of the people whom {self.path} would "
                    f"list now, so nothing was written. Give {other.name} as --ledger. "
                    "Only if it was a trial, and you paid nothing from it, delete it"
                )

    def issue(self, payments: Sequence[Payment], out: Path) -> Batch | None:
        """Record the payments as a new batch, and write it. With none, `out` is left empty."""
        out = self._make_room(out)
        if not payments:
            _write_atomically(out, b"")
            return None
        number = max((batch.number for batch in self.batches), default=0) + 1
        now = datetime.now(UTC).strftime("%Y-%m-%d %H:%M")
        batch = Batch(number, now, out, is_written=False, payments=list(payments))
        _write(batch.hidden_file, batch.content)
        self.batches.append(batch)
        self._save()
        batch.hidden_file.replace(out)
        batch.is_written = True
        self._save()
        return batch

    def write_again(self, number: int, out: Path) -> Batch:
        batch = next((batch for batch in self.batches if batch.number == number), None)
        if batch is None:
            known = ", ".join(str(batch.number) for batch in self.batches) or "none"
            raise LoanlabError(f"{self.path} has no batch {number}. Its batches: {known}")
        if spoilt := next((paid for paid in batch.bonuses if is_rounded(paid.payee)), None):
            raise LoanlabError(
                f"a spreadsheet has turned an ID in {self.path} into the number {spoilt.payee}. "
                f"Copy it back from the export: place {spoilt.place} of session {spoilt.session}"
            )
        if not (out.is_file() and out.read_bytes() == batch.content):
            _write_atomically(self._make_room(out), batch.content)
        return batch

    def _make_room(self, out: Path) -> Path:
        """Move aside an earlier batch, which may be unpaid. Any other file is the researcher's."""
        out = out.resolve()
        if out == self.path or out.is_dir():
            raise LoanlabError(f"--out needs a file of its own, not {out}")
        out.parent.mkdir(parents=True, exist_ok=True)
        if not (content := out.read_bytes() if out.exists() else b""):
            return out
        batch = next((batch for batch in self.batches[::-1] if batch.content == content), None)
        if batch is None:
            raise LoanlabError(
                f"{out} is not a batch in {self.path}, so nothing was written. If it is an "
                "earlier batch, check that this is the right ledger. If not, choose another --out"
            )
        aside = out.with_stem(f"{out.stem}.batch-{batch.number}")
        if aside.exists() and aside.read_bytes() != content:
            raise LoanlabError(f"{out} holds batch {batch.number}. Choose another --out")
        out.replace(aside)
        self.notes.append(
            f"Batch {batch.number} was in {out.name}, and is now in {aside.name}. "
            "Pay it only if you have not already."
        )
        return out

    def _recover(self, batch: Batch) -> None:
        if batch.hidden_file.exists():
            self.batches.remove(batch)
            self._save()
            batch.hidden_file.unlink()
            self.notes.append("An earlier run was stopped before it wrote its file, and is undone.")
        else:
            batch.is_written = True
            self._save()
            self.notes.append(
                f"An earlier run was stopped after it wrote batch {batch.number} to {batch.file}. "
                f"Pay that batch if you have not. --batch {batch.number} writes it again."
            )

    def _save(self) -> None:
        _write_atomically(self.path, ledger_content(self.batches))


@contextmanager
def open_ledger(path: Path, private_with: Path | None = None) -> Iterator[Ledger]:
    """Hold the ledger alone: two runs at once would both list the same bonuses.

    If real people may be listed, `private_with` names the file for their batch.
    """
    path = path.resolve()
    if path.suffix.lower() in workbooks.SUFFIXES:
        raise LoanlabError(f"the ledger is a CSV file, so it cannot be called {path.name}")
    if not path.parent.is_dir():
        raise LoanlabError(f"there is no folder {path.parent} for the ledger")
    if private_with:
        _keep_private(path, private_with.resolve())
    try:
        with FileLock(path.with_name(f".{path.name}.lock"), blocking=False):
            yield Ledger(path)
    except Timeout:
        raise LoanlabError(f"another `loanlab pay` is using {path}") from None


def _keep_private(ledger: Path, out: Path) -> None:
    for file in (ledger, out):  # both, before anything is made for either
        refuse_if_zipped(file.parent)
    out.parent.mkdir(parents=True, exist_ok=True)
    keep_private(ledger.parent, [ledger.name, f".{ledger.name}.*"])
    keep_private(out.parent, [out.name, f".{out.name}.*", f"{out.stem}.batch-*"])


def _listed_in(ledger: Path, payments: Sequence[Payment]) -> list[Payment]:
    try:
        return list(filter(Listed(read_batches(ledger)).find, payments))
    except SheetError:  # a ledger too damaged to read still counts
        words = set(re.findall(r"\w+", ledger.read_text("utf-8", errors="replace")))
        return [payment for payment in payments if payment.code in words]


def _ledgers_in(folders: Iterable[Path]) -> Iterator[Path]:
    """A ledger can have any name, so it is known by its header."""
    for folder in sorted({folder.resolve() for folder in folders}):
        for path in sorted(folder.glob("*")):
            if os.access(path, os.R_OK) and path.is_file() and path.suffix != ".unfinished":
                with path.open("rb") as file:
                    if b"recorded_utc" in file.read(1000).lower():
                        yield path.resolve()


def _write(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _write_atomically(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.unfinished")
    _write(draft, content)
    draft.replace(path)
