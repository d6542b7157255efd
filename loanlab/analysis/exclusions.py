"""Who is analyzed, and why each of the others is not. These reasons hold in every experiment."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pandas as pd

from loanlab.analysis.exports import (
    CODE,
    STATUS,
    WITHDRAWN,
    cells,
    has_app,
    in_order_of_arrival,
    is_revoked,
    is_true,
)
from loanlab.core.columns import player_column
from loanlab.core.study import Ending

ENTRY_APPS = ("consent", "tutorial")
_ENDING = "participant.ending"
_CURRENT_APP = "participant._current_app_name"


@dataclass(frozen=True)
class Reason:
    """A reason to leave someone out. `applies` takes the export and marks its rows."""

    name: str
    label: str
    applies: Callable[[pd.DataFrame], "pd.Series[bool]"]
    withholds: bool = False
    """None of the person's answers may appear in any output."""


class Reached(IntEnum):
    """How far someone came. Unused slots, test data and previews reach nothing."""

    NOTHING = 0
    ARRIVAL = 1
    TASK = 2
    FINISH = 3


NEVER_ARRIVED = Reason(
    "never_arrived",
    "Never arrived",
    lambda export: ~is_true(export, "participant.visited"),
    withholds=True,
)
TEST_DATA = Reason(
    "test_data",
    "Bot or demo session",
    lambda export: is_true(export, "participant._is_bot") | is_true(export, "session.is_demo"),
    withholds=True,
)
PREVIEW = Reason("preview", "Preview session", lambda export: ~has_app(export, "consent"))
DROPPED_OUT = Reason("dropped_out", "Dropped out", lambda export: export[_ENDING].isna())
# Most dropouts return their submission too. They stay dropouts, or dropout would seem to be nil.
RETURNED = Reason(
    "returned",
    "Returned or rejected on Prolific",
    lambda export: is_revoked(export) & (export[_ENDING] == Ending.FINISHED),
    withholds=True,
)
SHARED_REASONS = (
    NEVER_ARRIVED,
    TEST_DATA,
    Reason("withdrew", "Withdrew their data", lambda e: is_true(e, WITHDRAWN), withholds=True),
    Reason("declined", "Declined consent", lambda e: e[_ENDING] == Ending.DECLINED, withholds=True),
    RETURNED,
    PREVIEW,
    Reason("failed_quiz", "Failed the quiz", lambda e: e[_ENDING] == Ending.FAILED_QUIZ),
    DROPPED_OUT,
    Reason(
        "honeypot",
        "Filled in the honeypot",
        lambda export: is_true(export, player_column("consent", "honeypot_filled")),
    ),
    Reason(
        "recaptcha",
        "Failed reCAPTCHA",
        lambda export: cells(export, player_column("consent", "recaptcha_status")) == "failed",
    ),
)


def shared_reasons(include_test_data: bool = False) -> list[Reason]:
    return [reason for reason in SHARED_REASONS if not (include_test_data and reason is TEST_DATA)]


def played_before(began: str) -> Reason:
    """A platform's ID that had already played, which fills the column `began`."""

    def applies(export: pd.DataFrame) -> "pd.Series[bool]":
        worker = cells(export, "participant.mturk_worker_id").astype(object)
        person = worker.fillna(cells(export, "participant.label")).map(str.casefold, "ignore")
        played = (
            # A plain link's label may be a seat.
            cells(export, "session.config.platform").isin(["prolific", "mturk"])
            & (cells(export, began).notna() | (export[_ENDING] == Ending.FINISHED))
            & person.notna()
            & ~TEST_DATA.applies(export)
        )
        order = in_order_of_arrival(export[played])
        return person.loc[order].duplicated().reindex(export.index, fill_value=False)

    return Reason("repeat", "Had played before", applies)


def screen(export: pd.DataFrame, reasons: Sequence[Reason]) -> pd.DataFrame:
    """For each row: included, exclusion, explanation, left_at, reached and withheld.

    The first reason that applies is given. Those that withhold are tried first, because a reason
    such as a failed attention check would itself give an answer away.
    """
    reasons = sorted(reasons, key=lambda reason: not reason.withholds)
    applies = np.array([reason.applies(export).to_numpy(dtype=bool) for reason in reasons])
    first = pd.Series(np.where(applies.any(axis=0), applies.argmax(axis=0), -1), export.index)
    exclusion = first.map({place: reason.name for place, reason in enumerate(reasons)})
    current_app = cells(export, _CURRENT_APP).fillna(ENTRY_APPS[0])
    reached = np.select(
        [
            exclusion.isin([NEVER_ARRIVED.name, TEST_DATA.name, PREVIEW.name]),
            export[_ENDING] == Ending.FINISHED,
            export[_ENDING].isna() & ~current_app.isin(ENTRY_APPS),
        ],
        [Reached.NOTHING, Reached.FINISH, Reached.TASK],
        Reached.ARRIVAL,
    )
    withholding = [reason.name for reason in reasons if reason.withholds]
    return pd.DataFrame(
        {
            "included": exclusion.isna(),
            "exclusion": exclusion.astype(object),
            "explanation": first.map({place: reason.label for place, reason in enumerate(reasons)}),
            "left_at": current_app.where(exclusion == DROPPED_OUT.name),
            "reached": reached,
            "withheld": exclusion.isin(withholding) | is_revoked(export),
        }
    )


def withhold(
    export: pd.DataFrame, screening: pd.DataFrame, arm: Collection[str] = ()
) -> pd.DataFrame:
    """The export with only the code, session and status left of those whose answers are withheld.

    Everything else is computed from this, so that no output can hold those answers. A dropout
    also keeps the columns of their `arm`, and the page where they left.
    """
    shown = ~screening["withheld"]
    dropouts = screening["exclusion"] == DROPPED_OUT.name
    always = [
        name for name in export.columns if re.match(r"session\.|.*\.subsession\.round_", name)
    ]
    always += export.columns.intersection(["file", "row", CODE, STATUS]).tolist()
    of_dropouts = export.columns.intersection([*arm, "participant._current_page_name"]).tolist()
    parts = [
        export[always],
        export.loc[shown | dropouts, of_dropouts],
        export.drop(columns=always + of_dropouts)[shown],
    ]
    return pd.concat([part.reindex(export.index) for part in parts], axis=1)
