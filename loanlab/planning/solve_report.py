"""Write the findings, tables, figures and report of `loanlab solve`."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import pandas as pd

from loanlab.analysis.loan.figures import STANDINGS
from loanlab.loan.game import Game
from loanlab.loan.rules import Action, Standing
from loanlab.planning import figures
from loanlab.planning.optimal import expectations, names_of, policies
from loanlab.reporting import (
    Block,
    Bullets,
    Chart,
    Section,
    Table,
    save_figure,
    write_csv,
    write_report,
)

_WHO = {
    Standing.FAIR: "Under the fair AI, people",
    Standing.ADVANTAGED: "The advantaged",
    Standing.DISADVANTAGED: "The disadvantaged",
}
_DOES = {Action.IMPROVE: "improve", Action.APPLY: "just apply", Action.STOP: "stop"}


def write_solution(
    games: Sequence[Game], own: Collection[Game], discount: float | None, source: str, out: Path
) -> list[Block]:
    """Solve the games into `out`, and return the findings. `own` are those that the study plays."""
    expected, best = expectations(games, discount), policies(games, discount)
    write_csv(expected.round(6), out / "expectations.csv")
    write_csv(best, out / "policy.csv")
    names = names_of(games)
    rules = [key for key in names[0] if key not in ("improvement", "standing")]

    def by_variant(table: pd.DataFrame, stem: str) -> dict[Path, pd.DataFrame]:
        files = {}
        for levels, rows in table.groupby(rules):
            variant = _variant(dict(zip(rules, levels, strict=True)))
            files[out / f"{stem}_{variant.replace(',', '').replace(' ', '_')}.pdf"] = rows
        return files

    figures.save_expectations(by_variant(expected, "expectations"))
    figures.save_policies(by_variant(best, "policy"))

    labels = [
        name | {"variant": _variant(name), "own": game in own}
        for game, name in zip(games, names, strict=True)
    ]
    starts = expected.rename(columns={"start_level": "level"})
    choices = best[best["round"] == 2].merge(starts).merge(pd.DataFrame(labels))
    found = _findings(choices)
    opening: list[Block] = [
        "The best choice in round 2, for someone who knows the chances:",
        Bullets(found),
    ]
    if len(choices):
        opening.append(
            Chart(
                save_figure(figures.draw_first_choices(choices), out / "first_choices"),
                "The best choice in round 2, by start level. An arrow marks this study's rules.",
                "A grid of rules by start levels, coloured by the best action. See policy.csv.",
            )
        )
    details = (
        "Beside this report, expectations_cost_….pdf shows these totals by start level, and "
        "policy_cost_….pdf shows the best action in every round. The CSV files hold their numbers."
    )
    method = (
        "The exact solution, by backward induction."
        if discount is None
        else f"Value iteration with a discount of {discount:g}; coins are shown undiscounted."
    )
    sections = [
        Section("Who improves and who stops", opening),
        Section("What optimal play yields", [_averages(expected, list(names[0])), details]),
    ]
    write_report(out / "report.html", "Optimal play", sections, subtitle=f"{source} {method}")
    return [f"{source} The best choice in round 2, by start level:", Bullets(found)]


def _variant(names: Mapping[str, Any]) -> str:
    """Such as "cost 5, approval bias 0.1"."""
    return ", ".join(
        f"{key} {value}".replace("improvement_cost", "cost").replace("_", " ")
        for key, value in names.items()
        if key not in ("improvement", "standing")
    )


def _findings(choices: pd.DataFrame) -> list[str]:
    """The best choice in round 2 from each start level, under the study's own schemes."""
    if choices.empty:
        return ["The game has one round, so there is no choice to make."]
    found = []
    in_own_schemes = choices["improvement"].isin(choices.loc[choices["own"], "improvement"])
    for (scheme, variant), rows in choices[in_own_schemes].groupby(
        ["improvement", "variant"], sort=False
    ):
        mark = ", as in this study" if rows["own"].any() else ""
        sentences = [f"{figures.SCHEMES[str(scheme)]}, {variant}{mark}."]
        for standing, who in _WHO.items():
            levels = rows[rows["standing"] == standing].groupby("action")["level"].agg(list)
            does = [
                f"{verb} at {_spans(levels[action])}"
                for action, verb in _DOES.items()
                if action in levels
            ]
            sentences.append(f"{who} {'; '.join(does)}.")
        found.append(" ".join(sentences))
    return found


def _spans(levels: Sequence[int]) -> str:
    """Such as "levels 0 to 2 and 5"."""
    runs = [
        [level for _, level in run]
        for _, run in groupby(enumerate(levels), key=lambda pair: pair[1] - pair[0])
    ]
    spans = [f"{run[0]} to {run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    return f"level{'s' if len(levels) > 1 else ''} {' and '.join(spans)}"


def _averages(expected: pd.DataFrame, keys: Iterable[str]) -> Table:
    headings = {key: key.replace("_", " ").capitalize() for key in keys}
    headings |= {"improvement_cost": "Cost", "improvement": "Scheme"}
    means = expected.groupby(list(headings), sort=False)[list(figures.TOTALS)].mean().reset_index()
    shown = means.assign(
        improvement=means["improvement"].map(figures.SCHEMES),
        standing=means["standing"].map(STANDINGS),
    )
    return Table(
        shown.rename(columns=headings | figures.TOTALS),
        "Optimal play over the optional rounds, averaged over the start levels.",
    )
