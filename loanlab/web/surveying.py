"""What the survey's pages ask, show and store. `player` is a row of that app."""

from typing import Any

from loanlab.core.study import Ending
from loanlab.loan import columns, survey
from loanlab.web.applicant import applicant_of, condition_of
from loanlab.web.ending import end_study

COLUMNS = columns.SURVEY


def to_ask(player: Any, names: list[str]) -> list[str]:
    """Those of these fields that this session asks here."""
    gender_is_known = condition_of(player.participant).procedure.grouping == "gender"
    return [name for name in names if not (gender_is_known and name == "gender")]


def choose_verdict(player: Any) -> None:
    total = survey.FAIRNESS.score(
        {item.name: getattr(player, item.name) for item in survey.FAIRNESS.items}
    )
    cutoff = condition_of(player.participant).procedure.fairness_cutoff
    player.comment_verdict = survey.comment_verdict(total, cutoff)


def finish(player: Any) -> None:
    participant = player.participant
    applicant = applicant_of(participant)
    bonus = condition_of(participant).bonus_cents(applicant.balance, applicant.prize_won)
    end_study(participant, Ending.FINISHED, bonus)
