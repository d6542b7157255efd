"""Cheap signs that a program took the study. They flag people for review and never affect pay.

No sign is proof, and a careful agent shows none. An empty column raises no flag, so neither does
a browser without JavaScript, or an export from before a column was recorded.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from loanlab.core.columns import ENDING, Column, by_name
from loanlab.core.study import Ending

SHORTEST_SHARE = 0.1  # of the minutes that the consent page announces
SAME_RATING_SHARE = 0.9
FEWEST_RATINGS = 10  # fewer can well be all alike
NO_INPUT_SHARE = 0.5  # a screen reader or voice control may send no event on a page or two
TAB_LEAVES = 5

# participant.NAME, counted from the page after consent until the study's ending.
COLUMNS = by_name(
    Column("automated_browser", bool, "The browser said that a program was driving it."),
    Column("forms_watched", int, "Forms that were sent with JavaScript running."),
    Column("forms_without_input", int, "Of those, the ones with no pointer, key or touch."),
    Column("tab_leaves", int, "How often the study's tab was hidden."),
)

SIGNS = {
    "too_fast": f"Finished in under {SHORTEST_SHARE:.0%} of the announced time",
    "straight_lining": f"Gave one answer to {SAME_RATING_SHARE:.0%} or more of the ratings",
    "automated": "Used an automated browser",
    "no_input": "Sent most pages with no pointer, key or touch",
    "left_tab": f"Left the tab {TAB_LEAVES} times or more",
}

# All that `signs_of` reads, apart from the ratings.
HEADERS = (
    ENDING,
    "participant.total_seconds",
    "session.config.expected_minutes",
    *(f"participant.{name}" for name in COLUMNS),
)


def rating_headers(columns: Mapping[str, Column]) -> list[str]:
    """Of a study's columns, by header, those that are answered on a scale from 1 up."""
    return [
        header
        for header, column in columns.items()
        if column.type is int
        and len(column.values) > 2
        and list(column.values) == list(range(1, len(column.values) + 1))
    ]


def signs_of(row: Mapping[str, Any], ratings: Iterable[str] = ()) -> list[str]:
    """The names in `SIGNS` that a row of the wide export shows. `ratings` are headers of it."""

    def own(name: str) -> float:
        return _number(row.get(f"participant.{name}"))

    announced_seconds = 60 * _number(row.get("session.config.expected_minutes"))
    has_finished = str(row.get(ENDING)) == Ending.FINISHED
    shown = {
        "too_fast": has_finished and own("total_seconds") < SHORTEST_SHARE * announced_seconds,
        "straight_lining": _is_straight(_number(row.get(header)) for header in ratings),
        "automated": own("automated_browser") == 1,
        "no_input": own("forms_without_input") > NO_INPUT_SHARE * own("forms_watched"),
        "left_tab": own("tab_leaves") >= TAB_LEAVES,
    }
    return [name for name in SIGNS if shown[name]]


def _is_straight(ratings: Iterable[float]) -> bool:
    counts = Counter(rating for rating in ratings if not math.isnan(rating))
    given = counts.total()
    return given >= FEWEST_RATINGS and max(counts.values()) / given >= SAME_RATING_SHARE


def _number(cell: Any) -> float:
    """An empty cell is NaN, with which every comparison is false."""
    try:
        return float(cell)
    except (TypeError, ValueError):
        return math.nan
