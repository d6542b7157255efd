"""The wide export's headers: what each one holds, and which ones a file must have."""

import re
from collections.abc import Collection, Iterator

from loanlab.core import columns, signs
from loanlab.core.columns import Column, Columns, player_column
from loanlab.core.config import Keys
from loanlab.core.experiment import Experiment
from loanlab.core.study import Study
from loanlab.experiments import EXPERIMENTS
from loanlab.files.sheets import Sheet, header_key
from loanlab.files.wide import texts


def participant_fields(*experiments: Experiment) -> Columns:
    """loanlab's own, without oTree's."""
    own = (column for experiment in experiments for column in experiment.participant.values())
    return columns.by_name(*own) | columns.PARTICIPANT | signs.COLUMNS


def player_headers(experiment: Experiment) -> Columns:
    """The experiment's player fields in every round, by header."""
    return {
        player_column(app, name, number): column
        for app, fields in experiment.players.items()
        for number in range(1, (experiment.rounds if app == experiment.app else 1) + 1)
        for name, column in fields.items()
    }


_SECTIONS: list[type[Keys]] = [
    Study,
    *(at for found in EXPERIMENTS for at in (found.declarations, *found.sections)),
]
CONFIG = columns.by_name(
    Column("name", str, "The session config."),
    *(
        Column(key, type(default), section.model_fields[key].description or "")
        for section in _SECTIONS
        for key, default in section.defaults().items()
    ),
)
# The columns that every design has, by the start of their header, without the round number.
_DECLARED = {
    "participant": columns.OTREE_PARTICIPANT | participant_fields(*EXPERIMENTS),
    "session": columns.OTREE_SESSION,
    "session.config": CONFIG,
    **{f"{app}.player": at for found in EXPERIMENTS for app, at in found.players.items()},
}
FIELDS = frozenset(name for fields in _DECLARED.values() for name in fields)
_OTREE_FIELDS = ("round_number", "id_in_group", "id_in_subsession", "role", "payoff")
_ROUND = re.compile(r"\.\d+(?=\.(player|group|subsession)\.)")
_BY_KEY = {
    header_key(f"{start}.{name}"): column
    for start, fields in _DECLARED.items()
    for name, column in fields.items()
}


def declared(header: str) -> Column | None:
    """What loanlab declares about a column. None for a design's, a researcher's, or oTree's."""
    return _BY_KEY.get(_ROUND.sub("", header_key(header)))


def respelled(header: str, own: Collection[str] = ()) -> str:
    """The header as oTree spells it, whatever a spreadsheet did to its case.

    `own` has the names that a design declares.
    """
    start, dot, name = header.rpartition(".")
    if column := declared(header):
        name = column.name
    elif header_key(name) in (*_OTREE_FIELDS, *own):
        name = header_key(name)
    return header_key(start) + dot + name


def needed_headers(sheet: Sheet) -> Iterator[str]:
    """Those without which the apps in this sheet cannot be analyzed."""
    # A design's scales are under `survey` even in an export that lacks that app.
    known = [at for at in map(respelled, sheet.header) if declared(at) or ".subsession." in at]
    found = (re.match(r"(\w+)\.(\d+)\.", header) for header in known)
    rounds = dict.fromkeys(match.groups() for match in found if match)
    for experiment in EXPERIMENTS:
        for app, number in (at for at in rounds if at[0] in experiment.players):
            yield from (
                player_column(app, at, int(number)) for at in experiment.needed.get(app, ())
            )
            yield marker_of(app)
        # One session's export has empty columns for every other app on the server, but no config.
        if any(texts(sheet, marker_of(experiment.app))):
            for start in ("participant", "session.config"):
                yield from (f"{start}.{name}" for name in experiment.needed.get(start, ()))


def marker_of(app: str) -> str:
    """The column that is filled in the rows whose session includes this app."""
    return f"{app}.1.subsession.round_number"
