"""Real play beside optimal play, by arm: a section that `loanlab analyze` adds to its report."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from loanlab.analysis.loan.figures import UNITS, arm_titles
from loanlab.analysis.loan.results import LoanResults, StudyResults
from loanlab.analysis.models import cell_numbers
from loanlab.analysis.results import Exhibits
from loanlab.analysis.sentences import titled
from loanlab.core.design import Design
from loanlab.core.terms import divisions_of
from loanlab.loan.game import ACTIONS, Game
from loanlab.loan.mechanics.appeals import Appeals
from loanlab.loan.outcomes import IMPROVEMENT, RETENTION
from loanlab.loan.rules import Rules, Scheme, Standing
from loanlab.loan.solver import TIE, action_values, optimal_strategy
from loanlab.reporting.figures import COLORS, MARKERS, MUTED, new_figure, styled
from loanlab.reporting.numbers import number
from loanlab.reporting.report import Block, Section, Table

MEASURES = {
    "improvement": "Attempts",
    "optimal_improvement": "Attempts, optimal",
    "retention": "Applications",
    "optimal_retention": "Applications, optimal",
    "coins": "Net coins from round 2 on",
    "optimal_coins": "Net coins from round 2 on, optimal",
    "coins_forgone": "Expected coins given up",
}


def compare_with_optimal(
    people: pd.DataFrame, rounds: pd.DataFrame, design: Design
) -> pd.DataFrame:
    """Each person's play, beside the optimal expectation for their cell, bank and start level.

    `people` are one study's included rows of participants.csv, and `rounds` is rounds.csv.
    `coins_forgone` adds up how much less each choice was worth than the best one, so luck with
    the decisions does not enter it.
    """
    people = people.set_index("code")
    is_first = people["applicant_group"] == design.groups[0]
    shifts = people["lender_shift_a"].where(is_first, people["lender_shift_b"]).astype(float)
    cells = cell_numbers(people, divisions_of(design), (len(people),))
    alike: Any = [cells, "standing", shifts.round(2)]
    games: dict[Game, list[pd.DataFrame]] = defaultdict(list)
    for (cell, standing, shift), members in people.groupby(alike, dropna=False):
        config = design.cell_configs[cell]
        rules, scheme = Rules.from_config(config), Scheme(members["improvement_scheme"].iloc[0])
        own = None if pd.isna(shift) else shift
        game = Game(rules, Standing(str(standing)), scheme, Appeals.from_config(config), own)
        games[game].append(members)
    rounds = rounds.set_index("code")[["round", "level_before", "action", "balance", "appealed"]]
    arms = [_compare_arm(pd.concat(members), rounds, game) for game, members in games.items()]
    return pd.concat(arms).reset_index()


def _compare_arm(people: pd.DataFrame, rounds: pd.DataFrame, game: Game) -> pd.DataFrame:
    rounds = rounds[rounds.index.isin(people.index)]
    choices = rounds[rounds["round"] > 1]
    played, level = choices[["round", "level_before"]].to_numpy(int).T
    worth = action_values(game)[played - 2, level]
    chosen = pd.Index(ACTIONS).get_indexer(pd.Index(choices["action"]))
    loss = pd.Series(worth.max(axis=1) - worth[np.arange(len(worth)), chosen], choices.index)
    gain, appealed = game.appeals.expected_gain(game.rules), choices["appealed"].dropna()
    loss = pd.concat([loss, max(gain, 0) - gain * appealed.astype(float)])
    sums = pd.DataFrame({"choices": 1, "best_choices": loss <= TIE, "coins_forgone": loss})

    strategy, start = optimal_strategy(game), people["initial_level"].to_numpy(int)
    compared = people[["standing", "initial_level", "improvement", "retention"]].assign(
        coins=people["final_balance"] - rounds.loc[rounds["round"] == 1, "balance"],
        optimal_improvement=game.count(IMPROVEMENT, strategy).mean[start],
        optimal_retention=1 + game.count(RETENTION, strategy).mean[start],
        optimal_coins=game.coins(strategy)[start],
    )
    return compared.join(sums.groupby("code").sum().reindex(people.index, fill_value=0))


def by_arm(compared: pd.DataFrame) -> pd.DataFrame:
    """For each standing: `n`, the mean of each measure, and the share of choices that were best."""
    arms = compared.groupby("standing")
    best_share = arms["best_choices"].sum() / arms["choices"].sum()
    return arms[list(MEASURES)].mean().assign(n=arms.size(), best_share=best_share)


@styled
def draw_comparison(compared: pd.DataFrame, decider: str) -> Figure:
    figure, panels = new_figure(1, 2, height=3, top=0.6, left=0.5)
    for axes, outcome in zip(panels, ("improvement", "retention"), strict=True):
        for standing, arm in compared.groupby("standing"):
            means = arm.groupby("initial_level")[[outcome, f"optimal_{outcome}"]].mean()
            levels, color = means.index.to_numpy(int), COLORS[str(standing)]
            # A lone start level has no line to draw, so it gets a dash.
            dash = "_" if len(levels) == 1 else ""
            axes.plot(levels, means[f"optimal_{outcome}"], color=color, marker=dash, markersize=20)
            axes.plot(levels, means[outcome], MARKERS[str(standing)], color=color)
        axes.set(title=UNITS[outcome], xlabel="Initial credit level", ylim=(-0.4, None))
        axes.set_xticks(np.unique(compared["initial_level"].to_numpy(int)))
    keys = [
        Line2D([], [], color=COLORS[standing], marker=MARKERS[standing], linestyle="", label=name)
        for standing, name in arm_titles(decider).items()
        if standing in set(compared["standing"])
    ]
    keys.append(Line2D([], [], color=MUTED, label="Optimal play"))
    figure.legend(handles=keys, loc="upper center", ncols=len(keys))
    return figure


def optimal_play_sections(results: LoanResults, exhibits: Exhibits) -> list[Section]:
    """Nothing, unless someone who is analyzed had a choice to make."""
    studies = [
        Section(titled(at.name, at.status()), _blocks(at, results.rounds, exhibits))
        for at in results.studies
        if len(at.people) and at.max_rounds > 1
    ]
    introduction = (
        "The optimal player has the same start level, knows every chance, and wants the most coins "
        "on average. Participants may not know the chances, so a gap need not be a mistake."
    )
    return [Section("Real against optimal play", [introduction, *studies])] if studies else []


def _blocks(result: StudyResults, rounds: pd.DataFrame, exhibits: Exhibits) -> list[Block]:
    compared = compare_with_optimal(result.people, rounds, result.design)
    arms = by_arm(compared).to_dict("index")
    shown = {"Measure": ["People", *MEASURES.values(), "Choices that were best"]}
    for standing, title in arm_titles(result.decider).items():
        if arm := arms.get(standing):
            means = (number(arm[measure], "z,.1f") for measure in MEASURES)
            shown[title] = [f"{arm['n']:,}", *means, number(arm["best_share"], ".0%")]
    note = "Coins given up: how much less a person's choices were worth than the best ones."
    if result.has_markets:
        note += " Each person's bank is taken to the nearest percentage point."
    name = f"{result.name}_optimal_play"
    caption = f"Mean real and optimal play, by arm: {result.name}"
    return [
        exhibits.table(name, Table(pd.DataFrame(shown), caption, note=note, right=list(shown)[1:])),
        exhibits.chart(
            name,
            draw_comparison(compared, result.decider),
            "Points are the participants' means. Lines are what optimal play would give.",
            "Attempts and applications by initial credit level and arm, real and optimal.",
        ),
    ]
