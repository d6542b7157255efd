"""From the export of a researcher's own design to the tidy tables."""

import json

import numpy as np
import pandas as pd
import pytest

from loanlab.analysis.exports import read_exports
from loanlab.analysis.loan.checks import check_play
from loanlab.analysis.sharing import is_public
from loanlab.core.errors import LoanlabError
from loanlab.loan.rules import Rules
from tests.support.exports import leave, save, synthetic, tidied

FACTORS = json.dumps({"improvement_cost": [5, 10], "tone": ["plain", "warm"], "max_rounds": [3, 6]})
SCALES = json.dumps(
    {"trust": {"items": ["I rely on it.", "I doubt it."], "reversed": [2], "points": 7}}
)


def mine(n=32, seed=1, **changes):
    return synthetic(n=n, seed=seed, **{"factors": FACTORS, "scales": SCALES, **changes})


def test_factors_and_scales_reach_the_tidy_tables_and_may_be_shared(tmp_path):
    export = mine()
    found = tidied(tmp_path, export)
    people, rounds = found.participants, found.trials
    assert people["improvement_cost"].tolist() == list(
        map(int, export["participant.improvement_cost"])
    )
    assert rounds["tone"].tolist() == rounds["code"].map(people.set_index("code")["tone"]).tolist()
    assert people["trust"].tolist() == (people["trust_1"] + 8 - people["trust_2"]).tolist()
    assert people["retention"].notna().all()
    assert found.glossary["trust"].meaning == "Trust: the sum of trust_1, 8 − trust_2."
    assert found.glossary["trust_2"].meaning == "I doubt it."
    assert all(is_public(found.glossary[name]) for name in ("tone", "trust", "trust_1", "batch"))
    (pool,) = found.pools
    assert (len(pool.members), pool.is_factorial) == (32, True)
    assert pool.departures == {
        "max_rounds": "3, 6",
        "improvement_cost": "5, 10",
        "tone": "plain, warm",
    }


def test_a_design_is_read_the_same_from_a_resaved_export(tmp_path):
    export = mine(own_fields='{"mood": {"outcome": true}}')
    shouted = export.rename(columns=str.upper)
    shouted["PARTICIPANT.TONE"] = shouted["PARTICIPANT.TONE"].str.upper()
    pd.testing.assert_frame_equal(
        tidied(tmp_path, shouted).participants, tidied(tmp_path, export).participants
    )


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("participant.improvement_cost", "5", "balance is .* does not follow"),
        ("participant.improvement_cost", "7", "is 7, but it should be one of 5, 10"),
        ("participant.tone", "", "tone is empty, but this session has only plain, warm"),
        ("survey.1.player.trust_1", "8", "trust_1 is 8, but it should be one of"),
        ("survey.1.player.trust_1", "", "trust_1 is empty, but this person finished"),
        ("survey.1.player.risk_2", "", "risk_2 is empty, but this person finished"),
        ("session.config.factors", "{tone", "in the session's config, factors cannot be"),
    ],
)
def test_each_person_is_checked_against_their_own_cell(column, value, message, tmp_path):
    export = mine()
    improved = export.filter(like=".action").eq("improve").any(axis=1)
    row = export.index[improved & (export["participant.improvement_cost"] == "10")][0]
    export.loc[row, column] = value
    with pytest.raises(LoanlabError, match=f"row {row + 2}: .*{message}"):
        tidied(tmp_path, export)


def test_the_checker_asks_the_transition(tmp_path, monkeypatch):
    export = read_exports(save(synthetic(), tmp_path / "wide.csv"))
    usual = Rules.transition

    def nobody_rises(rules, standing, scheme):
        transition = usual(rules, standing, scheme)
        return type(transition)(transition.moves[[0, 0]], transition.approval, transition.coins)

    monkeypatch.setattr(Rules, "transition", nobody_rises)
    with pytest.raises(LoanlabError, match="a level changes only"):
        check_play(export)


def test_an_older_export_takes_the_default_of_each_key_that_it_lacks(tmp_path):
    newer = ["factors", "scales", "hypotheses", "own_fields", "pilot", "currency"]
    old = synthetic(n=6).drop(columns=[f"session.config.{key}" for key in newer])
    (pool,) = tidied(tmp_path, old, synthetic(n=6, seed=2)).pools
    assert (len(pool.members), pool.departures, pool.cautions) == (12, {}, [])


def test_only_the_papers_study_2_is_split_by_slope(tmp_path):
    declared = synthetic("study2", n=16, seed=2, factors='{"tone": ["plain", "warm"]}')
    pools = tidied(tmp_path, synthetic("study2", n=16), declared).pools
    assert [(pool.name, pool.scheme, len(pool.members)) for pool in pools] == [
        ("study2", None, 16),
        ("study2_easy_to_hard", "easy_to_hard", 8),
        ("study2_hard_to_easy", "hard_to_easy", 8),
    ]


