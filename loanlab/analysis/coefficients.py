"""The rows of coefficients.csv, whichever model they come from, and means with their intervals."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from loanlab.analysis.cell_means import CellMeans, Estimate
from loanlab.analysis.models import EQUIVALENCE_LEVEL, numbers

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


def intervals(at_level: Callable[[float], tuple[Any, Any]]) -> dict[str, float]:
    """The 95% and the 90% interval, as columns."""
    ends = map(float, (*at_level(0.95), *at_level(EQUIVALENCE_LEVEL)))
    return dict(zip(("ci_low", "ci_high", "ci90_low", "ci90_high"), ends, strict=True))


def evidence(estimate: Estimate) -> dict[str, Any]:
    return {"n": int(estimate.n), "estimate": float(estimate.value)} | intervals(estimate.interval)


def means_by(values: "pd.Series[float]", groups: Any, market: Any = None) -> pd.DataFrame:
    """By group: n, mean, sd and a 95% t interval. `market` is from `models.market_numbers`."""
    own = values.groupby(groups, observed=True)
    table = pd.DataFrame({"n": own.count(), "mean": own.mean(), "sd": own.std()})
    margin = stdtrit(table["n"] - 1, 0.975) * table["sd"] / np.sqrt(table["n"])
    if market is not None:
        group = np.asarray(own.ngroup().fillna(-1), dtype=np.int64)
        fit = CellMeans(numbers(values), group, len(table), np.empty((len(values), 0)), market)
        for place in np.flatnonzero(fit.markets_in):
            low, high = fit.contrast(np.eye(len(table))[place]).interval()
            margin.iloc[place] = (high - low) / 2 if fit.markets_in[place] > 1 else np.nan
    return table.assign(ci_low=table["mean"] - margin, ci_high=table["mean"] + margin)
