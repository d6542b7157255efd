import csv
import io
import re

import pandas as pd
import pytest

from loanlab.core import columns, signs
from loanlab.experiments import design_of
from loanlab.loan import survey
from loanlab.loan.columns import LOAN_GAME
from loanlab.loan.condition import Condition
from loanlab.loan.rules import Rules, actions_on_offer
from loanlab.planning.pool import PLAYERS
from loanlab.planning.rehearsal import rehearse
from loanlab.planning.synthetic import simulate, write_export
from loanlab.project import session_config
from tests.support.own_designs import EXAMPLE

SPELLINGS = {
    "whole": r"-?\d+",
    "decimal": r"-?\d+\.\d+",
    "time": r"\d{4}-\d\d-\d\d.*",
    "text": ".+",
}


def types_by_column(text):
    """The types that each column's filled cells are spelled as."""
    types = {}
    for name, *cells in zip(*csv.reader(io.StringIO(text, newline="")), strict=True):
        found = {
            next(kind for kind, pattern in SPELLINGS.items() if re.fullmatch(pattern, cell))
            for cell in cells
            if cell
        }
        types[name] = {"text"} if "text" in found else found
    return types


@pytest.mark.parametrize(("name", "changes"), [("study1", EXAMPLE), ("study3", {})])
def test_a_synthetic_export_has_the_columns_and_types_of_a_rehearsed_one(name, changes, tmp_path):
    config = session_config(name, {"seed": 1, **changes})
    rehearsed = types_by_column(rehearse(config, 6, tmp_path).read_text("utf-8-sig"))
    write_export(simulate(config, 200), tmp_path / "synthetic.csv")
    synthetic = types_by_column((tmp_path / "synthetic.csv").read_text("utf-8"))
    assert synthetic.keys() == rehearsed.keys()
    filled = {column: types for column, types in rehearsed.items() if types}
    # Synthetic people make no mistakes, read no pages, and are given no code.
    for column in ("quiz_mistakes", "wording", "completion_code"):
        filled = {name: types for name, types in filled.items() if not name.endswith(column)}
    assert len(filled) > 250
    assert {column: synthetic[column] for column in filled} == filled


@pytest.mark.parametrize("player", PLAYERS)
@pytest.mark.parametrize(
    ("name", "changes"),
    [("study2", {"improvement_cost": 9}), ("study3", {"max_rounds": 4}), ("no_improvement", {})],
)
def test_every_round_follows_the_rules(name, changes, player):
    config = session_config(name, changes)
    rules = Rules.from_config(config)
    for row in simulate(config, 60, seed=2, player=player).to_dict("records"):
        level, balance, over = row["participant.start_level"], rules.start_coins, False
        for number in range(1, 11):
            stored = {f: row[columns.player_column("loan_game", f, number)] for f in LOAN_GAME}
            stored = {field: value for field, value in stored.items() if not pd.isna(value)}
            if over or number > rules.max_rounds:
                assert not stored
                continue
            action, over = stored["action"], stored["action"] == "stop"
            assert action in actions_on_offer(number, level, row["participant.improvement_scheme"])
            assert stored["level_before"] == level
            assert 0 <= stored["level"] - level <= (action == "improve")
            level = stored["level"]
            if over:
                assert set(stored) == {
                    "action",
                    "level_before",
                    "level",
                    "balance",
                    "decision_seconds",
                }
            else:
                balance += rules.net_coins(action == "improve", stored["approved"])
                assert rules.crowd_min <= stored["crowd_size"] <= rules.crowd_max
                assert ("a_above_denied" in stored) == (level < 10)
            assert stored["balance"] == balance
        assert row["participant.payoff"] == Condition.from_config(config).bonus_cents(balance) / 100


def test_the_scored_survey_holds_the_planted_effect():
    effects = {"perceived_fairness.disadvantaged": -6}
    export = simulate(session_config("study1", {"max_rounds": 1}), 8000, 3, effects=effects)
    answers = export.rename(columns=lambda name: name.removeprefix("survey.1.player."))
    cells = [export["participant.treatment"], export["participant.applicant_group"]]
    means = survey.FAIRNESS.score(answers).groupby(cells).mean()
    assert means["unfair", "blue"] - means["fair"].mean() == pytest.approx(-6, abs=0.4)


def test_synthetic_people_show_no_sign_of_being_a_program():
    export = simulate(session_config("study1", EXAMPLE | {"max_rounds": 1}), 3000, seed=1)
    scales = [*survey.SCALES, *design_of(session_config("study1", EXAMPLE)).scales]
    ratings = [f"survey.1.player.{item.name}" for scale in scales for item in scale.items]
    rows = export[[*signs.HEADERS, *ratings]].to_dict("records")
    assert not any(signs.signs_of(row, ratings) for row in rows)


def test_a_seed_gives_the_people_that_it_gave_in_the_first_release():
    export = simulate(session_config("study2"), 200, seed=1)
    headers = ["participant.start_level", "loan_game.5.player.balance"]
    headers += ["loan_game.2.player.a_own_approved", "survey.1.player.fairness_1"]
    assert list(export[headers].sum()) == [787, 71980, 46655, 574]


def test_a_question_that_is_not_asked_has_no_answers():
    export = simulate(session_config("study1", {"demographics": "age"}), 10, seed=1)
    assert export["survey.1.player.age"].notna().all()
    assert export["survey.1.player.gender"].isna().all()


def test_arms_are_balanced_within_each_group():
    export = simulate(session_config("study2"), 403, seed=4)
    arms = [export["participant.treatment"], export["participant.improvement_scheme"]]
    counts = pd.crosstab(export["participant.applicant_group"], arms)
    assert counts.shape == (2, 4)
    assert (counts.max(axis=1) - counts.min(axis=1)).max() <= 2


def test_a_seed_gives_the_same_bots_and_another_config_gives_other_codes():
    first = simulate(session_config("study1"), 20, seed=5)
    pd.testing.assert_frame_equal(first, simulate(session_config("study1"), 20, seed=5))
    other = simulate(session_config("study3"), 20, seed=5)
    assert not set(first["participant.code"]) & set(other["participant.code"])
    assert (first["participant._is_bot"] == 1).all()


def test_the_file_is_what_pandas_would_write(tmp_path):
    config = session_config("study3", {"institution": 'The "École",\nParis', "contact": "a\rb"})
    export = simulate(config, 1001, seed=7)
    write_export(export, tmp_path / "bots.csv")
    expected = export.to_csv(index=False, lineterminator="\r\n").encode()
    assert (tmp_path / "bots.csv").read_bytes() == expected


def test_text_from_the_config_cannot_run_as_a_formula():
    export = simulate(session_config("study1", {"institution": "=1+1"}), 1, seed=6)
    assert export["session.config.institution"].item() == "'=1+1"
