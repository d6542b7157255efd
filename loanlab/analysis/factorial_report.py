"""The report's tables and figure for a researcher's own design."""

from itertools import product
from math import ceil
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from loanlab.analysis.factorial import describe_cells
from loanlab.analysis.models import TERMS
from loanlab.analysis.results import Exhibits
from loanlab.analysis.sentences import (
    capitalized,
    decider_of,
    labelled,
    reworded,
    titled,
    verdict_in_words,
)
from loanlab.core.design import Design
from loanlab.core.factors import Cell, cross
from loanlab.core.hypotheses import read_hypotheses
from loanlab.core.terms import where_measured
from loanlab.reporting.figures import INK, PALETTE, legend_above, new_figure, styled
from loanlab.reporting.numbers import number, p_value, with_interval
from loanlab.reporting.report import Block, Bullets, Table

STAR = "* The 95% interval leaves out zero."
MOST_CELLS_SHOWN = 48
_OUTCOMES_ACROSS = 3  # as many as fit a phone, and a printed page
_MARKERS = "os^Dv"  # so that the levels can be told apart in grey print


def verdicts(design: Design, hypotheses: pd.DataFrame, status: str) -> Bullets:
    claims = {claim.name: claim for claim in read_hypotheses(design)}
    sentences = (
        f"{row['hypothesis']} is not tested: {row['reason']}."
        if pd.isna(row["estimate"])
        else verdict_in_words(design, claims[row["hypothesis"]], row)
        for row in hypotheses.to_dict("records")
    )
    return Bullets([labelled(sentence, status) for sentence in sentences])


def hypotheses_table(design: Design, hypotheses: pd.DataFrame, study: str, status: str) -> Table:
    titles = {name: outcome.title for name, outcome in design.outcomes.items()}
    rows = [
        {
            "Hypothesis": f"{row['hypothesis']}: {titles.get(row['outcome'], row['outcome'])}, "
            f"{row['term']}",
            "Verdict": _verdict(row),
            "Estimate": _as_tested(row),
            "p": p_value(row["p"]),
            "Holm's p": p_value(row["p_holm"]),
        }
        for row in hypotheses.to_dict("records")
    ]
    right = ["Estimate", "p", "Holm's p"]
    note = f"{intervals_note(hypotheses)} Not supported does not mean that there is no effect."
    return Table(pd.DataFrame(rows), titled(f"Hypotheses: {study}", status), note=note, right=right)


def intervals_note(hypotheses: pd.DataFrame) -> str:
    level = " (90% where the claim is equivalence)" * bool(hypotheses["bound"].notna().any())
    return f"The 95% intervals{level} are not corrected."


def verdict_with_estimate(row: dict[Any, Any]) -> str:
    return _verdict(row) if pd.isna(row["estimate"]) else f"{_verdict(row)}: {_as_tested(row)}"


def starred(row: dict[Any, Any]) -> str:
    return with_interval(row, mark="*" * row["reliable"])


def term_title(design: Design, term: str) -> str:
    return reworded(TERMS, decider_of(design)).get(term, term.replace(":", " × "))


def models_table(design: Design, coefficients: pd.DataFrame, caption: str, note: str) -> Table:
    """One kind of model, with a row for each term and a column for each outcome."""
    # Covariates go last, even if the first outcome lacks some of the factors' terms.
    rows = sorted(coefficients.to_dict("records"), key=lambda row: row["term"] in TERMS)
    cells = (
        (term_title(design, row["term"]), design.outcomes[row["outcome"]].title, starred(row))
        for row in rows
    )
    return Table.of_cells(cells, "Term", caption, note)


def factorial_blocks(
    design: Design, coefficients: pd.DataFrame, means: pd.DataFrame, name: str, exhibits: Exhibits
) -> list[Block]:
    """`coefficients` are the factorial model's, and `means` are from `describe_cells`."""
    if len(design.cells) > MOST_CELLS_SHOWN:
        return [
            f"{len(design.cells)} cells are too many to show here. Their means are in "
            "cell_means.csv, and any models are in coefficients.csv."
        ]
    blocks: list[Block] = []
    outcomes = means["outcome"].unique()
    parts = np.array_split(outcomes, ceil(len(outcomes) / _OUTCOMES_ACROSS))
    for place, part in enumerate(parts, start=1):
        cells, terms = (rows[rows["outcome"].isin(part)] for rows in (means, coefficients))
        suffix = f"_{place}" * (place > 1)
        if design.factors:
            caption = "The mean of each outcome in each cell, with its 95% interval."
            alt = "Points with intervals, in a panel for each outcome. The table has the values."
            figure = draw_cells(design, cells)
            blocks.append(exhibits.chart(f"{name}_cells{suffix}", figure, caption, alt))
        blocks.append(exhibits.table(f"{name}_cells{suffix}", _means_table(design, cells, name)))
        if len(terms):
            table = _coefficients_table(design, terms, name)
            blocks.append(exhibits.table(f"{name}_factorial{suffix}", table))
    return blocks


