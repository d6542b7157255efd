"""Run `otree prodserver` in a fresh copy of the project, so nothing is written beside the code."""

import os
import shutil
from pathlib import Path

from loanlab.core.study import Study
from loanlab.project import copy_project, session_configs
from loanlab.server import otree_command
from loanlab.server.claims import claim
from loanlab.server.folder import DataFolder


def serve(data: Path | None, host: str, port: int) -> None:
    for config in session_configs().values():
        Study.from_config(config)  # oTree reads the pay at start, and would not name the key
    folder = DataFolder.chosen(data)
    database_url = folder.database_url()  # a relative path means from here, not from the copy
    claim(folder, database_url)
    shutil.rmtree(folder.project_copy, ignore_errors=True)
    copy_project(folder.project_copy)
    os.chdir(folder.project_copy)
    os.environ.pop("OTREE_IN_MEMORY", None)
    os.environ.update(LOANLAB_DATA=str(folder.path), DATABASE_URL=database_url)
    otree_command.run("prodserver", f"{host}:{port}")
