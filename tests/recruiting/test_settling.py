import time

import pytest

from loanlab.recruiting.desk.records import SETTLING_SECONDS, Mark
from loanlab.recruiting.desk.settling import ticket
from loanlab.recruiting.mismatches import Step
from loanlab.recruiting.prolific_api import ProlificError
from tests.support.paying import pid
from tests.support.prolific import ProlificStandIn
from tests.support.recruits import STUDY_ID
from tests.support.settling import CALLS, FAULTS, FileRecords, pay_with_fault, settlement


@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize(
    ("size", "call"), [(0, CALLS[0]), *((1, call) for call in CALLS), (20, "pay")]
)
def test_each_bonus_is_paid_once_or_shown_as_in_doubt(tmp_path, size, call, fault, after):
    """benchmarks/paying.py does this for every call, with up to 1,000 people."""
    right = {"in doubt" if call == "pay" and not after else "paid once"}
    if fault == "hang":  # on a busy machine, any other call may time out first
        right = {"in doubt", "paid once"}
    ends = pay_with_fault(tmp_path, size, call, fault, after)
    assert ends.keys() <= right and ends.total() == size


def test_a_kill_in_the_first_order_leaves_the_second_to_be_paid(tmp_path):
    ends = pay_with_fault(tmp_path, 201, "pay", "kill", after=False)
    assert ends == {"in doubt": 200, "paid once": 1}


@pytest.fixture
def stand_in():
    with ProlificStandIn() as running:
        running.ids = [running.submit(STUDY_ID, pid(n), code="CFINISHED") for n in range(3)]
        yield running


@pytest.fixture
def desk(stand_in, tmp_path):
    return settlement(stand_in, FileRecords(tmp_path / "marks.json", 3))


def tickets(desk, step=Step.BONUS):
    return set(map(ticket, desk.calling_for(step)))


def test_a_bonus_given_by_hand_after_the_confirmation_is_not_paid_again(stand_in, desk):
    confirmed = tickets(desk)
    stand_in.submissions[stand_in.ids[0]]["bonus_payments"].append(100)
    stand_in.submissions[stand_in.ids[1]]["bonus_payments"].append(50)
    assert desk.take(Step.BONUS, confirmed) == 1
    assert stand_in.bonuses(STUDY_ID) == {pid(0): [100], pid(1): [50], pid(2): [102]}
    assert "shows $0.50 already. Give whatever" in desk.cases()[1].bonus_advice.why


def test_nobody_is_told_to_give_the_rest_while_our_payment_is_on_its_way(stand_in, desk):
    stand_in.is_slow_to_show = True
    desk.take(Step.BONUS, tickets(desk))
    stand_in.submissions[stand_in.ids[0]]["bonus_payments"].append(50)
    assert desk.cases()[0].bonus_advice.why.startswith("Sent")
    stand_in.show_bonuses()
    assert desk.cases()[0].bonus_advice.why.startswith("Prolific shows $1.50 already")


def test_a_bonus_on_an_earlier_submission_counts_and_the_later_one_is_approved(stand_in, desk):
    earlier = stand_in.submit(STUDY_ID, pid(0), "RETURNED")
    stand_in.submissions[earlier]["bonus_payments"].append(100)
    assert desk.cases()[0].steps == [Step.APPROVE]


def test_only_the_confirmed_people_and_amounts_are_paid(stand_in, desk):
    confirmed = tickets(desk)
    desk.records.earned |= {pid(1): 900, pid(3): 103}
    stand_in.submit(STUDY_ID, pid(3))
    desk.take(Step.BONUS, confirmed)
    assert stand_in.bonuses(STUDY_ID) == {pid(0): [100], pid(2): [102]}


def test_a_clear_refusal_leaves_the_bonuses_owed(stand_in, desk):
    confirmed = tickets(desk)
    stand_in.fail("pay", 400)
    with pytest.raises(ProlificError, match="refused"):
        desk.take(Step.BONUS, confirmed)
    assert tickets(desk) == confirmed


def test_a_refusal_of_the_second_try_leaves_the_first_in_doubt(stand_in, desk):
    desk.records.mark_bonuses([pid(0)], Mark("in_doubt", time.time() - SETTLING_SECONDS - 1))
    stand_in.fail("pay", 400)
    with pytest.raises(ProlificError, match="refused"):
        desk.take(Step.BONUS_AGAIN, tickets(desk, Step.BONUS_AGAIN))
    assert desk.cases()[0].bonus_advice.why.startswith("In doubt")


def test_only_a_payment_that_was_never_answered_can_be_sent_again_an_hour_later(stand_in, desk):
    long_ago = time.time() - SETTLING_SECONDS - 1
    marks = Mark("in_doubt", long_ago), Mark("in_doubt", time.time()), Mark("sent", long_ago)
    for number, mark in enumerate(marks):
        desk.records.mark_bonuses([pid(number)], mark)
    stand_in.is_slow_to_show, confirmed = True, tickets(desk, Step.BONUS_AGAIN)
    assert not tickets(desk)
    assert [desk.take(Step.BONUS_AGAIN, confirmed) for _ in range(2)] == [1, 0]
    assert stand_in.bonuses(STUDY_ID) == {pid(0): [100]}


def test_a_stranger_with_a_finishers_code_is_never_asked_to_return(stand_in, desk):
    stand_in.submit(STUDY_ID, pid(8), code="cfinished")
    stand_in.submit(STUDY_ID, pid(9), code="NOCODE")
    stand_in.submit(STUDY_ID, pid(7), "APPROVED", "CFINISHED")
    lost, stranger, approved = desk.cases()[3:]
    assert (lost.steps, stranger.steps) == ([Step.BY_HAND], [Step.RETURN])
    assert "check their bonus" in approved.advice.why
