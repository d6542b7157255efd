"""The paper's tests and ours, from the ratings of people who all had the same tasks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from loanlab.analysis.coefficients import means_by
from loanlab.analysis.shortlisting import anova
from loanlab.analysis.shortlisting.bands import BANDS, Band, band_of
from loanlab.analysis.shortlisting.slopes import Slope, within_correlation, within_slope
from loanlab.analysis.shortlisting.tidy import OUTCOMES
from loanlab.core.arrays import Floats

FACTORS = {"level": "Levels", "band": "Bands"}
SCALES = {"normalized": "from 0 to 1 within each person", "raw": "from 1 to 5"}
EFFECTS = {
    "slope": "Slope on the parity difference",
    "slope_near": "Slope near fairness",
    "slope_far": "Slope far from fairness",
    "near_minus_far": "Near minus far (H3)",
    "women_minus_men": "Women minus men favoured",
    "on_fairness": "Slope on perceived fairness",
    "on_fairness_at_level": "The same, at a fixed level",
}
_WHICH = ["outcome", "factor"]
HEADERS = {
    "means": [*_WHICH, "group", "count", "mean", "sd", "ci_low", "ci_high"],
    "anova": [*_WHICH, *anova.FTest._fields],
    "repeated_anova": [*_WHICH, *anova.FTest._fields],
    "tukey": [*_WHICH, "group1", "group2", "difference", "ci_low", "ci_high", "p"],
    "slopes": ["outcome", "scale", "effect", *Slope._fields],
}


@dataclass(frozen=True)
class RatingEstimates:
    tables: dict[str, pd.DataFrame]
    """With the names and columns of HEADERS."""
    knot: float
    """The parity difference that divides "near fairness" from "far": the middle of its range."""
    correlation: float
    """Of normalized fairness and trust, within people. NaN if too few people have both."""
    cautions: list[str]


def estimate(ratings: pd.DataFrame, bands: Sequence[Band] = BANDS) -> RatingEstimates:
    """`ratings` has the rows of `ratings_table` for those who are analyzed."""
    ratings = ratings.sort_values(["code", "parity_difference"])
    gaps = ratings["parity_difference"].astype("category")
    ratings["level"] = gaps.map(lambda gap: f"{gap:g}")
    in_band = gaps.map(lambda gap: band_of(gap, bands))
    ratings["band"] = pd.Categorical(in_band, list(in_band.dropna().unique()))

    rows: dict[str, list[dict[Any, Any]]] = {name: [] for name in HEADERS}
    for outcome, factor in product(OUTCOMES, FACTORS):
        for name, table in _compare(ratings, outcome, factor):
            rows[name] += table.assign(outcome=outcome, factor=factor).to_dict("records")
    tables = {name: pd.DataFrame(rows[name], columns=header) for name, header in HEADERS.items()}
    tables["slopes"] = slopes_table(ratings)
    both = _by_person(ratings, "fairness_normalized", "trust_normalized")
    correlation = within_correlation(*both) if len(both[0]) > 1 else np.nan
    return RatingEstimates(tables, _knot(ratings), correlation, list(_cautions(ratings)))


def slopes_table(ratings: pd.DataFrame) -> pd.DataFrame:
    """The rows of slopes.csv: those that these ratings, which may be none, can tell."""
    ratings = ratings.sort_values(["code", "parity_difference"])
    rows = [
        {"outcome": outcome, "scale": scale, "effect": effect} | slope._asdict()
        for outcome in (OUTCOMES if len(ratings) else ())
        for scale in SCALES
        for effect, slope in _slopes(ratings, outcome, scale, _knot(ratings))
        if slope
    ]
    return pd.DataFrame(rows, columns=HEADERS["slopes"])


def _knot(ratings: pd.DataFrame) -> float:
    return float(ratings["parity_difference"].min() + ratings["parity_difference"].max()) / 2


def _compare(
    ratings: pd.DataFrame, outcome: str, factor: str
) -> Iterator[tuple[str, pd.DataFrame]]:
    value = f"{outcome}_normalized"
    rows = ratings[["code", "task_set", factor, value]].dropna()
    if rows.empty:
        return
    if factor == "band":
        rows = rows.groupby(["code", "task_set", "band"], observed=True).mean().reset_index()
    means = means_by(rows[value], rows[factor])
    yield "means", means.rename(columns={"n": "count"}).reset_index(names="group")
    cells = rows.groupby(["code", factor], observed=True)[value].mean().unstack()
    if min(cells.shape) > 1:
        yield "anova", pd.DataFrame([anova.one_way(means)])
        yield "tukey", anova.tukey(means)
        yield "repeated_anova", pd.DataFrame([anova.repeated_measures(cells.to_numpy())])


def _slopes(
    ratings: pd.DataFrame, outcome: str, scale: str, knot: float
) -> Iterator[tuple[str, Slope | None]]:
    suffix = "_normalized" if scale == "normalized" else ""
    ratings = ratings.assign(women_favored=ratings["favored"] == "female")
    rating, gap, women = _by_person(ratings, outcome + suffix, "parity_difference", "women_favored")
    near, far = np.minimum(gap, knot), np.maximum(gap, knot)
    yield "slope", within_slope(rating, gap)
    yield "slope_near", within_slope(rating, near, far)
    yield "slope_far", within_slope(rating, far, near)
    yield "near_minus_far", within_slope(rating, near, gap)
    yield "women_minus_men", within_slope(rating, gap * women, gap)
    if outcome == "trust":
        trust, fairness, gap = _by_person(
            ratings, "trust" + suffix, "fairness" + suffix, "parity_difference"
        )
        levels = [gap == level for level in np.unique(gap)[1:]]
        yield "on_fairness", within_slope(trust, fairness)
        yield "on_fairness_at_level", within_slope(trust, fairness, *levels)


def _by_person(ratings: pd.DataFrame, *names: str) -> list[Floats]:
    """Each column as (people, tasks), for the people who have all of these columns."""
    tasks = len(ratings) // ratings["code"].nunique()
    rows = ratings[list(names)].dropna()
    return [rows[name].to_numpy(dtype=float).reshape(-1, tasks) for name in names]


def _cautions(ratings: pd.DataFrame) -> Iterator[str]:
    people = ratings.drop_duplicates("code")
    for outcome, title in OUTCOMES.items():
        varied = int(people[f"{outcome}_normalized"].count())
        if varied < len(people):
            yield (
                f"{title} never varies for {len(people) - varied:,} of {len(people):,} people. "
                "They cannot be normalized, and are left out of that outcome."
            )
        if varied < 2:
            yield f"{title} is not tested: that takes at least two people whose ratings vary."
    if outside := ", ".join(ratings.loc[ratings["band"].isna(), "level"].unique()):
        yield f"These levels are in no band, so the bands leave them out: {outside}. See --bands."
    if ratings["band"].nunique() < 2:
        yield "The bands are not compared, because fewer than two have any task. See --bands."
