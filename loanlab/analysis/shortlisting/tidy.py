"""The wide export as a table of ratings, checked, and divided into studies by their tasks."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from loanlab.analysis.exports import CODE, cells, row_error
from loanlab.core.columns import player_column
from loanlab.core.study import Ending
from loanlab.shortlisting.columns import SHORTLISTING
from loanlab.shortlisting.tasks import MOST_TASKS, RATINGS, ROUNDING, TRAINING, TRUST, Task

OUTCOMES = {"fairness": "Perceived fairness", "trust": "Trust"}
ROUNDS = range(len(TRAINING) + 1, len(TRAINING) + MOST_TASKS + 1)
_ALWAYS_STORED = [*Task._fields, *(item.name for item in RATINGS)]


def each_round(export: pd.DataFrame, name: str) -> pd.DataFrame:
    """One field, with a column for each round after the training."""
    return pd.DataFrame({n: cells(export, player_column("shortlisting", name, n)) for n in ROUNDS})


def ratings_table(export: pd.DataFrame) -> pd.DataFrame:
    """A row for each task that was rated, with its trust score and both ratings normalized."""
    fields = {name: each_round(export, name).to_numpy(object).ravel() for name in SHORTLISTING}
    table = pd.DataFrame(fields, index=export.index.repeat(len(ROUNDS)))
    kinds: dict[type, Any] = {int: "Int64", float: "Float64", str: object}
    table = table.astype({name: kinds[column.type] for name, column in SHORTLISTING.items()})
    table.insert(0, "code", export[CODE])
    table.insert(1, "round", np.tile(ROUNDS, len(export)))
    table = table[table[_ALWAYS_STORED].notna().any(axis=1)]
    _check_tasks(table, export)
    table = table.astype(dict.fromkeys(_ALWAYS_STORED, int) | {"parity_difference": float})
    table["trust"] = TRUST.score(table) / len(TRUST.items)
    for outcome in OUTCOMES:
        table[f"{outcome}_normalized"] = normalize(table[outcome], table["code"])
    return table.reset_index(drop=True)


def normalize(ratings: "pd.Series[Any]", person: "pd.Series[str]") -> "pd.Series[float]":
    """From 0 at each person's lowest rating to 1 at their highest. Empty if those are equal."""
    own = ratings.groupby(person.to_numpy())
    lowest, highest = own.transform("min"), own.transform("max")
    return (ratings - lowest) / (highest - lowest).where(highest > lowest)


def study_names(export: pd.DataFrame, ratings: pd.DataFrame) -> "pd.Series[Any]":
    """Each row's study. Sessions share one if their tasks are the same, whoever was favoured.

    The export does not hold a session's table of tasks, so it is read off those who finished.
    """
    finished = export[export["participant.ending"] == Ending.FINISHED]
    seen = _tasks_seen(ratings)
    names: dict[Any, str] = {}
    of_session = {}
    for session, rows in finished.groupby("session.code", sort=False):
        tables = [seen.get(code, ()) for code in rows[CODE]]
        usual = Counter(tables).most_common(1)[0][0]
        for place, table in enumerate(tables):
            if table != usual or not table:
                cause = "this person finished, but did not rate the same tasks as their session"
                raise row_error(rows.iloc[place], cause)
        names.setdefault(usual, f"shortlisting_{len(names) + 1}" if names else "shortlisting")
        of_session[session] = names[usual]
    return export["session.code"].map(of_session).astype(object)


def _tasks_seen(ratings: pd.DataFrame) -> dict[str, tuple[Task, ...]]:
    """By code, in one order, and with each task turned the same way round."""
    rows = list(zip(*(ratings[name].tolist() for name in Task._fields), strict=True))
    turned = {row: max(Task(*row), Task(*row).mirrored()) for row in set(rows)}
    places = ratings.groupby("code").indices
    return {str(code): tuple(sorted(turned[rows[i]] for i in own)) for code, own in places.items()}


def _check_tasks(table: pd.DataFrame, export: pd.DataFrame) -> None:
    """`table` has the export's index."""

    def refuse(broken: "pd.Series[bool]", name: str, cause: str) -> None:
        if broken.any():
            first = table[broken].head(1)
            header = player_column("shortlisting", name, first["round"].item())
            raise row_error(export.loc[first.index].iloc[0], f"{header} {cause}")

    for name in _ALWAYS_STORED:
        refuse(table[name].isna(), name, "is empty, but this task was submitted")
    counts = Task(*(table[name].astype(float) for name in Task._fields))  # type: ignore[arg-type]
    gap: Any = abs(abs(counts.male_lead) - counts.parity_difference)
    refuse(~(gap <= ROUNDING), "parity_difference", "does not follow from this task's counts")
