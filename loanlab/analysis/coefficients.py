"""The rows of coefficients.csv, whichever model they come from, and means with their intervals."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

COLUMNS = (
    "outcome", "model", "term", "estimate", "ci_low", "ci_high", "n", "reliable",
    "ci90_low", "ci90_high", "bound", "equivalent",
)  # fmt: skip


class Estimates(NamedTuple):
    coefficients: pd.DataFrame
    omissions: list[str]
    """Whatever could not be estimated, and why."""


def coefficient_table(rows: Sequence[dict[str, Any]]) -> pd.DataFrame:
    """Adds `reliable` and `equivalent`, which follow from each row's intervals and `bound`."""
    table = pd.DataFrame(rows, columns=COLUMNS).astype({"bound": float})
    table["reliable"] = (table["ci_low"] > 0) | (table["ci_high"] < 0)
    within = (table["ci90_low"] > -table["bound"]) & (table["ci90_high"] < table["bound"])
    table["equivalent"] = within.astype("boolean").where(table["bound"].notna())
    return table


def intervals(wide: tuple[Any, Any], narrow: tuple[Any, Any]) -> dict[str, float]:
    """The 95% and the 90% interval, as columns."""
    names = ("ci_low", "ci_high", "ci90_low", "ci90_high")
    return {name: float(end) for name, end in zip(names, (*wide, *narrow), strict=True)}


def means_by(values: "pd.Series[float]", groups: Any) -> pd.DataFrame:
    """By group: n, mean, sd and a 95% t interval that takes the values as independent."""
    own = values.groupby(groups, observed=True)
    table = pd.DataFrame({"n": own.count(), "mean": own.mean(), "sd": own.std()})
    margin = stdtrit(table["n"] - 1, 0.975) * table["sd"] / np.sqrt(table["n"])
    return table.assign(ci_low=table["mean"] - margin, ci_high=table["mean"] + margin)
