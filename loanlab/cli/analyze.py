"""`loanlab analyze`: from the wide export to the paper's tables."""

import atexit
import gc
import os
from pathlib import Path
from typing import Annotated

import typer

from loanlab.cli.options import OutFolder, parse_sizes


def analyze(
    exports: Annotated[
        list[Path],
        typer.Argument(metavar="EXPORT...", help="oTree's all_apps_wide files, as CSV or xlsx."),
    ],
    out: OutFolder,
    include_test_data: Annotated[
        bool,
        typer.Option(
            "--include-test-data", help="Analyze bots and demos too, and stamp the results."
        ),
    ] = False,
    review: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A review.csv that you have marked.")
    ] = None,
    plan: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A registered plan.json: test it, and list departures."),
    ] = None,
    submissions: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Prolific's export: returned and rejected are left out."),
    ] = None,
    withdrew: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Someone who withdrew by message. Repeatable."),
    ] = None,
    share: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN", help="Put this column, such as age, in public/. Repeatable."
        ),
    ] = None,
    bounds: Annotated[
        list[str] | None,
        typer.Option("--bound", metavar="OUTCOME=SIZE", help="An equivalence bound. Repeatable."),
    ] = None,
    bands: Annotated[
        str | None,
        typer.Option(metavar="RANGES", help="Shortlisting's bands, such as 0-0.3,0.4-0.6,0.7-1."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, metavar="S", help="Fixes the bootstrap.")] = 0,
) -> None:
    """Turn exports into a report, tables, figures and data to share."""
    # Imports, cells and fonts are many live objects, which the collector would keep rescanning.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)  # or it would once more, on the way out
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin while we import
    from loanlab.analysis import pipeline
    from loanlab.analysis.results import Options
    from loanlab.analysis.shortlisting.bands import BANDS, parse_bands

    options = Options(
        include_test_data=include_test_data,
        review=review,
        plan=plan,
        submissions=submissions or (),
        share=share or (),
        seed=seed,
        bounds=parse_sizes(bounds, "--bound takes OUTCOME=SIZE, such as retention=0.5"),
        bands=BANDS if bands is None else parse_bands(bands),
        progress=lambda step: typer.echo(f"{step}...", err=True),
    )
    for message in pipeline.analyze(exports, out, options, withdrew or ()):
        typer.echo(message)
    typer.echo(f"Open {out / 'report.html'}")
