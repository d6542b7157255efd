"""Do not note each read of a field: only oTree's debug page uses the notes."""

from typing import Any

from otree import settings
from otree.database import SPGModel

from loanlab.web.corrections.patching import replace

_read_field: Any = SPGModel.__getattribute__


def install() -> None:
    if not settings.DEBUG:
        replace(SPGModel, "__getattribute__", _read_untracked)


def _read_untracked(self: SPGModel, name: str) -> Any:
    """An empty field still goes to oTree's own check."""
    value = object.__getattribute__(self, name)
    return _read_field(self, name) if value is None else value
