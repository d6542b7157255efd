"""Fit the models of models.csv to the data in this folder, and write reproduced.csv.

Needs pandas and statsmodels. Its estimates are those of coefficients.csv.
"""

from pathlib import Path

import pandas as pd
from statsmodels.api import OLS

FOLDER = Path(__file__).parent


def read(name: str) -> pd.DataFrame:
    """As text, so that no level is mistaken for a number or for a missing value."""
    return pd.read_csv(FOLDER / f"{name}.csv", dtype=str, keep_default_na=False, na_values="")


def between_people(
    people: pd.DataFrame, outcome: str, model: str, terms: list[str]
) -> pd.DataFrame:
    """The loan study: least squares, with a row for each person."""
    people = people.dropna(subset=[outcome, *terms])
    x = pd.DataFrame(factorial_columns(people) if model == "factorial" else {}, people.index)
    x = x.join(people[terms].astype(float)).assign(constant=1.0)
    fit = OLS(people[outcome].astype(float), x).fit()
    return pd.DataFrame({"term": x.columns, "estimate": list(fit.params)})


def factorial_columns(people: pd.DataFrame) -> dict[str, "pd.Series[float]"]:
    """A centred dummy for each level but the first, and every product of those.

    A coefficient is then a difference from the first level, averaged equally over other factors.
    """
    factors = read("factors")
    columns: dict[str, pd.Series[float]] = {}
    own = factors[factors["study"] == people["study"].iloc[0]]
    for column, levels in own.groupby("column", sort=False):
        levels = levels[levels["coded_as"].isin(people[column])]
        earlier = dict(columns)
        for term, level in levels[["term", "coded_as"]].to_numpy()[1:]:
            columns[term] = (people[column] == level) - 1 / len(levels)
            columns |= {f"{name}:{term}": x * columns[term] for name, x in earlier.items()}
    return columns


def within_people(
    ratings: pd.DataFrame, outcome: str, model: str, terms: list[str]
) -> pd.DataFrame:
    """Shortlisting: least squares, with an intercept for each person."""
    suffix = "_normalized" if model == "normalized" else ""
    y, fairness = (ratings[name + suffix].astype(float) for name in (outcome, "fairness"))
    gap = ratings["parity_difference"].astype(float)
    knot = (gap.min() + gap.max()) / 2
    near, far = gap.clip(upper=knot), gap.clip(lower=knot)
    predictors = {  # each term is the coefficient of its first predictor
        "slope": [gap],
        "slope_near": [near, far],
        "slope_far": [far, near],
        "near_minus_far": [near, gap],
        "women_minus_men": [gap * (ratings["favored"] == "female"), gap],
        "on_fairness": [fairness],
        "on_fairness_at_level": [fairness, *(1.0 * (gap == at) for at in gap.unique()[1:])],
    }
    estimates = []
    for term in terms:
        data = pd.concat([y, *predictors[term]], axis=1, ignore_index=True).dropna()
        data -= data.groupby(ratings["id"]).transform("mean")
        estimates.append(OLS(data[0], data.drop(columns=0)).fit().params[1])
    return pd.DataFrame({"term": terms, "estimate": estimates})


results = [pd.DataFrame(columns=["study", "outcome", "model", "term", "estimate"])]
models = read("models").fillna("")[["study", "file", "outcome", "model", "terms"]]
for study, file, outcome, model, terms in models.to_numpy():
    rows = read(file).query("study == @study and included == '1'")
    estimate = within_people if file == "ratings" else between_people
    found = estimate(rows, outcome, model, terms.split())
    results.append(found.assign(study=study, outcome=outcome, model=model))
pd.concat(results).to_csv(FOLDER / "reproduced.csv", index=False)
