"""Bots play every config and exit through the real pages; the tests check the data left."""

import subprocess
import sys

import pytest

from loanlab.core import columns
from loanlab.core.errors import LoanlabError
from loanlab.loan.columns import APPLICANT, LOAN_APPS
from loanlab.planning.rehearsal import rehearse
from loanlab.project import copy_project, session_config
from tests.support.bots import read, run_bots
from tests.support.referee import check_bonus, check_game, rounds_of

COLORS, GENDERS = {"red", "blue"}, {"male", "female"}
BOTH, SLOPES = {"fair", "unfair"}, {"easy_to_hard", "hard_to_easy"}
EXAMPLES = ("explanations", "appeals", "human_or_ai", "learning_bank")
VARIANTS = {
    "study1": (BOTH, COLORS, {"constant"}),
    "study1_fair": ({"fair"}, COLORS, {"constant"}),
    "study1_unfair": ({"unfair"}, COLORS, {"constant"}),
    "study2": (BOTH, COLORS, SLOPES),
    "study2_easy_to_hard": (BOTH, COLORS, {"easy_to_hard"}),
    "study2_hard_to_easy": (BOTH, COLORS, {"hard_to_easy"}),
    "study3": (BOTH, GENDERS, {"constant"}),
    "study3_fair": ({"fair"}, GENDERS, {"constant"}),
    "study3_unfair": ({"unfair"}, GENDERS, {"constant"}),
    "no_improvement": (BOTH, COLORS, {"none"}),
    **dict.fromkeys(EXAMPLES, (BOTH, COLORS, {"constant"})),
    "game_preview": (BOTH, COLORS, {"constant"}),
}
ONE_BOT_FOR_EACH_LOAN_CONFIG = """
SESSION_CONFIG_DEFAULTS["num_demo_participants"] = 1
SESSION_CONFIGS = [config for config in SESSION_CONFIGS if "loan_game" in config["app_sequence"]]
"""


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    """The export of a plain `otree test`: every loan config, with a bot for each case."""
    return run_bots(tmp_path_factory.mktemp("project"), ONE_BOT_FOR_EACH_LOAN_CONFIG)


@pytest.mark.parametrize("name", VARIANTS)
def test_each_variant_assigns_its_own_arms_and_follows_the_rules(rows, name):
    treatments, groups, schemes = VARIANTS[name]
    players = [row for row in rows if row["session.config.name"] == name and rounds_of(row)]
    assert len(players) >= 2
    for row in players:
        assert row["participant.treatment"] in treatments
        assert row["participant.applicant_group"] in groups
        assert row["participant.improvement_scheme"] in schemes
        balance = check_game(row)
        if name != "game_preview":
            check_bonus(row, balance)
            assert row["participant.ending"] == "finished"


def test_those_who_decline_are_never_assigned_and_earn_nothing(rows):
    declined = [row for row in rows if row["consent.1.player.consented"] == "0"]
    assert len(declined) >= len(VARIANTS) - 1
    for row in declined:
        assert (row["participant.ending"], row["participant.treatment"]) == ("declined", "")
        assert float(row["participant.payoff"]) == 0
        assert len(row["consent.1.player.text_sha256"]) == 64


def test_mistakes_are_stored_and_cost_no_pay(rows):
    careless = [row for row in rows if row["tutorial.1.player.quiz_mistakes"]]
    assert len(careless) == len(VARIANTS) - 1
    for row in careless:
        assert row["tutorial.1.player.quiz_attempts"] == "3"
        assert row["tutorial.1.player.quiz_mistakes"] == "quiz_denial|quiz_required"
        assert float(row["participant.payoff"]) > 0


def test_withdrawing_deletes_the_answers_and_costs_no_pay(rows):
    withdrawn = [row for row in rows if row["debrief.1.player.withdrawn"] == "1"]
    assert len(withdrawn) == len(VARIANTS) - 1
    for row in withdrawn:
        assert (rounds_of(row), float(row["participant.payoff"]) > 0) == ([], True)


def test_the_export_has_every_declared_column(rows):
    declared = {
        f"participant.{name}"
        for name in columns.OTREE_PARTICIPANT | (APPLICANT | columns.PARTICIPANT)
    }
    for app, fields in LOAN_APPS.items():
        declared |= {columns.player_column(app, name) for name in fields}
    assert declared <= rows[0].keys()


def test_running_out_of_quiz_attempts_ends_the_study_unassigned(tmp_path):
    config = session_config("study1", {"max_quiz_attempts": 2})
    (row,) = read(rehearse(config, 1, tmp_path, case="careless"))
    assert (row["participant.ending"], row["participant.treatment"]) == ("failed_quiz", "")
    assert (row["tutorial.1.player.quiz_passed"], float(row["participant.payoff"])) == ("0", 0)
    assert rounds_of(row) == []


def test_a_rehearsal_is_marked_as_bots_and_balanced_within_each_block(tmp_path):
    command = ["rehearse", "study1", "-n", "14", "--set", "seed=5", "--out", "out"]
    subprocess.run([sys.executable, "-m", "loanlab", *command], cwd=tmp_path, check=True)
    rehearsed = read(tmp_path / "out" / "all_apps_wide.csv")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert {(row["participant._is_bot"], row["participant.ending"]) for row in rehearsed} == {
        ("1", "finished")
    }
    for group in COLORS:
        first_block = [
            row["participant.treatment"]
            for row in rehearsed
            if row["participant.applicant_group"] == group
            and int(row["participant.assignment_position"]) < 4
        ]
        assert sorted(first_block) == ["fair", "fair", "unfair", "unfair"]


def test_a_rehearsal_refuses_an_impossible_config_before_it_starts(tmp_path):
    with pytest.raises(LoanlabError, match="start_coins"):
        rehearse(session_config("study1", {"start_coins": 100}), 1, tmp_path)


def test_a_rehearsal_finds_a_question_that_is_missing_from_its_page(tmp_path, monkeypatch):
    project = tmp_path / "project"
    copy_project(project)
    page = project / "tutorial" / "Persona.html"
    page.write_text(page.read_text("utf-8").replace('name="avatar"', ""), "utf-8")
    monkeypatch.chdir(project)
    with pytest.raises(LoanlabError, match='fields: "avatar"'):
        rehearse(session_config("study1"), 2, tmp_path / "out")
