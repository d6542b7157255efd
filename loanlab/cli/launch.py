"""`loanlab check` and `loanlab prolific`."""

import json
from typing import Annotated

import typer

from loanlab.cli.options import Changes, ConfigName, load_config

app = typer.Typer()

People = Annotated[int, typer.Option("-n", metavar="N", min=1, help="How many people you pay.")]


@app.command()
def check(config: ConfigName, people: People = 400, changes: Changes = None) -> None:
    """List what to mend before recruiting, and what it can cost."""
    from loanlab.experiments import check_config
    from loanlab.recruiting import launch, terms

    chosen = load_config(config, changes)
    check_config(chosen)
    typer.echo("\n".join([*launch.verdict(chosen), "", *terms.budget(chosen, people)]))
    if chosen["platform"] != "link" and launch.launch_problems(chosen):
        raise typer.Exit(1)


@app.command()
def prolific(
    config: ConfigName,
    link: Annotated[str, typer.Option(metavar="URL", help="The session-wide link.")],
    people: People,
    changes: Changes = None,
) -> None:
    """Print the study definition for `prolific study create -t FILE`."""
    from loanlab.core.errors import ConfigError
    from loanlab.experiments import check_config
    from loanlab.recruiting.launch import require_ready
    from loanlab.recruiting.prolific import study_definition

    chosen = load_config(config, changes)
    check_config(chosen)
    if chosen["platform"] != "prolific":
        raise ConfigError(f"platform is {chosen['platform']!r}: set it to prolific in settings.py")
    require_ready(chosen)
    typer.echo(json.dumps(study_definition(chosen, link, people), indent=2))
