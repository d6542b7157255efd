import pytest

from loanlab.core.errors import LoanlabError
from loanlab.files.submissions import STATUSES
from tests.support.paying import UNDER_WAY, lines, person, pid, submissions


def test_prolifics_export_shows_each_mismatch(office):
    file = submissions(
        office.folder,
        ("s1", pid(1).upper(), "APPROVED", "CFINISHED"),
        ("s2", pid(2), "RETURNED", ""),
        ("s3", pid(3), "TIMED-OUT", ""),
        ("s4", pid(4), "AWAITING REVIEW", "NOCODE"),
        ("s5", pid(5), "AWAITING REVIEW", "NOCODE"),
        ("s7", pid(7), "AWAITING REVIEW", "CFULL"),
        ("s8", pid(8), "RETURNED", ""),
    )
    rows = [*map(person, (1, 2, 3, 4, 6)), person(5, **UNDER_WAY)]
    assert office.pay(*rows, submission_files=[file]) == lines(1, 2, 3, 4)
    sections = {
        "Finished, but returned": [pid(2)],
        "Finished, but timed out": [pid(3)],
        "Finished, but submitted NOCODE": [pid(4)],
        "Submitted on Prolific, but did not finish": [pid(5)],
        "Held back": [pid(6)],
        "Submitted on Prolific, but unknown to us": [pid(7)],
    }
    assert {start: office.section(start) for start in sections} == sections
    assert office.pay(*rows) == lines(6)


def test_the_base_pay_due_on_prolific_leaves_out_those_who_returned(office):
    file = submissions(
        office.folder, ("s1", pid(1), "APPROVED", ""), ("s2", pid(2), "RETURNED", "")
    )
    office.pay(person(1), person(2), submission_files=[file])
    assert "So far that is $4.00, for 1 who finished." in office.report


def test_a_return_counts_only_for_the_study_that_was_returned(office):
    file = submissions(office.folder, ("s1", pid(1), "RETURNED", ""))
    other = person(2, label=pid(1), session="b", prolific_session_id="s2")
    office.pay(person(1, prolific_session_id="s1"), other, submission_files=[file])
    assert office.section("Finished, but returned") == office.section("Held back") == [pid(1)]


@pytest.mark.parametrize(
    "header",
    [
        ("Submission id", "Participant id", "Status", "Completion code"),
        ("session_id", "participant_id", "status", "entered_code"),
        ("id", "participant_id", "status", "study_code"),
        ("Submission.id", "Participant.id", "Status", "Completion.code"),
    ],
)
def test_each_layout_gives_the_submission_and_the_code(office, header):
    rows = ("s1", pid(1), "AWAITING_REVIEW", "WRONG"), ("other", pid(2), "RETURNED", "")
    file = submissions(office.folder, *rows, header=header)
    office.pay(*(person(n, prolific_session_id=f"s{n}") for n in (1, 2)), submission_files=[file])
    assert office.section("Finished, but submitted NOCODE") == [pid(1)]
    assert "cover 1 of our 2 finishers" in office.report and "no column" not in office.report
    assert office.section("Held back") == [pid(2)]


def test_a_column_that_is_missing_is_named(office):
    file = submissions(office.folder, (pid(1), "APPROVED"), header=("Participant id", "Status"))
    assert office.pay(person(1, prolific_session_id="s1"), submission_files=[file]) == lines(1)
    assert "no column Submission id" in office.report and "no code was checked" in office.report


@pytest.mark.parametrize("status", STATUSES)
def test_only_work_that_awaits_review_is_ever_to_be_returned(office, status):
    spelt = status.upper().replace("_", " ").replace("TIMED ", "TIMED-")
    file = submissions(office.folder, *((f"s{n}", pid(n), spelt, "NOCODE") for n in (1, 2, 3)))
    assert office.pay(person(1), person(2, **UNDER_WAY), submission_files=[file]) == lines(1)
    assert ("ask them to return" in office.report) == (status == "awaiting_review")


def test_an_older_file_does_not_undo_an_approval(office):
    files = [
        submissions(office.folder, ("s1", pid(1), status, ""), name=f"{status}.csv")
        for status in ("APPROVED", "AWAITING REVIEW")
    ]
    office.pay(person(1, **UNDER_WAY), submission_files=files)
    assert office.section("Approved on Prolific") == [pid(1)]


@pytest.mark.parametrize("someone", [pid(9), pid(1)])
def test_another_studys_file_is_refused_even_if_it_has_one_of_our_people(office, someone):
    file = submissions(office.folder, ("other", someone, "RETURNED", ""))
    with pytest.raises(LoanlabError, match="another study's file"):
        office.pay(person(1, prolific_session_id="s1"), submission_files=[file])


def test_a_file_whose_ids_became_numbers_is_refused(office):
    file = submissions(office.folder, ("s1", "5.12E+23", "RETURNED", ""))
    with pytest.raises(LoanlabError, match=r"row 2: .*a spreadsheet"):
        office.pay(person(1), submission_files=[file])


def test_someone_whom_a_restore_lost_is_not_asked_to_return_their_work(office):
    office.pay(person(1))
    codes = {1: "NOCODE", 2: "CFINISHED", 3: "CFINISHED"}  # the third was never listed
    rows = [(f"s{n}", pid(n), "AWAITING REVIEW", code) for n, code in codes.items()]
    office.pay(person(1, label=pid(2)), submission_files=[submissions(office.folder, *rows)])
    assert office.section("Submitted on Prolific, and finished by the ledger") == [pid(1), pid(3)]
