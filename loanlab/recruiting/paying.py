"""The whole of `loanlab pay`: list each bonus exactly once, and say what else needs doing."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from loanlab.core.exclusions import CONSENT_REVOKED
from loanlab.core.money import Money
from loanlab.core.study import Ending
from loanlab.files.submissions import Submission, match_files
from loanlab.recruiting.batches import Batch, Payment
from loanlab.recruiting.desk.records import BonusStatus
from loanlab.recruiting.earnings import Earner, read_earners, select_payable
from loanlab.recruiting.ledger import Ledger, open_ledger
from loanlab.recruiting.listed import Listed
from loanlab.recruiting.mismatches import Step, advice_for_finisher, advice_for_other
from loanlab.recruiting.prolific import MOST_BONUSES

_HELD = "Held back, and still owed"
_NOT_IN_FILE = "these are not in Prolific's file, so it could not pay them"
_CHANGED = "Already listed, with another bonus than the export now has. Settle these by hand"
_AGAIN = "Listed only once, though they finished this session in two places. Settle these by hand"
_TAB = (
    "Not listed, because the admin's Prolific tab pays them, or shows a bonus on Prolific. "
    'For those still due, its "Pay by file instead" and a new export would list them. '
    "If a restore has lost them, look on Prolific, and pay by hand"
)
_IF_CURRENT = ". If the wide export is the newer file, ask them to return it"
_DEBRIEF = "Owed the debrief, unless still playing: they agreed, and left before answering it"

Lists = defaultdict[str, list[str]]
"""The IDs that each piece of advice applies to."""


def pay(
    exports: Sequence[Path],
    ledger_path: Path,
    out: Path,
    submission_files: Sequence[Path] = (),
    sessions: Collection[str] = (),
) -> list[str]:
    """Write the next batch of bonuses to `out`, and return the paragraphs of a report."""
    everyone = read_earners(exports)
    people, left_out = select_payable(everyone, sessions)
    recruits = [p for p in everyone if p.platform == "prolific" and not p.is_test]
    matched = match_files(submission_files, [person.visit for person in recruits])
    submission_of = dict(zip(recruits, matched.submissions, strict=True))
    unsubmitted = {p for p, found in submission_of.items() if submission_files and not found}
    lists: Lists = defaultdict(list)
    with open_ledger(ledger_path, private_with=out if people else None) as ledger:
        pairs = [(p, found) for p in people if (found := submission_of.get(p))]
        _advise([*pairs, *((None, found) for found in matched.strangers)], ledger, lists)
        owed = list(_owed(people, Listed(ledger.batches), unsubmitted, lists))
        nearby = [Path.cwd(), *(file.parent for file in (ledger_path, out, *exports))]
        ledger.require_unlisted(owed, nearby)
        history = _history(ledger)
        batch = ledger.issue(next_batch(owed), out)
    lists[_DEBRIEF] = [person.payee for person in people if person.needs_debrief]
    news = _announce(batch, out) if batch else [f"No new bonus can be listed, so {out} is empty."]
    if not owed and not any(heading.startswith((_HELD, _TAB)) for heading in lists):
        news = [f"No new bonus is owed, so {out} is empty."]
    if batch and (waiting := len(owed) - len(batch.payments)):
        news.append(
            f"NOT DONE: {waiting:,} more to list. Pay this batch, then run this command again. "
            f"A batch has one currency, one study, and for Prolific {MOST_BONUSES} "
            "lines at most."
        )
    revoked = {person for person, found in pairs if found.status in CONSENT_REVOKED}
    news += _base_pay_on_prolific([person for person in people if person not in revoked])
    return [
        *ledger.notes,
        "\n".join([*news, *left_out, *matched.notes]),
        history,
        *(_listing(heading, ids) for heading, ids in lists.items() if ids),
    ]


def write_again(ledger_path: Path, number: int, out: Path) -> list[str]:
    with open_ledger(ledger_path, private_with=out) as ledger:
        batch = ledger.write_again(number, out)
    warning = f"It was first written at {batch.recorded_utc} UTC. Paying it again pays twice."
    return [*ledger.notes, "\n".join([*_announce(batch, out), warning])]


def next_batch(owed: Sequence[Payment]) -> list[Payment]:
    """As many as can be paid together. Prolific's come before those of plain links."""
    if not owed:
        return []
    first = min(owed, key=lambda payment: not payment.study)
    alike = [p for p in owed if (p.study, p.currency) == (first.study, first.currency)]
    return alike[:MOST_BONUSES] if first.study else alike


