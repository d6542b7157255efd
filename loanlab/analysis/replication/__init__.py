"""The scripts that reproduce public/'s estimates without loanlab, and the tables they follow."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from loanlab.analysis.pools import SessionPool
from loanlab.core.columns import Column, by_name, one_of
from loanlab.loan.experiment import LOAN

SCRIPTS = ("reproduce.R", "reproduce.py")
GLOSSARY = by_name(
    Column("file", str, "The data that the model is fitted to.", one_of("participants", "ratings")),
    Column("terms", str, "The model's terms, apart from the constant and those of factors.csv."),
    Column("column", str, "A factor's column of participants.csv."),
    Column("coded_as", str, "A level, as that column has it. A factor's first level comes first."),
)
_MODEL = ["study", "outcome", "model"]


def copy_scripts(folder: Path) -> None:
    for name in SCRIPTS:
        shutil.copyfile(Path(__file__).with_name(name), folder / name)


def models_table(public: Mapping[str, pd.DataFrame], pools: Sequence[SessionPool]) -> pd.DataFrame:
    """A row for each model of coefficients.csv whose outcome is shared."""
    loan_studies = {pool.name for pool in pools if pool.design.experiment is LOAN}
    rows = []
    for (study, outcome, model), own in public["coefficients"].groupby(_MODEL, sort=False):
        file = "participants" if study in loan_studies else "ratings"
        terms = [term for term in own["term"] if term != "constant" and "[" not in term]
        if outcome in public[file]:
            rows.append((study, outcome, model, file, " ".join(terms)))
    return pd.DataFrame(rows, columns=[*_MODEL, "file", "terms"])


def factors_table(people: pd.DataFrame, pools: Sequence[SessionPool]) -> pd.DataFrame:
    """A row for each level that anyone had, spelled as in participants.csv: True is 1 there."""
    rows = [
        (pool.name, f"{factor.key}[{level}]", factor.column, str(spelled))
        for pool in pools
        for factor in pool.design.factors
        if factor.column in people
        for level in factor.levels
        for spelled in people[factor.column].dropna().drop_duplicates()
        if spelled == level
    ]
    return pd.DataFrame(rows, columns=["study", "term", "column", "coded_as"])
