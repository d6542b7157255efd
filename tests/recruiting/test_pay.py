import csv
import os
import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from loanlab.cli import app
from loanlab.core.errors import LoanlabError
from loanlab.core.money import Money
from loanlab.recruiting.ledger import open_ledger
from loanlab.recruiting.paying import pay, write_again
from tests.support.paying import UNDER_WAY, Office, lines, person, pid, write
from tests.support.recruits import PROLIFIC, new_id, prolific_link
from tests.support.visitor import Visitor


def test_a_real_export_is_paid_once_from_the_command_line(server, office):
    session, finisher, leaver = server.create_session("study3", **PROLIFIC), new_id(), new_id()
    withdraws = Visitor(prolific_link(session, finisher)).go_to("Round").submit()
    withdraws.submit(action="stop").go_to("Debrief").submit(withdrawn="True")
    Visitor(prolific_link(session, leaver)).submit()
    export = write(office.folder / "export.csv", session.export())
    command = ["pay", str(export), "--ledger", str(office.ledger), "--out", str(office.out)]

    first = CliRunner().invoke(app, command)
    assert office.out.read_bytes() == f"{finisher},3.30\n".encode()
    assert leaver in first.output.partition("Owed the debrief")[2]
    second = CliRunner().invoke(app, command)
    assert (first.exit_code, second.exit_code, office.out.read_text()) == (0, 0, "")
    assert office.listed() == [f"{finisher},3.30"]


@pytest.mark.parametrize(
    ("keys", "shown", "listed"),
    [
        ({"currency": "GBP", "country": "GB"}, "£3.30", "3.30"),
        ({"currency": "EUR", "country": "DE", "language": "de"}, "3,30\xa0€", "3.30"),
        ({"currency": "JPY", "bonus_dollars": 151, "participation_fee": 1500}, "¥332", "332"),
    ],
)
def test_a_person_is_listed_for_what_their_last_page_shows(server, office, keys, shown, listed):
    session = server.create_session("study3", 1, **keys)
    visitor = Visitor(session.link).go_to("Round").submit().submit(action="stop").go_to("Payment")
    [row] = session.export()
    code = row["participant.completion_code"]
    assert shown in visitor.html and code in visitor.html
    assert office.pay(row) == [f"{code},{listed}"]
    assert Money(keys["currency"]).format(float(listed) * 100) in office.report
    [entry] = csv.DictReader(office.ledger.read_text().splitlines())
    assert (entry["currency"], entry["bonus"]) == (keys["currency"], listed)


def test_writing_over_a_label_in_the_ledger_does_not_list_that_person_again(office):
    row = person(1, platform="link", label="sam", completion_code="BCDFGHJK")
    assert office.pay(row) == ["sam,1.25"]
    office.ledger.write_text(office.ledger.read_text().replace("sam", "[erased]"))
    assert office.pay(row, out="second.csv") == []


@pytest.mark.parametrize("order", [1, -1])
def test_what_the_prolific_tab_has_sent_is_not_listed_from_any_export(office, order):
    exports = [
        write(
            office.folder / f"{at}.csv",
            [
                person(n) | {"participant.bonus_status": status}
                for n, status in enumerate(statuses, 1)
            ],
        )
        for at, statuses in enumerate([("sent", "due"), ("by_file", "by_file")])
    ]
    pay(exports[::order], office.ledger, office.out)
    assert office.listed() == lines(2)


@settings(max_examples=12)
@given(st.lists(st.sets(st.integers(1, 5)), min_size=1, max_size=3))
def test_overlapping_exports_in_any_order_list_each_bonus_once(tmp_path_factory, downloads):
    office = Office(tmp_path_factory.mktemp("pay"))
    for finished in downloads:
        office.pay(*(person(n, **({} if n in finished else UNDER_WAY)) for n in range(1, 6)))
    assert office.listed() == lines(*sorted(set().union(*downloads)))


class Killed(BaseException):
    pass


