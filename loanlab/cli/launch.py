"""`loanlab check` and `loanlab prolific`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from loanlab.cli.options import Changes, ConfigName, load_config

_NO_PROJECT = (
    "prolific_project is not set, so Prolific will use your oldest project, and its currency."
)
Headcount = Annotated[int, typer.Option("-n", metavar="N", min=1, help="How many people you pay.")]


def check(config: ConfigName, people: Headcount = 400, changes: Changes = None) -> None:
    """List what to mend before recruiting, and what it can cost."""
    from loanlab.experiments import check_config
    from loanlab.recruiting import launch, terms

    chosen = load_config(config, changes)
    check_config(chosen)
    typer.echo("\n".join([*launch.verdict(chosen), "", *terms.budget(chosen, people)]))
    if launch.is_refused(chosen):
        raise typer.Exit(1)


def prolific(
    config: ConfigName,
    link: Annotated[str, typer.Option(metavar="URL", help="The session-wide link.")],
    people: Headcount,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Where it goes. Left out, it is printed.")
    ] = None,
    exports: Annotated[
        list[Path] | None,
        typer.Option(
            "--export",
            metavar="FILE",
            help="A wide export, whose people from related sessions are not invited. Repeatable.",
        ),
    ] = None,
    changes: Changes = None,
) -> None:
    """Write the study definition for `prolific study create -t FILE`."""
    from loanlab.core.errors import ConfigError, LoanlabError
    from loanlab.experiments import check_config
    from loanlab.files.outputs import output_file
    from loanlab.recruiting.draft import earlier_participants, study_definition
    from loanlab.recruiting.launch import require_ready

    chosen = load_config(config, changes)
    check_config(chosen)
    if chosen["platform"] != "prolific":
        raise ConfigError(f"platform is {chosen['platform']!r}: set it to prolific in settings.py")
    require_ready(chosen)
    if exports and not out:
        raise LoanlabError("--export needs --out, because the definition then holds people's IDs")
    earlier = earlier_participants(chosen, exports or ())
    definition = study_definition(chosen, link, people, earlier)
    text = json.dumps(definition, indent=2)
    if "project" not in definition:
        typer.echo(_NO_PROJECT, err=True)
    if not out:
        typer.echo(text)
        return
    with output_file(out, private=bool(earlier)) as draft:
        draft.write_text(text + "\n", "utf-8")
    blocked = len({person.participant_id for person in earlier})
    typer.echo(f"It keeps out {blocked:,} earlier participants, as found in --export.")
    typer.echo(f'Next: prolific study create -t "{out}"')
