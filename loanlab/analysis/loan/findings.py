"""The files and the report's sections for the loan sessions of an export."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from loanlab.analysis import review
from loanlab.analysis.codebook import by_study
from loanlab.analysis.coefficients import COLUMNS
from loanlab.analysis.flow import flow_blocks, head_count
from loanlab.analysis.glossary import LOAN_RESULTS
from loanlab.analysis.loan.comparison import optimal_play_sections
from loanlab.analysis.loan.methods import methods_section
from loanlab.analysis.loan.report import study_section
from loanlab.analysis.loan.results import LoanResults, StudyResults, loan_results
from loanlab.analysis.loan.summary import summary, warnings
from loanlab.analysis.results import Exhibits, Findings, Options
from loanlab.core.columns import merged
from loanlab.reporting.report import Section

PUBLIC = ("participants", "rounds", "coefficients", "rules")
_RULES = ["rule", "value"]


def analyze_loans(export: pd.DataFrame, options: Options, exhibits: Exhibits) -> Findings:
    results = loan_results(export, options)
    found = [Section(result.name, summary(result, exhibits)) for result in results.studies]
    count, apart = head_count(results.screening, "the loan study"), _apart(results)
    review_status = _review_status(results, options)
    who = [f"{count} {review_status}", *flow_blocks("flow", results, apart, exhibits)]
    sections = [
        Section("What the loan study found", found or ["Nobody has begun the game."]),
        Section("Who took part in the loan study", who),
    ]
    for result in results.studies:
        options.progress(f"Drawing {result.name}")
        sections.append(study_section(result, exhibits))
    sections += optimal_play_sections(results, exhibits)
    sections.append(methods_section(results, export, options.seed))
    tables = _tables(results)
    public = [*PUBLIC, *tables.keys() & {"hypotheses"}]
    glossary = merged(results.glossary, LOAN_RESULTS)
    messages = [count, *apart, *_remarks(results), review_status]
    return Findings(tables, public, glossary, sections, messages, results.pools)


def _tables(results: LoanResults) -> dict[str, pd.DataFrame]:
    def stacked(pick: Callable[[StudyResults], pd.DataFrame], *header: str) -> pd.DataFrame:
        return by_study({result.name: pick(result) for result in results.studies}, header)

    declared = {"hypotheses": stacked(_hypotheses), "cell_means": stacked(lambda r: r.cell_means)}
    return {
        "participants": results.participants,
        "rounds": results.rounds,
        "coefficients": stacked(_coefficients, *COLUMNS),
        "coefficients_without_exclusions": stacked(lambda r: r.everyone.coefficients, *COLUMNS),
        "coefficients_without_flagged": stacked(lambda r: r.unflagged.coefficients, *COLUMNS),
        **{name: table for name, table in declared.items() if len(table)},
        "descriptives": stacked(lambda r: r.descriptives),
        "demographics": stacked(lambda r: r.demographics),
        "scales": stacked(lambda r: r.scales),
        "rules": stacked(lambda r: pd.DataFrame(r.study.settings.items(), columns=_RULES)),
        "review": results.review,
    }


def _hypotheses(result: StudyResults) -> pd.DataFrame:
    status = result.status("hypotheses")
    return result.hypotheses.assign(status=status) if status else result.hypotheses


def _coefficients(result: StudyResults) -> pd.DataFrame:
    table = result.coefficients
    if result.plan is None:
        return table
    is_test = table.index.isin(result.paper_coefficients.index) & table["bound"].notna()
    return table.assign(status=np.where(is_test, result.status("paper"), result.status()))


def _remarks(results: LoanResults) -> list[str]:
    messages = []
    for result in results.studies:
        verdicts = [
            f"{row['hypothesis']} is {row['verdict'].replace('_', ' ')}."
            for row in result.hypotheses.to_dict("records")
        ]
        remarks = [*warnings(result), *result.omissions, *verdicts]
        messages += [f"{result.name}: {remark}" for remark in remarks]
    return messages


def _apart(results: LoanResults) -> list[str]:
    if len(results.studies) < 2:
        return []
    settings = pd.DataFrame([result.study.settings for result in results.studies])
    differing = ", ".join(settings.columns[settings.nunique(dropna=False) > 1])
    names = ", ".join(result.name for result in results.studies)
    pools = [result.study for result in results.studies]
    causes = {
        f"have different rules ({differing})": differing,
        "have different scales": len({frozenset(pool.design.scales) for pool in pools}) > 1,
        "include a pilot": len({pool.pilot for pool in pools}) > 1,
    }
    why = " and ".join(cause for cause, holds in causes.items() if holds)
    return [f"These {why}, so they are analyzed apart: {names}."]


def _review_status(results: LoanResults, options: Options) -> str:
    flags = results.review["flags"]
    flagged = (flags != "").sum()
    status = f"In {review.FILE}, {flagged:,} of {len(flags):,} free-text answers are flagged."
    if options.review is None:
        return f"{status} They have not been reviewed, and a flag excludes nobody."
    marked = (results.screening["exclusion"] == "review").sum()
    unseen = results.review["exclude"].isna().sum()
    added = f" Not in the reviewed sheet: {unseen:,}." if unseen else ""
    return f"{status} The review excluded {marked:,}.{added}"
