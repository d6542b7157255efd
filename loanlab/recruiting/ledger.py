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

import csv
import io
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

from filelock import FileLock, Timeout

from loanlab.core.errors import LoanlabError
from loanlab.core.money import to_cents
from loanlab.core.spreadsheet import guard, unguard
from loanlab.files import workbooks
from loanlab.files.sheets import Sheet, header_key, read_sheet

COLUMNS = (
    "batch", "recorded_utc", "id", "bonus", "base_pay", "session", "place", "code", "file", "state"
)  # fmt: skip


@dataclass(frozen=True)
class Payment:
    payee: str
    """The participant's label, or their code if they have none."""
    bonus_cents: int
    base_cents: int
    """Base pay that the researcher hands out. It is 0 where the platform pays it."""
    session: str
    place: int
    code: str

    @property
    def keys(self) -> tuple[object, object]:
        """Either one identifies it: a spreadsheet can turn a code such as 12e45678 to a number."""
        label = "" if self.payee == self.code else self.payee
        return self.code.casefold(), (self.session.casefold(), self.place, label.casefold())


@dataclass(frozen=True)
class Batch:
    number: int
    recorded_utc: str
    file: Path
    payments: tuple[Payment, ...]
    is_written: bool

    @property
    def bonuses(self) -> list[Payment]:
        return [payment for payment in self.payments if payment.bonus_cents]

    @property
    def content(self) -> bytes:
        """Lines of `id,4.25` with no header, as Prolific takes them."""
        return _csv([guard(paid.payee), _dollars(paid.bonus_cents)] for paid in self.bonuses)

    @property
    def hidden_file(self) -> Path:
        return self.file.with_name(f".{self.file.name}.batch-{self.number}.unfinished")


class Ledger:
    """Use it through `open_ledger`. `notes` collects what the researcher should be told."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.batches: list[Batch] = []
        self.notes: list[str] = []
        self._own_columns: dict[str, dict[str, str | None]] = {}
        if path.exists():
            sheet = read_sheet(path, COLUMNS, what="a ledger that `loanlab pay` wrote")
            self.batches, self._own_columns = _batches(sheet), _own_columns(sheet)
        for batch in [batch for batch in self.batches if not batch.is_written]:
            self._recover(batch)

    def recorded(self) -> dict[object, Payment]:
        return {
            key: payment
            for batch in self.batches
            for payment in batch.payments
            for key in payment.keys
        }

    def require_unlisted(self, payments: Sequence[Payment], folders: Iterable[Path]) -> None:
        """Refuse payments that another ledger in these folders has: this is then the wrong one."""
        codes = {payment.code for payment in payments}
        for other in _ledgers_in(folders):
            # Searched as text, so that a ledger too damaged to read still counts.
            words = re.findall(r"\w+", other.read_text("utf-8", errors="replace"))
            if (listed := codes.intersection(words)) and other != self.path:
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
        earlier = self.batches
        number = max((batch.number for batch in earlier), default=0) + 1
        now = datetime.now(UTC).strftime("%Y-%m-%d %H:%M")
        batch = Batch(number, now, out, tuple(payments), is_written=False)
        _write(batch.hidden_file, batch.content)
        self._save([*earlier, batch])
        batch.hidden_file.replace(out)
        self._save([*earlier, replace(batch, is_written=True)])
        return batch

    def write_again(self, number: int, out: Path) -> Batch:
        batch = next((batch for batch in self.batches if batch.number == number), None)
        if batch is None:
            known = ", ".join(str(batch.number) for batch in self.batches) or "none"
            raise LoanlabError(f"{self.path} has no batch {number}. Its batches: {known}")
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
            self._save([other for other in self.batches if other is not batch])
            batch.hidden_file.unlink()
            self.notes.append("An earlier run was stopped before it wrote its file, and is undone.")
        else:
            written = replace(batch, is_written=True)
            self._save([written if other is batch else other for other in self.batches])
            self.notes.append(
                f"An earlier run was stopped after it wrote batch {batch.number} to {batch.file}. "
                f"Pay that batch if you have not. --batch {batch.number} writes it again."
            )

    def _save(self, batches: list[Batch]) -> None:
        rows = (
            [
                batch.number,
                batch.recorded_utc,
                guard(paid.payee),
                _dollars(paid.bonus_cents),
                _dollars(paid.base_cents),
                guard(paid.session),
                paid.place,
                guard(paid.code),
                batch.file,
                "written" if batch.is_written else "writing",
                *(cells.get(paid.code) for cells in self._own_columns.values()),
            ]
            for batch in batches
            for paid in batch.payments
        )
        _write_atomically(self.path, _csv([[*COLUMNS, *self._own_columns], *rows]))
        self.batches = batches


@contextmanager
def open_ledger(path: Path) -> Iterator[Ledger]:
    """Hold the ledger alone: two runs at once would both list the same bonuses."""
    path = path.resolve()
    if path.suffix.lower() in workbooks.SUFFIXES:
        raise LoanlabError(f"the ledger is a CSV file, so it cannot be called {path.name}")
    if not path.parent.is_dir():
        raise LoanlabError(f"there is no folder {path.parent} for the ledger")
    try:
        with FileLock(path.with_name(f".{path.name}.lock"), blocking=False):
            yield Ledger(path)
    except Timeout:
        raise LoanlabError(f"another `loanlab pay` is using {path}") from None


def _ledgers_in(folders: Iterable[Path]) -> Iterator[Path]:
    """A ledger can have any name, so it is known by its header."""
    for folder in sorted({folder.resolve() for folder in folders}):
        for path in sorted(folder.glob("*")):
            if os.access(path, os.R_OK) and path.is_file() and path.suffix != ".unfinished":
                with path.open("rb") as file:
                    if b"recorded_utc" in file.read(1000).lower():
                        yield path.resolve()


def _own_columns(sheet: Sheet) -> dict[str, dict[str, str | None]]:
    """What the researcher has added, such as the date of paying: by column, then by code."""
    codes = sheet.column("code", str)
    return {
        name: dict(zip(codes, sheet.optional(name, str), strict=True))
        for name in sheet.header
        if header_key(name) not in COLUMNS
    }


def _batches(sheet: Sheet) -> list[Batch]:
    def text(name: str) -> list[str]:
        return [unguard(cell) for cell in sheet.column(name, str)]

    def cents(name: str) -> list[int]:
        return [to_cents(amount) for amount in sheet.column(name, float)]

    places = sheet.column("place", int)
    payments = list(
        map(Payment, text("id"), cents("bonus"), cents("base_pay"), text("session"), places,
            text("code"))
    )  # fmt: skip
    rows_of: dict[int, list[int]] = {}
    for row, number in enumerate(sheet.column("batch", int)):
        rows_of.setdefault(number, []).append(row)
    times, files, states = text("recorded_utc"), text("file"), text("state")
    return [
        Batch(
            number,
            times[rows[0]],
            Path(files[rows[0]]),
            tuple(payments[row] for row in rows),
            is_written=states[rows[0]].casefold() != "writing",
        )
        for number, rows in sorted(rows_of.items())
    ]


def _dollars(cents: int) -> str:
    return f"{Decimal(cents) / 100:.2f}"


def _csv(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def _write(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _write_atomically(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.unfinished")
    _write(draft, content)
    draft.replace(path)
