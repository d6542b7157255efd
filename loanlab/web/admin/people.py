"""A session's People tab, and what a person can ask for: their data, withdrawal or erasure."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from otree.database import db
from otree.models import Participant
from starlette.requests import Request

from loanlab.core.errors import LoanlabError
from loanlab.core.study import Study
from loanlab.server.blanking import ERASED
from loanlab.web import storage
from loanlab.web.admin.page import AdminPage, SessionPage, tell
from loanlab.web.ending import LAST_APP, earned_cents, ending_of, shown_code
from loanlab.web.withdrawal import withdraw_on_request, withdrawn_ids


class PersonRow(NamedTuple):
    code: str
    label: str
    session: str
    number: int
    state: str
    is_withdrawn: bool
    completion_code: str


class SessionPeople(SessionPage):
    def get(self, request: Request, code: str) -> Any:
        return self._list("")

    def post(self, request: Request, code: str) -> Any:
        """A search is posted, so that no ID goes into an address."""
        return self._list(self.get_post_data().get("id", "").strip())

    def _list(self, wanted: str) -> Any:
        """Search every session, since a message seldom names one."""
        if not wanted:
            return self.show(people=_listed(_arrived(session_id=self.session.id)), wanted="")
        found = [
            person
            for person in _listed(_arrived())
            if wanted.casefold()
            in map(str.casefold, (person.label, person.code, person.completion_code))
        ]
        return self.show(people=found, wanted=wanted)


class PersonRequests(AdminPage):
    url_pattern = "/PersonRequests/{code}"

    def get(self, request: Request, code: str) -> Any:
        return self._offer(db.get_or_404(Participant, code=code))

    async def post(self, request: Request, code: str) -> Any:
        participant = db.get_or_404(Participant, code=code)
        session_code = participant._session_code
        try:
            match self.get_post_data().get("action"):
                case "withdraw" if _can_withdraw(participant):
                    return self._offer(participant, asking="withdraw")
                case "withdraw_now" if _can_withdraw(participant):
                    withdraw_on_request(participant)
                    tell("success", "Their answers are deleted.")
                case "erase":
                    traces = await storage.find(code)
                    return self._offer(participant, asking="erase", traces=traces.lines())
                case "erase_now":
                    await _erase(code)
                    return self.redirect("SessionPeople", code=session_code)
        except LoanlabError as error:
            tell("danger", error)
            return self.redirect("SessionPeople", code=session_code)
        return self.redirect("PersonRequests", code=code)

    def _offer(self, participant: Participant, asking: str = "", traces: Iterable[str] = ()) -> Any:
        study = Study.from_config(participant.session.config)
        return self.show(
            session=participant.session,
            person=_listed([participant])[0],
            pay=study.money.format(earned_cents(participant, study)),
            own_link=self.request.url_for("InitializeParticipant", code=participant.code),
            can_withdraw=_can_withdraw(participant),
            asking=asking,
            traces=traces,
            scrsplit_param="",
        )


def given_code(participant: Participant) -> str:
    study = Study.from_config(participant.session.config)
    return shown_code(participant._vars, participant.code, study)


def _can_withdraw(participant: Participant) -> bool:
    return bool(participant.visited) and LAST_APP in participant.session.config["app_sequence"]


async def _erase(code: str) -> None:
    traces = await storage.erase(code)
    tell("success", "The person is erased from the database and its backups.")
    if others := ", ".join(map(str, traces.other_files)):
        tell("warning", f"These files of yours still name them: {others}")


def _arrived(**where: Any) -> Any:
    found = Participant.objects_filter(Participant.status != ERASED, visited=True, **where)
    return found.order_by(Participant.id)


def _listed(participants: Iterable[Participant]) -> list[PersonRow]:
    withdrawn = withdrawn_ids()
    return [
        PersonRow(
            participant.code,
            participant.label or "",
            participant._session_code,
            participant.id_in_session,
            state=(ending_of(participant) or "not finished").replace("_", " "),
            is_withdrawn=participant.id in withdrawn,
            completion_code=given_code(participant),
        )
        for participant in participants
    ]
