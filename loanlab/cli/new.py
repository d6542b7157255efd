"""`loanlab new`: a project to edit, for those who installed the package without a clone."""

from pathlib import Path
from typing import Annotated

import typer


def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
) -> None:
    """Copy the settings, apps and templates into a folder, to edit and to host."""
    from loanlab.project import start_project
    from loanlab.server.hostable import add_hosting_files

    start_project(folder)
    add_hosting_files(folder)
    typer.echo(f"Edit {folder / 'settings.py'}, and run loanlab from {folder}.")