def test_sessions_that_give_one_name_to_different_things_are_kept_apart(tmp_path):
    other = mine(8, 2, factors='{"tone": [1, 2]}', scales='{"trust": {"items": ["Other words."]}}')
    both = pd.concat([mine(), other, synthetic(n=4, seed=3)]).fillna("")
    found = tidied(tmp_path, both)
    assert sorted(len(pool.members) for pool in found.pools) == [4, 8, 32]
    assert set(found.participants["tone"].dropna()) == {"plain", "warm", 1, 2}
    assert found.glossary["trust_1"].meaning == "I rely on it. Or: Other words."


def test_batches_are_numbered_by_arrival_and_a_pilot_is_never_pooled(tmp_path):
    days = {"2031-05-09": {}, "2031-05-01": {"pilot": True}, "2031-05-07": {}}
    exports = [
        synthetic(n=4, seed=seed, **keys).assign(**{"participant.time_started_utc": f"{day} 10:00"})
        for seed, (day, keys) in enumerate(days.items())
    ]
    leave(exports[0], 0, "survey")
    found = tidied(tmp_path, *exports)
    assert {pool.name: len(pool.members) for pool in found.pools} == {
        "study1": 8,
        "study1_pilot": 4,
    }
    assert found.participants["batch"].tolist() == [3] * 4 + [1] * 4 + [2] * 4
    shown = ["study", "pilot", "first_day", "arrived", "finished"]
    assert found.batches[shown].to_numpy().tolist() == [
        ["study1_pilot", True, "2031-05-01", 4, 4],
        ["study1", False, "2031-05-07", 4, 4],
        ["study1", False, "2031-05-09", 4, 3],
    ]


@pytest.mark.parametrize("header", ["participant.wording", "consent.1.player.text_sha256"])
def test_a_study_with_two_wordings_says_so(header, tmp_path):
    export = synthetic(n=5).assign(**{header: "aa"})
    assert tidied(tmp_path, export).pools[0].cautions == []
    export.loc[3:, header] = ["aa+bb", "unrecorded+bb"]
    (caution,) = tidied(tmp_path, export).pools[0].cautions
    assert "holds 2 wordings" in caution
    assert "seen by 4 and 2 people" in caution


def test_a_field_added_to_a_round_can_be_an_outcome_and_be_shared(tmp_path):
    declared = {"mood": {"outcome": True, "over_rounds": "last", "share": True}}
    export = synthetic(n=10).assign(**{"session.config.own_fields": json.dumps(declared)})
    for number in range(1, 11):  # as with an `initial` value, also in rounds that nobody played
        export[f"loan_game.{number}.player.mood"] = str(10 * number)
        export[f"loan_game.{number}.player.diary"] = "dear diary"
    found = tidied(tmp_path, export)
    rounds = found.trials
    assert rounds["mood"].tolist() == (10 * rounds["round"]).tolist()
    assert set(rounds["diary"]) == {"dear diary"}
    last_choice = np.minimum(found.participants["retention"] + 1, 10)
    assert found.participants["mood"].tolist() == (10 * last_choice).tolist()
    assert is_public(found.glossary["mood"])
    assert not is_public(found.glossary["diary"])


def test_a_field_of_the_rounds_is_a_covariate_also_in_a_session_that_did_not_declare_it(tmp_path):
    claim = {"H1": {"outcome": "retention", "term": "fair_ai", "covariates": ["mood"]}}
    declared = {"session.config.own_fields": '{"mood": {}}'}
    declared["session.config.hypotheses"] = json.dumps(claim)
    moods = {f"loan_game.{number}.player.mood": "3" for number in range(1, 11)}
    sessions = synthetic(n=4).assign(**moods), synthetic(n=4, seed=2).assign(**moods | declared)
    assert tidied(tmp_path, *sessions).participants["mood"].tolist() == [3] * 8


def test_a_misspelt_outcome_is_named(tmp_path):
    export = synthetic(n=4).assign(**{"session.config.own_fields": '{"mod": {"outcome": true}}'})
    (caution,) = tidied(tmp_path, export).pools[0].cautions
    assert "makes mod an outcome, but no field" in caution


def test_signs_of_a_program_flag_someone_and_exclude_nobody(tmp_path):
    export = synthetic(n=4)
    export.loc[1, ["participant.total_seconds", "participant.automated_browser"]] = "15", "1"
    export.loc[
        2, export.filter(regex=r"player\.(risk|empathy|sensitivity|fairness)_\d").columns
    ] = "2"
    found = tidied(tmp_path, export.fillna(""))
    people = found.participants
    assert people["flagged"].tolist() == [False, True, True, False]
    assert people["included"].all()
    flags = people["code"].map(found.review.set_index("code")["flags"])
    assert flags[1].endswith("too_fast, automated")
    assert flags[2].endswith("straight_lining")


def test_a_place_whose_person_was_erased_counts_as_a_dropout(tmp_path):
    export = mine(8)
    export.loc[0, export.filter(regex=r"^participant\.(?!code|_is_bot)|\.player\.").columns] = ""
    export.loc[0, [f"participant.{at}" for at in ("visited", "_index_in_pages", "payoff")]] = [
        *"100"
    ]
    people = tidied(tmp_path, export).participants
    assert people.loc[0, ["exclusion", "left_at"]].tolist() == ["dropped_out", "consent"]
