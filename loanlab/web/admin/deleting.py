"""Delete sessions, but only after a confirmation and a backup."""

from typing import Any, NamedTuple

from markupsafe import Markup
from otree.models import Session
from sqlalchemy.exc import DBAPIError
from starlette.requests import Request

from loanlab.core.errors import LoanlabError
from loanlab.web import storage
from loanlab.web.admin.page import AdminPage, tell
from loanlab.web.sample import FINISHED


class Holding(NamedTuple):
    session: Session
    people: int
    finished: int


class DeleteSessions(AdminPage):
    url_pattern = "/DeleteSessions"

    def get(self, request: Request) -> Any:
        return self.redirect("Sessions")

    async def post(self, request: Request) -> Any:
        form = self.get_post_data()
        chosen = Session.objects_filter(Session.code.in_(form.getlist("session")))
        holdings = [_holding(session) for session in chosen.order_by(Session.id)]
        if not holdings:
            return self.redirect("Sessions")
        people = sum(holding.people for holding in holdings)
        if "people" not in form:
            return self._ask(holdings, people)
        if form["people"] != str(people):
            return self._ask(holdings, people, "More people have arrived since you were asked.")
        try:
            backup = await storage.back_up()
        except (LoanlabError, OSError, DBAPIError) as error:
            return self._ask(holdings, people, f"The backup failed: {error}")
        chosen.delete(synchronize_session=False)
        kept = Markup(" The backup is <code>{}</code>.").format(backup) if backup else ""
        tell("success", "Deleted." + kept)
        return self.redirect("Sessions")

    def _ask(self, holdings: list[Holding], people: int, problem: str = "") -> Any:
        return self.show(holdings=holdings, people=people, problem=problem)


def _holding(session: Session) -> Holding:
    people = session.pp_set.filter_by(visited=True)
    finished = people.filter(FINISHED)
    return Holding(session, people.count(), finished.count())
