"""Write changed fields and page times at once. SQLAlchemy would first plan an order for them.

Whatever needs an order, such as a new row or a changed link between rows, is left to it.
"""

from functools import cache
from typing import Any

from otree.database import DBSession
from otree.models_concrete import PageTimeBatch
from sqlalchemy import bindparam, event
from sqlalchemy.orm.base import NO_VALUE

from loanlab.web.speedups._sql import execute, fields_of

_ADD_PAGE_TIME = PageTimeBatch.__table__.insert(inline=True)


def install() -> None:
    event.listen(DBSession, "before_flush", _write_plain_changes)


def _write_plain_changes(session: Any, *_: Any) -> None:
    for row in session.new:
        if isinstance(row, PageTimeBatch):
            execute(session, _ADD_PAGE_TIME, {"text": row.text})
            session.expunge(row)
    for state in list(session._dirty_states):
        if state.committed_state.keys() <= _plain_fields(state.class_) and _write(session, state):
            state._commit_all(state.dict, session.identity_map)


def _write(session: Any, state: Any) -> bool:
    """False if the row is gone, which SQLAlchemy then reports."""
    now = state.dict
    changed = {
        name: now.get(name)
        for name, before in state.committed_state.items()
        if before is NO_VALUE or before != now.get(name)
    }
    which = {"_which_row": state.identity[0]}
    return not changed or bool(execute(session, _update(state.class_), changed | which).rowcount)


@cache
def _plain_fields(model: Any) -> set[str]:
    fields = fields_of(model).items()
    return {
        name
        for name, column in fields
        if name == column.key and not (column.primary_key or column.foreign_keys)
    }


@cache
def _update(model: Any) -> Any:
    return model.__table__.update().where(model.__table__.c.id == bindparam("_which_row"))
