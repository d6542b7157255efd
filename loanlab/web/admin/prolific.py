"""A session's Prolific tab. `recruiting.desk` does the work, outside oTree's lock."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from otree.models import Session
from starlette.requests import Request

from loanlab.core.changes import read_as
from loanlab.core.errors import LoanlabError
from loanlab.core.study import Ending, Study
from loanlab.files.submissions import SUBMITTED
from loanlab.recruiting.desk import publishing
from loanlab.recruiting.desk.cases import Case
from loanlab.recruiting.desk.settling import BONUS_STEPS, Settlement
from loanlab.recruiting.mismatches import Step
from loanlab.recruiting.prolific_api import Connection, Prolific, ProlificError
from loanlab.recruiting.prolific_api.replies import Listing
from loanlab.web import places, sample, studies
from loanlab.web.admin import prolific_views as views
from loanlab.web.admin.page import SessionPage, tell
from loanlab.web.admin.prolific_records import SessionRecords, earlier_participants, outside_lock
from loanlab.web.bonuses import BonusBook, Drafted, drafted_for, remember_draft

Variables = dict[str, Any]


class SessionProlific(SessionPage):
    async def get(self, request: Request, code: str) -> Any:
        return await self._answer(Tab.overview)

    async def post(self, request: Request, code: str) -> Any:
        return await self._answer(lambda tab: tab.act(self.get_post_data()))

    async def _answer(self, work: Callable[["Tab"], Variables | None]) -> Any:
        code, records = self.session.code, SessionRecords(self.session.code)
        link = self.request.url_for("SessionWideLink", anonymous_code=self.session._anonymous_code)

        def answer() -> Any:
            try:
                variables = work(Tab(records, link))
            except LoanlabError as error:
                tell("danger", f"{str(error)[:1].upper()}{str(error)[1:]}.")
                variables = {"part": "failed"} if self.request.method == "GET" else None
            if variables is None:
                return self.redirect("SessionProlific", code=code)
            return records.read(lambda session: self._show(session, variables))

        return await outside_lock(answer)

    def _show(self, session: Session, variables: Variables) -> Any:
        self.session = session
        pays = bool(drafted_for(session)) and not BonusBook(session).is_left_to_pay
        return self.show(**{"pays_bonuses": pays, "is_short": False} | variables)


class Tab:
    """Each method returns what to show, or None to go back to the overview."""

    def __init__(self, records: SessionRecords, link: str) -> None:
        self.records, self.link = records, link
        self.code, self.config, self.drafted, chosen = records.read(
            lambda at: (at.code, dict(at.config), drafted_for(at), studies.own_study(at))
        )
        self.study = Study.from_config(self.config)
        self.study_id = self.drafted.study_id if self.drafted else chosen or ""
        self.connection = Connection.from_environment()
        if self.study.platform != "prolific":
            raise ProlificError("This session's platform is not prolific")

    @property
    def prolific(self) -> Prolific:
        if self.connection is None:
            raise ProlificError("Set PROLIFIC_TOKEN in the server's environment, and restart it")
        return Prolific(self.connection)

    @property
    def settlement(self) -> Settlement:
        return Settlement(self.prolific, self.study_id, self.study, self.records)

    def overview(self) -> Variables:
        if self.connection is None:
            return {"part": "no_token"}
        if not (listing := self._listing()):
            return {
                "part": "new",
                "projects": publishing.projects(self.prolific),
                "study": self.study,
                "places": self.study.target or self.records.read(lambda at: at.num_participants),
                "link": self.link,
                "earlier": len(dict(self.records.read(earlier_participants))),
                "has_arrivals": bool(self.records.read(studies.arrivals)),
            }
        if listing.status == "UNPUBLISHED":
            return {
                "part": "draft",
                "listing": listing,
                **self._price(listing, listing.total_available_places),
            }
        cases = self.settlement.cases()
        return views.running(listing, cases) | {
            "target": self.study.target,
            "usable": self.records.read(sample.usable),
            "top_up": self._places_to_add(listing, cases),
        }

    def act(self, form: Any) -> Variables | None:
        confirmed = form.get("confirmed")
        match action := form.get("action"):
            case "draft":
                self._draft(form)
            case "PUBLISH" | "START" | "PAUSE" | "STOP":
                if action == "STOP" and not confirmed:
                    return {"part": "stop", "action": action, "confirmed": "yes"}
                self._transition(action, confirmed)
            case "top_up":
                return self._top_up(confirmed)
            case "leave_to_pay":
                if not confirmed:
                    return {"part": action, "action": action, "confirmed": "yes"}
                self.records.write(lambda session: BonusBook(session).leave_to_pay())
            case _ if action in views.STEPS:
                return self._settle(Step(action), confirmed)
        return None

    def _listing(self) -> Listing | None:
        try:
            return self.prolific.study(self.study_id) if self.study_id else None
        except ProlificError as error:
            if error.status == 404 and not self.records.read(studies.arrivals)[self.study_id]:
                return None  # a draft that was deleted on Prolific
            raise

    def _draft(self, form: Any) -> None:
        if self._listing():
            return
        size, link = read_as(1, "places", form.get("places")), form.get("link", "").strip()
        places.check_size(size)
        self.records.read(lambda session: _require_room(session, size))
        if link.partition("?")[0].split("/")[-2:] != self.link.split("/")[-2:]:
            raise ProlificError(f"The link should end as this session's does: {self.link}")
        project = publishing.chosen_project(self.prolific, form.get("project"), self.study)
        earlier = self.records.read(earlier_participants) if form.get("blocklist") else []
        listing = publishing.create_draft(
            self.prolific, project, self.config, self.code, link, size, earlier
        )
        self.study_id = listing.id

        def remember(session: Session) -> None:
            remember_draft(session, Drafted(listing.id, project.workspace))
            self._admit(session, listing.total_available_places)
            # After a restore, say. Exports have already left these people to `loanlab pay`.
            if studies.arrivals(session)[listing.id]:
                BonusBook(session).leave_to_pay()

        self.records.write(remember)

    def _transition(self, action: Any, confirmed: str | None) -> None:
        if action in ("PUBLISH", "START"):
            listing = self.prolific.study(self.study_id)
            if action == "PUBLISH":
                publishing.require_promised_pay(listing, self.study)
                if confirmed != str(listing.total_available_places):
                    raise ProlificError("The draft's places have changed. Check the new price")
            self._make_room(listing.total_available_places)
        self.prolific.transition(self.study_id, action)

    def _top_up(self, confirmed: str | None) -> Variables | None:
        listing = self.prolific.study(self.study_id)
        more = self._places_to_add(listing, self.settlement.cases(with_bonuses=False))
        total = listing.total_available_places + more
        if not more:
            return None
        if confirmed != str(total):
            return {"part": "top_up", "action": "top_up", "confirmed": total} | self._price(
                listing, more
            )
        self._make_room(total)
        self.prolific.set_places(self.study_id, total)
        return None

    def _settle(self, step: Step, confirmed: str | None) -> Variables | None:
        if confirmed:
            if count := self.settlement.take(step, set(confirmed.split())):
                tell("success", views.done(step, count))
            else:
                tell("warning", "Nothing more was done: nobody you confirmed still needs it.")
            return None
        if not (cases := self.settlement.calling_for(step)):
            return None
        if step in BONUS_STEPS:
            return self._ask_to_pay(step, cases)
        shown = views.confirmation(step, cases)
        if step == Step.APPROVE:
            base = self.study.base_pay_cents(Ending.FINISHED) * len(cases)
            shown["sums"] = [("Base pay", self.study.money.format(base))]
        elif step == Step.DEBRIEF:
            [shown["message"]] = self.records.debriefs([cases[0].person]).values()
        return shown

    def _ask_to_pay(self, step: Step, owed: list[Case]) -> Variables:
        cases, total = self.settlement.quote(owed)
        if refused := sorted({case.person for case in owed} - {case.person for case in cases}):
            tell("warning", f"Still owed, because Prolific refuses their ID: {', '.join(refused)}.")
        sums = views.bonus_sums(sum(case.bonus_cents for case in cases), total, self.study.money)
        return views.confirmation(step, cases) | self._beside_balance(sums, total)

    def _places_to_add(self, listing: Listing, cases: list[Case]) -> int:
        unfilled = listing.total_available_places - sum(c.status in SUBMITTED for c in cases)
        return self.records.read(lambda at: sample.places_to_top_up(at, max(unfilled, 0)))

    def _make_room(self, total: int) -> None:
        """Before Prolific invites anyone."""
        if self.records.read(places.is_closed):
            raise ProlificError("This session is closed. Reopen it on the Links tab first")
        self.records.write(lambda session: self._admit(session, total))

    def _admit(self, session: Session, total: int) -> None:
        _require_room(session, total)
        if studies.own_study(session) != self.study_id:
            studies.keep_for_study(session, self.study_id)
        places.plan_for(session, total)

    def _price(self, listing: Listing, more: int) -> Variables:
        price = self.prolific.price_cents(round(listing.reward), more)
        return self._beside_balance(views.price_sums(self.config, listing, more, price), price)

    def _beside_balance(self, sums: views.Sums, cost: float) -> Variables:
        """Prolific does not promise to refuse bonuses that the balance does not cover."""
        if self.drafted:
            with suppress(ProlificError):  # nobody should wait for their pay over this
                available = self.prolific.balance(self.drafted.workspace).available_balance
                balance = ("Workspace’s balance", self.study.money.format(available))
                return {"sums": [*sums, balance], "is_short": available < cost}
        return {"sums": sums}


def _require_room(session: Session, total: int) -> None:
    if total > session.num_participants and not places.can_grow(session.config):
        raise ProlificError(f"This session cannot grow past {session.num_participants} places")
