"""Run oTree's commands in a copy of the project, so that nothing is written beside the code."""

import gc
import os
import pkgutil
import shutil
import sys
import traceback
from pathlib import Path

from loanlab.core import mistakes
from loanlab.core.study import Study
from loanlab.project import copy_project, session_configs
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
    run("prodserver", f"{host}:{port}")


def run(*arguments: str) -> None:
    """The working folder must be the copy."""
    sys.argv[1:] = arguments
    traceback.print_exc = _print_cause  # oTree calls it, and exits, when an app will not import
    try:
        pkgutil.resolve_name("otree.main:execute_from_command_line")()
    except Exception:
        _print_cause()
        sys.exit(1)


def _print_cause(*_: object, **__: object) -> None:
    if error := sys.exception():
        print(f"Error: {mistakes.describe(error, Path.cwd())}", file=sys.stderr)


if __name__ == "__main__":
    gc.set_threshold(20_000)  # bots live long, and the collector would go through them too often
    run(*sys.argv[1:])
