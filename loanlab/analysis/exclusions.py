"""Who is analyzed, and why each of the others is not: `core.exclusions`, over a whole export."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import starmap

import numpy as np
import pandas as pd

from loanlab.analysis.exports import CODE, cells, has_finished, in_order_of_arrival, is_revoked
from loanlab.core import exclusions
from loanlab.core.columns import ENDING, STATUS
from loanlab.core.exclusions import DROPPED_OUT, PREVIEW, Exclusion
from loanlab.core.experiment import Experiment

ENTRY_APPS = ("consent", "tutorial")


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


def as_reason(exclusion: Exclusion) -> Reason:
    def applies(export: pd.DataFrame) -> "pd.Series[bool]":
        table = export.reindex(columns=list(exclusion.headers)).astype(object)
        rows = table.where(table.notna(), None).to_numpy()
        return pd.Series(starmap(exclusion.test, rows.tolist()), export.index, dtype=bool)

    return Reason(exclusion.name, exclusion.label, applies, exclusion.withholds)


NEVER_ARRIVED, TEST_DATA = as_reason(exclusions.NEVER_ARRIVED), as_reason(exclusions.TEST_DATA)


def shared_reasons(include_test_data: bool = False) -> list[Reason]:
    reasons = map(as_reason, exclusions.SHARED)
    return [at for at in reasons if not (include_test_data and at.name == TEST_DATA.name)]


def own_reasons(experiment: Experiment, began: str, marked: Collection[str] = ()) -> list[Reason]:
    """They follow the shared ones.

    `began` is a column that is filled for those who began, and `marked` has the codes that are
    marked in the review sheet.
    """
    across_rows = {
        exclusions.REVIEW: lambda export: export[CODE].isin(marked),
        exclusions.REPEAT: lambda export: _had_played(export, began),
    }
    return [
        Reason(at.name, at.label, across_rows[at]) if at in across_rows else as_reason(at)
        for at in experiment.exclusions
        if at not in exclusions.SHARED
    ]


def _had_played(export: pd.DataFrame, began: str) -> "pd.Series[bool]":
    worker = cells(export, "participant.mturk_worker_id").astype(object)
    person = worker.fillna(cells(export, "participant.label")).map(str.casefold, "ignore")
    played = (
        # A plain link's label may be a seat.
        cells(export, "session.config.platform").isin(["prolific", "mturk"])
        & (cells(export, began).notna() | has_finished(export))
        & person.notna()
        & ~TEST_DATA.applies(export)
    )
    order = in_order_of_arrival(export[played])
    return person.loc[order].duplicated().reindex(export.index, fill_value=False)


def screen(export: pd.DataFrame, reasons: Sequence[Reason]) -> pd.DataFrame:
    """For each row: included, exclusion, explanation, left_at, reached, withheld and batch.

    The first reason that applies is given. Those that withhold are tried first, because a reason
    such as a failed attention check would itself give an answer away.
    """
    reasons = sorted(reasons, key=lambda reason: not reason.withholds)
    applies = [reason.applies(export).to_numpy(dtype=bool) for reason in reasons]
    places = np.select(applies, list(range(len(reasons))), default=len(reasons))
    fields = pd.DataFrame([*map(vars, reasons), {}])  # the empty last row is for those with none
    first = fields.iloc[places].set_axis(export.index)
    app = cells(export, "participant._current_app_name").fillna(ENTRY_APPS[0])
    steps = {
        Reached.NOTHING: first["name"].isin([NEVER_ARRIVED.name, TEST_DATA.name, PREVIEW.name]),
        Reached.FINISH: has_finished(export),
        Reached.TASK: export[ENDING].isna() & ~app.isin(ENTRY_APPS),
    }
    reached = np.select(list(steps.values()), list(steps), Reached.ARRIVAL)
    arrived = in_order_of_arrival(export[reached > Reached.NOTHING])
    sessions, _ = pd.factorize(export.loc[arrived, "session.code"])
    return pd.DataFrame(
        {
            "included": first["name"].isna(),
            "exclusion": first["name"].astype(object),
            "explanation": first["label"],
            "left_at": app.where(first["name"] == DROPPED_OUT.name),
            "reached": reached,
            "withheld": first["withholds"].eq(True) | is_revoked(export),
            "batch": pd.Series(sessions + 1, arrived, dtype="Int64").reindex(export.index),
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
    sessions = export.filter(regex=r"^session\.|\.subsession\.round_")
    always = export.filter([*sessions, "file", "row", CODE, STATUS])
    of_dropouts = export[export.columns.intersection([*arm, "participant._current_page_name"])]
    answers = export.drop(columns=[*always, *of_dropouts])
    return always.join([of_dropouts[shown | dropouts], answers[shown]])
