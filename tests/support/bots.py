"""A plain `otree test`, in a copy of the project."""

import csv
import os
import subprocess
import sys
from pathlib import Path

from loanlab.project import copy_project


def read(export):
    with export.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def run_bots(project, more_settings):
    """The rows of the wide export."""
    copy_project(project)
    with (project / "settings.py").open("a") as settings:
        settings.write(more_settings)
    run = subprocess.run(
        [Path(sys.executable).with_name("otree"), "test", "--export", "out"],
        cwd=project,
        env=os.environ | {"OTREE_PRODUCTION": "1"},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr[-3000:]
    return read(project / "out" / "all_apps_wide.csv")
