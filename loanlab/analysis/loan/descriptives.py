"""Describe one study's rows of participants.csv: Tables A1 to A5, and who left."""

import numpy as np
import pandas as pd

from loanlab.analysis.coefficients import means_by
from loanlab.analysis.models import OUTCOMES, market_numbers
from loanlab.core.study import Study
from loanlab.loan import survey
from loanlab.loan.demographics import asked_in
from loanlab.loan.rules import Standing

TABLE_A1 = (survey.GENDER, survey.AGE, survey.RACE)
_A1_BANDS = {
    **dict.fromkeys(
        ["45-54 years old", "55-64 years old", "65-74 years old", "75 years or older"],
        "45 years or older",
    ),
    "American Indian or Alaskan Native": "Other",
    "Indigenous": "Other",
    "Multiple ethnicity/ Other": "Other",
}


def demographics(people: pd.DataFrame) -> pd.DataFrame:
    """Table A1, and the questions that it leaves out: question, answer, n, share."""
    rows = []
    # Every other country shows the same labels.
    for question in asked_in(Study(country="US" if _in_the_us(people) else "GB")):
        if question is survey.STATE or people[question.name].isna().all():  # not asked
            continue
        bands = {value: _A1_BANDS.get(label, label) for value, label in question.options.items()}
        answers = people[question.name].astype(object).replace(bands).fillna("No answer")
        counts = dict.fromkeys(bands.values(), 0) | answers.value_counts().to_dict()
        last = sorted(counts, key=lambda answer: answer in ("Other", survey.UNDISCLOSED))
        rows += [(question.name, answer, counts[answer]) for answer in last]
    table = pd.DataFrame(rows, columns=["question", "answer", "n"])
    return table.assign(share=table["n"] / len(people))


def _in_the_us(people: pd.DataFrame) -> bool:
    return "country" not in people or bool(people["country"].fillna("US").eq("US").any())


def describe(people: pd.DataFrame) -> pd.DataFrame:
    """Tables A2 to A5: treatment, applicant_group, outcome, n, mean, sd and a 95% t interval."""
    cells = ["treatment", "applicant_group"]
    long = people[[*cells, *OUTCOMES]].melt(cells, var_name="outcome").astype({"value": float})
    market = market_numbers(people)
    return means_by(
        long["value"],
        [long[name] for name in (*cells, "outcome")],
        None if market is None else np.tile(market, len(OUTCOMES)),
    ).reset_index()


def attrition(assigned: pd.DataFrame) -> pd.DataFrame:
    """By standing: assigned, left_in_game, left_later, excluded and analyzed."""
    left, in_game = ~assigned["finished"], assigned["left_at"] == "loan_game"
    fates = {
        "assigned": True,
        "left_in_game": left & in_game,
        "left_later": left & ~in_game,
        "excluded": ~left & ~assigned["included"],
        "analyzed": assigned["included"],
    }
    table = pd.DataFrame(fates).groupby(assigned["standing"]).sum()
    return table.reindex([standing for standing in map(str, Standing) if standing in table.index])


def retention_curves(people: pd.DataFrame, max_rounds: int) -> pd.DataFrame:
    """The Kaplan-Meier share that has not chosen to stop: a row a round, a column a standing.

    Someone who closed the tab counts for as long as they were seen, and never as a stop.
    """
    rounds = np.arange(1, max_rounds + 1)
    curves = {}
    for standing, group in people[people["rounds_seen"] > 0].groupby("standing"):
        seen = group["rounds_seen"].to_numpy(dtype=int)[:, None]
        stopped = (group["game_end"] == "stopped").to_numpy()[:, None]
        applied = pd.Series((seen >= rounds).sum(axis=0), rounds)
        chose = applied + (stopped & (seen + 1 == rounds)).sum(axis=0)
        curve = (applied / chose).cumprod()
        curves[standing] = curve.fillna(0) if (curve == 0).any() else curve
    return pd.DataFrame(curves, index=rounds)
