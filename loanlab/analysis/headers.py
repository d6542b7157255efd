"""The wide export's headers: what each one holds, and which ones a file must have."""

import re

from loanlab.core import columns, signs
from loanlab.core.columns import Column, Columns, player_column
from loanlab.core.config import Keys
from loanlab.core.experiment import Experiment
from loanlab.core.study import Study
from loanlab.experiments import EXPERIMENTS
from loanlab.files.sheets import Sheet, header_key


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
_ROUND = re.compile(r"\.\d+(?=\.(player|group|subsession)\.)")
_BY_KEY = {
    header_key(f"{start}.{name}"): column
    for start, fields in _DECLARED.items()
    for name, column in fields.items()
}

# Without one of these, people would be wrongly kept. An answer that a finisher lacks is caught
# later, row by row.
_NEEDED_OF_APP = {
    "consent": ("consented", "honeypot_filled", "recaptcha_status"),
    "loan_game": ("action", "level_before", "level", "approved", "balance"),
    "survey": ("attention_check",),
    "shortlisting": ("attention_check", "favored"),
    "debrief": ("withdrawn",),
}
# Every loan export has had these keys, so one without them was edited. Newer keys may be missing.
_FIRST_LOAN_KEYS = (
    "treatment", "grouping", "improvement", "max_rounds", "start_coins", "application_cost",
    "approval_reward", "improvement_cost", "approval_base", "approval_step", "approval_bias",
    "improvement_chance", "improvement_easy_chance", "improvement_hard_chance", "bonus_dollars",
    "bonus_coins", "fixed_bonus",
)  # fmt: skip
_NEEDED_WITH_LOAN_GAME = (
    *(f"participant.{name}" for name in ("treatment", "applicant_group", "improvement_scheme")),
    *(f"participant.{name}" for name in ("start_level", "outside_groups")),
    *(f"session.config.{key}" for key in _FIRST_LOAN_KEYS),
)


def declared(header: str) -> Column | None:
    """What loanlab declares about a column. None for a design's, a researcher's, or oTree's."""
    return _BY_KEY.get(_ROUND.sub("", header_key(header)))


def respelled(header: str) -> str:
    """The header as oTree spells it, whatever a spreadsheet did to its case."""
    start, dot, name = header.rpartition(".")
    if column := declared(header):
        name = column.name
    elif header_key(name) in ("round_number", "id_in_group", "id_in_subsession", "role", "payoff"):
        name = header_key(name)
    return header_key(start) + dot + name


def needed_headers(sheet: Sheet) -> list[str]:
    """Those without which the apps in this sheet cannot be analyzed."""
    needed: list[str] = []
    # A design's scales are under `survey` even in an export that lacks that app.
    known = [at for at in map(respelled, sheet.header) if declared(at) or ".subsession." in at]
    rounds = (re.match(r"(\w+)\.(\d+)\.", header) for header in known)
    for app, number in dict.fromkeys(match.groups() for match in rounds if match):
        if app in _NEEDED_OF_APP:
            needed += [player_column(app, name, int(number)) for name in _NEEDED_OF_APP[app]]
            needed.append(f"{app}.1.subsession.round_number")
    # One session's export has empty columns for every other app on the server, but no config.
    in_game = "loan_game.1.subsession.round_number"
    if in_game in sheet and any(sheet.optional(in_game, str)):
        needed += _NEEDED_WITH_LOAN_GAME
    return needed
