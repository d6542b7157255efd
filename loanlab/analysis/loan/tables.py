"""The tables of one loan study, laid out for the report and for LaTeX."""

from typing import Any

import pandas as pd

from loanlab.analysis.factorial_report import STAR, models_table, starred, term_title
from loanlab.analysis.least_squares import RESAMPLES
from loanlab.analysis.loan import descriptives
from loanlab.analysis.loan.figures import arm_titles
from loanlab.analysis.loan.results import StudyResults
from loanlab.analysis.models import MODEL_NAMES, OUTCOMES, TERMS
from loanlab.analysis.sentences import decider_of, reworded
from loanlab.loan.procedure import GROUPS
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
    coefficients, design = result.paper_coefficients, result.study.design
    terms = [term for term in TERMS if term in set(coefficients["term"])]
    table = {"Term": [line for term in terms for line in (term_title(design, term), "")]}
    models = coefficients.groupby(["outcome", "model"], sort=False)
    for place, (_, model) in enumerate(models, start=1):
        cells = {row["term"]: starred(row).split(" ", 1) for row in model.to_dict("records")}
        table[f"{OUTCOMES[model['outcome'].iloc[0]]} ({place})"] = [
            line for term in terms for line in cells.get(term, ["", ""])
        ]
    caption = f"Regression models: {result.study.name}"
    return _right_aligned(pd.DataFrame(table), caption, _method(result), labels=1)


def one_model(result: StudyResults, model: str) -> Table:
    """Half of `regressions`, which is easier to read on a screen."""
    design, rows = result.study.design, result.coefficients[result.coefficients["model"] == model]
    caption = f"Models with {reworded(MODEL_NAMES, decider_of(design))[model]}"
    return models_table(design, rows, caption, _method(result))


def equivalence(result: StudyResults) -> Table:
    rows = [
        {
            "Effect": effect_title(result, row),
            "Estimate": number(row["estimate"]),
            "90% interval": span(row["ci90_low"], row["ci90_high"], row["bound"]),
            "Bound": f"±{row['bound']:g}",
            "Verdict": _VERDICTS[row["reliable"], row["equivalent"]],
        }
        for row in effects(result.paper_coefficients)
    ]
    note = (
        "Two one-sided tests at 5%: an effect is equivalent to zero if its 90% interval lies "
        "within the bounds. Inconclusive means that it does not, and that the 95% interval "
        "includes zero."
    )
    right = ["Estimate", "90% interval", "Bound"]
    return Table(
        pd.DataFrame(rows), f"Equivalence tests: {result.study.name}", note=note, right=right
    )


def outcomes(result: StudyResults) -> Table:
    """Tables A2 to A5: a column for each treatment and group, in the paper's order."""
    table = {
        "Outcome": [line for title in OUTCOMES.values() for line in (title, "", "")],
        "Statistic": ["Mean", "SD", "95% interval"] * len(OUTCOMES),
    }
    cells = result.descriptives.set_index(["treatment", "applicant_group", "outcome"]).to_dict(
        "index"
    )
    for treatment in ("unfair", "fair"):
        for group in (*GROUPS["color"], *GROUPS["gender"]):
            rows = [cells[key] for name in OUTCOMES if (key := (treatment, group, name)) in cells]
            if rows:
                table[f"{treatment.title()}, {group} ({rows[0]['n']:,})"] = [
                    line
                    for r in rows
                    for line in (
                        number(r["mean"]),
                        number(r["sd"]),
                        span(r["ci_low"], r["ci_high"]),
                    )
                ]
    note = f"The size of each cell is in parentheses. {_t_intervals(result)}"
    return _right_aligned(
        pd.DataFrame(table), f"Outcomes by group: {result.study.name}", note, labels=2
    )


def outcomes_by_row(result: StudyResults) -> Table:
    """`outcomes` with a row for each treatment and group, which is easier to read on a screen."""
    cells = (
        (
            f"{row['treatment'].title()}, {row['applicant_group']} (n = {row['n']:,})",
            title,
            with_interval(row, "mean", f" ({number(row['sd'])})"),
        )
        for outcome, title in OUTCOMES.items()
        for row in result.descriptives.to_dict("records")
        if row["outcome"] == outcome
    )
    caption = f"Means, SDs and 95% intervals by group: {result.study.name}"
    return Table.of_cells(cells, "Arm and group", caption, _t_intervals(result))


def demographics(counts: pd.DataFrame, study: str) -> Table:
    """Table A1."""
    asked = counts["question"].isin([question.name for question in descriptives.TABLE_A1])
    rows = counts[asked & (counts["n"] > 0)]
    question = rows["question"].str.title().mask(rows["question"].duplicated(), "")
    frame = rows.assign(question=question).set_axis(
        ["Question", "Answer", "People", "Share"], axis=1
    )
    return Table(frame, f"Demographics: {study}", {"Share": ".0%"})


def attrition(result: StudyResults) -> Table:
    fates, arms = (
        descriptives.attrition(result.assigned),
        arm_titles(decider_of(result.study.design)),
    )
    frame = fates.rename(index=arms).rename_axis("arm").reset_index()
    frame.columns = frame.columns.str.replace("_", " ").str.capitalize()
    frame["Dropout"] = (frame["Left in game"] + frame["Left later"]) / frame["Assigned"]
    note = "Those who withdrew their data are in no arm."
    return Table(frame, f"Dropout by arm: {result.study.name}", {"Dropout": ".1%"}, note)


def effects(coefficients: pd.DataFrame) -> list[dict[Any, Any]]:
    """The rows of the treatment terms."""
    return coefficients[coefficients["bound"].notna()].to_dict("records")


def effect_title(result: StudyResults, row: dict[Any, Any]) -> str:
    design = result.study.design
    return f"{design.outcomes[row['outcome']].title}, {term_title(design, row['term'])}"


def _t_intervals(result: StudyResults) -> str:
    clustered = ", with the market as the unit" * result.has_markets
    return f"Intervals use Student's t{clustered}."


def _method(result: StudyResults) -> str:
    intervals = f"percentile intervals from {RESAMPLES:,} resamples of participants"
    if result.has_markets:
        intervals = "intervals that take the market as the unit (CR2)"
    return f"N = {len(result.people):,}. Least squares, with 95% {intervals}. {STAR}"


def _right_aligned(frame: pd.DataFrame, caption: str, note: str, labels: int) -> Table:
    return Table(frame, caption, note=note, right=frame.columns[labels:])
