"""Build a participant's row of the Monitor only while someone watches it."""

from typing import Any

from otree.channels.utils import channel_layer, session_monitor_group_name
from otree.models import Participant

from loanlab.web.corrections.patching import replace

_update_monitor: Any = Participant._update_monitor_table


def install() -> None:
    replace(Participant, "_update_monitor_table", _update_if_watched)


def _update_if_watched(self: Participant) -> None:
    if channel_layer._subs.get(session_monitor_group_name(self._session_code)):
        _update_monitor(self)
