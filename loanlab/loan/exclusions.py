"""Who is left out of a loan study. The first that applies is given as the reason."""

from loanlab.core.columns import player_column
from loanlab.core.exclusions import REPEAT, REVIEW, SHARED, Exclusion, attention_check
from loanlab.loan.survey import ATTENTION_ANSWER, ATTENTION_CHECK

EXCLUSIONS = (
    *SHARED,
    attention_check(
        [player_column("survey", ATTENTION_CHECK.name)], lambda answer: answer != ATTENTION_ANSWER
    ),
    REVIEW,
    REPEAT,
    Exclusion("outside_groups", "Outside the two gender groups", ("participant.outside_groups",)),
)
