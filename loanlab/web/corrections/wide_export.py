"""Make oTree's wide export, cell for cell, one participant at a time.

oTree loads every player of every session as a dict, and holds several copies of the whole table.
"""

from collections.abc import Iterator
from itertools import chain, groupby
from operator import itemgetter
from typing import Any, NamedTuple

from otree import export, settings
from otree.common import get_models_module
from otree.database import db
from otree.models import Participant, Session
from sqlalchemy import Boolean, Float, Integer, cast, func, select

from loanlab.core.columns import player_column
from loanlab.core.design import SCALES_APP, Design
from loanlab.core.study import Study
from loanlab.experiments import experiments_in
from loanlab.web.bonuses import BonusBook
from loanlab.web.cells import SCALE_ANSWERS, session_design
from loanlab.web.corrections.downloads import csv_cell
from loanlab.web.corrections.patching import replace
from loanlab.web.ending import shown_code
from loanlab.web.withdrawal import answer_fields, kept_vars, withdrawn_ids

STORED_AS = {("player", "role"): "_role", ("player", "payoff"): "_payoff"}

Rows = Iterator[list[Any]]
"""A header, and then a row for each participant in the order of their ids."""


class Chosen(NamedTuple):
    sessions: list[Session]
    people: Any
    """A condition on the participants, who are all in those sessions."""


def install() -> None:
    replace(export, "get_rows_for_wide_csv", wide_rows)


def wide_rows(session_code: str | None) -> Rows:
    if session_code:
        sessions = [db.get_or_404(Session, code=session_code)]
    else:
        sessions = db.query(Session).order_by(Session.id).all()
    if not sessions:
        yield []
        return
    yield from rows_of(Chosen(sessions, Participant.session_id.in_([at.id for at in sessions])))


def rows_of(chosen: Chosen) -> Rows:
    apps = [_app_columns(app, chosen) for app in export._get_best_app_order(chosen.sessions)]
    for parts in zip(_participant_columns(chosen), *apps, _scale_columns(chosen), strict=True):
        yield list(chain.from_iterable(parts))


def _participant_columns(chosen: Chosen) -> Rows:
    fields = export.get_fields_for_csv(Participant)
    factors = [f.stored_as for design in _designs(chosen.sessions) for f in design.factors]
    own_fields = list(dict.fromkeys([*settings.PARTICIPANT_FIELDS, *factors]))
    session_header, session_cells = _session_columns(chosen.sessions)
    yield [f"participant.{name}" for name in (*fields, *own_fields)] + session_header

    table = Participant.__table__
    rows = _stream(select([table.c[name] for name in ("session_id", *fields)]), chosen)
    for (session_id, *values), variables in zip(rows, _variables(chosen), strict=True):
        yield [
            *map(csv_cell, [*values, *map(variables.get, own_fields)]),
            *session_cells[session_id],
        ]


def _session_columns(sessions: list[Session]) -> tuple[list[str], dict[int, list[Any]]]:
    """A header, and the cells of each session by its id."""
    fields, own_fields = export.get_fields_for_csv(Session), settings.SESSION_FIELDS
    editable = (export.SessionConfig(session.config).editable_fields() for session in sessions)
    keys = dict.fromkeys(chain(["name"], *editable))
    names = [*fields, *(f"config.{key}" for key in keys), *own_fields]
    return [f"session.{name}" for name in names], {
        session.id: [
            *(csv_cell(getattr(session, name)) for name in fields),
            *(csv_cell(session.config.get(key)) for key in keys),
            *(csv_cell(session._vars.get(name)) for name in own_fields),
        ]
        for session in sessions
    }


def _app_columns(app: str, chosen: Chosen) -> Rows:
    """The app's rounds, side by side."""
    module = get_models_module(app)
    models = {"player": module.Player, "group": module.Group, "subsession": module.Subsession}
    fields = [(kind, name) for kind in models for name in export.get_fields_for_csv(models[kind])]
    rounds = range(1, db.query(func.max(module.Subsession.round_number)).scalar() + 1)
    header = [f"{app}.{number}.{kind}.{name}" for number in rounds for kind, name in fields]
    yield header

    stored = [models[kind].__table__.c[STORED_AS.get((kind, name), name)] for kind, name in fields]
    columns = [cast(c, Integer) if isinstance(c.type, Boolean) else c for c in stored]
    texts = [
        at for at, column in enumerate(columns) if not isinstance(column.type, Integer | Float)
    ]
    player, group, subsession = (model.__table__ for model in models.values())
    tables = (
        Participant.__table__.outerjoin(player)
        .outerjoin(group, player.c.group_id == group.c.id)
        .outerjoin(subsession, player.c.subsession_id == subsession.c.id)
    )
    query = select([*columns, Participant.id], from_obj=tables, use_labels=True)
    withdrawn, asked = withdrawn_ids(), {("player", name) for name in answer_fields(module.Player)}
    answers = [at for at, field in enumerate(fields) if field in asked]
    for person, played in groupby(_stream(query, chosen, player.c.round_number), itemgetter(-1)):
        row = []
        for *values, _ in played:
            for at in answers if person in withdrawn else ():
                values[at] = None
            for at in texts:
                values[at] = csv_cell(values[at])
            row += values
        yield row + [None] * (len(header) - len(row))


def _scale_columns(chosen: Chosen) -> Rows:
    """The items of the declared scales, as if they were fields of the survey."""
    scales = [scale for design in _designs(chosen.sessions) for scale in design.scales]
    names = list(dict.fromkeys(item.name for scale in scales for item in scale.items))
    yield [player_column(SCALES_APP, name) for name in names]
    for variables in _variables(chosen):
        yield list(map(variables.get(SCALE_ANSWERS, {}).get, names))


def _variables(chosen: Chosen) -> Iterator[dict[str, Any]]:
    """Each participant's vars, as they would be today if they were stored under format 1."""
    withdrawn, sessions = withdrawn_ids(), chosen.sessions
    studies = {session.id: Study.from_config(session.config) for session in sessions}
    kept = {session.id: kept_vars(session.config) for session in sessions} if withdrawn else {}
    books = {session.id: BonusBook(session) for session in sessions}
    query = select([Participant.id, Participant.session_id, Participant.code, Participant._vars])
    for participant_id, session_id, code, stored in _stream(query, chosen):
        names = stored.keys() & kept[session_id] if participant_id in withdrawn else stored
        shown = {
            "completion_code": shown_code(stored, code, studies[session_id]),
            "bonus_status": books[session_id].mark_of(code, stored).status,
        }
        yield {name: stored[name] for name in names} | shown


def _designs(sessions: list[Session]) -> list[Design]:
    return [session_design(s.code) for s in sessions if experiments_in(s.config)]


def _stream(query: Any, chosen: Chosen, *then_by: Any) -> Iterator[Any]:
    query = query.where(chosen.people)
    query = query.order_by(Participant.id, *then_by).execution_options(stream_results=True)
    found = db._db.execute(query)
    while batch := found.fetchmany(500):
        yield from batch
