"""Make oTree's admin safe to click in, and add the pages of `loanlab.web.admin` to it.

The templates that replace oTree's own are in _templates/otree/.
"""

from typing import Any

from otree import settings
from otree.channels.consumers import WSDeleteSessions
from otree.models import Session
from otree.templating import filters
from otree.views import admin as views
from otree.views.cbv import AdminSessionPage
from otree.views.mturk import MTurkCreateHIT
from starlette.requests import Request

from loanlab.web import places, studies
from loanlab.web.admin import access, creating, deleting, people, prolific, recruitment
from loanlab.web.corrections.patching import replace

NEW_PAGES = (
    access.ExportPerson,
    deleting.DeleteSessions,
    people.PersonRequests,
    people.SessionPeople,
    prolific.SessionProlific,
    recruitment.SessionRecruitment,
)

_toggle_archived: Any = views.ToggleArchivedSessions.post
_hit_form: Any = MTurkCreateHIT.vars_for_template


def install() -> None:
    for page in NEW_PAGES:
        # oTree gives an address, and a login, to each page that it finds in this module.
        page.__module__ = views.__name__
        setattr(views, page.__name__, page)
    filters.filtermap.update(
        boxes=creating.boxes,
        is_closed=places.is_closed,
        completion_code=people.given_code,
        mix_up=studies.mix_up,
    )
    views.AdminView.has_rooms = bool(getattr(settings, "ROOMS", None))  # type: ignore[attr-defined]
    replace(views.SessionStartLinks, "inner_dispatch", AdminSessionPage.inner_dispatch)
    replace(views.SessionStartLinks, "vars_for_template", _links_tab)
    replace(MTurkCreateHIT, "vars_for_template", _hit_form_with_offer)
    replace(views.ToggleArchivedSessions, "post", _close_and_toggle_archived)
    replace(WSDeleteSessions, "post_receive_json", _refuse_to_delete)
    # No page here can be answered by a timeout, so "Advance" only made people look present.
    for advance in ("advance_last_place_participants", "advance_selected_participants"):
        replace(Session, advance, lambda *_, **__: None)


def _links_tab(self: views.SessionStartLinks) -> dict[str, Any]:
    return recruitment.links_tab(self.session, self.request)


def _hit_form_with_offer(self: MTurkCreateHIT) -> dict[str, Any]:
    return {**_hit_form(self), **recruitment.offer(self.session)}


def _close_and_toggle_archived(self: views.ToggleArchivedSessions, request: Request) -> Any:
    """A session that leaves the archive stays closed, until it is reopened on purpose."""
    form: Any = self.get_post_data()
    for session in Session.objects_filter(Session.code.in_(form.getlist("session"))):
        places.close(session)
    return _toggle_archived(self, request)


async def _refuse_to_delete(self: WSDeleteSessions, _codes: Any) -> None:
    await self.send_json({"error": "Delete on the Sessions page, which asks and backs up first."})
