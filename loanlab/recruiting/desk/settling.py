"""Settle a study's submissions: approve, ask for returns, debrief, and pay each bonus once.

Only one `Settlement` may be at work on a study at a time. Nothing is ever rejected.
"""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from loanlab.core.study import Study
from loanlab.files.submissions import STATUSES, SUBMITTED
from loanlab.recruiting.desk.cases import Case
from loanlab.recruiting.desk.records import BonusStatus, Mark, Records, Recruit
from loanlab.recruiting.mismatches import Step
from loanlab.recruiting.prolific import MOST_BONUSES, paid_codes
from loanlab.recruiting.prolific_api import InDoubtError, Prolific, ProlificError
from loanlab.recruiting.prolific_api.replies import BonusOrder, ListedSubmission

BONUS_STEPS = (Step.BONUS, Step.BONUS_AGAIN)
DEBRIEF_SENT = "debrief_sent"
_RETURN_REASON = "Our records show that you did not finish the study."
_CALLS_AT_ONCE = 4

ByPerson = Mapping[str, Sequence[ListedSubmission]]


@dataclass(frozen=True)
class Settlement:
    prolific: Prolific
    study_id: str
    study: Study
    records: Records

    def cases(self, with_bonuses: bool = True) -> list[Case]:
        """Ask Prolific, and note its answers. Bonuses cost a call for each unpaid person."""
        listed = _by_person(self.prolific.submissions(self.study_id))
        # Read after Prolific's list, so that whoever has submitted has finished here too.
        recruits = {
            recruit.person: recruit
            for recruit in self.records.recruits()
            # What someone did for another study is not what they submitted to this one.
            if recruit.study in ("", self.study_id) or recruit.person not in listed
        }
        statuses = {
            who: own[-1].submission.status for who, own in listed.items() if who in recruits
        }
        self.records.note("submission_status", statuses)
        paid = self._find_paid(recruits.values(), listed) if with_bonuses else {}
        finishers = [person for person, recruit in recruits.items() if recruit.has_finished]
        codes, money = paid_codes(self.study), self.study.money
        return [
            Case(
                person,
                recruits.get(person),
                listed[person][-1] if person in listed else None,
                paid.get(person, 0),
                codes,
                money,
            )
            for person in dict.fromkeys([*listed, *finishers])
        ]

    def calling_for(self, step: Step) -> list[Case]:
        return [case for case in self.cases(step in BONUS_STEPS) if step in case.steps]

    def quote(self, cases: Sequence[Case]) -> tuple[Sequence[Case], float]:
        """Those whose bonuses Prolific accepts, and its charge with fees. Nothing is paid."""
        try:
            return cases, sum(self._order(batch).total_amount for batch in _batches(cases))
        except ProlificError as error:  # one ID that it names must not hold up the others
            others = [case for case in cases if case.person not in str(error)]
            if error.status == 400 and 0 < len(others) < len(cases):
                return self.quote(others)
            raise

    def take(self, step: Step, confirmed: Collection[str]) -> int:
        """Act for those who were confirmed and still call for it, and return how many they are."""
        cases = [case for case in self.calling_for(step) if ticket(case) in confirmed]
        submissions = [case.listed.id for case in cases if case.listed]
        if step == Step.APPROVE:
            self.prolific.approve(submissions)
        elif step == Step.RETURN:
            for submission in submissions:
                self.prolific.request_return(submission, _RETURN_REASON)
        elif step == Step.DEBRIEF:
            self._debrief([case.person for case in cases])
        elif step in BONUS_STEPS:
            for batch in _batches(cases):
                self._pay(batch, step)
        return len(cases)

    def _pay(self, cases: Sequence[Case], step: Step) -> None:
        order, people = self._order(cases), [case.person for case in cases]
        self.records.mark_bonuses(people, Mark(BonusStatus.IN_DOUBT, time.time()))
        try:
            self.prolific.pay(order)
        except InDoubtError:
            raise
        except ProlificError:  # a clear refusal, as when the funds are short
            if step == Step.BONUS:  # it says nothing about an earlier try
                self.records.mark_bonuses(people, Mark(BonusStatus.DUE, time.time()))
            raise
        self.records.mark_bonuses(people, Mark(BonusStatus.SENT, time.time()))

    def _order(self, cases: Sequence[Case]) -> BonusOrder:
        cents = {case.person: case.bonus_cents for case in cases}
        return self.prolific.order_bonuses(self.study_id, cents, self.study.money)

    def _debrief(self, people: Sequence[str]) -> None:
        """Noted after the call, unlike a bonus: a second debrief is better than none."""
        readers = defaultdict(list)
        for person, text in self.records.debriefs(people).items():
            readers[text].append(person)
        for text, alike in readers.items():
            self.prolific.message(self.study_id, alike, text)
            self.records.note(DEBRIEF_SENT, dict.fromkeys(alike, True))

    def _find_paid(self, recruits: Iterable[Recruit], listed: ByPerson) -> dict[str, int]:
        """Mark those for whom Prolific shows a bonus, and return the sum of each."""

        def total(recruit: Recruit) -> int:
            cents = sum(sum(self.prolific.paid_cents(own.id)) for own in listed[recruit.person])
            # Or the researcher would be told to give the rest, while ours is on its way.
            return 0 if cents < recruit.bonus_cents and recruit.bonus.may_still_show else cents

        earners = (r for r in recruits if r.bonus_cents and r.person in listed)
        unpaid = [recruit for recruit in earners if recruit.bonus.status != BonusStatus.PAID]
        with ThreadPoolExecutor(_CALLS_AT_ONCE) as calls:
            shown = dict(zip(unpaid, calls.map(total, unpaid), strict=True))
        news = defaultdict(list)
        for recruit, cents in shown.items():
            status = BonusStatus.PAID if cents == recruit.bonus_cents else BonusStatus.OTHER_SUM
            if cents and status != recruit.bonus.status:
                news[status].append(recruit.person)
        for status, people in news.items():
            self.records.mark_bonuses(people, Mark(status, time.time()))
        return {recruit.person: cents for recruit, cents in shown.items()}


def ticket(case: Case) -> str:
    """What a confirmation covers: this person, at this amount."""
    return f"{case.person}:{case.bonus_cents}"


def _by_person(submissions: Iterable[ListedSubmission]) -> ByPerson:
    """If someone has several, the one that has come furthest is last."""
    found = defaultdict(list)
    for listed in submissions:
        found[listed.submission.participant_id].append(listed)
    return {person: sorted(own, key=_progress) for person, own in found.items()}


def _progress(listed: ListedSubmission) -> tuple[bool, int]:
    """A second try that awaits review counts for more than a first that was returned."""
    status = listed.submission.status
    return status in SUBMITTED, STATUSES.index(status)


def _batches(cases: Sequence[Case]) -> list[Sequence[Case]]:
    return [cases[start : start + MOST_BONUSES] for start in range(0, len(cases), MOST_BONUSES)]
