from pathlib import Path
from typing import Annotated

import typer

from loanlab.cli.options import Changes, ConfigName, OutFolder, load_config


def packet(
    config: ConfigName,
    out: OutFolder = Path("packet"),
    people: Annotated[
        int | None,
        typer.Option("-n", metavar="N", min=1, help="The sample to register, in place of target."),
    ] = None,
    changes: Changes = None,
) -> None:
    """Write the papers for the ethics board and the registry."""
    from loanlab.packet.writing import write_packet

    warnings = write_packet(load_config(config, changes), out, people)
    lines = [
        f"For the ethics board: {out / 'ethics.html'} and {out / 'screens.html'}",
        f"For the registry: {out / 'preregistration.md'} and {out / 'plan.json'}",
        "Fill in the blanks, and keep plan.json as it is for `loanlab analyze --plan`.",
    ]
    typer.echo("\n".join([*lines, *warnings]))
