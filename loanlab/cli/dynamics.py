"""`loanlab dynamics`: the long-term effects of fairness criteria."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from loanlab.cli.options import OutFolder
from loanlab.core.errors import LoanlabError

if TYPE_CHECKING:
    import pandas as pd

    from loanlab.dynamics import Population

models = typer.Typer(help="Simulate the long-term effects of fairness criteria.")


def _as_key(name: str) -> str:
    return "_".join(name.lower().replace("-", " ").split())


Choice = TypeVar("Choice")
TableFile = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Your own population: group, score, share and repay_rate."),
]
FicoFolder = Annotated[
    Path | None, typer.Option(metavar="DIR", help="A folder with the three TransRisk tables.")
]
Groups = Annotated[
    str | None,
    typer.Option(metavar="A,B", help="The groups to compare. All, or black,white with --fico."),
]
Periods = Annotated[int, typer.Option(help="How many periods to simulate.")]
DefaultLoss = Annotated[float, typer.Option(help="What a default costs, if a repayment earns 1.")]
Gain = Annotated[float, typer.Option(help="How far a score rises on repayment.")]
Drop = Annotated[float, typer.Option(help="How far a score falls on default.")]
Fade = Annotated[
    float, typer.Option(help="The share of people who return to their starting score each period.")
]
LeaveOn = Annotated[
    str,
    typer.Option(
        help="What drives leaving: error, rejection, wrongful_rejection or defaulting.",
        callback=_as_key,
    ),
]


@models.command()
def impact(
    context: typer.Context,
    out: OutFolder = Path("results/impact"),
    table: TableFile = None,
    fico: FicoFolder = None,
    groups: Groups = None,
    periods: Periods = 20,
    default_loss: DefaultLoss = 4,
    gain: Gain = 75,
    drop: Drop = 150,
    fade: Fade = 0.5,
) -> None:
    """How lending moves each group's credit scores."""
    from loanlab import dynamics

    population = _population(table, fico, groups, dynamics.synthetic_borrowers())
    rule = dynamics.ScoreRule(gain, drop, fade)
    history = dynamics.impact(population, periods, score_rule=rule, default_loss=default_loss)
    _report(context, population, history, out)


@models.command()
def retention(
    context: typer.Context,
    out: OutFolder = Path("results/retention"),
    table: TableFile = None,
    fico: FicoFolder = None,
    groups: Groups = None,
    periods: Periods = 1000,
    default_loss: DefaultLoss = 1,
    leave_on: LeaveOn = "error",
) -> None:
    """Who leaves and who stays under each criterion."""
    from loanlab import dynamics

    population = _population(table, fico, groups, dynamics.synthetic_users())
    reaction = _choose("--leave-on", leave_on, dynamics.reactions.REACTIONS)
    history = dynamics.retention(population, periods, reaction=reaction, default_loss=default_loss)
    _report(context, population, history, out)


@models.command()
def combined(
    context: typer.Context,
    out: OutFolder = Path("results/combined"),
    table: TableFile = None,
    fico: FicoFolder = None,
    groups: Groups = None,
    periods: Periods = 20,
    default_loss: DefaultLoss = 4,
    gain: Gain = 75,
    drop: Drop = 150,
    fade: Fade = 0.5,
    leave_on: LeaveOn = "defaulting",
    criterion: Annotated[
        str,
        typer.Option(help="The lender's criterion, such as equal_opportunity.", callback=_as_key),
    ] = "demographic_parity",
    repayment_help: Annotated[
        float, typer.Option(help="The share of defaults that this mitigation prevents.")
    ] = 0.3,
) -> None:
    """Both effects at once, beside each alone, and three mitigations."""
    from loanlab import dynamics

    population = _population(table, fico, groups, dynamics.synthetic_borrowers())
    rule = dynamics.ScoreRule(gain, drop, fade)
    history = dynamics.combined(
        population,
        periods,
        criterion=_choose("--criterion", criterion, dynamics.criteria.CRITERIA),
        reaction=_choose("--leave-on", leave_on, dynamics.reactions.REACTIONS),
        score_rule=rule,
        default_loss=default_loss,
        repayment_help=repayment_help,
    )
    _report(context, population, history, out)


def _population(
    table: Path | None, fico: Path | None, groups: str | None, built_in: "Population"
) -> "Population":
    from loanlab.dynamics import read_fico, read_population

    if table and fico:
        raise LoanlabError("give either --table or --fico, not both")
    if fico:
        return read_fico(fico).select((groups or "black,white").split(","))
    population = read_population(table) if table else built_in
    return population.select(groups.split(",")) if groups else population


def _choose(option: str, key: str, choices: Mapping[str, Choice]) -> Choice:
    if key not in choices:
        raise LoanlabError(f"{option} cannot be {key!r}; choose from {', '.join(choices)}")
    return choices[key]


def _report(
    context: typer.Context, population: "Population", history: "pd.DataFrame", out: Path
) -> None:
    from loanlab.dynamics.reports import Run, Setting, write_results
    from loanlab.files.outputs import output_folder

    model = str(context.command.name)
    settings = {
        str(option.name): Setting(context.params[str(option.name)], option.default)
        for option in context.command.params
        if option.name not in ("out", "table", "fico", "groups")  # the report shows the population
    }
    with output_folder(out, f"dynamics {model}") as draft:
        findings = write_results(model, Run(population, history, settings, draft))
    typer.echo("\n- ".join([f"A simulation on {population.source}:", *findings]))
    typer.echo(f"Open {out / 'report.html'}")
