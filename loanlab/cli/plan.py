"""Plan a study: `solve`, `simulate` and `power`."""

import atexit
import gc
from collections.abc import Callable, Iterable, Iterator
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
    from loanlab.reporting.report import Block


Seed = Annotated[
    int | None,
    typer.Option(metavar="S", help="Fixes every draw. [default: the config's, or a new one]"),
]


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
    A design whose factors change the rules is solved for its own cells.
    """
    # Importing and drawing make many objects and little garbage. Seeking it takes 15% longer.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)  # spares the last search, at exit
    from loanlab.files.outputs import output_folder
    from loanlab.planning.optimal import games_to_solve
    from loanlab.planning.solve_report import write_solution

    chosen = load_config(config, changes)
    games = games_to_solve(chosen, parse_changes(changes))
    with output_folder(out, "solve") as draft:
        found = write_solution(games, chosen, discount, _source(config, changes), draft)
    _show(found)
    typer.echo(f"\nOpen {out / 'report.html'}")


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
            help="Plant an effect, such as retention.disadvantaged=-1 or 'trust.tone[warm]=1'. "
            "Repeatable.",
        ),
    ] = None,
    changes: Changes = None,
) -> None:
    """Write a synthetic export in oTree's wide format."""
    from loanlab.experiments import design_of
    from loanlab.files import workbooks
    from loanlab.files.outputs import output_file
    from loanlab.planning import synthetic
    from loanlab.planning.replies import assumed_of

    if out.suffix.lower() in workbooks.SUFFIXES:
        raise LoanlabError(f"simulate writes CSV, not a workbook: use {out.with_suffix('.csv')}")
    usage = "--effect takes OUTCOME.TERM=SIZE, such as retention.disadvantaged=-1"
    effects = parse_sizes(effect, usage)
    chosen = load_config(config, changes)
    export = synthetic.simulate(chosen, n, seed, player, effects)
    with output_file(out) as draft:
        synthetic.write_export(export, draft)
    typer.echo(
        f"Wrote a synthetic study of {n:,} to {out}, with seed "
        f"{export['session.config.seed'].iloc[0]}. To analyze it, add --include-test-data."
    )
    if player != "optimal":
        _show(assumed_of(design_of(chosen)))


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
            metavar="E", help="In the outcome's units. [default: the hypothesis's, or the paper's]"
        ),
    ] = None,
    sd: Annotated[
        float | None,
        typer.Option(
            metavar="S", help="Within a cell. [default: the hypothesis's, or the paper's]"
        ),
    ] = None,
    outcome: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="[default: each hypothesis's, or perceived_fairness]"),
    ] = None,
    term: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="[default: each hypothesis's, or disadvantaged]"),
    ] = None,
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
    """Find the power of a study's hypotheses, the sample that they need, and the cost."""
    from loanlab.files.outputs import output_folder
    from loanlab.planning import power as planner
    from loanlab.planning import power_report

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
        shown = power_report.write_power(result, _source(config, changes), draft)
    _show(shown)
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


def _source(config: str, changes: list[str] | None) -> str:
    changed = ", ".join(f"{key}={value}" for key, value in parse_changes(changes).items())
    return f"Config {config}, with {changed}." if changed else f"Config {config}."


def _show(blocks: Iterable["Block"]) -> None:
    import pandas as pd

    from loanlab.reporting.report import Bullets, Table

    for block in blocks:
        if isinstance(block, Table):
            cells = pd.DataFrame(block.rows, columns=block.frame.columns).to_string(index=False)
            text = f"\n{block.caption}\n{cells}"
        elif isinstance(block, Bullets):
            text = "\n".join(f"- {item}" for item in block.items)
        else:
            text = f"\n{block}"
        # The minus sign of the reports is missing from Windows' encoding for redirected output.
        typer.echo(text.replace("−", "-"))
