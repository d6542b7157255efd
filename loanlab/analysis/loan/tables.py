"""The tables of one loan study, laid out for the report and for LaTeX."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pandas as pd

from loanlab.analysis.factorial_report import STAR, starred
from loanlab.analysis.least_squares import RESAMPLES
from loanlab.analysis.loan import descriptives
from loanlab.analysis.loan.figures import arm_titles
from loanlab.analysis.loan.results import StudyResults
from loanlab.analysis.models import MODEL_NAMES, OUTCOMES, TERMS
from loanlab.analysis.sentences import decider_of, reworded
from loanlab.core.design import Design
from loanlab.loan.procedure import GROUPS
from loanlab.reporting import Table, number, span

_MAIN_EFFECT = r"fair_ai|advantaged|disadvantaged|[^:]+\]"
_VERDICTS = {
    (True, False): "Reliable effect",
    (True, True): "Reliable, but small",
    (False, True): "Equivalent to zero",
    (False, False): "Inconclusive",
}


def regressions(result: StudyResults) -> Table:
    """Tables 2 to 4: a column for each model, with each interval under its estimate."""
    coefficients, titles = result.paper_coefficients, term_titles(result.study.design)
    terms = [term for term in TERMS if term in set(coefficients["term"])]
    table = {"Term": [line for term in terms for line in (titles[term], "")]}
    models = coefficients.groupby(["outcome", "model"], sort=False)
    for place, (_, model) in enumerate(models, start=1):
        rows = {row["term"]: row for row in model.to_dict("records")}
        table[f"{OUTCOMES[model['outcome'].iloc[0]]} ({place})"] = [
            line for term in terms for line in (starred(rows[term]) if term in rows else ("", ""))
        ]
    caption = f"Regression models: {result.study.name}"
    return _right_aligned(pd.DataFrame(table), caption, _method(result), labels=1)


def one_model(result: StudyResults, model: str) -> Table:
    """Half of `regressions`, which is easier to read on a screen."""
    design = result.study.design
    rows, titles = result.coefficients[result.coefficients["model"] == model], term_titles(design)
    columns: dict[str, dict[str, str]] = defaultdict(dict)
    for row in rows.to_dict("records"):
        columns[OUTCOMES[row["outcome"]]][titles[row["term"]]] = " ".join(starred(row))
    frame = pd.DataFrame(columns).rename_axis("Term").reset_index()
    caption = f"Models with {reworded(MODEL_NAMES, decider_of(design))[model]}"
    return _right_aligned(frame, caption, _method(result), labels=1)


def equivalence(result: StudyResults) -> Table:
    titles = term_titles(result.study.design)
    rows = [
        {
            "Effect": f"{OUTCOMES[row['outcome']]}, {titles[row['term']]}",
            "Estimate": number(row["estimate"]),
            "90% interval": span(row["ci90_low"], row["ci90_high"]),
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
    right = dict.fromkeys(["Estimate", "90% interval", "Bound"], "")
    return Table(pd.DataFrame(rows), f"Equivalence tests: {result.study.name}", right, note)


def effects_by_sample(design: Design, samples: Mapping[str, pd.DataFrame], caption: str) -> Table:
    """The paper's treatment effects and any further main effects, with a column for each sample."""
    titles = term_titles(design)
    columns = {
        title: {
            f"{design.outcomes[row['outcome']].title}, {titles.get(row['term'], row['term'])}": (
                " ".join(starred(row))
            )
            for row in table[table["term"].str.fullmatch(_MAIN_EFFECT)].to_dict("records")
        }
        for title, table in samples.items()
    }
    return _right_aligned(
        pd.DataFrame(columns).reset_index(names="Effect"), caption, STAR, labels=1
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
    note = _means_note(result)
    return _right_aligned(
        pd.DataFrame(table), f"Outcomes by group: {result.study.name}", note, labels=2
    )


def outcomes_by_row(result: StudyResults) -> Table:
    """`outcomes` with a row for each treatment and group, which is easier to read on a screen."""
    columns: dict[str, dict[str, str]] = defaultdict(dict)
    for row in result.descriptives.to_dict("records"):
        arm = f"{row['treatment'].title()}, {row['applicant_group']} ({row['n']:,})"
        values = (
            f"{number(row['mean'])} ({number(row['sd'])}) {span(row['ci_low'], row['ci_high'])}"
        )
        columns[OUTCOMES[row["outcome"]]][arm] = values
    frame = pd.DataFrame(columns)[list(OUTCOMES.values())].reset_index(names="Arm and group")
    caption = f"Means, SDs and 95% intervals by group: {result.study.name}"
    return _right_aligned(frame, caption, _means_note(result), labels=1)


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


def term_titles(design: Design) -> dict[str, str]:
    return reworded(TERMS, decider_of(design))


def _means_note(result: StudyResults) -> str:
    clustered = ", with the market as the unit" * result.has_markets
    return f"The size of each cell is in parentheses. Intervals use Student's t{clustered}."


def _method(result: StudyResults) -> str:
    intervals = f"percentile intervals from {RESAMPLES:,} resamples of participants"
    if result.has_markets:
        intervals = "intervals that take the market as the unit (CR2)"
    return f"N = {len(result.people):,}. Least squares, with 95% {intervals}. {STAR}"


def _right_aligned(frame: pd.DataFrame, caption: str, note: str, labels: int) -> Table:
    return Table(frame, caption, dict.fromkeys(frame.columns[labels:], ""), note)
