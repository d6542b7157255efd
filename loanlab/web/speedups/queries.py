"""Compile each look-up once, and read no row twice in a request."""

from functools import cache
from typing import Any

from otree.database import AnyModel, SSPPGModel, db
from otree.models import BasePlayer, Participant
from sqlalchemy import and_, bindparam, select
from sqlalchemy.orm.attributes import instance_state
from sqlalchemy.orm.strategies import LazyLoader

from loanlab.web.corrections.patching import replace
from loanlab.web.speedups._sql import execute, fields_of

UNCHANGING = {"id", "code", "participant_id", "round_number"}

_in_round: Any = BasePlayer.in_round
_load_related: Any = LazyLoader._emit_lazyload


def install() -> None:
    replace(AnyModel, "objects_get", classmethod(_get))
    replace(BasePlayer, "in_round", _get_in_round)
    replace(LazyLoader, "_emit_lazyload", _get_related)


def _get(model: Any, *conditions: Any, **values: Any) -> Any:
    keys = dict(values)
    if isinstance(keys.get("participant"), Participant):
        keys["participant_id"] = keys.pop("participant").id
    # An ExtraModel may have such fields too, but its rows come, change and go.
    is_plain = issubclass(model, SSPPGModel) and not conditions and keys.keys() <= UNCHANGING
    found = _find(db._db, model, keys) if is_plain and keys else None
    return found or model.objects_filter(*conditions, **values).one()


def _get_in_round(self: BasePlayer, round_number: int) -> Any:
    keys = {"round_number": round_number, "participant_id": self.participant_id}
    return _find(db._db, type(self), keys) or _in_round(self, round_number)


def _get_related(loader: LazyLoader, session: Any, state: Any, ids: Any, passive: Any) -> Any:
    """As in `player.session`."""
    model = loader.mapper.class_
    found = _find(session, model, {"id": ids[0]}) if loader.use_get and ids else None
    return found or _load_related(loader, session, state, ids, passive)


def _find(session: Any, model: Any, keys: dict[str, Any]) -> Any:
    """By keys that never change: so nothing need be written first, nor read twice in a request."""
    seen = session.info.get("seen", {})
    wanted = (model, *keys.items())
    # SQLite gives a deleted row's ID to the next, as when `set_group_matrix` replaces groups.
    if seen.get(wanted) is None or not instance_state(seen[wanted]).persistent:
        held = _held(session, model, keys["id"]) if keys.keys() == {"id"} else None
        seen[wanted] = held or _read(session, model, keys)
    return seen[wanted]


def _held(session: Any, model: Any, row_id: int) -> Any:
    return session.identity_map.get((model, (row_id,), None))


def _read(session: Any, model: Any, keys: dict[str, Any]) -> Any:
    """What a Query does for a plain model, without working out anew how to fill each field."""
    rows = execute(session, _select(model, *keys), keys).fetchall()
    if len(rows) != 1:
        return None  # oTree's own look-up will say what is wrong
    values = dict(zip(fields_of(model), rows[0], strict=True))
    if held := _held(session, model, values["id"]):
        return held
    found = model._sa_class_manager.new_instance()
    state = instance_state(found)
    state.dict.update(values)
    state.key, state.session_id = (model, (values["id"],), None), session.hash_key
    session.identity_map.add(state)
    state.manager.dispatch.load(state, None)  # oTree then guards the fields and watches `vars`
    return found


@cache
def _select(model: Any, *names: str) -> Any:
    fields = fields_of(model)
    return select(fields.values()).where(and_(*(fields[name] == bindparam(name) for name in names)))
