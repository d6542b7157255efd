"""The columns of participants.csv that every experiment has."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from loanlab.analysis.exclusions import Reached
from loanlab.analysis.exports import CODE, CONFIG, DECLARED, cells, declared
from loanlab.core import columns
from loanlab.core.columns import Column, by_name
from loanlab.loan.columns import APPLICANT

# Short names for the export's columns about the person and their session.
_RENAMED = {
    "label": "participant.label",
    "mturk_worker_id": "participant.mturk_worker_id",
    "time_started_utc": "participant.time_started_utc",
    "bonus": "participant.payoff",
    "last_page": "participant._current_page_name",
    "session_code": "session.code",
    "session_config": "session.config.name",
    "platform": "session.config.platform",
}
_OTREE_BOOKKEEPING = re.compile(
    r"session\..*|.*\.(id_in_group|role|payoff|id_in_subsession|round_number)|file|row"
)

PEOPLE = by_name(
    columns.OTREE_PARTICIPANT["code"],
    Column("included", bool, "In the main analysis."),
    Column("exclusion", str, "The first reason that applies to someone who is not included."),
    Column("left_at", str, "The app in which a dropout was last seen."),
    Column("finished", bool, "Reached the end of the study."),
    *(replace(found, name=name) for name, at in _RENAMED.items() if (found := declared(at))),
    replace(CONFIG["platform"], values=columns.one_of("link", "prolific", "mturk")),
    *(APPLICANT | columns.PARTICIPANT).values(),
    *columns.CONSENT.values(),
    *columns.DEBRIEF.values(),
)


def people_table(
    export: pd.DataFrame, screening: pd.DataFrame, apps: Iterable[str]
) -> pd.DataFrame:
    """A row for each row of the export, with the declared fields of these one-round apps.

    A field that two apps have, such as gender, comes from the first that stored it.
    """
    table: dict[str, Any] = {"code": export[CODE]}
    table |= {name: screening[name] for name in ("included", "exclusion", "left_at")}
    table["finished"] = screening["reached"] == Reached.FINISH
    table |= {name: cells(export, header) for name, header in _RENAMED.items()}
    table |= {
        name: cells(export, f"participant.{name}") for name in (APPLICANT | columns.PARTICIPANT)
    }
    for app in apps:
        for name in DECLARED[f"{app}.player"]:
            stored = cells(export, columns.player_column(app, name))
            table[name] = table[name].astype(object).fillna(stored) if name in table else stored
    return pd.DataFrame(table)


def own_fields(export: pd.DataFrame, taken: Collection[str]) -> pd.DataFrame:
    """The filled columns that a researcher added, by their field's name where that is free."""
    headers = [
        header
        for header in export.columns
        if not declared(header)
        and not _OTREE_BOOKKEEPING.fullmatch(header)
        and export[header].notna().any()
    ]
    names = [header.rpartition(".")[2] for header in headers]
    shortest = [
        name if names.count(name) == 1 and name not in taken else f"own.{header}"
        for header, name in zip(headers, names, strict=True)
    ]
    return export[headers].set_axis(shortest, axis=1)
