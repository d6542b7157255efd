"""Add the indexes without which each page costs more as the database grows."""

from typing import Any

from otree.models import BaseGroup, BasePlayer, BaseSubsession, Participant
from sqlalchemy import Index, event
from sqlalchemy.orm import Mapper, mapper

INDEXES: dict[type, list[str]] = {
    BasePlayer: ["participant_id round_number", "session_id", "subsession_id", "group_id"],
    BaseGroup: ["session_id", "subsession_id"],
    BaseSubsession: ["session_id"],
    Participant: ["session_id label", "session_id visited id"],
}


def install() -> None:
    event.listen(mapper, "mapper_configured", _add_indexes)


def _add_indexes(_mapper: Mapper, model: Any) -> None:
    table = model.__table__
    for base, indexes in INDEXES.items():
        if issubclass(model, base):
            for number, names in enumerate(indexes):
                Index(f"ix_{table.name}_{number}", *(table.c[name] for name in names.split()))
