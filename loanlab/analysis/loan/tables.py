"""The tables of one loan study, laid out for the report and for LaTeX."""

from itertools import product
from typing import Any

import pandas as pd

from loanlab.analysis.factorial_report import STAR, models_table, starred, term_title
from loanlab.analysis.least_squares import RESAMPLES
from loanlab.analysis.loan import descriptives
from loanlab.analysis.loan.figures import arm_titles
from loanlab.analysis.loan.results import StudyResults
from loanlab.analysis.models import MODEL_NAMES, OUTCOMES, TERMS
from loanlab.analysis.sentences import reworded
from loanlab.core.terms import TREATMENT
from loanlab.reporting.numbers import number, span, with_interval
from loanlab.reporting.report import Table

_VERDICTS = {
    (True, False): "Reliable effect",
    (True, True): "Reliable, but small",
    (False, True): "Equivalent to zero",
    (False, False): "Inconclusive",
}


def regressions(result: StudyResults) -> Table:
    """Tables 2 to 4: a column for each model, with each interval under its estimate."""
    coefficients = result.paper_coefficients
    terms = [term for term in TERMS if term in set(coefficients["term"])]
    table = {"Term": [line for term in terms for line in (term_title(result.design, term), "")]}
    models = coefficients.groupby(["outcome", "model"], sort=False)
    for place, ((outcome, _), model) in enumerate(models, start=1):
        cells = {row["term"]: starred(row).split(" ", 1) for row in model.to_dict("records")}
        lines = [line for term in terms for line in cells.get(term, ["", ""])]
        table[f"{OUTCOMES[str(outcome)]} ({place})"] = lines
    caption = f"Regression models: {result.name}"
    return Table(pd.DataFrame(table), caption, note=_method(result), right=list(table)[1:])


def one_model(result: StudyResults, model: str) -> Table:
    """Half of `regressions`, which is easier to read on a screen."""
    rows = result.coefficients[result.coefficients["model"] == model]
    caption = f"Models with {reworded(MODEL_NAMES, result.decider)[model]}"
    return models_table(result.design, rows, caption, _method(result))


def equivalence(result: StudyResults) -> Table:
    rows = [
        {
            "Effect": effect_title(result, row),
            "Estimate": number(row["estimate"]),
            "90% interval": span(row["ci90_low"], row["ci90_high"], row["bound"]),
            "Bound": f"±{row['bound']:g}",
            "Verdict": _VERDICTS[row["reliable"], row["equivalent"]],
        }
        for row in result.effects
    ]
    note = (
        "Two one-sided tests at 5%: an effect is equivalent to zero if its 90% interval lies "
        "within the bounds. Inconclusive means that it does not, and that the 95% interval "
        "includes zero."
    )
    right = ["Estimate", "90% interval", "Bound"]
    return Table(pd.DataFrame(rows), f"Equivalence tests: {result.name}", note=note, right=right)


def outcomes(result: StudyResults) -> Table:
    """Tables A2 to A5: a column for each treatment and group, in the paper's order."""
    table = {
        "Outcome": [line for title in OUTCOMES.values() for line in (title, "", "")],
        "Statistic": ["Mean", "SD", "95% interval"] * len(OUTCOMES),
    }
    for treatment, group in product(TREATMENT.levels, result.design.groups):
        for row in _described(result):
            if (row["treatment"], row["applicant_group"]) == (treatment, group):
                lines = table.setdefault(f"{treatment.title()}, {group} ({row['n']:,})", [])
                lines += number(row["mean"]), number(row["sd"]), span(row["ci_low"], row["ci_high"])
    caption = f"Outcomes by group: {result.name}"
    note = f"The size of each cell is in parentheses. {_t_intervals(result)}"
    return Table(pd.DataFrame(table), caption, note=note, right=list(table)[2:])


def outcomes_by_row(result: StudyResults) -> Table:
    """`outcomes` with a row for each treatment and group, which is easier to read on a screen."""
    cells = []
    for row in _described(result):
        who = f"{row['treatment'].title()}, {row['applicant_group']} (n = {row['n']:,})"
        mean = with_interval(row, "mean", f" ({number(row['sd'])})")
        cells.append((who, OUTCOMES[row["outcome"]], mean))
    caption = f"Means, SDs and 95% intervals by group: {result.name}"
    return Table.of_cells(cells, "Arm and group", caption, _t_intervals(result))


def _described(result: StudyResults) -> list[dict[Any, Any]]:
    rows = result.descriptives.to_dict("records")
    return [row for outcome in OUTCOMES for row in rows if row["outcome"] == outcome]


def demographics(counts: pd.DataFrame, study: str) -> Table:
    """Table A1."""
    asked = counts["question"].isin([question.name for question in descriptives.TABLE_A1])
    rows = counts[asked & (counts["n"] > 0)]
    question = rows["question"].str.title().mask(rows["question"].duplicated(), "")
    frame = rows.assign(question=question).rename(columns={"n": "people"})
    return Table(frame.rename(columns=str.title), f"Demographics: {study}", {"Share": ".0%"})


def attrition(result: StudyResults) -> Table:
    fates = descriptives.attrition(result.assigned).rename(index=arm_titles(result.decider))
    frame = fates.reset_index(names="arm")
    frame.columns = frame.columns.str.replace("_", " ").str.capitalize()
    frame["Dropout"] = (frame["Left in game"] + frame["Left later"]) / frame["Assigned"]
    note = "Those who withdrew their data are in no arm."
    return Table(frame, f"Dropout by arm: {result.name}", {"Dropout": ".1%"}, note)


def effect_title(result: StudyResults, row: dict[Any, Any]) -> str:
    design = result.design
    return f"{design.outcomes[row['outcome']].title}, {term_title(design, row['term'])}"


def _t_intervals(result: StudyResults) -> str:
    clustered = ", with the market as the unit" * result.has_markets
    return f"Intervals use Student's t{clustered}."


def _method(result: StudyResults) -> str:
    intervals = f"percentile intervals from {RESAMPLES:,} resamples of participants"
    if result.has_markets:
        intervals = "intervals that take the market as the unit (CR2)"
    return f"N = {len(result.people):,}. Least squares, with 95% {intervals}. {STAR}"
