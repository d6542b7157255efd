"""What is worked out about each person in the loan study: standing, market and outcomes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from loanlab.analysis.exports import cells, level_of
from loanlab.analysis.loan.players import play_of
from loanlab.core.columns import Column, Columns, by_name, one_of
from loanlab.core.design import Design
from loanlab.core.terms import divisions_of
from loanlab.loan.columns import APPLICANT
from loanlab.loan.procedure import standing_of
from loanlab.loan.rules import Standing

_TERMS = dict(zip(("fair_ai", "advantaged", "disadvantaged"), Standing, strict=True))
MEASURES = by_name(
    Column("standing", str, "How the AI treated the person's group.", one_of(*Standing)),
    Column("improvement", int, "Attempts to improve. Empty for someone who left in mid-game."),
    Column("retention", int, "Applications made. Empty for someone who left in mid-game."),
    Column("appeals", int, "Denials that were appealed. Empty in a cell without appeals."),
    Column("belief_error", float, "The mean distance of belief from 100 × true_chance."),
    Column("optimism", float, "The mean of belief − 100 × true_chance."),
    replace(
        APPLICANT["market"], meaning="The learning bank that was met. No two sessions share one."
    ),
    Column("fair_ai", int, "1 under the fair AI."),
    Column("advantaged", int, "1 for red or male under the unfair AI."),
    Column("disadvantaged", int, "1 for blue or female under the unfair AI."),
    Column(
        "game_end",
        str,
        "How the game ended.",
        {"stopped": "chose to stop", "all_rounds": "played them all", "left": "closed the tab"},
    ),
    Column("rounds_seen", int, "Applications made, whether or not the game was completed."),
    Column("final_balance", int, "Coins at the end of the game."),
    replace(APPLICANT["start_level"], name="initial_level"),
)


def glossary(all_designs: Sequence[Design]) -> Columns:
    """A new mechanic's outcome is in the codebook, and is shared, without a line in MEASURES."""
    outcomes = (at for design in all_designs for at in design.outcomes.values() if at.of_play)
    return (
        by_name(*(Column(at.name, float, f"{at.title}, in {at.unit}.") for at in outcomes))
        | MEASURES
    )


def markets(people: pd.DataFrame) -> "pd.Series[Any]":
    """Every session numbers its banks from 1. Here each batch goes on from the one before."""
    market = people["market"].astype("Int64")
    highest = market.groupby(people["batch"]).max().fillna(0)
    return market + people["batch"].map(highest.cumsum() - highest).astype("Int64")


def standings(people: pd.DataFrame) -> pd.DataFrame:
    known = people[people["treatment"].notna()]
    each = map(standing_of, known["treatment"], known["applicant_group"])
    standing = pd.Series(list(map(str, each)), known.index, dtype=str)
    terms = {term: (standing == value).astype("Int64") for term, value in _TERMS.items()}
    return pd.DataFrame({"standing": standing, **terms})


def of_play(rows: pd.DataFrame, design: Design) -> pd.DataFrame:
    """The outcomes are empty for someone who left in mid-game: they never chose to stop."""
    play = play_of(rows)
    applications = pd.Series(play["applied"].sum(axis=0), rows.index, dtype="Int64")
    stopped = pd.Series((play["chose"] & ~play["applied"]).any(axis=0), rows.index)
    complete = stopped | applications.eq(level_of(rows, design, "max_rounds")).fillna(False)
    began = rows["participant.treatment"].notna()
    ends = np.select([stopped, complete.astype(bool)], ["stopped", "all_rounds"], "left")
    outcomes = {
        name: np.where(_has_outcome(rows, design, name), outcome.of_play(play), np.nan)
        for name, outcome in design.outcomes.items()
        if outcome.of_play
    }
    outcomes["final_balance"] = play["final_balance"]
    table = pd.DataFrame(outcomes, rows.index).convert_dtypes()[complete].reindex(rows.index)
    return table.assign(
        game_end=pd.Series(ends, rows.index).where(began), rounds_seen=applications.where(began)
    )


def _has_outcome(rows: pd.DataFrame, design: Design, outcome: str) -> Any:
    """Whether each person's cell has it. Nobody appeals where there are no appeals."""
    levels = zip(design.factors, divisions_of(design, outcome), strict=True)
    return np.all([cells(rows, factor.header).isin(at.levels) for factor, at in levels], axis=0)
