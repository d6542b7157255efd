"""The files and the report's sections for the shortlisting sessions of an export."""

from dataclasses import dataclass

import pandas as pd

from loanlab.analysis.exclusions import Reason, played_before, screen, shared_reasons, withhold
from loanlab.analysis.exports import cells, rows_with_app
from loanlab.analysis.flow import flow_chart
from loanlab.analysis.people import own_fields, people_table
from loanlab.analysis.results import Exhibits, Findings, Options
from loanlab.analysis.shortlisting.estimates import HEADERS, Estimates, estimate
from loanlab.analysis.shortlisting.glossary import GLOSSARY
from loanlab.analysis.shortlisting.report import METHODS, study_section
from loanlab.analysis.shortlisting.tidy import (
    OUTCOMES,
    ROUNDS,
    each_round,
    ratings_table,
    study_names,
)
from loanlab.core.columns import player_column
from loanlab.reporting import Note, Section
from loanlab.shortlisting.tasks import ATTENTION_ANSWER, ATTENTION_CHECK, GENDERS

PUBLIC = ("participants", "ratings", "anova", "repeated_anova", "slopes")
REASONS = (
    Reason(
        "attention_check",
        "Failed the attention check",
        lambda rows: ~each_round(rows, ATTENTION_CHECK.name).isin([ATTENTION_ANSWER]).any(axis=1),
    ),
    played_before(player_column("shortlisting", "fairness", ROUNDS[0])),
)
_ONLY_IN_LOANS = [
    "treatment", "applicant_group", "improvement_scheme", "outside_groups", "assignment_position",
    "start_level", "history_years", "home", "business",
]  # fmt: skip


@dataclass(frozen=True)
class ShortlistingResults:
    screening: pd.DataFrame
    participants: pd.DataFrame
    ratings: pd.DataFrame
    studies: dict[str, Estimates]


def shortlisting_results(
    export: pd.DataFrame, options: Options | None = None
) -> ShortlistingResults:
    """Exclude, check, tidy and estimate, for these sessions in the result of `read_exports`."""
    options = options or Options()
    export = rows_with_app(export, "shortlisting")
    options.progress(f"Checking {len(export):,} rows of the shortlisting experiment")
    reasons = [*shared_reasons(options.include_test_data), *options.reasons, *REASONS]
    screening = screen(export, reasons)
    export = withhold(export, screening)
    ratings = ratings_table(export)
    people = _participants_table(export, screening, ratings)
    ratings = people[["code", "study", "included"]].merge(ratings, on="code")
    studies = {
        str(name): estimate(rows, options.bands)
        for name, rows in ratings[ratings["included"]].groupby("study", sort=False)
    }
    return ShortlistingResults(screening, people, ratings, studies)


def analyze_shortlisting(export: pd.DataFrame, options: Options, exhibits: Exhibits) -> Findings:
    results = shortlisting_results(export, options)
    studies, people = results.studies, results.participants
    analyzed = {name: people[people["included"] & (people["study"] == name)] for name in studies}
    sizes = {name: len(rows) for name, rows in analyzed.items()}
    count = (
        f"Of {results.screening['reached'].astype(bool).sum():,} who arrived for the shortlisting "
        f"experiment, {sum(sizes.values()):,} are analyzed."
    )
    apart = f"These have different tasks, so they are analyzed apart: {', '.join(studies)}."
    notes = [apart] if len(studies) > 1 else []

    flow = flow_chart("shortlisting_flow", results.screening, sizes, exhibits)
    sections = [Section("Who took part in shortlisting", [count, *map(Note, notes), flow])]
    for name, found in studies.items():
        options.progress(f"Drawing {name}")
        sections.append(study_section(name, _design(analyzed[name]), found, exhibits))

    tables = {"participants": people, "ratings": results.ratings}
    for table, header in HEADERS.items():
        parts = {name: found.tables[table] for name, found in studies.items()}
        stacked = pd.concat(parts or {"": pd.DataFrame(columns=header)}, names=["study"])
        tables[table] = stacked.reset_index("study")
    cautions = [f"{name}: {text}" for name, found in studies.items() for text in found.cautions]
    return Findings(tables, PUBLIC, GLOSSARY, [*sections, METHODS], [count, *notes, *cautions])


def _participants_table(
    export: pd.DataFrame, screening: pd.DataFrame, ratings: pd.DataFrame
) -> pd.DataFrame:
    people = people_table(export, screening, ("consent", "debrief")).drop(columns=_ONLY_IN_LOANS)
    people.insert(1, "study", study_names(export, ratings))
    people["favored_gender"] = cells(export, "session.config.favored_gender")
    own = ratings.groupby("code")
    favored = own["favored"].first().where(own["favored"].nunique() == 1)
    people["favored"] = people["code"].map(favored)
    people["tasks_rated"] = people["code"].map(own.size()).astype("Int64")
    for outcome in OUTCOMES:
        varies = people["code"].map(own[outcome].nunique() > 1)
        people[f"{outcome}_varies"] = varies.astype("boolean")
    return pd.concat([people, own_fields(export, taken=GLOSSARY)], axis=1)


def _design(people: pd.DataFrame) -> str:
    settings = people["favored_gender"].dropna().unique()
    text = (
        f"People analyzed: {len(people):,}, with {people['tasks_rated'].iloc[0]} tasks each. "
        f"The setting of favored_gender is {' or '.join(settings)}."
    )
    if len(settings) > 1:
        text += " These sessions are pooled, but people were not randomized between them."
    if people["favored"].notna().all():
        men, women = ((people["favored"] == gender).sum() for gender in GENDERS)
        text += f" Men were favoured for {men:,} of the people, and women for {women:,}."
    return text
