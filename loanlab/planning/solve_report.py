"""Write the findings, tables, figures and report of `loanlab solve`."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import pandas as pd

from loanlab.core.config import Config
from loanlab.loan.game import Game
from loanlab.loan.lenders import Lender
from loanlab.loan.mechanics.beliefs import Beliefs
from loanlab.loan.rules import Action, Standing
from loanlab.planning import solve_figures as figures
from loanlab.planning.optimal import cell_configs, expectations, names_of, own_games, policies
from loanlab.reporting.figures import save_figure
from loanlab.reporting.numbers import number
from loanlab.reporting.report import Block, Bullets, Chart, Section, Table, write_report
from loanlab.reporting.tables import write_csv

_WHO = {
    Standing.FAIR: "Under the fair AI, people",
    Standing.ADVANTAGED: "The advantaged",
    Standing.DISADVANTAGED: "The disadvantaged",
}
_SCHEMES = {
    "constant": "With a constant chance of improving",
    "easy_to_hard": "If improving gets harder",
    "hard_to_easy": "If improving gets easier",
    "none": "With no improving",
}
_DOES = {Action.IMPROVE: "improve", Action.APPLY: "just apply", Action.STOP: "stop"}


def write_solution(
    games: Sequence[Game], config: Config, discount: float | None, source: str, out: Path
) -> list[Block]:
    """Solve the games into `out`, and return the findings. Those of `config` are marked."""
    expected, best = expectations(games, discount), policies(games, discount)
    write_csv(expected.round(6), out / "expectations.csv")
    write_csv(best, out / "policy.csv")
    names, own = names_of(games), own_games(config)
    labels = pd.DataFrame(
        name | {"variant": _variant(name), "own": game in own} for game, name in names.items()
    )
    expected, best = expected.merge(labels), best.merge(labels)
    choices = best[best["round"] == 2].merge(expected.rename(columns={"start_level": "level"}))
    found: list[Block] = [
        "The best choice in round 2, by start level, for someone who knows the chances:",
        Bullets(_findings(choices) + _on_appeals(own)),
    ]
    figures.save_policies(_by_variant(best, out / "policy"))
    figures.save_expectations(_by_variant(expected, out / "expectations"))
    chart = [_first_choices(choices, out)] if len(choices) else []

    details = (
        "Beside this report, expectations_cost_….pdf shows these totals by start level, and "
        "policy_cost_….pdf shows the best action in every round. The CSV files hold their numbers."
    )
    method = (
        "The exact solution, by backward induction."
        if discount is None
        else f"Value iteration with a discount of {discount:g}; coins are shown undiscounted."
    )
    solved = Bullets([method, *_rules_solved(config, own)])
    sections = [
        Section("Who improves and who stops", [*found, *chart]),
        Section("Which rules were solved", [solved]),
        Section("What optimal play yields", [_averages(expected, names[games[0]]), details]),
    ]
    write_report(out / "report.html", "Optimal play", sections, subtitle=source)
    return [source, solved, *found]


def _by_variant(table: pd.DataFrame, stem: Path) -> dict[Path, pd.DataFrame]:
    return {
        stem.with_name(f"{stem.name}_{str(variant).replace(',', '').replace(' ', '_')}.pdf"): rows
        for variant, rows in table.groupby("variant")
    }


def _first_choices(choices: pd.DataFrame, out: Path) -> Chart:
    return Chart(
        save_figure(figures.draw_first_choices(choices), out / "first_choices"),
        "The best choice in round 2, by start level. An arrow marks this study's rules.",
        "A grid of rules by start levels, coloured by the best action. See policy.csv.",
    )


def _rules_solved(config: Config, own: Sequence[Game]) -> list[str]:
    def levels(key: str, spec: str = ",") -> str:
        return " or ".join(dict.fromkeys(format(getattr(g.rules, key), spec) for g in own))

    stated = [
        f"Rounds: up to {levels('max_rounds')}. Applying costs {levels('application_cost')} coins, "
        f"and an approval gives {levels('approval_reward')}. The balance is ignored.",
        f"The fair chance is {levels('approval_base', 'g')} at level 0, and each level adds "
        f"{levels('approval_step', 'g')}. The unfair AI adds or takes away "
        f"{levels('approval_bias', 'g')}.",
    ]
    cells = cell_configs(config)
    if any(Lender.from_config(cell).learns for cell in cells):
        stated.append(
            "The learning bank is solved as it starts, before its first loan. Each person keeps "
            "the shift that they met, so to solve a bank that has partly healed, set approval_bias "
            "to what is left of its shift."
        )
    if any(Beliefs.from_config(cell).is_paid for cell in cells):
        stated.append("The prize for a belief is left out.")
    return stated


def _on_appeals(own: Sequence[Game]) -> list[str]:
    found = (
        f"An appeal that costs {game.appeals.appeal_cost:,} and wins "
        f"{game.rules.approval_reward:,} with a chance of {game.appeals.appeal_chance:g} is worth "
        f"{number(game.appeals.expected_gain(game.rules), '+g')} coins, so it is best to appeal "
        f"{'every' if game.appeal_pays else 'no'} denial."
        for game in own
        if game.appeals.appeals
    )
    return list(dict.fromkeys(found))


def _variant(names: Mapping[str, Any]) -> str:
    """Such as "cost 5, approval bias 0.1, with appeals"."""
    words = (
        f"{'with' if value else 'without'} {key}" if isinstance(value, bool) else f"{key} {value}"
        for key, value in names.items()
        if key not in ("improvement", "standing")
    )
    return ", ".join(words).replace("improvement_cost", "cost").replace("_", " ")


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
        sentences = [f"{_SCHEMES[str(scheme)]}, at {variant}{mark}."]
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
    totals = figures.TOTALS | (
        {"appeals_made": "Appeals made"} if "appeals_made" in expected else {}
    )
    means = expected.groupby(list(headings), sort=False)[list(totals)].mean().reset_index()
    shown = means.assign(
        improvement=means["improvement"].map(figures.SCHEMES),
        standing=means["standing"].map(figures.STANDINGS),
    )
    return Table(
        shown.rename(columns=headings | totals),
        "Optimal play over the optional rounds, averaged over the start levels.",
    )
