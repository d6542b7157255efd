"""Who is left out of a shortlisting study. The first that applies is given as the reason."""

from loanlab.core.columns import player_column
from loanlab.core.exclusions import REPEAT, SHARED, attention_check
from loanlab.shortlisting.tasks import (
    ATTENTION_ANSWER,
    ATTENTION_CHECK,
    MOST_TASKS,
    SECOND_ANSWER,
    SECOND_CHECK,
    attention_round,
)

_ROUNDS = range(attention_round(1), attention_round(MOST_TASKS) + 1)
_HEADERS = [
    player_column("shortlisting", item.name, number)
    for item in (ATTENTION_CHECK, SECOND_CHECK)
    for number in _ROUNDS
]


def _is_inattentive(*answers: int | None) -> bool:
    """The checks are in one round, which depends on the tasks. Older sessions had no second."""
    first, second = answers[: len(_ROUNDS)], answers[len(_ROUNDS) :]
    return ATTENTION_ANSWER not in first or not set(second) <= {None, SECOND_ANSWER}


EXCLUSIONS = (*SHARED, attention_check(_HEADERS, _is_inattentive), REPEAT)
