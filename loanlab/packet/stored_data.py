"""Every datum that a study stores about a person, and whether `loanlab analyze` shares it."""

from collections.abc import Iterator
from typing import NamedTuple

from loanlab.analysis.sharing import is_public
from loanlab.core import columns, signs
from loanlab.core.columns import Column, Columns
from loanlab.core.design import Design
from loanlab.core.study import Study
from loanlab.experiments import EXPERIMENTS
from loanlab.loan import demographics
from loanlab.loan.columns import CHART_COUNTS
from loanlab.loan.condition import Condition
from loanlab.loan.experiment import LOAN
from loanlab.loan.lenders import LOAN_COLUMNS, MARKET_COLUMNS
from loanlab.packet.recording import Recording
from loanlab.recruiting import recaptcha

_PLATFORM_ONLY = {
    "prolific": {"prolific_study_id", "prolific_session_id", "submission_status", "bonus_status"},
    "mturk": {"mturk_worker_id", "mturk_assignment_id"},
}


class Datum(NamedTuple):
    name: str
    meaning: str
    identifying: str
    shared: str


def stored_data(design: Design, recording: Recording) -> dict[str, list[Datum]]:
    """By where they are stored: with the person, or in one of the apps."""
    experiment, unused = design.experiment, set(_unused(design))

    def ours(declared: Columns, can_be_shared: bool = True) -> list[Datum]:
        used = (column for column in declared.values() if column.name not in unused)
        return [_datum(column, design, can_be_shared) for column in used]

    def of_design(prefix: str) -> list[Datum]:
        found = (at for header, at in design.columns.items() if header.startswith(prefix))
        return [_datum(column, design, can_be_shared=True) for column in found]

    known = {*columns.PARTICIPANT, *signs.COLUMNS}.union(*(at.participant for at in EXPERIMENTS))
    added = [name for name in recording.participant_fields if name not in known]
    places = {
        "participant": [
            *ours(columns.OTREE_PARTICIPANT, can_be_shared=False),
            *ours(columns.PARTICIPANT | signs.COLUMNS | experiment.participant),
            *of_design("participant."),
            *(_own(name, "", design) for name in added),
        ]
    }
    for app, fields in recording.fields.items():
        declared = experiment.players.get(app, {})
        own = (_own(name, label, design) for name, label in fields.items() if name not in declared)
        places[app] = [*ours(declared), *own]
    if experiment is LOAN:
        _shorten(places, by_gender=design.config.get("grouping") == "gender")
    places["scales"] = of_design("survey.")
    return {place: data for place, data in places.items() if data}


def _shorten(places: dict[str, list[Datum]], by_gender: bool) -> None:
    """Gender is asked in one place, and the charts' twenty counts need only one row."""
    for app, left_out in (
        (LOAN.app, CHART_COUNTS),
        ("survey" if by_gender else "tutorial", ["gender"]),
    ):
        places[app] = [datum for datum in places.get(app, []) if datum.name not in left_out]
    meaning = f"The simulated applicants in the charts: {', '.join(CHART_COUNTS)}."
    places[LOAN.app].append(Datum("chart counts", meaning, "No", "Yes"))


def _datum(column: Column, design: Design, can_be_shared: bool) -> Datum:
    shared = "Yes" if can_be_shared and is_public(column) else "No"
    identifying = "Yes" if column.private else "No"
    if design.experiment is LOAN and column.name in demographics.TOPICS:
        identifying = "Yes" if column.private else "In combination"
        shared = "No" if column.private else "As counts"
    meaning = column.meaning.replace("`", "")
    if column.name in {question.name for question in demographics.SENSITIVE}:
        meaning += " (A special category of data.)"
    if column.name == "applicant_group" and design.config.get("grouping") == "gender":
        meaning, identifying = f"{meaning} It is the person’s own gender.", "In combination"
    if column.name == "outside_groups":  # the shared files leave these people out
        identifying, shared = "In combination", "No"
    return Datum(column.name, meaning, identifying, shared)


def _own(name: str, label: str, design: Design) -> Datum:
    declared = design.own_fields.get(name)
    meanings = dict.fromkeys(filter(None, [label, declared and declared.meaning]))
    return Datum(
        name,
        " ".join([*map(str, meanings), "(Added by the researcher.)"]),
        "Not assessed",
        "Yes" if declared and declared.share else "No",
    )


def _unused(design: Design) -> Iterator[str]:
    """The declared columns that hold nothing about a person under this config."""
    study = Study.from_config(design.config)
    for platform, names in _PLATFORM_ONLY.items():
        if platform != study.platform:
            yield from names
    if not recaptcha.is_on():
        yield "recaptcha_score"
    if design.experiment is not LOAN:
        return
    games = [Condition.from_config(config) for config in design.cell_configs]
    asked = {question.name for question in demographics.asked_in(study)}
    if games[0].procedure.grouping == "gender":
        asked.add("gender")
    else:
        yield "outside_groups"
    yield from demographics.TOPICS.keys() - asked
    if not demographics.needing_a_yes(study):
        yield "sensitive_consent"
    if not any(game.lender.learns for game in games):
        yield from (*MARKET_COLUMNS, *LOAN_COLUMNS)
    if not any(game.switches.appeals.appeals for game in games):
        yield from (*games[0].switches.appeals.columns, "quiz_appeal")
    if not any(game.switches.beliefs.asks() for game in games):
        yield from games[0].switches.beliefs.columns
    if not any(game.switches.beliefs.is_paid for game in games):
        yield from (*games[0].switches.beliefs.participant, "quiz_belief")
