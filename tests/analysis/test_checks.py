import pandas as pd
import pytest

from loanlab.analysis.exports import read_exports
from loanlab.analysis.loan.checks import check_play
from loanlab.core.errors import LoanlabError
from tests.support.exports import save, synthetic


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    return read_exports(save(synthetic(), tmp_path_factory.mktemp("checks") / "wide.csv"))


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("loan_game.1.player.balance", 9, "balance is 9, but that does not follow"),
        ("loan_game.1.player.action", "stop", "round 1 is a required application"),
        ("loan_game.1.player.action", "improve", "improving was not on offer"),
        ("loan_game.1.player.level", 10, "level is 10, but a level changes only"),
        ("loan_game.1.player.level_before", 10, "that was not their level"),
        ("loan_game.1.player.approved", pd.NA, "approved is empty"),
        ("loan_game.1.player.crowd_size", 5, "12000 to 12200 applicants"),
        ("loan_game.1.player.a_low_denied", 9, "crowd_size is .* add up to another total"),
        ("loan_game.1.player.b_own_approved", 3000, "is 3000, but the .*fair AI would not give"),
        ("loan_game.1.player.b_own_denied", -1, "is -1, but the .*fair AI would not give"),
        ("loan_game.2.player.a_own_denied", 200, "is 200, but no chart showed that count"),
        ("session.config.approval_step", 0.03, "would not give that count"),
        ("loan_game.2.player.action", None, "action is empty, but this person finished"),
        ("loan_game.3.player.action", "apply", "the game was over"),
        ("participant.applicant_group", "male", "this session has only red, blue"),
        ("survey.1.player.attention_check", pd.NA, "is empty, but this person finished"),
        ("session.config.application_cost", 40, "does not follow .* this session's rules"),
        ("session.config.approval_base", 0.9, "config, .*a chance above 1"),
    ],
)
def test_an_impossible_row_is_named_with_its_cause(export, column, value, message):
    edited = export.copy()
    stopper = export.index[export["loan_game.2.player.action"] == "stop"][0]
    edited.loc[stopper, column] = value
    with pytest.raises(LoanlabError, match=f"wide.csv, row {stopper + 2}: .*{message}"):
        check_play(edited)


@pytest.mark.parametrize(("shown", "recorded"), [("fair", "unfair"), ("unfair", "fair")])
def test_charts_of_the_other_treatment_are_refused(export, shown, recorded):
    edited = export.copy()
    row = export.index[export["participant.treatment"] == shown][0]
    edited.loc[row, "participant.treatment"] = recorded
    with pytest.raises(LoanlabError, match=f"row {row + 2}: .*the {recorded} AI would not give"):
        check_play(edited)


def test_small_and_lopsided_crowds_are_within_chance(tmp_path):
    rules = {"crowd_min": 100, "crowd_max": 110, "crowd_share": 0.02, "approval_bias": 0.15}
    export = read_exports(save(synthetic(n=200, **rules), tmp_path / "wide.csv"))
    assert (export["loan_game.1.player.a_own_approved"] == 0).any()
    check_play(export)


def test_an_answer_off_the_scale_is_refused(tmp_path):
    export = synthetic(n=5)
    export.loc[3, "survey.1.player.fairness_1"] = "6"
    with pytest.raises(LoanlabError, match=r"row 5: survey.1.player.fairness_1 is 6"):
        read_exports(save(export, tmp_path / "wide.csv"))
