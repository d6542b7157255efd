"""Why someone is not analyzed. The analysis, the admin's count and the plan all read these.

Each is a test of one person's row of the wide export, in which an empty cell is None.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from loanlab.core.columns import ENDING, STATUS, player_column
from loanlab.core.study import Ending

CONSENT_REVOKED = ("rejected", "returned")


class Exclusion(NamedTuple):
    name: str
    label: str
    headers: tuple[str, ...]
    test: Callable[..., bool] = bool
    """Is given the cells under `headers`."""
    withholds: bool = False
    """None of the person's answers may appear in any output."""


NEVER_ARRIVED = Exclusion(
    "never_arrived", "Never arrived", ("participant.visited",), lambda came: not came, True
)
TEST_DATA = Exclusion(
    "test_data",
    "Bot or demo session",
    ("participant._is_bot", "session.is_demo"),
    lambda *marks: any(marks),
    withholds=True,
)
PREVIEW = Exclusion(
    "preview", "Preview session", ("consent.1.subsession.round_number",), lambda at: at is None
)
DROPPED_OUT = Exclusion("dropped_out", "Dropped out", (ENDING,), lambda ending: ending is None)
SHARED = (
    NEVER_ARRIVED,
    TEST_DATA,
    Exclusion(
        "withdrew", "Withdrew their data", (player_column("debrief", "withdrawn"),), withholds=True
    ),
    Exclusion(
        "declined",
        "Declined consent",
        (ENDING,),
        lambda ending: ending == Ending.DECLINED,
        withholds=True,
    ),
    # Most dropouts return their submission too. They stay dropouts, or dropout would seem nil.
    Exclusion(
        "returned",
        "Returned or rejected on Prolific",
        (ENDING, STATUS),
        lambda ending, status: ending == Ending.FINISHED and status in CONSENT_REVOKED,
        withholds=True,
    ),
    PREVIEW,
    Exclusion("failed_quiz", "Failed the quiz", (ENDING,), lambda at: at == Ending.FAILED_QUIZ),
    DROPPED_OUT,
    Exclusion("honeypot", "Filled in the honeypot", (player_column("consent", "honeypot_filled"),)),
    Exclusion(
        "recaptcha",
        "Failed reCAPTCHA",
        (player_column("consent", "recaptcha_status"),),
        lambda status: status == "failed",
    ),
)
# No row can tell these. The analysis adds their tests: it has the review sheet and every session.
REVIEW = Exclusion("review", "Marked in the free-text review", ())
REPEAT = Exclusion("repeat", "Had played before", ())


def attention_check(headers: Iterable[str], is_failed: Callable[..., bool]) -> Exclusion:
    return Exclusion("attention_check", "Failed the attention check", tuple(headers), is_failed)


def headers_of(exclusions: Iterable[Exclusion]) -> list[str]:
    """The columns of the export that they read."""
    return list(dict.fromkeys(header for each in exclusions for header in each.headers))


def first_exclusion(row: Mapping[str, Any], exclusions: Iterable[Exclusion]) -> Exclusion | None:
    """None for someone who is usable."""
    return next((each for each in exclusions if each.test(*map(row.get, each.headers))), None)
