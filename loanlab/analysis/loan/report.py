"""The report's section about one loan study."""

from collections.abc import Callable
from typing import Any

from loanlab.analysis.loan import descriptives, figures, tables
from loanlab.analysis.loan.results import StudyResults
from loanlab.analysis.models import COVARIATES, OUTCOMES, TERMS
from loanlab.analysis.results import Exhibits
from loanlab.loan.procedure import GROUPS
from loanlab.reporting import Block, Bullets, Note, Section

# With fewer people than this, percentile intervals are noticeably too narrow.
SMALL_SAMPLE = 100
_TREATMENT_TERMS = ("fair_ai", "advantaged", "disadvantaged")


def study_section(result: StudyResults, exhibits: Exhibits) -> Section:
    notes = [*result.study.cautions, *result.omissions]
    if len(result.coefficients) and len(result.people) < SMALL_SAMPLE:
        notes.append(
            "With so few people, bootstrap intervals are too narrow. Treat this as a pilot."
        )
    parts = [Section(title, part(result, exhibits)) for title, part in PARTS.items()]
    filled = [part for part in parts if part.blocks]
    return Section(f"Results of {result.study.name}", [_design(result), *map(Note, notes), *filled])


def _design(result: StudyResults) -> str:
    study = result.study
    text = (
        f"People analyzed: {len(result.people):,}. The groups are "
        f"{' and '.join(GROUPS[study.grouping])}, and the improvement scheme is "
        f"“{study.scheme.replace('_', ' ')}”. "
    )
    if study.departures:
        changes = ", ".join(f"{key} = {value}" for key, value in study.departures.items())
        return f"{text}These rules differ from the paper's: {changes}."
    return f"{text}Every number of the rules is the paper's."


def _main_results(result: StudyResults, exhibits: Exhibits) -> list[Block]:
    if result.coefficients.empty:
        return []
    name, paper = result.study.name, result.study.counterpart
    beside = f", each over the paper's for {paper}" if paper else ""
    summary = _in_words(tables.effects(result.coefficients))
    models = result.coefficients["model"].unique()
    exhibits.table(f"{name}_regressions", tables.regressions(result.coefficients, name))
    return [
        Bullets(summary),
        exhibits.chart(
            f"{name}_effects",
            figures.draw_forest(result.coefficients, _TREATMENT_TERMS),
            f"Treatment effects with 95% intervals{beside}. Fair AI is compared with the unfair "
            "AI; Advantaged and Disadvantaged are compared with the fair AI.",
            "A forest plot. " + " ".join(summary),
        ),
        *(tables.one_model(result.coefficients, model) for model in models),
        exhibits.table(f"{name}_equivalence", tables.equivalence(result.coefficients, name)),
        exhibits.chart(
            f"{name}_covariates",
            figures.draw_forest(result.coefficients, COVARIATES),
            f"The covariates' coefficients with 95% intervals{beside}, from the last table of "
            "models.",
            "A forest plot of the covariates in the last table of models.",
        ),
    ]


def _in_words(effects: list[dict[Any, Any]]) -> list[str]:
    sentences = []
    for outcome, title in OUTCOMES.items():
        rows = [row for row in effects if row["outcome"] == outcome]
        reliable = [
            f"{'higher' if row['estimate'] > 0 else 'lower'} for {TERMS[row['term']]}, "
            f"{tables.number(row['estimate'])} {tables.span(row['ci_low'], row['ci_high'])}"
            for row in rows
            if row["reliable"]
        ]
        if reliable:
            sentences.append(f"{title} is reliably {'; and '.join(reliable)}.")
        elif rows:
            undecided = [TERMS[row["term"]] for row in rows if not row["equivalent"]]
            size = f"an effect as large as ±{rows[0]['bound']:g}"
            rest = f"but {size} is not ruled out for: {', '.join(undecided)}"
            ending = rest if undecided else f"and {size} is ruled out"
            sentences.append(f"{title} shows no reliable effect, {ending}.")
    return sentences


def _outcomes(result: StudyResults, exhibits: Exhibits) -> list[Block]:
    if result.people.empty:
        return []
    name, rounds = result.study.name, result.study.rules.max_rounds
    samples = {"Those analyzed": result.people}
    if len(result.assigned) > len(result.people):
        samples["With dropouts and exclusions"] = result.assigned
    curves = {title: descriptives.retention_curves(rows, rounds) for title, rows in samples.items()}
    return [
        exhibits.table(f"{name}_outcomes", tables.outcomes(result.descriptives, name)),
        exhibits.chart(
            f"{name}_distributions",
            figures.draw_distributions(result.people, rounds),
            "The distribution of each outcome in each arm. Perceived fairness is smoothed.",
            "Histograms of attempts and applications, and densities of perceived fairness, by arm.",
        ),
        exhibits.chart(
            f"{name}_retention",
            figures.draw_retention(curves),
            "The share who have not chosen to stop, by round (Kaplan–Meier). Someone who closed "
            "the tab counts only for the rounds that they played.",
            "The share still applying in each round, with a line for each arm.",
        ),
    ]


def _robustness(result: StudyResults, exhibits: Exhibits) -> list[Block]:
    name = result.study.name
    blocks: list[Block] = [
        exhibits.table(f"{name}_dropout", tables.attrition(result.assigned, name))
    ]
    if result.assigned["finished"].sum() == len(result.people):
        blocks.append("Nobody who finished was screened out, so exclusions change no result.")
    elif len(result.without_exclusions):
        table = tables.robustness(result.coefficients, result.without_exclusions, name)
        blocks.append(exhibits.table(f"{name}_exclusions", table))
    return blocks


def _sample(result: StudyResults, exhibits: Exhibits) -> list[Block]:
    if result.people.empty:
        return []
    name = result.study.name
    return [
        exhibits.table(f"{name}_demographics", tables.demographics(result.demographics, name)),
        exhibits.table(f"{name}_scales", tables.reliability(result.people, name)),
    ]


# The subsections of each study, in order. One that returns nothing is left out.
PARTS: dict[str, Callable[[StudyResults, Exhibits], list[Block]]] = {
    "Effects of the AI's fairness": _main_results,
    "Outcomes by arm": _outcomes,
    "Dropout and exclusions": _robustness,
    "Sample and scales": _sample,
}
