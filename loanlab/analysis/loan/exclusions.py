"""The reasons to leave someone out that only the loan study has."""

from collections.abc import Collection

import pandas as pd

from loanlab.analysis.exclusions import Reason, played_before
from loanlab.analysis.exports import CODE, cells, is_true
from loanlab.core.columns import player_column
from loanlab.loan.survey import ATTENTION_ANSWER, ATTENTION_CHECK


def loan_reasons(marked: Collection[str] = ()) -> list[Reason]:
    """They follow the shared reasons. `marked` has the codes marked in the review sheet."""
    return [
        Reason("attention_check", "Failed the attention check", _inattentive),
        Reason("review", "Marked in the free-text review", lambda e: e[CODE].isin(marked)),
        played_before("participant.treatment"),
        Reason(
            "outside_groups",
            "Outside the two gender groups",
            lambda export: is_true(export, "participant.outside_groups"),
        ),
    ]


def _inattentive(export: pd.DataFrame) -> "pd.Series[bool]":
    answer = cells(export, player_column("survey", ATTENTION_CHECK.name))
    return ~answer.isin([ATTENTION_ANSWER])
