"""loanlab as installed from a wheel and from a git URL, far from this checkout.

These download packages, so they run only when named: `./run test tests/installs.py`.
"""

import csv
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.server import Server
from tests.support.visitor import Visitor

CHECKOUT = Path(__file__).parents[1]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(folder):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, CHECKOUT)
    return next(folder.glob("loanlab-*.whl"))


def git_url(folder):
    """A repository of the files as they are now, committed or not."""
    run("git", "init", "--bare", folder)
    git = ["git", f"--git-dir={folder}", f"--work-tree={CHECKOUT}"]
    run(*git, "add", "--all", cwd=CHECKOUT)
    run(*git, "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m", "Test")
    return f"git+{folder.as_uri()}"


def stamps(folder):
    """When each file was written. Python's own bytecode caches do not count."""
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path: path.stat().st_mtime_ns for path in files}


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed") / "my python"
    run(sys.executable, "-m", "venv", folder)
    return folder


@pytest.fixture(params=[wheel, git_url])
def loanlab(request, venv, tmp_path):
    """The installed command. Running it must leave the installation as it was."""
    pip = [venv / "bin" / "python", "-m", "pip"]
    source = request.param(tmp_path / "source")
    run(*pip, "install", "--constraint", CHECKOUT / "requirements.txt", source)
    installed = stamps(venv)
    yield venv / "bin" / "loanlab"
    assert stamps(venv) == installed
    run(*pip, "uninstall", "--yes", "loanlab")


def test_an_installed_loanlab_runs_a_study_from_an_empty_folder(loanlab, venv, tmp_path):
    study = tmp_path / "my study"
    study.mkdir()
    listed = next(venv.glob("lib/*/site-packages/loanlab-*.dist-info/RECORD"))
    tops = {Path(row[0]).parts[0] for row in csv.reader(listed.read_text().splitlines())}
    assert tops == {"loanlab", listed.parent.name, os.pardir}  # the last holds the command

    server = Server(study)
    server.command[:3] = [loanlab]
    with server:
        session = server.create_session("study1")
        visitor = Visitor(session.link).go_to("Payment")
        assert session.row(visitor)["participant.ending"] == "finished"

    run(loanlab, "rehearse", "study1", "-n", "4", "--out", "bots", cwd=study)
    export = "bots/all_apps_wide.csv"
    run(loanlab, "analyze", export, "--include-test-data", "--out", "results", cwd=study)
    people = csv.DictReader((study / "results/participants.csv").read_text().splitlines())
    assert [person["included"] for person in people] == ["True"] * 4

    run(loanlab, "new", "mine", cwd=study)
    settings = study / "mine/settings.py"
    settings.write_text(settings.read_text().replace('"no_improvement"', '"my_variant"'))
    assert "Bonus" in run(loanlab, "check", "my_variant", cwd=settings.parent)


def test_the_wheel_holds_every_catalogue_script_and_template(tmp_path):
    with zipfile.ZipFile(wheel(tmp_path)) as built:
        held = {name.removeprefix("loanlab/_project/") for name in built.namelist()}
    apps = [path.parent.name for path in CHECKOUT.glob("*/tests.py")]
    tracked = run("git", "ls-files", "loanlab", "_static", "_templates", *apps, cwd=CHECKOUT)
    assert "loanlab/locale/de.po" in held
    assert set(tracked.splitlines()) - held == set()


def test_a_new_project_runs_on_a_host_that_has_only_its_files(venv, tmp_path):
    project, python = tmp_path / "mine", venv / "bin" / "python"
    run(sys.executable, "-m", "loanlab", "new", project)
    run(python, "-m", "pip", "install", "--requirement", "requirements.txt", cwd=project)
    server = Server(project)
    server.command[0] = python
    with server:
        Visitor(server.create_session("study1").link).go_to("Payment")
    run(python, "-m", "pip", "uninstall", "--yes", "loanlab")
