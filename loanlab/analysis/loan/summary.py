"""What one loan study found, in sentences that could go into an abstract."""

from typing import Any

from loanlab.analysis import dropout, factorial_report
from loanlab.analysis.flagged import signs_warning
from loanlab.analysis.loan import tables
from loanlab.analysis.loan.results import StudyResults
from loanlab.analysis.loan.robustness import comparisons
from loanlab.analysis.models import OUTCOMES
from loanlab.analysis.results import Exhibits
from loanlab.analysis.sentences import (
    STANDINGS_IN_WORDS,
    capitalized,
    difference,
    effect_in_words,
    interval_in_words,
    listed,
)
from loanlab.core.hypotheses import factorial_terms
from loanlab.core.outcomes import Outcome
from loanlab.reporting import Block, Note, counted, number

# With fewer people than this, percentile intervals are noticeably too narrow.
SMALL_SAMPLE = 100


def summary(result: StudyResults, exhibits: Exhibits) -> list[Block]:
    name, design = result.study.name, result.study.design
    blocks: list[Block] = [*map(Note, _dropout(result))]
    if len(result.hypotheses):
        table = factorial_report.hypotheses_table(design, result.hypotheses, name)
        blocks.append(factorial_report.verdicts(design, result.hypotheses))
        blocks.append(exhibits.table(f"{name}_hypotheses", table))
    abstract = " ".join([_who(result), *_own_effects(result), *paper_effects(result)])
    if len(result.coefficients):
        abstract += " These comparisons are not corrected for multiple testing."
    return [*blocks, abstract, *map(Note, _cautions(result))]


def warnings(result: StudyResults) -> list[str]:
    """What should change how the findings are read."""
    return [*_dropout(result), *_cautions(result)]


def _dropout(result: StudyResults) -> list[str]:
    uneven = dropout.lopsided(comparisons(result))
    return [f"{dropout.warning(uneven)} The section on dropout bounds the bias."] if uneven else []


def _cautions(result: StudyResults) -> list[str]:
    found = signs_warning(result.people)
    if len(result.paper_coefficients) and len(result.people) < SMALL_SAMPLE:
        found.append(
            "With so few people, bootstrap intervals are too narrow. Treat this as a pilot."
        )
    return [*found, *result.study.cautions]


def paper_effects(result: StudyResults) -> list[str]:
    effects = tables.effects(result.paper_coefficients)
    if not effects:
        return ["The paper's comparisons of the fair and the unfair AI could not be made."]
    reliable, others = [], []
    for outcome in result.study.design.outcomes.values():
        rows = [row for row in effects if row["outcome"] == outcome.name]
        reliable += [_reliable(outcome, row) for row in rows if row["reliable"]]
        if rows and not any(row["reliable"] for row in rows):
            ruled_out = "is" if all(row["equivalent"] for row in rows) else "is not"
            others.append(
                f"{outcome.title} did not reliably depend on the AI's fairness, and a difference "
                f"as large as {number(rows[0]['bound'])} {outcome.unit} {ruled_out} ruled out."
            )
    return [*reliable, *others]


def _own_effects(result: StudyResults) -> list[str]:
    """Without hypotheses to go by: the reliable main effects that the paper's models lack."""
    if len(result.hypotheses):
        return []
    design = result.study.design
    main = {term.name: term for term in factorial_terms(design) if len(term.contrasts) == 1}
    return [
        _finding(
            effect_in_words(main[row["term"]], design.outcomes[row["outcome"]], row["estimate"]),
            row,
        )
        for row in result.factorial_coefficients.to_dict("records")
        if row["reliable"] and row["term"] in main
        if not (row["outcome"] in OUTCOMES and row["term"].startswith("treatment["))
    ]


def _finding(effect: str, row: dict[Any, Any]) -> str:
    return f"{capitalized(effect)} ({interval_in_words(row)})."


def _reliable(outcome: Outcome, row: dict[Any, Any]) -> str:
    sides = ("fair", "unfair") if row["term"] == "fair_ai" else (row["term"], "fair")
    who, whom = (STANDINGS_IN_WORDS[side] for side in sides)
    return _finding(difference(outcome, who, whom, row["estimate"]), row)


def _who(result: StudyResults) -> str:
    study, people = result.study, result.people
    fair = int(people["fair_ai"].sum())
    text = (
        f"We analyzed {counted(len(people))} who applied for loans in a game: {fair:,} to a fair "
        f"AI, and {len(people) - fair:,} to one that favoured the {study.design.groups[0]} group."
    )
    further = [
        f"{factor.key} ({', '.join(map(str, factor.levels))})"
        for factor in study.design.factors
        if factor.key != "treatment"
    ]
    return f"{text} We also varied {listed(further)} at random." if further else text