@pytest.mark.parametrize("next_out", ["bonuses.csv", "bonuses-next.csv"])
def test_a_run_that_stops_at_any_write_lists_each_bonus_once(tmp_path, monkeypatch, next_out):
    for last_step in count():
        office = Office(tmp_path / str(last_step))
        office.folder.mkdir()
        office.pay(person(1))
        steps = count()

        def stopping(action, steps=steps, last_step=last_step):
            def step(*arguments):
                action(*arguments)
                if next(steps) == last_step:
                    raise Killed

            return step

        try:
            with monkeypatch.context() as patch:
                patch.setattr(os, "fsync", stopping(os.fsync))
                patch.setattr(Path, "replace", stopping(Path.replace))
                office.pay(person(1), person(2))
        except Killed:
            office.pay(person(1), person(2), person(3), out=next_out)
            assert office.listed() == lines(1, 2, 3)
            assert office.pay(person(1), person(2), person(3), out="last.csv") == []
        else:
            break
    assert last_step == 7


def test_a_process_killed_between_the_ledger_and_the_file_drops_nothing(office):
    dies_at_the_rename = """
import os, pathlib
from loanlab.cli import main
rename = pathlib.Path.replace
pathlib.Path.replace = lambda a, b: os._exit(9) if b.name == "bonuses.csv" else rename(a, b)
main()"""
    export = write(office.folder / "export.csv", [person(1)])
    arguments = ["pay", export, "--ledger", office.ledger, "--out", office.out]
    assert subprocess.run([sys.executable, "-c", dies_at_the_rename, *arguments]).returncode == 9
    assert pid(1) in office.ledger.read_text() and office.listed() == []
    assert office.pay(person(1)) == lines(1)


def test_two_runs_cannot_share_the_ledger(office):
    with open_ledger(office.ledger), pytest.raises(LoanlabError, match="another"):
        office.pay(person(1))


def test_a_recorded_batch_is_written_again_on_request(office):
    office.pay(person(1))
    office.pay(person(1), person(2))
    before = office.ledger.read_bytes()
    write_again(office.ledger, 1, office.folder / "again.csv")
    assert (office.folder / "again.csv").read_text().split() == lines(1)
    assert office.ledger.read_bytes() == before
    with pytest.raises(LoanlabError, match=r"no batch 3\. Its batches: 1, 2"):
        write_again(office.ledger, 3, office.out)


@pytest.mark.parametrize("mistyped", ["leger.csv", "ledger", "elsewhere/ledger.csv"])
def test_a_mistyped_ledger_is_refused_and_the_right_one_named(office, mistyped):
    office.pay(person(1))
    (office.folder / "elsewhere").mkdir()
    office.ledger = office.folder / mistyped
    with pytest.raises(LoanlabError, match=r"ledger\.csv already lists 1 of"):
        office.pay(person(1), person(2), out="bonuses-next.csv")
    assert office.listed() == lines(1) and not office.ledger.exists()


def test_a_damaged_ledger_in_the_working_folder_still_stops_a_new_one(
    office, tmp_path_factory, monkeypatch
):
    office.pay(person(1))
    office.ledger.write_text(office.ledger.read_text()[:-20])
    monkeypatch.chdir(office.folder)
    with pytest.raises(LoanlabError, match="already lists"):
        Office(tmp_path_factory.mktemp("elsewhere")).pay(person(1))


def test_a_backup_may_lie_beside_the_ledger_but_not_take_its_place(office):
    office.pay(person(1))
    backup = Path(shutil.copy(office.ledger, office.folder / "backup.csv"))
    assert office.pay(person(1), person(2)) == lines(2)
    office.ledger = backup
    with pytest.raises(LoanlabError, match="already lists 1 of"):
        office.pay(person(1), person(2), out="bonuses-next.csv")


def test_other_people_can_have_a_ledger_of_their_own(office):
    office.pay(person(11))
    office.ledger = office.folder / "second.csv"
    assert office.pay(person(1), out="bonuses-next.csv") == lines(1)


def test_a_column_that_the_researcher_added_to_the_ledger_is_kept(office):
    office.pay(person(1))
    [row] = csv.DictReader(office.ledger.read_text().splitlines())
    write(office.ledger, [{"Paid on": "4 May, by card"} | row])
    office.pay(person(1), person(2))
    ledger = csv.DictReader(office.ledger.read_text().splitlines())
    assert {row["id"]: row["Paid on"] for row in ledger} == {pid(1): "4 May, by card", pid(2): ""}


