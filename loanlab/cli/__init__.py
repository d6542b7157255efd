"""The `loanlab` command. Each module parses arguments and imports its work only when called."""

import sys

import typer

from loanlab.cli import (
    analyze,
    dynamics,
    launch,
    new,
    packet,
    pay,
    plan,
    rehearse,
    serve,
    translate,
)
from loanlab.core.errors import LoanlabError

app = typer.Typer(
    help="Study how people react to an AI that decides about them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

# In a study's order.
for step in (new, translate, plan, packet, rehearse, launch, serve, pay, analyze, dynamics):
    app.add_typer(step.app)


def main() -> None:
    try:
        sys.exit(app(prog_name="loanlab", standalone_mode=False) or 0)
    except typer.TyperException as error:  # left to Typer, it would follow three lines of usage
        message = error.format_message()
        is_help = message.startswith("Usage:")  # no command was given
        typer.echo(message if is_help else f"Error: {message}", err=True)
        sys.exit(error.exit_code)
    except (LoanlabError, OSError) as error:
        sys.exit(f"Error: {error}")
