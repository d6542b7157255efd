"""Keep withdrawn answers out of the Data tab, oTree's narrow exports and REST.

Withdrawing deletes them, but those withdrawn under format 1 are still in the database.
"""

import io
from functools import partialmethod
from typing import Any, TextIO

from otree import export
from otree.channels import consumers
from otree.database import AnyModel, VarsDict, db
from otree.models import BasePlayer, Participant
from sqlalchemy.orm.attributes import set_committed_value

from loanlab.web.corrections.patching import replace
from loanlab.web.withdrawal import answer_fields, kept_vars, withdrawn_ids

_values: Any = AnyModel.values_dicts.__func__  # type: ignore[attr-defined]
_custom_export: Any = export.custom_export_app
_page_times: Any = export.export_page_times


def install() -> None:
    from otree.views import rest  # not before `sessions` has replaced what it imports

    replace(BasePlayer, "values_dicts", classmethod(_values_without_answers))
    replace(export, "export_page_times", _page_times_of_the_others)
    for module in (export, consumers):
        replace(module, "custom_export_app", _custom_export_without_answers)
    session_info = partialmethod(_session_info_without_answers, rest.RESTGetSessionInfo.post)
    replace(rest.RESTGetSessionInfo, "post", session_info)
    replace(rest.RESTGetSessionInfoLegacy, "get", session_info)


def _values_without_answers(player_class: Any, *conditions: Any, **options: Any) -> Any:
    withdrawn, blank = withdrawn_ids(), dict.fromkeys(answer_fields(player_class))
    rows = _values(player_class, *conditions, **options)
    return [row | blank if row["participant_id"] in withdrawn else row for row in rows]


def _page_times_of_the_others(file: TextIO) -> None:
    codes = {participant.code for participant in _withdrawn()}
    _page_times(everyone := io.StringIO())
    lines = everyone.getvalue().splitlines(keepends=True)
    file.writelines(line for line in lines if codes.isdisjoint(line.split(",")))


def _custom_export_without_answers(*arguments: Any, **options: Any) -> None:
    """An app's `custom_export` is handed the rows that are emptied here, in memory only."""
    participants = _withdrawn()
    players = [player for participant in participants for player in participant.get_players()]
    _hide_vars(participants)
    for player in players:
        for name in answer_fields(type(player)):
            set_committed_value(player, name, None)
    _custom_export(*arguments, **options)


def _session_info_without_answers(view: Any, session_info: Any, /, **asked: Any) -> Any:
    participants = _withdrawn()  # held here, or oTree would load them afresh
    _hide_vars(participants)
    db._db.autoflush = False  # merely reading `vars` makes oTree store them
    response = session_info(view, **asked)
    db.rollback()
    return response


def _hide_vars(participants: list[Participant]) -> None:
    for participant in participants:
        kept = kept_vars(participant.session.config) & participant._vars.keys()
        set_committed_value(participant, "_vars", VarsDict({k: participant._vars[k] for k in kept}))


def _withdrawn() -> list[Participant]:
    return list(Participant.objects_filter(Participant.id.in_(withdrawn_ids())))
