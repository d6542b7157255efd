"""Each rating scale's scores and reliability, in any experiment."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from loanlab.analysis.coefficients import means_by
from loanlab.analysis.models import market_numbers
from loanlab.core.questionnaire import Scale
from loanlab.reporting.report import Table

COLUMNS = ("scale", "items", "n", "mean", "sd", "ci_low", "ci_high", "alpha")
LOW_ALPHA = 0.6


def describe_scales(people: pd.DataFrame, scales: Iterable[Scale]) -> pd.DataFrame:
    """A row for each scale that anyone answered. A single item has no alpha."""
    rows = []
    for scale in scales:
        answers = people[[item.name for item in scale.items]].astype(float).dropna()
        points = pd.DataFrame({item.name: item.points(answers[item.name]) for item in scale.items})
        total, k = points.sum(axis=1), len(scale.items)
        is_defined = k > 1 and total.nunique() > 1
        alpha = k / (k - 1) * (1 - points.var().sum() / total.var()) if is_defined else np.nan
        market = market_numbers(people.loc[total.index])
        for means in means_by(total, np.zeros(len(total)), market).to_dict("records"):
            rows.append({"scale": scale.name, "items": k, "alpha": alpha} | means)
    return pd.DataFrame(rows, columns=COLUMNS)


def scales_table(described: pd.DataFrame, scales: Iterable[Scale], study: str) -> Table:
    titled = described.assign(scale=described["scale"].map({s.name: s.title for s in scales}))
    headers = {"scale": "Scale", "items": "Items", "mean": "Mean", "sd": "SD"}
    headers["alpha"] = "Cronbach's alpha"
    note = "Negative items are reversed before summing."
    if len(low := titled.loc[titled["alpha"] < LOW_ALPHA, "scale"]):
        note += f" The items agree poorly (alpha below {LOW_ALPHA}) in: {', '.join(low)}."
    return Table(titled[list(headers)].rename(columns=headers), f"Scales: {study}", note=note)
