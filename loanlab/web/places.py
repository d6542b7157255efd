"""A session's places: who holds one, adding more, and closing them to newcomers."""

import secrets
from hashlib import sha256
from string import ascii_lowercase
from typing import Any

from otree.common import get_builtin_constant, get_constants, get_models_module
from otree.constants import get_roles
from otree.database import db
from otree.models import Participant, Session

from loanlab.core.config import Config
from loanlab.core.errors import ConfigError
from loanlab.core.study import Study
from loanlab.server import journal
from loanlab.web import sample, storage, studies

LINK_LENGTH, CODE_LENGTH = 8, 12  # of the code that a place is made with, and of a newcomer's
MAX_PLACES = 20_000
MOST_GROWTH = 3  # times the planned size, which is enough if two in three drop out
SPARE_PLACES = 20  # on top of that, since a small session can be unlucky
SETS_UP_NO_PLAYER = {"shortlisting"}  # its `creating_session` only stores the tasks


def place_by_label(session: Session, label: str) -> Participant | None:
    # Compared here because SQLite knows the case of ASCII letters only.
    labelled = session.pp_set.filter(Participant.label.isnot(None)).order_by(Participant.id)
    wanted = label.casefold()
    for place, found in labelled.with_entities(Participant.id, Participant.label):
        if found.casefold() == wanted:
            return Participant.objects_get(id=place)
    return None


def places_of_same_person(participant: Participant) -> list[Participant]:
    """In every session. Without a label, nothing links one place to another."""
    if not participant.label:
        return [participant]
    sessions = Session.objects_filter().order_by(Session.id)
    return [found for at in sessions if (found := place_by_label(at, participant.label))]


def place_by_code(session: Session, code: str) -> Participant | None:
    return session.pp_set.filter_by(code=code, visited=True).first()  # type: ignore[no-any-return]


def free_place(session: Session) -> Participant | None:
    return session.pp_set.filter_by(visited=False).order_by(Participant.id).first()  # type: ignore[no-any-return]


def free_or_new_place(session: Session) -> Participant:
    """For someone for whom the session `has_room`."""
    while (place := free_place(session)) is None:
        plan_for(session, planned(session))  # or the bound would grow with the session
        extend(session, session.num_participants + 1)
    return place


def code_for(session: Session, secret: str = "") -> str:
    """A newcomer's participant code: the same for the same secret, and random without one.

    The code that a place was made with will not do. After a backup is restored, the place is free
    again, and its next holder would be taken for the first. Letters alone survive a spreadsheet.
    """
    digest = sha256(f"{session.code} {secret or secrets.token_hex()}".encode()).digest()
    return "".join(ascii_lowercase[byte % 26] for byte in digest[:CODE_LENGTH])


def use_link(place: Participant) -> None:
    """A single-use link's place keeps its code, unless someone had it before a restore."""
    link = journal.fingerprint(place.code)
    if not journal.note(storage.data_folder(), journal.Event.LINK_USED, [link]):
        place.code += code_for(place.session)[:LINK_LENGTH]


def place_by_link(code: str) -> Participant | None:
    place = Participant.objects_first(code=code)
    if not place and len(code) == LINK_LENGTH and code.isalnum():
        place = Participant.objects_filter(Participant.code.like(code + "_" * LINK_LENGTH)).first()
    return place


def is_closed(session: Session) -> bool:
    """A closed session takes no newcomers. Those under way can finish."""
    return bool(session.archived or session._vars.get("closed"))


def close(session: Session) -> None:
    session.vars["closed"] = True


def reopen(session: Session) -> None:
    session.vars["closed"] = session.archived = False


def has_room(session: Session) -> bool:
    """A dropout keeps their place, so a session that still wants people grows to take them."""
    if free_place(session):
        return True
    return session.num_participants < most_places(session) and (
        is_published(session) or not sample.is_reached(session)
    )


def is_published(session: Session) -> bool:
    """Then the platform counts the places, and offers those of dropouts to others."""
    return bool(studies.own_study(session) or session.mturk_HITId)


def most_places(session: Session) -> int:
    """How far the session can grow by itself. Anyone who has the link can take a place."""
    target = Study.from_config(session.config).target
    if not ((target or is_published(session)) and can_grow(session.config)):
        return int(session.num_participants)
    most = min(MOST_GROWTH * max(target, planned(session)) + SPARE_PLACES, MAX_PLACES)
    return max(most, session.num_participants)


def planned(session: Session) -> int:
    """The number of people that the researcher asked for, here or on the platform."""
    asked = session.mturk_num_workers() if session.is_mturk else session.num_participants
    return int(session._vars.get("planned_places", asked))


def plan_for(session: Session, people: int) -> None:
    session.vars["planned_places"] = people


def check_size(size: Any) -> None:
    if not (type(size) is int and 1 <= size <= MAX_PLACES):
        raise ConfigError(f"the number of participants should be from 1 to {MAX_PLACES:,}")


def are_alike(config: Config) -> bool:
    """Whether one place is like any other: no app has groups or roles."""
    return not any(
        get_builtin_constant(app, "players_per_group") or get_roles(get_constants(app))
        for app in config["app_sequence"]
    )


def can_grow(config: Config) -> bool:
    """An app's `creating_session` has run already, so it would never see a new place."""
    return are_alike(config) and not any(
        hasattr(get_models_module(app).Subsession.get_user_defined_target(), "creating_session")
        for app in set(config["app_sequence"]) - SETS_UP_NO_PLAYER
    )


def grow(session: Session, size: int) -> None:
    """To a total, and not by a number, so that a second click adds nothing."""
    check_size(size)
    if size < session.num_participants:
        raise ConfigError(f"it has {session.num_participants} places. To take fewer, close it")
    if not can_grow(session.config):
        raise ConfigError("an app with groups, roles or creating_session cannot take more places")
    if size > session.num_participants:
        extend(session, size)
        plan_for(session, size)


def extend(session: Session, size: int) -> None:
    """Add empty places, in the first one's groups, until there are `size`."""
    before, session.num_participants = session.num_participants, size
    if size == before:
        return
    first = session.pp_set.filter_by(id_in_session=1).one()
    shared = {
        "session_id": session.id,
        "_session_code": session.code,
        "_max_page_index": first._max_page_index,
    }
    rows = [shared | {"id_in_session": number} for number in range(before + 1, size + 1)]
    db._db.execute(Participant.__table__.insert(), rows)
    added = session.pp_set.filter(Participant.id_in_session > before).order_by(Participant.id)
    ids = added.with_entities(Participant.id, Participant.id_in_session).all()
    for app in session.config["app_sequence"]:
        player_class = get_models_module(app).Player
        for model in player_class.values_dicts(participant_id=first.id, order_by="id"):
            links = ("session_id", "subsession_id", "group_id", "round_number")
            shared = {name: model[name] for name in links}
            rows = [shared | {"participant_id": id_, "id_in_group": number} for id_, number in ids]
            db._db.execute(player_class.__table__.insert(), rows)
