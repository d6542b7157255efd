"""`loanlab pay`: the bonuses still owed."""

from pathlib import Path
from typing import Annotated

import typer

from loanlab.core.errors import LoanlabError


def pay(
    ledger: Annotated[
        Path, typer.Option(metavar="FILE", help="The record of every batch. Always use the same.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Gets a line of id,4.25 per bonus.")],
    exports: Annotated[
        list[Path] | None,
        typer.Argument(metavar="EXPORT...", help="oTree's all_apps_wide files, as CSV or xlsx."),
    ] = None,
    submissions: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Prolific's export, to compare with. Repeatable."),
    ] = None,
    sessions: Annotated[
        list[str] | None,
        typer.Option("--session", metavar="CODE", help="Only this session. Repeatable."),
    ] = None,
    batch: Annotated[
        int | None, typer.Option(metavar="N", help="Write a recorded batch again instead.")
    ] = None,
) -> None:
    """Write the next batch of bonuses, and never list one twice."""
    from loanlab.recruiting import paying

    if batch is not None and not exports:
        report = paying.write_again(ledger, batch, out)
    elif batch is None and exports:
        report = paying.pay(exports, ledger, out, submissions or (), sessions or ())
    else:
        raise LoanlabError("give either a wide export or, for a recorded batch, --batch N")
    typer.echo("\n\n".join(report))
