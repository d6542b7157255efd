"""The report's section about one loan study."""

from collections.abc import Callable

from loanlab.analysis.factorial_report import factorial_blocks, group_blocks
from loanlab.analysis.loan import descriptives, figures, robustness, tables
from loanlab.analysis.loan.banks import bank_blocks
from loanlab.analysis.loan.methods import unlike_the_paper
from loanlab.analysis.loan.results import StudyResults, scales_of
from loanlab.analysis.loan.summary import paper_effects
from loanlab.analysis.models import COVARIATES
from loanlab.analysis.reliability import scales_table
from loanlab.analysis.results import Exhibits
from loanlab.analysis.sentences import listed, titled
from loanlab.reporting.report import Block, Note, Section

_TREATMENT_TERMS = ("fair_ai", "advantaged", "disadvantaged")
_NOT_ASKED = "There is no table of demographics: nobody gave their gender, age or race."
_NOBODY = "There is no table here, because nobody is analyzed."


def study_section(result: StudyResults, exhibits: Exhibits) -> Section:
    blocks: list[Block | Section] = [_design(result), *map(Note, result.omissions)]
    for title, part in PARTS.items():
        if own := part(result, exhibits):
            status = result.status("paper" if part is _main_results else "")
            blocks.append(Section(titled(title, status), own))
    return Section(f"Results of {result.name}", blocks)


def _design(result: StudyResults) -> str:
    groups = " and ".join(result.design.groups)
    text = f"People analyzed: {len(result.people):,}. The groups are {groups}. "
    if scheme := result.study.scheme:
        text += f"The improvement scheme is “{scheme.replace('_', ' ')}”. "
    if changes := unlike_the_paper(result):
        return f"{text}Unlike the paper's studies, this one has {listed(changes)}."
    return f"{text}Every number of the rules is the paper's."


def _own_design(result: StudyResults, exhibits: Exhibits) -> list[Block]:
    if result.cell_means.empty:
        return []
    if result.people.empty:
        return [_NOBODY]
    design, name = result.design, result.name
    return [
        *factorial_blocks(design, result.factorial_coefficients, result.cell_means, name, exhibits),
        *group_blocks(design, result.people, name, exhibits),
    ]


def _main_results(result: StudyResults, exhibits: Exhibits) -> list[Block]:
    coefficients = result.paper_coefficients
    if coefficients.empty:
        return ["There is no table here, because none of the paper's models could be fitted."]
    name, paper, decider = result.name, result.study.counterpart, result.decider
    beside = f", each over the paper's for {paper}" if paper else ""
    if paper and (changes := unlike_the_paper(result)):
        beside += f". The two need not agree, since this study has {listed(changes)}"
    pooled = ["These are the paper's models, which pool the levels of your other factors."]
    exhibits.table(f"{name}_regressions", tables.regressions(result))
    return [
        *(pooled if result.study.is_factorial else []),
        exhibits.chart(
            f"{name}_effects",
            figures.draw_forest(coefficients, _TREATMENT_TERMS, decider),
            f"Treatment effects with 95% intervals{beside}. The fair {decider} is compared "
            "with the unfair one; Advantaged and Disadvantaged are compared with the fair one.",
            "A forest plot. " + " ".join(paper_effects(result)),
        ),
        *(tables.one_model(result, model) for model in coefficients["model"].unique()),
        exhibits.table(f"{name}_equivalence", tables.equivalence(result)),
        exhibits.chart(
            f"{name}_covariates",
            figures.draw_forest(coefficients, COVARIATES),
            f"The covariates of the last table of models, with 95% intervals{beside}.",
            "A forest plot of the covariates in the last table of models.",
        ),
    ]


def _outcomes(result: StudyResults, exhibits: Exhibits) -> list[Block]:
    if result.people.empty:
        return [_NOBODY]
    name, rounds, decider = result.name, result.max_rounds, result.decider
    samples = {"Those analyzed": result.people}
    if len(result.assigned) > len(result.people):
        samples["With dropouts and exclusions"] = result.assigned
    curves = {title: descriptives.retention_curves(rows, rounds) for title, rows in samples.items()}
    exhibits.table(f"{name}_outcomes", tables.outcomes(result))
    return [
        tables.outcomes_by_row(result),
        exhibits.chart(
            f"{name}_distributions",
            figures.draw_distributions(result.people, rounds, decider),
            "The distribution of each outcome in each arm. Perceived fairness is smoothed.",
            "Histograms of attempts and applications, and densities of perceived fairness, by arm.",
        ),
        exhibits.chart(
            f"{name}_retention",
            figures.draw_retention(curves, decider),
            "The share who have not chosen to stop, by round (Kaplan–Meier). Someone who closed "
            "the tab counts only for the rounds that they played.",
            "The share still applying in each round, with a line for each arm.",
        ),
    ]


def _sample(result: StudyResults, exhibits: Exhibits) -> list[Block]:
    if result.people.empty:
        return [_NOBODY]
    name = result.name
    who = tables.demographics(result.demographics, name)
    scales = scales_table(result.scales, scales_of(result.study), name)
    return [
        exhibits.table(f"{name}_demographics", who) if len(who.frame) else _NOT_ASKED,
        exhibits.table(f"{name}_scales", scales),
    ]


# The subsections of each study, in order. One that does not apply returns nothing.
PARTS: dict[str, Callable[[StudyResults, Exhibits], list[Block]]] = {
    "Your factors and outcomes": _own_design,
    "The learning banks": bank_blocks,
    "Effects of fair and unfair decisions": _main_results,
    "Outcomes by arm": _outcomes,
    "Dropout": robustness.dropout_blocks,
    "Exclusions": robustness.exclusion_blocks,
    "Signs of programs": robustness.flagged_blocks,
    "Sample and scales": _sample,
}
