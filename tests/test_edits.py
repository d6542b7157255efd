"""What a researcher changes in their project takes effect, or is refused with its place."""

import subprocess
import sys

import pandas as pd
import pytest

from loanlab.core.errors import ConfigError
from loanlab.project import session_config, start_project
from tests.support.server import Server, free_port

CHECK = "check study1"
SERVE = "serve --port {port}"
REHEARSE = "rehearse study1 -n 1"
DEFAULT = '"num_demo_participants": 4,'
TIMED = "(StudyPage):\n    timeout_seconds = 60"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    start_project(tmp_path / "my study")
    monkeypatch.chdir(tmp_path / "my study")
    return tmp_path / "my study"


def edit(path, old, new):
    """Returns the number of the line."""
    before, found, after = path.read_text("utf-8").partition(old)
    assert found
    path.write_text(before + new + after, "utf-8")
    return before.count("\n") + 1


def run(command):
    arguments = [sys.executable, "-m", "loanlab", *command.format(port=free_port()).split()]
    return subprocess.run(arguments, capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize(
    ("command", "file", "old", "new", "cause"),
    [
        (CHECK, "settings.py", DEFAULT, "1 2,", "{place}: SyntaxError"),
        (CHECK, "settings.py", DEFAULT, '"platform": prolific,', "{place}: NameError"),
        (CHECK, "settings.py", DEFAULT, '"platfrom": "prolific",', "did you mean 'platform'?"),
        (CHECK, "settings.py", '"study1_fair"', '"study1"', "two configs named study1"),
        (CHECK, "settings.py", '"study1_fair"', '"my study"', "'my study' needs a name of"),
        (CHECK, "settings.py", "CONFIGS = [", 'CONFIGS = ["costly",', "should be a dict"),
        (CHECK, "settings.py", "CONFIGS = [", "CONFIG = [", "does not set SESSION_CONFIGS"),
        (CHECK, "settings.py", "loanlab.configs", "loanlab.core.rules", 'follow "Upgrading"'),
        (SERVE, "survey/__init__.py", "(StudyPage):", TIMED, "{place}: TypeError: a StudyPage"),
        (SERVE, "settings.py", DEFAULT, '"participation_fee": "3,60",', "participation_fee cannot"),
        (SERVE, "settings.py", '"survey"', '"survy"', "app_sequence names 'survy'"),
        (SERVE, "survey/__init__.py", "(StudyPage):", "(StudyPage)", "{place}: SyntaxError"),
        (REHEARSE, "survey/__init__.py", "= 5_000", "= many", "{place}: NameError"),
        (REHEARSE, "survey/AboutYou.html", "These", "{{ who }}", "{place}: UndefinedVariable"),
        (REHEARSE, "survey/__init__.py", "[question.name", "['agee'", "page survey.AboutYou"),
    ],
)
def test_a_mistake_is_one_line_that_names_the_original(project, command, file, old, new, cause):
    place = f"{file}, line {edit(project / file, old, new)}"
    result = run(command)
    [line] = result.stderr.strip().splitlines()
    assert result.returncode == 1
    assert f" {cause.format(place=place)}" in line


def test_a_rule_among_the_defaults_holds_wherever_a_config_does_not_set_it(project):
    edit(project / "settings.py", DEFAULT, '"bonus_dollars": 3.0, "wave": 2,')
    assert session_config("study1")["bonus_dollars"] == 3
    assert session_config("study3")["bonus_dollars"] == 1.5
    assert session_config("study1")["wave"] == 2


def test_a_subfolder_uses_its_own_project_and_never_the_installed_one(project, monkeypatch):
    edit(project / "settings.py", DEFAULT, '"participation_fee": 9.0,')
    monkeypatch.chdir(project / "survey")
    assert session_config("study1")["participation_fee"] == 9
    (project / "settings.py").unlink()
    with pytest.raises(ConfigError, match=r"No such file.*settings\.py"):
        session_config("study1")


def test_a_server_started_in_an_apps_folder_copies_neither_itself_nor_its_data(project, tmp_path):
    with Server(project / "survey") as server:
        server.create_session("study1")
    start_project(tmp_path / "copy")
    assert [*(tmp_path / "copy").rglob("*.env")] == []


def test_an_app_can_import_a_module_beside_the_settings(project):
    (project / "shared.py").write_text("LIMIT = 500\n")
    edit(project / "survey/__init__.py", "from otree", "import shared\nfrom otree")
    result = run(REHEARSE)
    assert result.returncode == 0, result.stderr


def test_the_question_that_the_docs_add_reaches_the_analysis(project):
    app = project / "survey/__init__.py"
    field = 'has_borrowed = models.BooleanField(label="Have you ever applied for a loan?")'
    edit(app, "from otree", "from otree.api import models\nfrom otree")
    edit(app, "    comment_verdict = ", f"    {field}\n    comment_verdict = ")
    edit(app, "survey.DEMOGRAPHICS]", 'survey.DEMOGRAPHICS] + ["has_borrowed"]')
    run(REHEARSE)
    run("analyze rehearsal/all_apps_wide.csv --include-test-data --out results")
    [answer] = pd.read_csv("results/participants.csv")["has_borrowed"]
    assert answer in (0, 1)
