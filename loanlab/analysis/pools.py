"""Sessions are batches. Those that may be analyzed together make a pool: one study's people."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import pandas as pd

from loanlab.analysis.exclusions import Reached
from loanlab.analysis.exports import arrival_times, cells, is_true
from loanlab.analysis.headers import declared
from loanlab.core.columns import Column, by_name, player_column
from loanlab.core.design import Design
from loanlab.experiments import KEY_DEFAULTS
from loanlab.reporting.numbers import counted

PILOT = "session.config.pilot"
BATCHES = by_name(
    Column("batch", int, "The session, numbered from 1 in the order of first arrivals."),
    Column("pilot", bool, "A pilot, which is never pooled with the main run."),
    Column("first_day", str, "The day of the session's first arrival, in UTC.", private=True),
    Column("last_day", str, "The day of its last arrival.", private=True),
    Column("arrived", int, "The number of people who came."),
    Column("analyzed", int, "The number in the main analysis."),
)
_WORDINGS = {
    "participant.wording": "its pages",
    player_column("consent", "text_sha256"): "the consent text",
}
# Pooled sessions may differ in these, or in a researcher's own keys, and the report then says so.
_WORTH_A_CAUTION = ("platform", "participation_fee", "currency", "language", "country")


@dataclass(frozen=True)
class SessionPool:
    name: str
    design: Design
    members: "pd.Index[Any]"
    """Its rows of the export, and of the participants' table."""
    pilot: bool
    settings: dict[str, Any]
    """What its sessions have in common. A factor has its levels, as text."""
    cautions: list[str]
    """How its sessions, or what its people saw, differ."""
    is_registered: bool = False
    """`--plan` is about it, and its design has the plan's hypotheses."""
    untestable: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Those of the plan's hypotheses whose outcome, term or covariate its design lacks."""


def study_column(pools: Sequence[SessionPool]) -> "pd.Series[Any]":
    return pd.Series({row: pool.name for pool in pools for row in pool.members}, dtype=object)


def setting_of(rows: pd.DataFrame, key: str) -> "pd.Series[Any]":
    """A key of each row's session config. One that an older export lacks takes its default."""
    default = KEY_DEFAULTS.get(key, "")
    return cells(rows, f"session.config.{key}").astype(object).fillna(default)


def differences(rows: pd.DataFrame, keys: Collection[str] = ()) -> list[str]:
    """A sentence for each way in which pooled people were not treated alike."""
    cautions = []
    for header in rows.filter(like="session.config."):
        key = str(header).removeprefix("session.config.")
        if declared(str(header)) and key not in (*_WORTH_A_CAUTION, *keys):
            continue
        sizes = setting_of(rows, key).map(str).replace("", "not set").value_counts().sort_index()
        if len(sizes) > 1:
            values = ", ".join(f"{value} ({counted(size)})" for value, size in sizes.items())
            cautions.append(f"The pooled sessions differ in {key}: {values}.")
    # Another language is another wording, which has just been said.
    places = rows.groupby([setting_of(rows, key) for key in ("language", "country", "currency")])
    for (header, what), (_, same) in product(_WORDINGS.items(), places):
        # Someone who was under way during an edit has both hashes.
        seen = cells(same, header).dropna().astype(str).str.split("+").explode()
        sizes = seen[seen != "unrecorded"].value_counts()
        if len(sizes) > 1:
            cautions.append(
                f"This study holds {len(sizes)} wordings of {what}, seen by "
                f"{' and '.join(f'{size:,}' for size in sizes)} people. "
                f"The column {header.rpartition('.')[2]} of participants.csv says who saw which."
            )
    return cautions


def batches_table(
    export: pd.DataFrame, screening: pd.DataFrame, pools: Sequence[SessionPool]
) -> pd.DataFrame:
    """A row for each session that someone came to, with its days and counts."""
    people = screening.assign(
        study=study_column(pools),
        config=export["session.config.name"],
        pilot=is_true(export, PILOT),
        time=arrival_times(export),
        finished=screening["reached"] == Reached.FINISH,
    )
    table = people.groupby("batch").agg(
        study=("study", lambda names: ", ".join(sorted(set(names.dropna())))),
        session_config=("config", "first"),
        pilot=("pilot", "first"),
        first_day=("time", "min"),
        last_day=("time", "max"),
        arrived=("reached", "size"),
        finished=("finished", "sum"),
        analyzed=("included", "sum"),
    )
    for name in ("first_day", "last_day"):
        table[name] = table[name].dt.strftime("%Y-%m-%d").fillna("")
    return table.reset_index()
