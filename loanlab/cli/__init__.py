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
for command in (
    new.new, translate.translate, plan.solve, plan.simulate, plan.power, packet.packet,
    rehearse.rehearse, launch.check, launch.prolific,
    serve.serve, serve.backup, serve.restore, serve.erase, pay.pay, analyze.analyze,
):  # fmt: skip
    app.command()(command)
app.add_typer(dynamics.models, name="dynamics", no_args_is_help=True)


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
