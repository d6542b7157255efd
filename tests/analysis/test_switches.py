"""The checker and the tidy files, on what bots stored with every switch on and a learning bank."""

import numpy as np
import pandas as pd
import pytest

from loanlab.analysis.exports import read_exports
from loanlab.analysis.loan.checks import check_play
from loanlab.analysis.loan.tidy import tidy_loans
from loanlab.analysis.results import Options
from loanlab.analysis.sharing import public_tables
from loanlab.core.errors import LoanlabError
from tests.support.bots import run_bots
from tests.support.exports import leave, synthetic, tidied

SETTINGS = """
BOT_CASES = ["attentive"]
ON = dict(explanation="counterfactual", appeals=True, beliefs="paid", start_coins=700, markets=2)
SESSION_CONFIGS = [
    loan(name, "On", seed=seed, num_demo_participants=n, lender=lender, treatment="unfair", **ON)
    for name, seed, n, lender in [
        ("first", 1, 6, "learning"), ("second", 2, 2, "learning"), ("fixed", 3, 1, "fixed")
    ]
]
"""
KINDS_OF_ROUND = {
    "approved": ("approved", 1),
    "denied": ("approved", 0),
    "appealed": ("appealed", 1),
}


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    project = tmp_path_factory.mktemp("switches") / "project"
    run_bots(project, SETTINGS)
    return read_exports(project / "out" / "all_apps_wide.csv")


@pytest.fixture(scope="module")
def tidy(export):
    return tidy_loans(export, Options(include_test_data=True))


def test_the_outcomes_of_the_switches_follow_from_the_rounds(tidy):
    people, rounds = tidy.participants.set_index("code"), tidy.trials
    gap = (rounds["belief"] - 100 * rounds["true_chance"]).astype(float)
    expected = {
        "appeals": rounds["appealed"].astype(float).groupby(rounds["code"]).sum(),
        "optimism": gap.groupby(rounds["code"]).mean(),
        "belief_error": gap.abs().groupby(rounds["code"]).mean(),
    }
    for name, values in expected.items():
        assert values.any()
        assert np.allclose(people.loc[values.index, name].astype(float), values)


def test_sessions_share_no_market_and_a_fixed_bank_is_a_study_apart(tidy):
    people = tidy.participants
    markets = people.dropna(subset="market").groupby("session_config")["market"].agg(set)
    assert markets.to_dict() == {"first": {1, 2}, "second": {3, 4}}
    assert people.groupby("study").size().to_dict() == {"first": 8, "fixed": 1}
    assert set(tidy.trials["market"].dropna()) == {1, 2, 3, 4}


def test_the_new_columns_are_public(tidy):
    tables = {"participants": tidy.participants, "rounds": tidy.trials}
    public = public_tables(tables, tidy.glossary)
    assert {"market", "lender_shift_b", "appeals", "optimism"} <= set(public["participants"])
    assert {"needed_level", "overturned", "belief", "repaid"} <= set(public["rounds"])


@pytest.mark.parametrize(
    ("who", "column", "change", "message"),
    [
        ("approved", "needed_level", lambda _: 10, "no draw gives both"),
        ("approved", "needed_level", lambda _: pd.NA, "no draw gives both"),
        ("denied", "needed_level", lambda _: 0, "no draw gives both"),
        ("approved", "appealed", lambda _: False, "no appeal was on offer"),
        ("denied", "appealed", lambda _: pd.NA, "an appeal was on offer"),
        ("appealed", "overturned", lambda was: not was, "balance is .* does not follow"),
        ("appealed", "appealed", lambda _: False, "only appeals, and all, are reviewed"),
        ("denied", "belief", lambda _: pd.NA, "a belief comes with each application"),
        ("denied", "belief", lambda _: 101, "from 0 to 100"),
        ("denied", "true_chance", lambda was: was + 0.01, "not their chance"),
        ("denied", "repaid", lambda _: True, "each loan that it approves"),
        ("approved", "repaid", lambda _: pd.NA, "each loan that it approves"),
        ("denied", "participant.prize_won", lambda was: not was, "give another bonus"),
        ("denied", "participant.payoff", lambda was: was - 0.01, "give another bonus"),
        ("denied", "participant.prize_round", lambda _: 11, "did not apply in it"),
        ("denied", "participant.market", lambda _: pd.NA, "met a learning bank"),
        ("denied", "session.config.lender", lambda _: "fixed", "bank did not learn"),
    ],
)
def test_what_a_switch_could_not_have_stored_is_named(export, who, column, change, message):
    edited, learning = export.copy(), export[export["participant.market"].notna()]
    field, value = KINDS_OF_ROUND[who]
    row, start = next(
        (row, start)
        for start in (f"loan_game.{number}.player." for number in range(1, 11))
        for row in learning.index
        if learning[start + field].eq(value).fillna(False)[row]
    )
    header = column if "." in column else start + column
    edited.loc[row, header] = change(export.loc[row, header])
    with pytest.raises(LoanlabError, match=f"row {row + 2}: .*{message}"):
        check_play(edited)


def test_the_charts_follow_the_shift_that_the_other_group_met(export):
    edited = export.copy()
    is_red = export["participant.applicant_group"] == "red"
    row = export.index[is_red & export["participant.market"].notna()][0]
    edited.loc[row, "participant.lender_shift_b"] += 0.15
    with pytest.raises(LoanlabError, match=f"row {row + 2}: .*b_.* their bank would not give"):
        check_play(edited)


def test_rounds_that_were_stored_before_needed_level_existed_are_accepted(tmp_path):
    export = synthetic()
    export["loan_game.1.player.needed_level"] = ""
    assert tidied(tmp_path, export).participants["included"].all()


def test_an_english_and_a_german_session_pool_and_say_so(tmp_path):
    english = synthetic(n=30).drop(columns=["session.config.language", "session.config.currency"])
    german = synthetic(n=20, seed=2, language="de", country="DE", currency="EUR")
    english["participant.wording"], german["participant.wording"] = "aaa", "bbb"
    tidy = tidied(tmp_path, english, german)
    [pool] = tidy.pools
    assert (
        "The pooled sessions differ in language: de (20 people), en (30 people)." in pool.cautions
    )
    assert not any("wordings" in caution for caution in pool.cautions)
    assert tidy.participants["currency"].value_counts().to_dict() == {"USD": 30, "EUR": 20}


@pytest.mark.parametrize(("lost", "is_said"), [(2, False), (12, True)])
def test_a_level_that_loses_more_people_in_the_tutorial_is_reported(tmp_path, lost, is_said):
    export = synthetic("appeals", n=40)
    for row in export.index[export["participant.appeals"] == "1"][:lost]:
        leave(export, row, "tutorial")
    [pool] = tidied(tmp_path, export).pools
    assert [at.startswith("The tutorial lost 12 of") for at in pool.cautions] == [True] * is_said


def test_an_outcome_is_empty_in_the_cells_without_its_switch(tmp_path):
    people = tidied(tmp_path, synthetic("appeals", n=40)).participants
    assert people["appeals"].notna().tolist() == people["appeals_offered"].tolist()
