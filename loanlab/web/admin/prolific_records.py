"""The database, as the Prolific tab's thread sees it. It holds oTree's lock only to write."""

import asyncio
import re
from collections.abc import Callable, Collection, Coroutine, Mapping, Sequence
from concurrent.futures import wait
from functools import partial
from typing import Any, TypeVar

from markupsafe import Markup
from otree.database import db
from otree.middleware import lock2 as otree_lock
from otree.models import Participant, Session
from otree.templating import render
from sqlalchemy import func
from starlette.concurrency import run_in_threadpool

from loanlab.core.language import speaking
from loanlab.core.money import to_cents
from loanlab.core.study import Ending, Study
from loanlab.files import wide
from loanlab.recruiting.desk.records import Mark, Recruit
from loanlab.recruiting.desk.settling import DEBRIEF_SENT
from loanlab.recruiting.draft import Earlier
from loanlab.recruiting.prolific import PARTICIPANT_ID, exit_for, is_owed_debrief
from loanlab.recruiting.terms import family_of
from loanlab.web import sample, studies
from loanlab.web.bonuses import BonusBook
from loanlab.web.corrections.languages import phrasebook_of
from loanlab.web.corrections.transactions import reading, writing
from loanlab.web.ending import ending_of
from loanlab.web.facts import study_facts

T = TypeVar("T")

_PEOPLE_A_TURN = 25  # participants wait while we hold the lock
_one_at_a_time = asyncio.Lock()  # so a second click finds what the first has done


async def outside_lock(work: Callable[[], T]) -> T:
    """Run it in a thread, while the request gives up oTree's lock and its transaction."""
    db._db.commit()
    otree_lock.release()
    try:
        async with _one_at_a_time:
            return await run_in_threadpool(work)
    finally:
        await otree_lock.acquire()


class SessionRecords:
    """Make it in the request, and use it in the thread of `outside_lock`."""

    def __init__(self, session_code: str) -> None:
        self._code, self._loop = session_code, asyncio.get_running_loop()

    def read(self, reader: Callable[[Session], T]) -> T:
        async def in_snapshot() -> T:
            async with reading():
                return await run_in_threadpool(lambda: reader(self._session()))

        return self._wait_for(in_snapshot())

    def write(self, writer: Callable[[Session], object]) -> None:
        async def in_turn() -> None:
            async with writing():
                writer(self._session())

        self._wait_for(in_turn())

    def recruits(self) -> list[Recruit]:
        return self.read(_recruits)

    def note(self, name: str, values: Mapping[str, Any]) -> None:
        def find_changed(session: Session) -> list[str]:
            found = _places(session, values).items()
            return [person for person, at in found if at._vars.get(name) != values[person]]

        def store(_: Session, places: list[Participant]) -> None:
            for place in places:
                place.vars[name] = values[place.label.lower()]

        self._change(self.read(find_changed), store)

    def mark_bonuses(self, people: Sequence[str], mark: Mark) -> None:
        self._change(people, lambda session, places: BonusBook(session).mark(places, mark))

    def debriefs(self, people: Sequence[str]) -> dict[str, str]:
        return self.read(lambda at: {who: _debrief(p) for who, p in _places(at, people).items()})

    def _change(
        self, people: Sequence[str], change: Callable[[Session, list[Participant]], None]
    ) -> None:
        def turn(few: Sequence[str], session: Session) -> None:
            change(session, [*_places(session, few).values()])

        for start in range(0, len(people), _PEOPLE_A_TURN):
            self.write(partial(turn, people[start : start + _PEOPLE_A_TURN]))

    def _session(self) -> Session:
        return db.get_or_404(Session, code=self._code)  # type: ignore[no-any-return]

    def _wait_for(self, turn: Coroutine[Any, Any, T]) -> T:
        future = asyncio.run_coroutine_threadsafe(turn, self._loop)
        while not wait([future], timeout=1).done:
            if not self._loop.is_running():  # or this thread would keep the process alive
                raise RuntimeError("the server has stopped")
        return future.result()


def earlier_participants(session: Session) -> list[Earlier]:
    """Those whom the entrance would turn away, for having opened a related session."""
    family = family_of(session.config)
    return [
        Earlier(person, place._vars.get(studies.STUDY, ""))
        for other in Session.objects_filter(is_demo=False)
        if family_of(other.config) == family
        for person, place in _places(other).items()
        if ending_of(place) != Ending.DECLINED
    ]


def _places(session: Session, people: Collection[str] | None = None) -> dict[str, Participant]:
    found = session.pp_set.filter(Participant.label.isnot(None))
    if people is not None:
        found = found.filter(func.lower(Participant.label).in_(list(people)))
    return {place.label.lower(): place for place in found if PARTICIPANT_ID.fullmatch(place.label)}


def _recruits(session: Session) -> list[Recruit]:
    study, book = Study.from_config(session.config), BonusBook(session)
    rows = sample.rows(session, [wide.CODE, wide.CONSENTED, wide.WITHDRAWN], Participant.visited)
    answers = {row[wide.CODE]: row for row in rows}

    def recruit(person: str, place: Participant) -> Recruit:
        ending, own = ending_of(place), answers.get(place.code, {})
        withdrawn, is_debriefed = own.get(wide.WITHDRAWN), place._vars.get(DEBRIEF_SENT)
        code = exit_for(ending, bool(withdrawn)).code(study) if ending else ""
        return Recruit(
            person,
            has_finished=ending == Ending.FINISHED,
            bonus_cents=to_cents(float(place.payoff)),
            bonus=book.mark_of(place.code, place._vars),
            completion_code=code.upper(),
            is_owed_debrief=not is_debriefed
            and is_owed_debrief(own.get(wide.CONSENTED), withdrawn, ending),
            study=place._vars.get(studies.STUDY, ""),
        )

    return [recruit(*found) for found in _places(session).items()]


def _debrief(place: Participant) -> str:
    """In their language and for their version, as plain text."""
    with speaking(phrasebook_of(place)):
        page = render("loanlab/DebriefMessage.html", study_facts(place)).body.decode()
    paragraphs = (Markup(part).striptags() for part in re.split(r"</(?:p|h\d|li)>", page))
    return "\n\n".join(filter(None, paragraphs))
