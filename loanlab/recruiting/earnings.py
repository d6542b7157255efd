"""What each real participant in a wide export has earned."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from loanlab.analysis.exclusions import TEST_DATA
from loanlab.analysis.exports import CODE, WITHDRAWN, cells, config_of, is_true, row_error
from loanlab.core.columns import player_column
from loanlab.core.errors import ConfigError, LoanlabError
from loanlab.core.money import to_cents
from loanlab.core.study import Ending, Study
from loanlab.recruiting.ledger import Payment
from loanlab.recruiting.submissions import Submission, match

_FILLED = (
    "participant.id_in_session",
    "session.config.platform",
    "session.config.participation_fee",
)
_FIELDS = {
    "code": CODE,
    "label": "participant.label",
    "place": "participant.id_in_session",
    "session": "session.code",
    "ending": "participant.ending",
    "bonus": "participant.payoff",
    "prolific_study": "participant.prolific_study_id",
    "consented": player_column("consent", "consented"),
    "withdrawn": WITHDRAWN,
}


@dataclass(frozen=True)
class Earner:
    payment: Payment
    study: Study
    ending: Ending | None
    withdrawn: bool
    needs_debrief: bool
    prolific_study: str
    submission: Submission | None


def select_payable(
    export: pd.DataFrame, sessions: Collection[str] = ()
) -> tuple[pd.DataFrame, list[str]]:
    """The rows of real people who are paid outside oTree, and a note on each kind left out."""
    if missing := [header for header in ("participant.label", *_FILLED) if header not in export]:
        raise LoanlabError(f"the export has no column {missing[0]}. Download it again")
    if unknown := set(sessions) - set(export["session.code"]):
        raise LoanlabError(f"the export has no session {', '.join(sorted(unknown))}")
    people = export[is_true(export, "participant.visited")]
    if sessions:
        people = people[people["session.code"].isin(list(sessions))]
    is_test = TEST_DATA.applies(people)
    notes = [f"Left out {is_test.sum():,} bots and demo participants."] if is_test.any() else []
    people = people[~is_test]
    is_mturk = people["session.config.platform"].str.lower() == "mturk"
    if is_mturk.any():
        codes = ", ".join(people.loc[is_mturk, "session.code"].unique())
        advice = f"session {codes} ran on MTurk: pay it on its Payments tab in oTree's admin"
        if is_mturk.all():
            raise LoanlabError(advice)
        notes.append(f"Left out, because {advice}.")
    return people[~is_mturk], notes


def earners(people: pd.DataFrame, submissions: Sequence[Submission] = ()) -> list[Earner]:
    for header in _FILLED:
        if people[header].isna().any():
            raise row_error(people[people[header].isna()].iloc[0], f"{header} is empty")
    table = pd.DataFrame({name: cells(people, header) for name, header in _FIELDS.items()})
    if (table["bonus"] < 0).any():
        raise row_error(people[table["bonus"] < 0].iloc[0], "participant.payoff is negative")
    sessions = people.drop_duplicates("session.code", keep="last")
    studies = {row["session.code"]: _study(row) for _, row in sessions.iterrows()}
    rows: Any = table.astype(object).where(table.notna(), None).itertuples(index=False)
    return [
        _earner(row, studies[row.session], submission)
        for row, submission in zip(rows, match(people, submissions), strict=True)
    ]


def _study(row: Any) -> Study:
    config = config_of(row)
    config.pop("seed", None)  # a spreadsheet may have reformatted it, and pay does not need it
    try:
        return Study.from_config(config | {"platform": str(config.get("platform")).lower()})
    except ConfigError as error:
        raise row_error(row, str(error)) from None


def _earner(row: Any, study: Study, submission: Submission | None) -> Earner:
    ending = Ending(row.ending) if row.ending else None
    base = study.base_pay_cents(ending) if study.platform == "link" else 0
    payee, bonus = row.label or row.code, to_cents(row.bonus)
    # Those out of quiz attempts are debriefed on their last page.
    answered_debrief = row.withdrawn is not None or ending == Ending.FAILED_QUIZ
    return Earner(
        Payment(payee, bonus, base, row.session, int(row.place), row.code),
        study,
        ending,
        withdrawn=bool(row.withdrawn),
        needs_debrief=bool(row.consented) and not answered_debrief,
        prolific_study=row.prolific_study or "",
        submission=submission,
    )
