"""Payments, their batches, and the rows that the ledger has for them."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from loanlab.core.money import Money, to_cents
from loanlab.core.spreadsheet import guard
from loanlab.files.people import Person, utc_time
from loanlab.files.sheets import header_key, read_sheet
from loanlab.files.wide import texts

_FORMAT_1 = (
    "batch", "recorded_utc", "id", "bonus", "base_pay", "session", "place", "code", "file", "state"
)  # fmt: skip
COLUMNS = (*_FORMAT_1, "currency", "study", "arrived_utc", "completion_code")


@dataclass(frozen=True, kw_only=True)
class Payment:
    payee: str
    """The participant's label or, if they have none, the code that they were shown."""
    bonus_cents: int
    base_cents: int
    """Base pay that the researcher hands out. It is 0 where the platform pays it."""
    session: str
    place: int
    code: str
    currency: str
    study: str
    """The Prolific study that pays it. Empty for a plain link."""
    arrived: datetime | None
    completion_code: str
    listed_by: datetime | None = None
    """The end of the minute in which the ledger recorded it."""
    own_cells: Mapping[str, str | None] = field(default_factory=dict, compare=False)
    """What the researcher has added to the ledger, such as the date of paying."""

    @property
    def person(self) -> Person:
        label = "" if self.payee in (self.code, self.completion_code) else self.payee
        return Person(self.code, label, self.arrived)


@dataclass
class Batch:
    number: int
    recorded_utc: str
    file: Path
    is_written: bool
    payments: list[Payment] = field(default_factory=list)

    @property
    def money(self) -> Money:
        return Money(self.payments[0].currency)

    @property
    def bonuses(self) -> list[Payment]:
        return [payment for payment in self.payments if payment.bonus_cents]

    @property
    def content(self) -> bytes:
        """Lines of `id,4.25` with no header, as Prolific takes them."""
        return _csv([guard(p.payee), self.money.plain(p.bonus_cents)] for p in self.bonuses)

    @property
    def hidden_file(self) -> Path:
        return self.file.with_name(f".{self.file.name}.batch-{self.number}.unfinished")


def read_batches(path: Path) -> list[Batch]:
    sheet = read_sheet(path, _FORMAT_1, what="a ledger that `loanlab pay` wrote")
    for name in _FORMAT_1:
        sheet.column(name, str)
    added = [name for name in sheet.header if name and header_key(name) not in COLUMNS]
    own = {name: sheet.optional(name, str) for name in added}
    text = {name: texts(sheet, name) for name in COLUMNS}
    bonuses, bases = sheet.column("bonus", float), sheet.column("base_pay", float)
    numbers, places = sheet.column("batch", int), sheet.column("place", int)
    batches: dict[int, Batch] = {}
    for row, number in enumerate(numbers):
        if number not in batches:
            file, is_written = Path(text["file"][row]), text["state"][row].casefold() != "writing"
            batches[number] = Batch(number, text["recorded_utc"][row], file, is_written)
        payment = Payment(
            payee=text["id"][row],
            bonus_cents=to_cents(bonuses[row]),
            base_cents=to_cents(bases[row]),
            session=text["session"][row],
            place=places[row],
            code=text["code"][row],
            currency=text["currency"][row].upper() or "USD",
            study=text["study"][row],
            arrived=utc_time(text["arrived_utc"][row]),
            completion_code=text["completion_code"][row],
            listed_by=utc_time(f"{batches[number].recorded_utc[:16]}:59.999999"),
            own_cells={name: cells[row] for name, cells in own.items()},
        )
        batches[number].payments.append(payment)
    return [batches[number] for number in sorted(batches)]


def ledger_content(batches: Sequence[Batch]) -> bytes:
    own = dict.fromkeys(name for batch in batches for name in batch.payments[0].own_cells)
    rows = (
        [
            batch.number,
            batch.recorded_utc,
            guard(paid.payee),
            batch.money.plain(paid.bonus_cents),
            batch.money.plain(paid.base_cents),
            guard(paid.session),
            paid.place,
            guard(paid.code),
            batch.file,
            "written" if batch.is_written else "writing",
            paid.currency,
            guard(paid.study),
            # With the T and the Z, a spreadsheet leaves it as it is.
            f"{paid.arrived:%Y-%m-%dT%H:%M:%S.%fZ}" if paid.arrived else "",
            guard(paid.completion_code),
            *map(paid.own_cells.get, own),
        ]
        for batch in batches
        for paid in batch.payments
    )
    return _csv([[*COLUMNS, *own], *rows])


def _csv(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()
