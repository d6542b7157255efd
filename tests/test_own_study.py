"""A researcher declares a study in a new project, and every command follows it."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from loanlab.cli import app
from loanlab.core.errors import LoanlabError
from loanlab.planning.rehearsal import analyze_rehearsal
from loanlab.project import session_config, start_project
from tests.support.server import Server
from tests.support.visitor import Visitor

PAGE = (Path(__file__).parents[1] / "docs" / "your-own-study.md").read_text("utf-8")
KINDER_GAME = """
from dataclasses import replace

import numpy as np

from loanlab.loan.rules import Rules

usual = getattr(Rules, "usual", Rules.transition)


def kinder(rules, shift, scheme):
    before = usual(rules, shift, scheme)
    two_up = np.eye(11)[np.minimum(np.arange(11) + 2, 10)]
    return replace(before, moves=np.stack([np.eye(11), two_up]), coins=before.coins + [20, 0])


Rules.usual, Rules.transition = usual, kinder
"""


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def append(path, text):
    path.write_text(path.read_text("utf-8") + text, "utf-8")


def replace(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new, 1), "utf-8")


def run(command):
    return CliRunner().invoke(app, shlex.split(command), catch_exceptions=False)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    start_project(tmp_path)
    for entry in blocks("python"):
        append(tmp_path / "settings.py", f"SESSION_CONFIGS.append({entry})\n")
    content = "{{ block content }}"
    replace(tmp_path / "loan_game" / "Round.html", content, content + blocks("html")[0])
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(("recipe", "out"), [(0, "results"), (1, "dose/results")])
def test_a_recipe_of_the_docs_runs_from_rehearsal_to_verdict(project, recipe, out):
    for command in blocks("sh")[recipe].splitlines():
        assert run(command.removeprefix("loanlab ")).exit_code == 0
    assert pd.read_csv(project / out / "hypotheses.csv")["hypothesis"].tolist() == ["H1"]
    coefficients = pd.read_csv(project / out / "coefficients.csv")
    terms = set(coefficients.query("model == 'factorial'")["term"])
    assert ["improvement_cost[10]:tone[warm]", "approval_bias[0.05]"][recipe] in terms


def test_the_report_of_the_dose_recipe_shows_what_its_hypothesis_is_about(project):
    run("simulate dose -n 300 --seed 1 --out dose.csv")
    run("analyze dose.csv --include-test-data --out results")
    report = re.sub("<.*?>", "", (project / "results" / "report.html").read_text("utf-8"))
    assert "for each further unit of approval_bias (levels 0 to 0.1), was" in report
    assert "favoured the red group except where approval_bias was 0" in report
    people = pd.read_csv("results/participants.csv").query("approval_bias == 0.1")
    for _, own in people.groupby("applicant_group")["retention"]:
        assert f"{own.mean():.2f} ({own.std():.2f}) [n = {len(own)}]" in report


@pytest.mark.parametrize("field", ["BooleanField(label='Sure?')", "IntegerField(min=1, max=7)"])
def test_bots_vary_their_answers_to_a_field_without_choices(project, field):
    game = project / "loan_game" / "__init__.py"
    replace(game, "from otree", "from otree.api import models\nfrom otree")
    replace(game, "    action = ", f"    sure = models.{field}\n    action = ")
    replace(game, 'fields = ["action"]', 'fields = ["action", "sure"]')
    run("rehearse study1 -n 3 --set seed=1")
    assert pd.read_csv("rehearsal/results/rounds.csv")["sure"].nunique() > 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"improvement": "none"}, "improvement never varies"),
        ({"lender": "learning", "markets": 1}, "tested with one market"),
    ],
)
def test_a_rehearsal_refuses_a_hypothesis_that_no_sample_could_test(project, change, cause):
    claim = '{"H1": {"outcome": "improvement", "term": "fair_ai"}}'
    config = session_config("study1", change | {"hypotheses": claim})
    with pytest.raises(LoanlabError, match=cause):
        analyze_rehearsal(config, project / "wide.csv", project / "results")


def test_a_template_reads_the_level_of_an_own_factor(project):
    with Server(project) as server:
        session, seen = server.create_session("mine", 16, seed="1"), set()
        while len(seen) < 2:
            person = Visitor(session.link).go_to("Round")
            seen.add((session.row(person)["participant.tone"], "We are glad" in person.html))
        assert seen == {("plain", False), ("warm", True)}
        assert "We are glad" not in Visitor(server.create_session("game_preview").link).html


def test_a_field_added_to_a_round_is_asked_shared_and_analyzed(project):
    game = project / "loan_game" / "__init__.py"
    field = 'confidence = models.IntegerField(label="How sure are you?", choices=[1, 2, 3])'
    replace(game, "from otree", "from otree.api import models\nfrom otree")
    replace(game, "    action = ", f"    {field}\n    action = ")
    replace(game, 'fields = ["action"]', 'fields = ["action", "confidence"]')
    declared = '{"confidence": {"outcome": true, "share": true}}'
    run(f"rehearse study1 -n 2 --set 'own_fields={declared}'")
    rounds = pd.read_csv("rehearsal/results/public/rounds.csv")
    people = pd.read_csv("rehearsal/results/public/participants.csv", index_col="id")
    means = rounds.groupby("id")["confidence"].mean()
    assert people["confidence"].to_dict() == pytest.approx(means.to_dict())


def test_pages_and_checker_follow_a_transition_that_is_changed_in_one_place(project):
    def loanlab(command):
        arguments = [sys.executable, "-m", "loanlab", *command.split()]
        return subprocess.run(arguments, capture_output=True, text=True)

    append(project / "settings.py", KINDER_GAME)
    assert loanlab("rehearse study1 -n 4 --set seed=1").returncode == 0
    rounds = pd.read_csv("rehearsal/results/rounds.csv")
    improved = rounds.query("action == 'improve' and level_before < 9")
    assert set(improved["level"] - improved["level_before"]) == {2}
    assert set(rounds.query("round == 1")["balance"]) <= {570, 650}

    unchanged = loanlab("analyze rehearsal/all_apps_wide.csv --include-test-data --out results")
    assert "loan_game." in unchanged.stderr
    assert unchanged.returncode == 1