def group_blocks(
    design: Design, people: pd.DataFrame, name: str, exhibits: Exhibits
) -> list[Block]:
    """The cells' means pool the groups, which would hide an effect that differs between them."""
    outcomes = dict.fromkeys(
        claim.outcome
        for claim in read_hypotheses(design)
        if any("group" in contrast.uses for contrast in claim.term.contrasts)
    )
    if not outcomes or len(design.cells) > MOST_CELLS_SHOWN:
        return []
    members = {group: people[people["applicant_group"] == group] for group in design.groups}
    cells = (
        (
            _levels(design.cells[row["index"]]),
            f"{design.outcomes[outcome].title}, {group}",
            f"{number(row['mean'])} ({number(row['sd'])}) [n = {row['n']:,}]",
        )
        for outcome, (group, own) in product(outcomes, members.items())
        for row in describe_cells(design, own, [outcome]).reset_index().to_dict("records")
    )
    caption = f"Means and SDs by cell and group: {name}"
    table = Table.of_cells(cells, _factor_keys(design), caption)
    return [exhibits.table(f"{name}_cells_by_group", table)]


@styled
def draw_cells(design: Design, means: pd.DataFrame) -> Figure:
    """The first factor's levels are colours, if there are others to be the rows."""
    first = design.factors[0]
    is_coloured = len(design.factors) > 1 and len(first.levels) <= len(_MARKERS)
    series = first.levels if is_coloured else (None,)
    rest = design.factors[is_coloured:]
    labels = [
        "\n".join(fill(f"{key} = {level}", 28) for key, level in cell.items())
        for cell in cross(rest)
    ]
    lines = [label.splitlines() for label in labels]
    outcomes = means.groupby("outcome", sort=False)
    each = max(0.13 * len(series), 0.14 * max(map(len, lines))) + 0.14
    figure, panels = new_figure(
        1,
        outcomes.ngroups,
        height=1.35 + each * len(labels),
        left=0.25 + 0.066 * max(len(line) for label in lines for line in label),
        top=0.6,
        bottom=0.7,
        column_gap=0.3,
    )
    places = np.arange(len(labels))
    for place, (axes, (outcome, own)) in enumerate(zip(panels, outcomes, strict=True)):
        own = own.reindex(range(len(design.cells)))  # some cells may not have this outcome
        for order, level in enumerate(series):
            shown = own.iloc[order * len(labels) : (order + 1) * len(labels)]
            y = places + 0.7 * ((order + 0.5) / len(series) - 0.5)
            label = f"{first.key} = {level}" if is_coloured else None
            axes.hlines(y, shown["ci_low"], shown["ci_high"], color=PALETTE[order], linewidth=1.3)
            axes.plot(shown["mean"], y, _MARKERS[order], color=PALETTE[order], label=label)
        about = design.outcomes[str(outcome)]
        axes.set(title=fill(about.title, 24), xlabel=capitalized(about.unit))
        axes.set_ylim(len(labels) - 0.5, -0.5)
        axes.set_yticks(places, [""] * len(labels) if place else labels, color=INK)
        axes.set_yticks(places[1:] - 0.5, minor=True)
        axes.tick_params(axis="y", which="both", length=0)
        axes.grid(False)
        axes.grid(axis="y", which="minor")
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    if is_coloured:
        legend_above(figure, columns=min(len(series), 3))
    return figure


def _means_table(design: Design, means: pd.DataFrame, study: str) -> Table:
    sizes = means.groupby(level=0)["n"].max().reindex(range(len(design.cells)))
    levels, heading = list(map(_levels, design.cells)), _factor_keys(design)
    shown = {
        design.outcomes[str(outcome)].title: (
            own["mean"].map(number) + " (" + own["sd"].map(number) + ")"
        )
        for outcome, own in means.groupby("outcome", sort=False)
    }
    frame = pd.DataFrame({heading: levels, "People": sizes.astype("Int64")} | shown)
    note = " ".join(_partly_measured(design, means))
    return Table(frame, f"Means and SDs by cell: {study}", note=note, right=shown)


def _factor_keys(design: Design) -> str:
    return ", ".join(factor.key for factor in design.factors) or "Cell"


def _levels(cell: Cell) -> str:
    return ", ".join(map(str, cell.values())) or "Everyone"


def _coefficients_table(design: Design, coefficients: pd.DataFrame, study: str) -> Table:
    firsts = ", ".join(f"{factor.key} = {factor.levels[0]}" for factor in design.factors)
    note = (
        f"Each level is compared with the first ({firsts}), averaged equally over the other "
        f"factors. A product is a difference of differences. {STAR} Nothing here is corrected "
        "for multiple comparisons."
    )
    if partly := _partly_measured(design, coefficients):
        note = " ".join([note, *partly, "There, a level is compared with the first of those."])
    return models_table(design, coefficients, f"Factorial models: {study}", note)


def _partly_measured(design: Design, rows: pd.DataFrame) -> list[str]:
    return [
        f"{design.outcomes[outcome].title} is measured only where {where}."
        for outcome in rows["outcome"].unique()
        if (where := where_measured(design, outcome))
    ]


def _verdict(row: dict[Any, Any]) -> str:
    return capitalized(row["verdict"].replace("_", " "))


def _as_tested(row: dict[Any, Any]) -> str:
    """A hypothesis's estimate. Two one-sided tests at 5% go by the 90% interval."""
    if pd.isna(row["bound"]):
        return with_interval(row)
    return with_interval(row, interval="ci90", bound=row["bound"])
