"""The columns of participants.csv that every experiment has, and those that a design adds."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from loanlab.analysis.exclusions import Reached
from loanlab.analysis.exports import CODE, cells, designs, has_finished, row_error
from loanlab.analysis.headers import CONFIG, declared, participant_fields, player_headers
from loanlab.analysis.pools import BATCHES, SessionPool, setting_of, study_column
from loanlab.core import columns, signs
from loanlab.core.columns import Column, Columns, by_name, merged, player_column
from loanlab.core.design import SCALES_APP, Design
from loanlab.core.experiment import Experiment
from loanlab.core.questionnaire import Scale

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
# Pooled sessions may differ in these. `bonus` is in `currency`.
_PLACE = ("currency", "language", "country")
_PEOPLE = by_name(
    columns.OTREE_PARTICIPANT["code"],
    Column("study", str, "People with the same rules or tasks, who are analyzed together."),
    Column("round", int, "The round, from 1."),
    Column("included", bool, "In the main analysis."),
    Column("exclusion", str, "The first reason that applies to someone who is not included."),
    Column("left_at", str, "The app in which a dropout was last seen."),
    Column("finished", bool, "Reached the end of the study."),
    Column("flagged", bool, "Shows any sign of being a program. No sign excludes anyone."),
    *(Column(f"flag_{name}", bool, f"{label}.") for name, label in signs.SIGNS.items()),
    *(replace(found, name=name) for name, at in _RENAMED.items() if (found := declared(at))),
    replace(CONFIG["platform"], values=columns.one_of("link", "prolific", "mturk")),
    *(CONFIG[key] for key in _PLACE),
    *BATCHES.values(),
)


def people_table(
    export: pd.DataFrame,
    screening: pd.DataFrame,
    pools: Sequence[SessionPool],
    experiment: Experiment,
) -> pd.DataFrame:
    """A row for each row of the export: its one-round fields, factors, scale scores and signs.

    A field that two apps have, such as gender, comes from the first that stored it.
    """
    table: dict[str, Any] = {"code": export[CODE], "study": study_column(pools)}
    table |= {name: screening[name] for name in ("included", "exclusion", "left_at")}
    table["finished"] = screening["reached"] == Reached.FINISH
    table |= {name: cells(export, header) for name, header in _RENAMED.items()}
    table |= {key: setting_of(export, key) for key in _PLACE}
    table |= {name: cells(export, f"participant.{name}") for name in participant_fields(experiment)}
    for header, column in player_headers(experiment).items():
        if not header.startswith(f"{experiment.app}."):
            name, stored = column.name, cells(export, header)
            table[name] = table[name].astype(object).fillna(stored) if name in table else stored
    by_design = [
        _by_design(rows, design, screening["withheld"])
        for design, rows in designs(export, experiment)
    ]
    batch = screening["batch"].mask(screening["withheld"])
    return pd.concat([pd.DataFrame(table, export.index), pd.concat(by_design), batch], axis=1)


def people_glossary(all_designs: Sequence[Design]) -> Columns:
    """What the columns of `people_table` mean, and the fields of the rounds."""
    experiment = all_designs[0].experiment
    own = (
        by_name(*design.columns.values(), *map(_score_column, _scales_of(design)))
        for design in all_designs
    )
    fields = by_name(*player_headers(experiment).values())
    return _PEOPLE | participant_fields(experiment) | fields | merged(*own)


def _scales_of(design: Design) -> tuple[Scale, ...]:
    """Those that a person answers once."""
    built_in = design.experiment.scales if SCALES_APP in design.experiment.players else ()
    return (*built_in, *design.scales)


def _by_design(rows: pd.DataFrame, design: Design, withheld: "pd.Series[bool]") -> pd.DataFrame:
    table = {column.name: cells(rows, header) for header, column in design.columns.items()}
    for scale in _scales_of(design):
        answers = {item.name: _ratings(rows, item.name) for item in scale.items}
        table[scale.name] = scale.score(answers)
    flags = _flags(rows[~withheld[rows.index]], design)
    return pd.concat([pd.DataFrame(table, rows.index), flags], axis=1)


def _ratings(rows: pd.DataFrame, item: str) -> "pd.Series[int]":
    header = player_column(SCALES_APP, item)
    answers = cells(rows, header).astype("Int64")
    # A preview has no consent, and need not have the survey either.
    asked = has_finished(rows) & cells(rows, player_column("consent", "consented")).notna()
    if (lacking := asked & answers.isna()).any():
        raise row_error(rows[lacking].iloc[0], f"{header} is empty, but this person finished")
    return answers


def _flags(rows: pd.DataFrame, design: Design) -> pd.DataFrame:
    ratings = signs.rating_headers(player_headers(design.experiment) | design.columns)
    people = rows.filter([*signs.HEADERS, *ratings]).to_dict("records")
    shown = [signs.signs_of(person, ratings) for person in people]  # type: ignore[arg-type]
    flags = {f"flag_{name}": [name in own for own in shown] for name in signs.SIGNS}
    return pd.DataFrame({"flagged": list(map(bool, shown)), **flags}, rows.index, dtype="boolean")


def _score_column(scale: Scale) -> Column:
    terms = (f"{1 + len(i.labels)} − {i.name}" if i.negative else i.name for i in scale.items)
    source = f" Items {scale.source}." if scale.source else ""
    return Column(scale.name, int, f"{scale.title}: the sum of {', '.join(terms)}.{source}")
