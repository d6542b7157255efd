"""What the columns mean that the results of both experiments have."""

from collections.abc import Mapping, Sequence

import pandas as pd

from loanlab.core.columns import Column, by_name

RESULT_COLUMNS = by_name(
    Column("outcome", str, "What is explained."),
    Column("n", int, "The number of people."),
    Column("mean", float, "The mean."),
    Column("sd", float, "The sample standard deviation."),
    Column("estimate", float, "The least-squares coefficient."),
    Column("se", float, "Its standard error: HC2, or in slopes.csv the jackknife over people."),
    Column("ci_low", float, "The low end of the 95% interval. The report gives its method."),
    Column("ci_high", float, "Its high end."),
    Column(
        "p", float, "Two-sided; of two one-sided tests if there is a bound; adjusted in tukey.csv."
    ),
    Column("scale", str, "A rating scale's name; in slopes.csv, normalized or raw ratings."),
    Column("items", int, "The scale's number of items."),
    Column("alpha", float, "Cronbach's alpha. Empty for one item, or if all totals are equal."),
)


def by_study(tables: Mapping[str, pd.DataFrame], header: Sequence[str] = ()) -> pd.DataFrame:
    """One table with the column `study`. If there are no rows, it still has this header."""
    filled = {name: table for name, table in tables.items() if len(table)}
    if not filled:
        return pd.DataFrame(columns=["study", *header])
    return pd.concat(filled, names=["study"]).reset_index("study")
