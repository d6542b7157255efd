"""A restore frees the places taken since its backup, and whoever comes next gets their codes."""

import shutil

import pytest

from loanlab.files.wide import latest_rows, read_wide
from loanlab.recruiting.paying import pay
from tests.support.paying import UNDER_WAY, lines, person, pid, write

LATER = "2026-05-04 12:00:00.5"
UNLABELLED = {"label": "", "platform": "link"}


def ledger_of_format_1(office, payee):
    office.ledger.write_text(
        "batch,recorded_utc,id,bonus,base_pay,session,place,code,file,state\n"
        f"1,2026-05-04 11:00,{payee},1.25,0.00,sessiona,1,code1,bonuses.csv,written\n"
    )


@pytest.mark.parametrize("is_format_1", [True, False])
@pytest.mark.parametrize(
    ("first", "second", "payees"),
    [({}, {"label": pid(2)}, (pid(1), pid(2))), (UNLABELLED, UNLABELLED, ("code1", "code1"))],
)
def test_the_next_holder_of_a_code_is_paid_too(office, is_format_1, first, second, payees):
    first, second = person(1, **first), person(1, **second, time_started_utc=LATER)
    ledger_of_format_1(office, payees[0]) if is_format_1 else office.pay(first)
    shutil.copy(office.ledger, office.folder / "backup.csv")
    assert office.pay(second) == [f"{payees[1]},1.25"]
    assert "1 bonus, $1.25" in office.section("Earlier batches")[0]
    assert office.pay(first) == office.pay(second) == []


def test_exports_from_before_and_after_pay_both_holders(office):
    rows = person(1), person(1, label=pid(2), payoff=2.25)
    exports = [write(office.folder / f"{n}.csv", [row]) for n, row in enumerate(rows)]
    pay(exports, office.ledger, office.out)
    assert office.listed() == lines(1, 2)


def test_someone_who_finishes_again_in_another_place_is_paid_once(office):
    office.pay(person(1))
    assert office.pay(person(2, label=pid(1).upper(), time_started_utc=LATER)) == []
    assert office.section("Listed only once") == [pid(1).upper()]


@pytest.mark.parametrize(("label", "respelled"), [("007", "7"), ("17", "17.0"), ("1-2", "2-Jan")])
def test_a_respelled_label_is_still_the_same_person(office, label, respelled):
    office.pay(person(1, label=label, platform="link"))
    assert office.pay(person(1, label=respelled, platform="link", time_started_utc="00:00.3")) == []


def test_each_holder_of_a_code_keeps_their_latest_row(tmp_path):
    rows = [
        person(1, **UNDER_WAY, label="", time_started_utc="", visited=0)
        | {"participant._index_in_pages": 0},
        person(1, withdrawn=1),
        person(1, label=pid(2), **UNDER_WAY),
        person(1, completion_code="BCDF"),
        person(1, label=pid(2)),
    ]
    sheets = [read_wide(write(tmp_path / f"{n}.csv", [row])) for n, row in enumerate(rows)]
    assert latest_rows(sheets) == [1, 4]