def test_a_lost_ledger_is_caught_by_the_batch_in_the_way(office):
    office.pay(person(1))
    office.ledger.unlink()
    with pytest.raises(LoanlabError, match="right ledger"):
        office.pay(person(1))
    assert office.listed() == lines(1) and not office.ledger.exists()


@pytest.mark.parametrize("out", ["export.csv", "ledger.csv"])
def test_the_export_and_the_ledger_are_never_overwritten(office, out):
    with pytest.raises(LoanlabError, match="--out"):
        office.pay(person(1), out=out)
    assert office.pay(person(1)) == lines(1)


def test_a_damaged_ledger_stops_the_payment(office):
    office.pay(person(1), person(2))
    office.ledger.write_text(office.ledger.read_text()[:-20])
    with pytest.raises(LoanlabError, match="row 3"):
        office.pay(person(1), person(2))


def test_a_ledger_that_a_spreadsheet_has_saved_still_counts(office):
    office.pay(person(1) | {"participant.code": "12e45678"})
    saved = office.ledger.read_text().replace(",", ";").replace(".25", ",25")
    office.ledger.write_text("\ufeff" + saved.replace("12e45678", "1,2E+45679"))
    assert office.pay(person(1) | {"participant.code": "12e45678"}) == []


def test_a_seed_that_a_spreadsheet_has_reformatted_does_not_stop_the_payment(office):
    assert office.pay(person(1) | {"session.config.seed": "1.22215E+10"}) == lines(1)


def test_bots_are_left_out_and_labels_stay_text(office):
    bots = person(1, _is_bot=1), person(2, is_demo=1)
    people = person(3, label="", platform="link"), person(4, label="=1,2", platform="link")
    assert office.pay(*bots, *people) == ["code3,3.25", '"\'=1,2",4.25']
    assert office.pay(*people) == []


def test_mturk_sessions_are_refused(office):
    worker = person(1, platform="mturk", session="turk")
    with pytest.raises(LoanlabError, match="turk ran on MTurk"):
        office.pay(worker)
    assert office.pay(worker, person(2)) == lines(2) and "ran on MTurk" in office.report


def test_one_person_is_paid_for_each_session_and_sessions_can_be_chosen(office):
    rows = person(1), person(2, label=pid(1), session="b", prolific_study_id="study-b")
    assert office.pay(*rows, sessions=["b"]) == [f"{pid(1)},2.25"] and "study-b" in office.report
    assert office.pay(*rows) == lines(1)


def test_base_pay_on_a_plain_link_is_recorded_once(office):
    unpaid = UNDER_WAY | {"platform": "link"}
    rows = [
        person(1, platform="link"),
        person(2, **unpaid | {"ending": "failed_quiz"}),
        person(3, **unpaid | {"ending": "declined", "consented": 0}),
        person(4, **unpaid),
    ]
    assert office.pay(*rows) == lines(1) and "also owe $8.00" in office.report
    assert office.section("Owed the debrief") == [pid(4)]
    office.pay(*rows)
    ledger = csv.DictReader(office.ledger.read_text().splitlines())
    assert [(row["id"], row["base_pay"]) for row in ledger] == [(pid(1), "4.00"), (pid(2), "4.00")]


def test_a_bonus_that_changed_is_reported_and_not_listed_again(office):
    office.pay(person(1))
    assert office.pay(person(1, payoff=9)) == [] and office.section("Already listed") == [pid(1)]


def test_a_rule_or_key_that_pay_does_not_know_never_stops_it(office):
    strange = {
        "session.config.treatment": "a new kind",
        "session.config.max_rounds": "many",
        "session.config.prolific_code_finished": "1,2E+10",
        "loan_game.1.player.action": "appeal",
    }
    assert office.pay(person(1) | strange) == lines(1)


def test_paying_needs_neither_pandas_nor_the_analysis():
    check = "import sys, loanlab.recruiting.paying; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


@pytest.mark.parametrize(
    ("label", "platform", "cause"),
    [
        ("5.12346E+23", "prolific", "a spreadsheet"),
        ("512345678901235000000000", "prolific", "a spreadsheet"),
        ("1,23E+15", "link", "a spreadsheet"),
        ("ab12", "prolific", "a Prolific ID has 24"),
        ("", "prolific", "there is no Prolific ID"),
    ],
)
def test_an_id_that_cannot_be_right_is_held_back_until_it_is(office, label, platform, cause):
    assert office.pay(person(1, label=label, platform=platform)) == []
    [held] = office.section(f"Held back, and still owed: {cause}")
    assert "place 1 of session sessiona" in held and "No new bonus is owed" not in office.report
    assert office.pay(person(1, platform=platform)) == lines(1)


