from pathlib import Path
from typing import Annotated

import typer

from loanlab.cli.options import Changes, ConfigName, OutFolder, load_config


def rehearse(
    config: ConfigName,
    participants: Annotated[int, typer.Option("-n", metavar="N", help="How many bots.")] = 20,
    out: OutFolder = Path("rehearsal"),
    changes: Changes = None,
) -> None:
    """Send bots through the real pages, then export their data and analyze it."""
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

    from loanlab.planning import rehearsal

    chosen = load_config(config, changes)
    columns = SpinnerColumn(), "Rehearsing: {task.completed:,} pages", TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task("", total=None)
        export = rehearsal.rehearse(
            chosen, participants, out, on_page=lambda: progress.advance(task)
        )
    typer.echo(f"{participants:,} bots finished {config}. Their test data is in {export}")
    results = out / "results"
    if messages := rehearsal.analyze_rehearsal(chosen, export, results):
        typer.echo("\n".join([*messages, f"Open {results / 'report.html'}"]))
