"""Compile each look-up once, and read no row twice in a request."""

from typing import Any

from otree.database import AnyModel, db
from otree.models import BasePlayer, Participant
from sqlalchemy import bindparam
from sqlalchemy.ext import baked

from loanlab.web.corrections.patching import replace

UNCHANGING = {"id", "code", "participant_id", "round_number"}

_bakery = baked.bakery(size=1000)
_in_round: Any = BasePlayer.in_round


def install() -> None:
    replace(AnyModel, "objects_get", classmethod(_get))
    replace(BasePlayer, "in_round", _get_in_round)


def _get(model: Any, *conditions: Any, **values: Any) -> Any:
    keys = dict(values)
    if isinstance(keys.get("participant"), Participant):
        keys["participant_id"] = keys.pop("participant").id
    found = _find(model, keys) if not conditions and keys.keys() <= UNCHANGING else None
    return found or model.objects_filter(*conditions, **values).one()


def _find(model: Any, keys: dict[str, Any]) -> Any:
    """By keys that never change: so nothing need be written first, nor read twice in a request."""
    session, names = db._db, tuple(keys)
    seen = session.info.get("seen", {})
    row = (model, *keys.items())
    if row not in seen:
        query = _bakery(lambda session: session.query(model).autoflush(False), model)
        if names == ("id",):
            found = query(session).get(keys["id"])
        else:
            query.add_criteria(lambda q: q.filter_by(**{n: bindparam(n) for n in names}), names)
            found = query(session).params(keys).one_or_none()
        seen[row] = found
    return seen[row]


def _get_in_round(self: BasePlayer, round_number: int) -> Any:
    keys = {"round_number": round_number, "participant_id": self.participant_id}
    return _find(type(self), keys) or _in_round(self, round_number)
