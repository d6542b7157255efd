"""What one loan study found, in sentences that could go into an abstract."""

from typing import Any

from loanlab.analysis import dropout, factorial_report
from loanlab.analysis.flagged import signs_warning
from loanlab.analysis.loan.banks import gap_in_words
from loanlab.analysis.loan.results import StudyResults
from loanlab.analysis.loan.robustness import comparisons
from loanlab.analysis.models import OUTCOMES
from loanlab.analysis.results import Exhibits
from loanlab.analysis.sentences import factors_in_words, finding, labelled, round_amount
from loanlab.core.terms import Term, factorial_terms, in_the_paper
from loanlab.reporting.numbers import counted
from loanlab.reporting.report import Block, Note

# With fewer people than this, percentile intervals are noticeably too narrow.
SMALL_SAMPLE = 100
_TREATMENTS = ("treatment[fair]", "treatment[unfair]")
_MOST_FACTORS = 2  # a longer product cannot be read as a sentence


def summary(result: StudyResults, exhibits: Exhibits) -> list[Block]:
    name, design = result.name, result.design
    blocks: list[Block] = [*map(Note, _dropout(result))]
    if len(result.hypotheses):
        status = result.status("hypotheses")
        table = factorial_report.hypotheses_table(design, result.hypotheses, name, status)
        blocks.append(factorial_report.verdicts(design, result.hypotheses, status))
        blocks.append(exhibits.table(f"{name}_hypotheses", table))
    blocks.append(_who(result))
    if own := [*gap_in_words(result), *_own_effects(result)]:
        blocks.append(labelled(" ".join(own), result.status()))
    paper = paper_effects(result)
    if len(result.paper_coefficients) and (len(result.hypotheses) or own):
        paper.insert(0, "The paper's regressions also adjust for the survey's traits.")
    blocks.append(labelled(" ".join(paper), result.status("paper")))
    if len(result.coefficients):
        but = "Apart from the hypotheses, these" if len(result.hypotheses) else "These"
        blocks.append(f"{but} comparisons are not corrected for multiple testing.")
    return [*blocks, *map(Note, _cautions(result))]


def warnings(result: StudyResults) -> list[str]:
    """What should change how the findings are read."""
    return [*_dropout(result), *_cautions(result)]


def paper_effects(result: StudyResults) -> list[str]:
    design, effects, decider = result.design, result.effects, result.decider
    if not effects:
        return [f"The fair and the unfair {decider} could not be compared.", *result.omissions]
    terms = {contrast.name: Term((contrast,)) for contrast in in_the_paper()}
    reliable, others = [], []
    for outcome in design.outcomes.values():
        rows = [row for row in effects if row["outcome"] == outcome.name]
        reliable += [finding(design, terms[row["term"]], row) for row in rows if row["reliable"]]
        if rows and not any(row["reliable"] for row in rows):
            others.append(
                f"{outcome.title} did not reliably depend on the {decider}'s fairness, and a "
                f"difference as large as {round_amount(rows[0]['bound'], outcome)} "
                f"{_ruled_out(rows)}."
            )
    return [*reliable, *others]


def _ruled_out(rows: list[dict[Any, Any]]) -> str:
    doubtful = {row["term"] for row in rows if not row["equivalent"]}
    if not doubtful:
        return "is ruled out"
    if any(row["term"] == "fair_ai" and row["equivalent"] for row in rows):
        return f"is ruled out overall, but not for the {' or the '.join(sorted(doubtful))} group"
    return "is not ruled out"


def _dropout(result: StudyResults) -> list[str]:
    uneven = dropout.lopsided(comparisons(result))
    return [f"{dropout.warning(uneven)} The section on dropout bounds the bias."] if uneven else []


def _cautions(result: StudyResults) -> list[str]:
    found = signs_warning(result.people)
    is_bootstrapped = len(result.paper_coefficients) and not result.has_markets
    if is_bootstrapped and len(result.people) < SMALL_SAMPLE:
        found.append(
            "With so few people, bootstrap intervals are too narrow. Treat this as a pilot."
        )
    return [*found, *result.study.cautions]


def _own_effects(result: StudyResults) -> list[str]:
    """Without hypotheses to go by: reliable effects of one or two factors, beside the paper's."""
    design, rows = result.design, result.factorial_coefficients
    if len(result.hypotheses):
        return []
    return [
        finding(design, term, row)
        for row in rows[rows["reliable"]].to_dict("records")
        if not (row["outcome"] in OUTCOMES and row["term"] in _TREATMENTS)
        for term in factorial_terms(design, row["outcome"])
        if term.name == row["term"] and len(term.contrasts) <= _MOST_FACTORS
    ]


def _who(result: StudyResults) -> str:
    design, people = result.design, result.people
    fair, decider = int(people["fair_ai"].sum()), result.decider
    unfair = f"an unfair {decider} that favoured the {design.groups[0]} group"
    if any(cell["approval_bias"] == 0 for cell in design.cell_configs):
        unfair += " except where approval_bias was 0"
    arms = {f"a fair {decider}": fair, unfair: len(people) - fair}
    split = [f"{size:,} to {arm}" for arm, size in arms.items() if size]
    text = f"We analyzed {counted(len(people))} who applied for loans in a game"
    text += f": {', and '.join(split)}." if split else "."
    further = [factor for factor in design.factors if factor.key != "treatment"]
    return f"{text} We also varied {factors_in_words(further)} at random." if further else text