@pytest.mark.parametrize(("bonus", "platform"), [("11018", "prolific"), ("1e30", "link")])
def test_a_bonus_that_cannot_be_right_reaches_neither_ledger_nor_batch(office, bonus, platform):
    with pytest.raises(LoanlabError, match=r"row 2: .* cannot be a bonus"):
        office.pay(person(1, payoff=bonus, platform=platform))
    assert not office.ledger.exists()


def test_a_header_of_very_many_digits_does_not_stall_the_payment(office):
    assert office.pay(person(1) | {"1" * 500_000: ""}) == lines(1)


def test_an_id_that_was_spoilt_in_the_ledger_is_not_written_again_or_paid_again(office):
    office.pay(person(1))
    office.out.unlink()
    office.ledger.write_text(office.ledger.read_text().replace(pid(1), "5.12346E+23"))
    with pytest.raises(LoanlabError, match="a spreadsheet has turned an ID"):
        write_again(office.ledger, 1, office.out)
    assert office.pay(person(1)) == []


def test_someone_whose_id_was_blanked_out_in_the_ledger_is_not_paid_again(office):
    office.pay(person(1), out="first.csv")
    office.ledger.write_text(office.ledger.read_text().replace(pid(1), "erased"))
    assert office.pay(person(1)) == []


def test_a_plain_link_lists_those_without_a_label_by_the_code_that_they_were_shown(office):
    rows = [
        person(1, platform="link", label="", completion_code="BCDFGHJK"),
        person(2, platform="link", completion_code="LMNPQRST"),
    ]
    assert office.pay(*rows) == ["BCDFGHJK,1.25", *lines(2)]
    ledger = csv.DictReader(office.ledger.read_text().splitlines())
    assert [row["completion_code"] for row in ledger] == ["BCDFGHJK", "LMNPQRST"]
    assert office.pay(*rows) == []


def test_a_batch_has_one_study_and_at_most_200_lines(office):
    rows = [*map(person, range(1, 202)), person(202, session="b", prolific_study_id="study-b")]
    rows[1]["participant.prolific_study_id"] = ""
    assert office.pay(*rows) == lines(*range(1, 201)) and "2 more to list" in office.report
    assert "prolific bonus create study-a --file" in office.report
    assert office.pay(*rows) == lines(201)
    assert office.pay(*rows) == lines(202) and "more to list" not in office.report


def test_currencies_are_never_added_up_or_put_in_one_batch(office):
    rows = [
        person(1, currency="GBP", session="a"),
        person(2, session="b"),
        person(3, platform="link", currency="JPY", payoff=440, participation_fee=1500),
    ]
    assert office.pay(*rows) == lines(1) and "£4.00 and $4.00, for 2" in office.report
    assert office.pay(*rows) == lines(2) and "1 bonus, £1.25" in office.report
    assert office.pay(*rows) == [f"{pid(3)},440"] and "also owe ¥1,500" in office.report
    ledger = csv.DictReader(office.ledger.read_text().splitlines())
    assert [row["currency"] for row in ledger] == ["GBP", "USD", "JPY"]


def test_pay_writes_no_real_person_into_a_project_but_takes_its_bots(office):
    (office.folder / "settings.py").write_text("SESSION_CONFIGS = []")
    with pytest.raises(LoanlabError, match="otree zip"):
        office.pay(person(1))
    assert {path.name for path in office.folder.iterdir()} == {"settings.py", "export.csv"}
    assert office.pay(person(1, _is_bot=1)) == []


def test_git_picks_up_neither_the_ledger_nor_a_batch(office):
    subprocess.run(["git", "init", "-q", office.folder], check=True)
    office.pay(person(1))
    office.pay(person(2))
    seen = subprocess.check_output(
        ["git", "ls-files", "-o", "--exclude-standard"], cwd=office.folder, text=True
    )
    assert seen.split() == [".gitignore", "export.csv"]
