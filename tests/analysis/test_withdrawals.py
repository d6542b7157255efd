import pandas as pd
import pytest
from typer.testing import CliRunner

from loanlab.analysis.exports import CODE, is_true, read_exports
from loanlab.analysis.pipeline import analyze
from loanlab.analysis.withdrawals import refuse_to_undo, with_submissions, withdraw
from loanlab.cli import app
from loanlab.core.columns import STATUS
from loanlab.core.errors import LoanlabError
from loanlab.files.wide import WITHDRAWN
from tests.support.exports import leave, save, synthetic, tidied

WORDS = "words that were withdrawn"


@pytest.fixture
def export():
    export = synthetic(n=8)
    export["participant.label"] = ["ab12", "seat", "seat", *"defgh"]
    export.loc[0, ["survey.1.player.fairness_comment", WITHDRAWN]] = [WORDS, ""]
    leave(export, 3, "survey")
    return export


def test_a_withdrawal_by_message_clears_every_output_and_is_not_undone_by_a_later_run(
    export, tmp_path
):
    out = tmp_path / "out"
    command = ["analyze", str(save(export, tmp_path / "wide.csv")), "--out", str(out)]
    named = ["--withdrew", "AB12", "--withdrew", export[CODE][3]]
    for arguments, is_refused in ((command, False), (command + named, False), (command, True)):
        result = CliRunner().invoke(app, arguments)
        assert bool(result.exit_code) == is_refused
    assert f"{export[CODE][0]}, {export[CODE][3]}. Repeat" in str(result.exception)
    people = pd.read_csv(out / "participants.csv")
    assert people["exclusion"].dropna().to_dict() == {0: "withdrew", 3: "withdrew"}
    assert len(pd.read_csv(out / "public/participants.csv")) == 6
    assert not any(WORDS in path.read_text("latin-1") for path in out.rglob("*.*"))


def test_a_withdrawal_at_the_debrief_stands_beside_one_by_message(export, tmp_path):
    export.loc[5, WITHDRAWN] = "1"
    marked = withdraw(read_exports(save(export, tmp_path / "wide.csv")), ["d"])
    assert list(marked.index[is_true(marked, WITHDRAWN)]) == [3, 5]


@pytest.mark.parametrize(
    ("person", "message"), [("ab13", "nobody in the export"), ("seat", "is in several rows")]
)
def test_an_unknown_or_ambiguous_id_is_refused(export, tmp_path, person, message):
    with pytest.raises(LoanlabError, match=message):
        withdraw(read_exports(save(export, tmp_path / "wide.csv")), [person])


def test_forgetting_the_submissions_does_not_bring_back_someone_who_returned(tmp_path):
    earlier = tmp_path / "participants.csv"
    earlier.write_text("code,exclusion\nabc,returned\ndef,review\nghi,withdrew\n")
    now = pd.DataFrame({"code": ["abc", "def", "ghi"], "exclusion": [None, None, "test_data"]})
    with pytest.raises(LoanlabError, match=r"returned: abc\. Repeat"):
        refuse_to_undo(earlier, [now])


def from_prolific(config="study1", **changes):
    export = synthetic(config, n=8, factors='{"tone": ["plain", "warm"]}', **changes)
    export["participant.label"] = [f"{n}f".rjust(24, "a") for n in range(8)]
    export["tutorial.1.player.nickname"] = WORDS
    leave(export, 2, "survey")
    leave(export, 3, "loan_game")
    export.loc[3, ["participant.ending", "participant.treatment"]] = "failed_quiz", ""
    export["participant.submission_status"] = ["returned", "rejected"] * 2 + ["approved"] * 4
    return export


def test_returned_and_rejected_answers_are_withheld_and_a_dropout_keeps_only_the_arm(tmp_path):
    found = tidied(tmp_path, from_prolific())
    people = found.participants
    assert people["exclusion"][:4].tolist() == [
        "returned",
        "returned",
        "dropped_out",
        "failed_quiz",
    ]
    assert set(found.trials["code"]) == set(found.review["code"]) == set(people["code"][4:])
    always = {"code", "included", "exclusion", "finished", "submission_status"}
    always |= {"session_code", "session_config", "currency", "language", "country", "platform"}
    arm = {"study", "treatment", "applicant_group", "improvement_scheme", "tone", "standing"}
    arm |= {"fair_ai", "advantaged", "disadvantaged", "left_at", "last_page"}
    filled = [set(people.loc[row].dropna().index) for row in range(4)]
    assert filled == [always, always, always | arm, always]


def test_a_returned_dropouts_gender_is_not_kept_as_their_group(tmp_path):
    export = from_prolific("study3", treatment="unfair")
    analyze([save(export, tmp_path / "wide.csv")], tmp_path / "out")
    dropout = pd.read_csv(tmp_path / "out" / "participants.csv").loc[2]
    implying = ["applicant_group", "gender", "standing", "advantaged", "disadvantaged"]
    assert dropout[[*implying, "treatment"]].dropna().to_dict() == {"treatment": "unfair"}


def test_prolifics_file_gives_the_statuses_and_says_how_many_it_covers(tmp_path):
    export = from_prolific().assign(**{STATUS: ["returned"] + [""] * 7})
    statuses = ["AWAITING REVIEW", "REJECTED", "RETURNED"]
    file = pd.DataFrame({"Participant id": export["participant.label"][:3], "Status": statuses})
    export = read_exports(save(export, tmp_path / "wide.csv"))
    marked, notes = with_submissions(export, [save(file, tmp_path / "prolific.csv")])
    assert marked[STATUS].dropna().tolist() == ["returned", "rejected", "returned"]
    assert "cover 2 of our 6 finishers" in notes[0]
    with pytest.raises(LoanlabError, match="another study's file"):
        with_submissions(export[4:], [tmp_path / "prolific.csv"])


def test_forgetting_the_submissions_does_not_bring_back_a_returned_dropouts_answers(tmp_path):
    earlier = save(tidied(tmp_path, from_prolific()).participants[2:3], tmp_path / "earlier.csv")
    refuse_to_undo(earlier, [tidied(tmp_path, from_prolific()).participants])
    forgotten = tidied(tmp_path, from_prolific().drop(columns=STATUS)).participants
    with pytest.raises(LoanlabError, match="would bring back"):
        refuse_to_undo(earlier, [forgotten])


def test_a_row_whose_answers_the_server_deleted_is_a_withdrawal(export, tmp_path):
    export.loc[1, export.filter(regex=r"\.player\.|start_level|outside_groups").columns] = ""
    export.loc[1, WITHDRAWN] = "1"
    assert tidied(tmp_path, export).participants.loc[1, "exclusion"] == "withdrew"
