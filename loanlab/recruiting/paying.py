"""The whole of `loanlab pay`: list each bonus exactly once, and say what else needs doing."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import groupby
from pathlib import Path

from loanlab.analysis.exports import read_exports
from loanlab.core.money import format_dollars
from loanlab.core.study import Ending
from loanlab.recruiting.earnings import Earner, earners, select_payable
from loanlab.recruiting.ledger import Batch, Ledger, Payment, open_ledger
from loanlab.recruiting.mismatches import mismatches
from loanlab.recruiting.submissions import is_returned, read_submissions

_HELD = "Held back, and still owed: these are not in Prolific's file, so it could not pay them"
_CHANGED = "Already listed, with another bonus than the export now has. Settle these by hand"
_DEBRIEF = "Owed the debrief, unless still playing: they agreed, and left before answering it"


def pay(
    exports: Sequence[Path],
    ledger_path: Path,
    out: Path,
    submission_files: Sequence[Path] = (),
    sessions: Collection[str] = (),
) -> list[str]:
    """Write the bonuses still owed to `out`, and return the paragraphs of a report."""
    rows, left_out = select_payable(read_exports(exports), sessions)
    submissions = read_submissions(submission_files)
    people = sorted(earners(rows, submissions), key=_paid_through)
    lists = defaultdict(list, mismatches(people, submissions))
    lists[_DEBRIEF] = [person.payment.payee for person in people if person.needs_debrief]
    with open_ledger(ledger_path) as ledger:
        recorded, owed = ledger.recorded(), []
        for person in people:
            payment = person.payment
            if earlier := next(filter(None, map(recorded.get, payment.keys)), None):
                if payment.bonus_cents not in (0, earlier.bonus_cents):
                    lists[_CHANGED].append(payment.payee)
            elif not payment.bonus_cents + payment.base_cents:
                continue
            elif submission_files and person.study.platform == "prolific" and not person.submission:
                lists[_HELD].append(payment.payee)
            else:
                owed.append(person)
                recorded |= dict.fromkeys(payment.keys, payment)
        payments = [person.payment for person in owed]
        nearby = [Path.cwd(), *(file.parent for file in (ledger_path, out, *exports))]
        ledger.require_unlisted(payments, nearby)
        history = _history(ledger)
        batch = ledger.issue(payments, out)
    news = _announce(batch, out) if batch else f"No new bonus is owed, so {out} is empty."
    return [
        *ledger.notes,
        "\n".join([news, *_destinations(owed), *_base_pay(owed, people), *left_out]),
        history,
        *(_listing(advice, ids) for advice, ids in lists.items() if ids),
    ]


def write_again(ledger_path: Path, number: int, out: Path) -> list[str]:
    with open_ledger(ledger_path) as ledger:
        batch = ledger.write_again(number, out)
    warning = f"It was first written at {batch.recorded_utc} UTC. Paying it again pays twice."
    return [*ledger.notes, f"{_announce(batch, out)}\n{warning}"]


def _paid_through(person: Earner) -> str:
    if person.payment.payee == person.payment.code:
        return "people without a label, listed by their code"
    if person.study.platform == "link":
        return "people who came by a plain link"
    return f"Prolific study {person.prolific_study}".strip()


def _total(payments: Sequence[Payment]) -> str:
    cents = sum(payment.bonus_cents for payment in payments)
    return f"{len(payments):,} bonus{'es' * (len(payments) != 1)}, {format_dollars(cents)}"


def _announce(batch: Batch, out: Path) -> str:
    return f"Batch {batch.number} is in {out}: {_total(batch.bonuses)}."


def _destinations(owed: Sequence[Earner]) -> list[str]:
    """Prolific pays bonuses one study at a time, so the file keeps each study's lines together."""
    lines, first = [], 1
    for name, group in groupby((p for p in owed if p.payment.bonus_cents), _paid_through):
        last = first + len(list(group)) - 1
        span = f"Line {first}" if first == last else f"Lines {first} to {last}"
        lines.append(f"  {span}: {name}.")
        first = last + 1
    return lines


def _base_pay(owed: Sequence[Earner], people: Sequence[Earner]) -> list[str]:
    lines = []
    if by_hand := [person.payment.base_cents for person in owed if person.payment.base_cents]:
        lines.append(
            f"Base pay is not in that file. You also owe {format_dollars(sum(by_hand))} of it to "
            f"the {len(by_hand):,} in this batch who came by a plain link: see the ledger's "
            "base_pay column."
        )
    by_prolific = [
        person.study.base_pay_cents(person.ending)
        for person in people
        if person.study.platform == "prolific" and person.ending == Ending.FINISHED
        if not is_returned(person.submission)
    ]
    if by_prolific:
        lines.append(
            "Prolific pays the base pay when you approve a submission. So far that is "
            f"{format_dollars(sum(by_prolific))}, for {len(by_prolific):,} who finished."
        )
    return lines


def _history(ledger: Ledger) -> str:
    if not ledger.batches:
        return f"{ledger.path} had no earlier batch. If you have paid before, check its name."
    lines = [f"  {b.number}. {b.recorded_utc} UTC: {_total(b.bonuses)}" for b in ledger.batches]
    return "\n".join(["Earlier batches, which --batch N writes again:", *lines])


def _listing(advice: str, ids: Sequence[str]) -> str:
    # A label is the participant's own text, and must not be able to steer the terminal.
    shown = (label if label.isprintable() else repr(label) for label in ids)
    return "\n  ".join([f"{advice} ({len(ids):,}):", *shown])
