"""`loanlab new` gives a project that a host can install and start. tests/installs.py does both."""

import subprocess
import sys
from zipfile import ZipFile

from tests.support.commands import LOANLAB


def test_a_new_project_brings_its_own_loanlab_and_pins_the_rest(tmp_path):
    subprocess.run([*LOANLAB, "new", "mine"], cwd=tmp_path, check=True)
    project = tmp_path / "mine"
    lines = (project / "requirements.txt").read_text().splitlines()
    wheel, *pins = (line for line in lines if not line.startswith("#"))
    assert {"loanlab/server/folder.py", "loanlab/__main__.py"} < set(
        ZipFile(project / wheel).namelist()
    )
    assert "otree==6.0.15" in pins
    assert all("==" in pin and "loanlab" not in pin for pin in pins)
    assert sys.version.startswith((project / ".python-version").read_text().strip() + ".")
    assert "loanlab serve" in (project / "Procfile").read_text()
    assert "*.env" in (project / ".gitignore").read_text().split()
