"""Plan a study: `solve`, `simulate` and `power`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from loanlab.cli.options import (
    Changes,
    ConfigName,
    OutFolder,
    load_config,
    parse_changes,
    parse_sizes,
)
from loanlab.core.errors import LoanlabError

if TYPE_CHECKING:
    from loanlab.reporting import Table

app = typer.Typer()

Seed = Annotated[
    int | None,
    typer.Option(metavar="S", help="Fixes every draw. [default: the config's, or a new one]"),
]


@app.command()
def solve(
    out: OutFolder,
    config: ConfigName = "study1",
    discount: Annotated[
        float | None,
        typer.Option(metavar="G", help="Use the paper's value iteration, not the exact solution."),
    ] = None,
    changes: Changes = None,
) -> None:
    """Find the optimal policy, and what it yields.

    It covers improvement costs of 1, 5, 10 and 20 and all three schemes, unless you set them.
    """
    from loanlab.files.outputs import output_folder
    from loanlab.loan.procedure import Procedure
    from loanlab.loan.rules import Rules
    from loanlab.planning import optimal, reports

    chosen, changed = load_config(config, changes), parse_changes(changes)
    cost, design = Rules.from_config(chosen).improvement_cost, Procedure.from_config(chosen)
    one_cost = "improvement_cost" in changed or cost != Rules().improvement_cost
    own_schemes = "improvement" in changed or not design.offers_improvement
    games = optimal.games(
        chosen,
        [cost] if one_cost or not design.offers_improvement else optimal.PAPER_COSTS,
        dict.fromkeys(arm.scheme for arm in design.arms) if own_schemes else optimal.PAPER_SCHEMES,
    )
    with output_folder(out, "solve") as draft:
        summary = reports.write_solution(games, discount, draft)
    _show(summary)
    typer.echo(f"\nOpen {out / 'report.html'}")


@app.command()
def simulate(
    config: ConfigName,
    n: Annotated[int, typer.Option("-n", metavar="N", help="How many participants.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The CSV file to write.")],
    seed: Seed = None,
    player: Annotated[
        str, typer.Option(metavar="KIND", help="human, optimal or random.")
    ] = "human",
    effect: Annotated[
        list[str] | None,
        typer.Option(
            metavar="OUTCOME.TERM=SIZE",
            help="Plant an effect, such as retention.disadvantaged=-1. Repeatable.",
        ),
    ] = None,
    changes: Changes = None,
) -> None:
    """Write a synthetic export in oTree's wide format."""
    from loanlab.files.outputs import output_file
    from loanlab.files.sheets import WORKBOOK_SUFFIXES
    from loanlab.planning import synthetic

    if out.suffix.lower() in WORKBOOK_SUFFIXES:
        raise LoanlabError(f"simulate writes CSV, not a workbook: use {out.with_suffix('.csv')}")
    usage = "--effect takes OUTCOME.TERM=SIZE, such as retention.disadvantaged=-1"
    effects = parse_sizes(effect, usage)
    export = synthetic.simulate(load_config(config, changes), n, seed, player, effects)
    with output_file(out) as draft:
        synthetic.write_export(export, draft)
    typer.echo(
        f"Wrote a synthetic study of {n:,} to {out}, with seed "
        f"{export['session.config.seed'].iloc[0]}. To analyze it, add --include-test-data."
    )


@app.command()
def power(
    config: ConfigName,
    out: OutFolder,
    sizes: Annotated[
        list[int] | None,
        typer.Option(
            "-n",
            metavar="N",
            help="A sample size after exclusions. Repeatable. [default: 100 to 1000]",
        ),
    ] = None,
    effect: Annotated[
        float | None,
        typer.Option(
            metavar="E", help="In the outcome's units. [default: the paper's, in study 1]"
        ),
    ] = None,
    sd: Annotated[
        float | None,
        typer.Option(metavar="S", help="The SD within an arm. [default: the human-like player's]"),
    ] = None,
    outcome: Annotated[
        str, typer.Option(metavar="NAME", help="perceived_fairness, retention or improvement.")
    ] = "perceived_fairness",
    term: Annotated[
        str, typer.Option(metavar="NAME", help="disadvantaged, advantaged or fair_ai.")
    ] = "disadvantaged",
    bound: Annotated[
        float | None,
        typer.Option(metavar="B", help="Test equivalence within ±B. [default: as in analyze]"),
    ] = None,
    exclusion_rate: Annotated[
        float, typer.Option(metavar="SHARE", help="The share of recruits who are not analyzed.")
    ] = 0.1,
    studies: Annotated[
        int | None,
        typer.Option(
            metavar="K", help="Studies of each size. [default: 1000; 3000 for up to 3 sizes]"
        ),
    ] = None,
    seed: Seed = None,
    changes: Changes = None,
) -> None:
    """Find a study's power, the sample that it needs, and the cost."""
    from loanlab.files.outputs import output_folder
    from loanlab.planning import power as planner
    from loanlab.planning import reports

    with output_folder(out, "power") as draft, _progress_bar("Simulating studies") as progress:
        result = planner.power(
            load_config(config, changes),
            sizes or planner.SIZES,
            outcome=outcome,
            term=term,
            effect=effect,
            sd=sd,
            bound=bound,
            studies=studies,
            exclusion_rate=exclusion_rate,
            seed=seed,
            progress=progress,
        )
        tables = reports.write_power(result, draft)
    typer.echo(reports.describe(result))
    for table in tables:
        _show(table)
    typer.echo(f"\nOpen {out / 'report.html'}")


@contextmanager
def _progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """It appears with the first step, so that an error in the input stands alone."""
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True))
    task = bar.add_task(title, total=1)

    def show(share: float) -> None:
        bar.start()
        bar.update(task, completed=share)

    try:
        yield show
    finally:
        if bar.live.is_started:
            bar.stop()


def _show(table: "Table") -> None:
    import pandas as pd

    cells = pd.DataFrame(table.rows, columns=table.frame.columns).to_string(index=False)
    # The minus sign of the reports is missing from Windows' encoding for redirected output.
    typer.echo(f"\n{table.caption}\n{cells}\n{table.note}".rstrip().replace("−", "-"))