def _owed(
    people: Sequence[Earner], listed: Listed, unsubmitted: Collection[Earner], lists: Lists
) -> Iterator[Payment]:
    for person in people:
        if not person.bonus_cents + person.base_cents:
            continue
        if earlier := listed.in_same_place(person):
            if person.bonus_cents not in (0, earlier.bonus_cents):
                lists[_CHANGED].append(person.payee)
        elif person.bonus_status not in ("", BonusStatus.BY_FILE):
            lists[_TAB].append(f"{person.payee} ({person.bonus_status})")
        elif fault := person.fault_of_id:
            place = f"place {person.place} of session {person.session}"
            lists[f"{_HELD}: {fault}"].append(f"{person.payee} ({place})")
        elif listed.find(person):
            lists[_AGAIN].append(person.payee)
        elif person in unsubmitted:
            lists[f"{_HELD}: {_NOT_IN_FILE}"].append(person.payee)
        else:
            listed.add(person)
            yield person


def _advise(
    pairs: Sequence[tuple[Earner | None, Submission]], ledger: Ledger, lists: Lists
) -> None:
    sessions = {person.session for person, _ in pairs if person}
    payments = (payment for batch in ledger.batches for payment in batch.payments)
    in_ledger = {payment.payee.lower() for payment in payments if payment.session in sessions}
    paid_codes = {code for person, _ in pairs if person for code in person.paid_codes}
    for person, submission in pairs:
        if person and person.ending == Ending.FINISHED:
            advice = advice_for_finisher(submission, person.prolific_code)
        else:
            may_be_lost = submission.participant_id in in_ledger or submission.code in paid_codes
            advice = advice_for_other(submission, bool(person), may_be_lost)
        if not advice.is_routine:
            task = {Step.RETURN: _IF_CURRENT, Step.APPROVE: ". Approve them", None: ""}
            lists[advice.why + task.get(advice.step, "")].append(submission.participant_id)


def _total(batch: Batch) -> str:
    count, cents = len(batch.bonuses), sum(payment.bonus_cents for payment in batch.bonuses)
    return f"{count:,} bonus{'es' * (count != 1)}, {batch.money.format(cents)}"


def _announce(batch: Batch, out: Path) -> list[str]:
    lines = [f"Batch {batch.number} is in {out}: {_total(batch)}."]
    if study := batch.payments[0].study:
        study_id = study if re.fullmatch(r"\w[\w-]*", study) else "STUDY_ID"
        lines += [
            f"Paste it, once, into the bulk bonus payment of Prolific study {study}. Or run:",
            f'  prolific bonus create {study_id} --file "{out}"',
            "  prolific bonus pay BONUS_ID    (the Bonus ID that the first command prints)",
        ]
    if by_hand := [payment.base_cents for payment in batch.payments if payment.base_cents]:
        lines.append(
            f"Base pay is not in that file. You also owe {batch.money.format(sum(by_hand))} of it "
            f"to the {len(by_hand):,} in this batch who came by a plain link: see the ledger's "
            "base_pay and completion_code columns."
        )
    return lines


def _base_pay_on_prolific(people: Sequence[Earner]) -> list[str]:
    finishers = [p for p in people if p.platform == "prolific" and p.ending == Ending.FINISHED]
    cents: Counter[str] = Counter()
    for person in finishers:
        cents[person.currency] += person.base_pay_cents
    totals = " and ".join(Money(currency).format(total) for currency, total in cents.items())
    line = (
        "Prolific pays the base pay when you approve a submission. "
        f"So far that is {totals}, for {len(finishers):,} who finished."
    )
    return [line] if finishers else []


def _history(ledger: Ledger) -> str:
    if not ledger.batches:
        return f"{ledger.path} had no earlier batch. If you have paid before, check its name."
    lines = [f"  {b.number}. {b.recorded_utc} UTC: {_total(b)}" for b in ledger.batches]
    return "\n".join(["Earlier batches, which --batch N writes again:", *lines])


def _listing(heading: str, ids: Sequence[str]) -> str:
    # A label is the participant's own text, and must not be able to steer the terminal.
    shown = (label if label.isprintable() else repr(label) for label in ids)
    return "\n  ".join([f"{heading} ({len(ids):,}):", *shown])
