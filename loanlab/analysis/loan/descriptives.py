"""Describe one study's rows of participants.csv: Tables A1 to A5, reliability and attrition."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc, stdtrit

from loanlab.analysis.models import OUTCOMES
from loanlab.loan import survey
from loanlab.loan.rules import Standing

TABLE_A1 = (survey.GENDER, survey.AGE, survey.RACE)
_A1_BANDS = {
    **dict.fromkeys(
        ["45-54 years old", "55-64 years old", "65-74 years old", "75 years or older"],
        "45 years or older",
    ),
    "American Indian or Alaskan Native": "Other",
    "Multiple ethnicity/ Other": "Other",
}


def demographics(people: pd.DataFrame) -> pd.DataFrame:
    """Table A1, and the questions that it leaves out: question, answer, n, share."""
    rows = []
    for question in survey.DEMOGRAPHICS:
        if question is survey.STATE:
            continue
        bands = {value: _A1_BANDS.get(label, label) for value, label in question.options.items()}
        answers = people[question.name].astype(object).replace(bands).fillna("No answer")
        counts = dict.fromkeys(bands.values(), 0) | answers.value_counts().to_dict()
        last = sorted(counts, key=lambda answer: answer in ("Other", survey.UNDISCLOSED))
        rows += [(question.name, answer, counts[answer]) for answer in last]
    table = pd.DataFrame(rows, columns=["question", "answer", "n"])
    return table.assign(share=table["n"] / len(people))


def describe(people: pd.DataFrame) -> pd.DataFrame:
    """Tables A2 to A5: treatment, applicant_group, outcome, n, mean, sd and a 95% t interval."""
    cells = ["treatment", "applicant_group"]
    long = people.melt(cells, list(OUTCOMES), var_name="outcome").astype({"value": float})
    table = long.groupby([*cells, "outcome"])["value"].agg(n="count", mean="mean", sd="std")
    margin = stdtrit(table["n"] - 1, 0.975) * table["sd"] / np.sqrt(table["n"])
    table["ci_low"], table["ci_high"] = table["mean"] - margin, table["mean"] + margin
    return table.reset_index()


def reliability(people: pd.DataFrame) -> pd.DataFrame:
    """For each scale: its title, items, mean, sd and Cronbach's alpha."""
    rows = []
    for scale in survey.SCALES:
        points = pd.DataFrame({i.name: i.points(people[i.name].astype(float)) for i in scale.items})
        total, k = points.sum(axis=1), len(scale.items)
        own_variance = points.var().sum() / total.var() if total.nunique() > 1 else np.nan
        rows.append((scale.title, k, total.mean(), total.std(), k / (k - 1) * (1 - own_variance)))
    return pd.DataFrame(rows, columns=["scale", "items", "mean", "sd", "alpha"])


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


def dropout_p_value(fates: pd.DataFrame) -> float | None:
    """Pearson's test that the arms lose the same share. None if an expected count is below 5."""
    left = fates["left_in_game"] + fates["left_later"]
    observed = np.array([left, fates["assigned"] - left], dtype=float)
    expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / observed.sum()
    if len(fates) < 2 or expected.min() < 5:
        return None
    return float(chdtrc(len(fates) - 1, ((observed - expected) ** 2 / expected).sum()))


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
