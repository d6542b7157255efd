"""Withdraw a person's data: delete their answers, and keep only their ID, arm, ending and pay."""

from typing import Any

from otree import settings
from otree.common import get_models_module
from otree.database import db
from otree.models import BasePlayer, Participant
from otree.models_concrete import PageTimeBatch

from loanlab.core.config import Config
from loanlab.experiments import design_of, experiments_in
from loanlab.loan.lenders import MARKET_COLUMNS
from loanlab.server import journal
from loanlab.web import storage
from loanlab.web.ending import LAST_APP, ending_of

MARK = "withdrawn"  # a field of the last app
ID_AND_ENDING = {
    "prolific_study_id", "prolific_session_id", "submission_status", "ending", "completion_code"
}  # fmt: skip
PAY = {"bonus_mark"}
ARM = {"applicant_group", "treatment", "improvement_scheme", "favored_gender"}  # even if pinned


def withdraw(participant: Participant) -> None:
    """Empty every app's fields, and set the mark. The backups follow. A second call is harmless."""
    for player in participant.get_players():
        for name in answer_fields(type(player)):
            setattr(player, name, None)
        _delete_rows_linked_to(player)
    _delete_rows_linked_to(participant)
    for name in participant._vars.keys() - kept_vars(participant.session.config):
        del participant.vars[name]
    page_times = PageTimeBatch.objects_filter(PageTimeBatch.text.contains(f",{participant.code},"))
    page_times.delete(synchronize_session=False)
    setattr(participant.get_player(LAST_APP, 1), MARK, True)
    who = journal.fingerprint(participant.code, participant.time_started_utc)
    journal.note(storage.data_folder(), journal.Event.WITHDRAWN, [who])
    storage.delete_withdrawn_from_backups()


def withdraw_on_request(participant: Participant) -> None:
    """For someone who asks by message. They can answer nothing more, but still see their pay."""
    withdraw(participant)
    last_page = participant._max_page_index
    participant._index_in_pages = last_page if ending_of(participant) else last_page + 1


def has_withdrawn(participant: Participant) -> bool:
    return bool(withdrawn_ids(participant_id=participant.id))


def withdrawn_ids(**where: Any) -> set[int]:
    """The participants who have withdrawn. Those who did so under format 1 still have answers."""
    if LAST_APP not in settings.OTREE_APPS:
        return set()
    player = get_models_module(LAST_APP).Player
    marked = player.objects_filter(**{MARK: True}, **where)
    return {participant_id for (participant_id,) in marked.with_entities(player.participant_id)}


def answer_fields(player_class: Any) -> list[str]:
    """The fields that an app declares, as against oTree's own and the mark."""
    is_last_app = player_class.get_folder_name() == LAST_APP
    return [
        column.name
        for column in player_class.__table__.columns
        if not (column.foreign_keys or hasattr(BasePlayer, column.name))
        and not (is_last_app and column.name == MARK)
    ]


def kept_vars(config: Config) -> set[str]:
    factors = design_of(config).factors if experiments_in(config) else ()
    kept = ID_AND_ENDING | PAY | ARM | {*MARKET_COLUMNS} | {factor.stored_as for factor in factors}
    # There the group is the person's answer about their gender.
    return kept - {"applicant_group"} if config.get("grouping") == "gender" else kept


def _delete_rows_linked_to(owner: Any) -> None:
    """An app can also keep answers in tables of its own, as oTree's `ExtraModel`."""
    own_tables = (t for t in owner.metadata.tables.values() if "id_in_group" not in t.columns)
    for table in own_tables:
        for link in table.foreign_keys:
            if link.references(owner.__table__):
                db._db.execute(table.delete(link.parent == owner.id))
