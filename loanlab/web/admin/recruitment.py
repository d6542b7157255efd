"""A session's Links tab: what it offers and costs, its links, and who may still come in."""

from typing import Any

from otree.models import Participant, Session
from otree.session import SESSION_CONFIGS_DICT
from starlette.requests import Request

from loanlab.core.changes import changeable_keys, read_as
from loanlab.core.errors import LoanlabError
from loanlab.core.study import Study
from loanlab.recruiting import terms
from loanlab.recruiting.draft import LINK_PARAMETERS
from loanlab.web import places, studies
from loanlab.web.admin.creating import as_typed
from loanlab.web.admin.page import SessionPage, tell


class SessionRecruitment(SessionPage):
    """Takes the buttons of the Links tab."""

    def get(self, request: Request, **_: str) -> Any:
        return self.redirect("SessionStartLinks", code=self.session.code)

    def post(self, request: Request, code: str) -> Any:
        form = self.get_post_data()
        try:
            match form.get("action"):
                case "close":
                    places.close(self.session)
                case "reopen":
                    places.reopen(self.session)
                case "grow":
                    places.grow(self.session, read_as(1, "places", form.get("places")))
                case "choose_study":
                    studies.keep_for_study(self.session, form.get("study") or None)
        except LoanlabError as error:
            tell("danger", f"Nothing changed: {error}.")
        return self.get(request)


def links_tab(session: Session, request: Request) -> dict[str, Any]:
    """The variables of otree/SessionStartLinks.html."""
    link = request.url_for("SessionWideLink", anonymous_code=session._anonymous_code)
    platform = session.config["platform"]
    free = session.pp_set.filter_by(visited=False).order_by(Participant.id_in_session)
    unused = free.with_entities(Participant.id_in_session, Participant.code).all()
    return {
        **offer(session),
        "platform": platform,
        "link": f"{link}?{LINK_PARAMETERS}" if platform == "prolific" else link,
        "single_use": [
            {"number": number, "link": f"{request.base_url}InitializeParticipant/{code}"}
            for number, code in (unused if platform == "link" else [])
        ],
        "taken": session.num_participants - len(unused),
        "room": session.get_room(),
        "studies": studies.arrivals(session).most_common(),
        "own_study": studies.own_study(session),
        "most_places": places.most_places(session),
        "is_published": places.is_published(session),
        "target": Study.from_config(session.config).target,
        "can_grow": places.can_grow(session.config),
    }


def offer(session: Session) -> dict[str, Any]:
    """The variables of loanlab/admin/offer.html."""
    config = session.config
    # A platform sends only as many people as it is asked for. A plain link can fill every place.
    wanted = max(places.planned(session), Study.from_config(config).target)
    people = places.most_places(session) if config["platform"] == "link" else wanted
    usual = SESSION_CONFIGS_DICT.get(config["name"], {})
    lines = (line.replace(" (-n)", "").split(":", 1) for line in terms.budget(config, people))
    return {
        "budget": [(name, amount.strip()) for name, amount in lines],
        "changes": [
            (key, as_typed(config[key]), as_typed(usual[key]))
            for key in changeable_keys(usual)
            if key in config
            and config[key] != usual[key]
            and as_typed(config[key]) != as_typed(usual[key])
            and (key != "seed" or usual[key])  # every session has one, drawn if need be
        ],
    }
