"""Pay synthetic finishers through the stand-in, with one fault, in a process that can be killed."""

import json
import multiprocessing
import signal
import threading
from collections import Counter
from contextlib import suppress
from multiprocessing.connection import wait

from loanlab.core.study import Study
from loanlab.recruiting.desk.records import Mark, Recruit
from loanlab.recruiting.desk.settling import Settlement, ticket
from loanlab.recruiting.mismatches import Step
from loanlab.recruiting.prolific_api import Connection, Prolific, ProlificError
from tests.support.paying import pid
from tests.support.prolific import TOKEN, ProlificStandIn
from tests.support.recruits import PROLIFIC, STUDY_ID

CALLS = ("list_submissions", "get_submission", "order_bonuses", "pay")
FAULTS = ("hang", 429, 500, "kill")
FORK = multiprocessing.get_context("fork")


class FileRecords:
    """In place of the database. Person n has finished, and earned 100 + n cents."""

    def __init__(self, path, size):
        self.path, self.earned = path, {pid(n): 100 + n for n in range(size)}
        path.write_text("{}")

    def recruits(self):
        marks = json.loads(self.path.read_text())
        return [
            Recruit(person, True, cents, Mark(*marks.get(person, ["due"])))
            for person, cents in self.earned.items()
        ]

    def mark_bonuses(self, people, mark):
        marks = json.loads(self.path.read_text()) | dict.fromkeys(people, mark)
        self.path.write_text(json.dumps(marks))

    def note(self, name, values):
        pass


def settlement(stand_in, records, timeout=30):
    prolific = Prolific(Connection(TOKEN, stand_in.url, timeout, waits=(0,)))
    return Settlement(prolific, STUDY_ID, Study.from_config(PROLIFIC), records)


def pay_with_fault(folder, size, call, fault, after):
    """Confirm everyone twice, the first time with the fault. Returns how the bonuses ended.

    Prolific shows no payment until the end, so only our own record can stop a second one.
    """
    records = FileRecords(folder / "marks.json", size)
    tickets = {f"{person}:{cents}" for person, cents in records.earned.items()}
    with ProlificStandIn() as stand_in:
        stand_in.is_slow_to_show = True
        for person in records.earned:
            stand_in.submit(STUDY_ID, person)

        def click():
            desk = settlement(stand_in, records, timeout=1 if fault == "hang" else 30)
            with suppress(ProlificError):
                desk.take(Step.BONUS, tickets)

        def kill():
            has_started.wait()
            first.kill()
            wait([first.sentinel])

        first, has_started = FORK.Process(target=click), threading.Event()
        stand_in.fail(call, kill if fault == "kill" else fault, after)
        first.start()
        has_started.set()
        first.join()
        is_reached = call in stand_in.calls
        assert first.exitcode == (-signal.SIGKILL if fault == "kill" and is_reached else 0)
        stand_in.mend()
        settlement(stand_in, records).take(Step.BONUS, tickets)
        paid = stand_in.bonuses(STUDY_ID)
        cases = settlement(stand_in, records).cases()
    assert set(map(ticket, cases)) == tickets
    return Counter(_end_of(case, paid.get(case.person, [])) for case in cases)


def _end_of(case, payments):
    shown = case.bonus_advice.why
    if payments == [case.bonus_cents] and shown == "Paid":
        return "paid once"
    if not payments and shown.startswith("In doubt") and Step.BONUS not in case.steps:
        return "in doubt"
    return f"wrong: paid {len(payments)} times, shown as {shown}"
