import math

import pytest

from loanlab.core.columns import Column
from loanlab.core.questionnaire import AGREEMENT
from loanlab.core.signs import HEADERS, rating_headers, signs_of

RATINGS = [f"survey.1.player.item_{number}" for number in range(20)]
PERSON = {
    "participant.ending": "finished",
    "participant.total_seconds": "900.5",
    "session.config.expected_minutes": "27",
    "participant.automated_browser": "0",
    "participant.forms_watched": "20",
    "participant.forms_without_input": "2",
    "participant.tab_leaves": "4",
} | {header: 1 + number % 5 for number, header in enumerate(RATINGS)}


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, []),
        ({"participant.total_seconds": 15}, ["too_fast"]),
        ({"participant.total_seconds": 15, "participant.ending": "declined"}, []),
        ({"participant.automated_browser": True}, ["automated"]),
        ({"participant.forms_without_input": 11}, ["no_input"]),
        ({"participant.forms_watched": 0, "participant.forms_without_input": 0}, []),
        ({"participant.tab_leaves": 5}, ["left_tab"]),
        (dict.fromkeys(RATINGS[1:], 4), ["straight_lining"]),  # but for an attention check
        (dict.fromkeys(RATINGS, "") | dict.fromkeys(RATINGS[:9], 4), []),
    ],
)
def test_each_sign_has_its_own_cause(changes, expected):
    assert signs_of(PERSON | changes, RATINGS) == expected


@pytest.mark.parametrize("empty", ["", None, math.nan])
def test_what_was_not_recorded_raises_no_flag(empty):
    assert signs_of(dict.fromkeys([*HEADERS, *RATINGS], empty), RATINGS) == []
    assert signs_of({}, RATINGS) == []


def test_only_answers_on_a_scale_are_ratings():
    columns = {
        "rated": Column("rated", int, "", AGREEMENT),
        "counted": Column("counted", int, ""),
        "picked": Column("picked", str, "", {"a": "A", "b": "B", "c": "C"}),
    }
    assert rating_headers(columns) == ["rated"]
