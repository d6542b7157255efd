"""The files and the report's sections for the shortlisting sessions of an export."""

from dataclasses import dataclass

import pandas as pd

from loanlab.analysis.codebook import by_study
from loanlab.analysis.flagged import signs_blocks, signs_warning
from loanlab.analysis.flow import analyzed_in, flow_blocks, head_count
from loanlab.analysis.glossary import SHORTLISTING_RESULTS
from loanlab.analysis.pools import SessionPool
from loanlab.analysis.reliability import describe_scales, scales_table
from loanlab.analysis.results import Exhibits, Findings, Options, Tidied
from loanlab.analysis.sample import sample_in_words
from loanlab.analysis.sentences import status_of, titled
from loanlab.analysis.shortlisting import report
from loanlab.analysis.shortlisting.estimates import HEADERS, RatingEstimates, estimate, slopes_table
from loanlab.analysis.shortlisting.tidy import tidy_shortlisting
from loanlab.core.columns import merged
from loanlab.reporting.report import Note, Section
from loanlab.shortlisting.tasks import GENDERS

PUBLIC = ("participants", "ratings", "anova", "repeated_anova", "slopes", "coefficients")


@dataclass(frozen=True, kw_only=True)
class ShortlistingResults(Tidied[SessionPool]):
    studies: dict[str, RatingEstimates]
    slopes_without_flagged: dict[str, pd.DataFrame]
    scales: dict[str, pd.DataFrame]
    """The researcher's own."""

    @property
    def ratings(self) -> pd.DataFrame:
        return self.trials


def shortlisting_results(
    export: pd.DataFrame, options: Options | None = None
) -> ShortlistingResults:
    """Exclude, check, tidy and estimate, for these sessions in the result of `read_exports`."""
    options = options or Options()
    tidied = tidy_shortlisting(export, options)
    studies, without_flagged, scales = {}, {}, {}
    for pool in tidied.pools:
        if len(people := analyzed_in(tidied, pool)):
            ratings = tidied.trials[tidied.trials["code"].isin(people["code"])]
            flagged = ratings["code"].isin(people.loc[people["flagged"].astype(bool), "code"])
            studies[pool.name] = estimate(ratings, options.bands)
            without_flagged[pool.name] = slopes_table(ratings[~flagged])
            scales[pool.name] = describe_scales(people, pool.design.scales)
    return ShortlistingResults(
        **vars(tidied), studies=studies, slopes_without_flagged=without_flagged, scales=scales
    )


def analyze_shortlisting(export: pd.DataFrame, options: Options, exhibits: Exhibits) -> Findings:
    results = shortlisting_results(export, options)
    count = head_count(results.screening, "the shortlisting experiment")
    names = ", ".join(results.studies)
    apart = f"These are analyzed apart, as pilots or for their tasks or scales: {names}."
    notes = [apart] if len(results.studies) > 1 else []
    who = [count, *flow_blocks("shortlisting_flow", results, notes, exhibits)]

    summaries, details, methods, messages = [], [], [], [count, *notes]
    has_plan = options.plan is not None
    for pool in results.pools:
        if not (found := results.studies.get(pool.name)):
            continue
        options.progress(f"Drawing {pool.name}")
        people = analyzed_in(results, pool)
        warnings = [*signs_warning(people), *pool.cautions]
        summary = report.summary(found, len(people), status_of(pool.is_registered, has_plan))
        summaries.append(Section(pool.name, [*summary, *map(Note, warnings)]))
        details.append(_study_section(pool, results, exhibits, has_plan))
        sample = sample_in_words(results, pool, export)
        methods.append(Section(pool.name, [sample, report.methods_in_words(found)]))
        messages += [f"{pool.name}: {remark}" for remark in [*warnings, *found.cautions]]
    sections = [
        Section("What the shortlisting experiment found", summaries or ["Nobody is analyzed."]),
        Section("Who took part in shortlisting", who),
        *details,
        Section("Methods of the shortlisting experiment", methods or ["Nobody is analyzed."]),
    ]
    glossary = merged(results.glossary, SHORTLISTING_RESULTS)
    return Findings(_tables(results), PUBLIC, glossary, sections, messages, results.pools)


def _tables(results: ShortlistingResults) -> dict[str, pd.DataFrame]:
    tables = {"participants": results.participants, "ratings": results.ratings}
    for table, header in HEADERS.items():
        parts = {name: found.tables[table] for name, found in results.studies.items()}
        tables[table] = by_study(parts, header)
    as_in_the_loan_study = tables["slopes"].rename(columns={"scale": "model", "effect": "term"})
    tables["coefficients"] = as_in_the_loan_study.drop(columns=["se", "p"])
    tables["slopes_without_flagged"] = by_study(results.slopes_without_flagged, HEADERS["slopes"])
    if len(scales := by_study(results.scales)):
        tables["scales"] = scales
    return tables


def _study_section(
    pool: SessionPool, results: ShortlistingResults, exhibits: Exhibits, has_plan: bool
) -> Section:
    name, found, people = pool.name, results.studies[pool.name], analyzed_in(results, pool)
    planned, further = status_of(pool.is_registered, has_plan), status_of(False, has_plan)
    parts = [
        Section(titled(at.title, planned), at.blocks) for at in report.parts(name, found, exhibits)
    ]
    if pool.design.scales:
        table = scales_table(results.scales[name], pool.design.scales, name)
        parts.append(
            Section(titled("Your scales", further), [exhibits.table(f"{name}_scales", table)])
        )
    signs = signs_blocks(people, name)
    if people["flagged"].any():
        unflagged = results.slopes_without_flagged[name]
        if unflagged.empty:
            signs.append("Without flagged people, too few are left to estimate a slope.")
        else:
            table = report.slopes_by_sample(found.tables["slopes"], unflagged, name)
            signs.append(exhibits.table(f"{name}_flagged_people", table))
    parts.append(Section(titled("Signs of programs", further), signs))
    return Section(
        f"Fairness and trust: {name}", [_design(people), *map(Note, found.cautions), *parts]
    )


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
