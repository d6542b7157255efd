"""`loanlab serve`, and the commands for its data: `backup`, `restore` and `erase`."""

from pathlib import Path
from typing import Annotated

import typer

Data = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR", help="The folder of the database and secrets.  [default: loanlab-data]"
    ),
]


def serve(
    data: Data = None,
    host: Annotated[
        str, typer.Option(metavar="H", help="0.0.0.0 lets other computers connect.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="P", envvar="PORT", min=1, max=65535)] = 8000,
) -> None:
    """Run the study's server."""
    from loanlab.server import otree_command

    otree_command.serve(data, host, port)


def backup(data: Data = None) -> None:
    """Copy the database, even while people are playing."""
    from loanlab.server.backups import back_up, contents
    from loanlab.server.database import describe, make_engine
    from loanlab.server.folder import DataFolder

    folder = DataFolder.chosen(data)
    engine = make_engine(folder.served_url())
    copy = back_up(engine, folder)
    typer.echo(f"Copied {describe(engine)}: {contents(copy)}.", err=True)
    typer.echo(copy)  # alone on stdout, for scripts


def restore(
    backup: Annotated[
        Path, typer.Argument(metavar="BACKUP", exists=True, dir_okay=False, help="A backup's file.")
    ],
    data: Data = None,
) -> None:
    """Put a backup in place of the database, which is itself backed up first."""
    from loanlab.server import restoring
    from loanlab.server.backups import contents
    from loanlab.server.folder import DataFolder

    restored = restoring.restore(backup, DataFolder.chosen(data))
    typer.echo(f"Restored to {restored.database}: {contents(backup)}.")
    if restored.replaced:
        typer.echo(f"What it held before is in {restored.replaced}. Pay anyone who is only there.")


def erase(
    person: Annotated[
        str, typer.Argument(metavar="ID", help="The platform's ID, or oTree's participant code.")
    ],
    data: Data = None,
    yes: Annotated[bool, typer.Option("--yes", help="Erase. Without it, nothing changes.")] = False,
) -> None:
    """Erase one person from the database and from every backup."""
    from loanlab.server import erasure
    from loanlab.server.database import make_engine
    from loanlab.server.folder import DataFolder

    folder = DataFolder.chosen(data)
    engine = make_engine(folder.served_url())
    traces = (erasure.erase if yes else erasure.find)(person, engine, folder)
    typer.echo("Erased:" if yes else "This would erase, for good:")
    for line in traces.lines():
        typer.echo(f"  {line}")
    for path in traces.other_files:
        typer.echo(f"{path} holds the ID too. It is not a database: edit or delete it yourself.")
    if not yes:
        typer.echo("Nothing was changed. Pay them first, if they are owed, and then add --yes.")
