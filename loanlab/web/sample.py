"""How many of a session's people the analysis will use, against its `target`."""

import time
from collections.abc import Hashable, Iterable
from functools import lru_cache
from typing import Any

from otree.common import get_models_module
from otree.database import db
from otree.models import Participant, Session

from loanlab.core.columns import player_column
from loanlab.core.exclusions import SHARED, Exclusion, first_exclusion, headers_of
from loanlab.core.study import Ending, Study
from loanlab.experiments import experiments_in
from loanlab.web.withdrawal import withdrawn_ids

Row = dict[str, Any]
FINISHED = Participant.status == Ending.FINISHED.value
FRESH_SECONDS = 10


def usable(session: Session) -> int:
    """Only the free-text review, and repeats across sessions, can still lower it."""
    exclusions = exclusions_of(session)
    finishers = rows(session, headers_of(exclusions), FINISHED)
    return sum(first_exclusion(row, exclusions) is None for row in finishers)


def is_reached(session: Session) -> bool:
    """Each newcomer to a full session asks this while others wait, so it seldom counts afresh."""
    target = Study.from_config(session.config).target
    finished = session.pp_set.filter(FINISHED).count()
    if finished < target:
        return False
    state = (finished, len(withdrawn_ids(session_id=session.id)), time.monotonic() // FRESH_SECONDS)
    return _usable_in(session.code, state) >= target


@lru_cache(maxsize=16)
def _usable_in(session_code: str, _state: Hashable) -> int:
    return usable(Session.objects_get(code=session_code))


def places_to_top_up(session: Session, unfilled: int) -> int:
    """What the target lacks, even if each of the platform's `unfilled` places gives someone usable.

    It allows for no further exclusions, so nobody is paid beyond the target.
    """
    return max(0, Study.from_config(session.config).target - usable(session) - unfilled)


def exclusions_of(session: Session) -> tuple[Exclusion, ...]:
    return next((found.exclusions for found in experiments_in(session.config)), SHARED)


def rows(session: Session, headers: Iterable[str], which: Any) -> list[Row]:
    """Those cells of the wide export, and every participant variable, without building the rest."""
    of_all: Row = {"session.is_demo": session.is_demo}
    columns: dict[str, Any] = {}
    fields, apps = set(), session.config["app_sequence"]
    for header in headers:
        match header.split("."):
            case ["participant", name] if name in Participant.__table__.c:
                columns[header] = Participant.__table__.c[name]
            case ["session", "config", key]:
                of_all[header] = session.config.get(key)
            case [app, _, "player", name] if app in apps:
                fields.add((app, name))
            case [app, number, "subsession", "round_number"] if app in apps:
                of_all[header] = int(number)  # it marks that the session has the app
    query = session.pp_set.filter(which).with_entities(
        Participant.id, Participant._vars, *columns.values()
    )
    found = {
        id_: {f"participant.{name}": value for name, value in stored.items()}
        | dict(zip(columns, values, strict=True))
        | of_all
        for id_, stored, *values in query
    }
    for app, name in fields:
        player = get_models_module(app).Player
        column = getattr(player, name)
        query = db.query(player.participant_id, player.round_number, column)
        for id_, number, value in query.filter(player.session_id == session.id, column.isnot(None)):
            if id_ in found:
                found[id_][player_column(app, name, number)] = value
    return list(found.values())
