"""The tables of one loan study, laid out for the report and for LaTeX."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pandas as pd

from loanlab.analysis.factorial_report import STAR, starred
from loanlab.analysis.least_squares import RESAMPLES
from loanlab.analysis.loan import descriptives
from loanlab.analysis.loan.figures import STANDINGS
from loanlab.analysis.models import MODEL_NAMES, OUTCOMES, TERMS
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


def regressions(coefficients: pd.DataFrame, study: str) -> Table:
    """Tables 2 to 4: a column for each model, with each interval under its estimate."""
    terms = [term for term in TERMS if term in set(coefficients["term"])]
    table = {"Term": [line for term in terms for line in (TERMS[term], "")]}
    models = coefficients.groupby(["outcome", "model"], sort=False)
    for place, (_, model) in enumerate(models, start=1):
        rows = {row["term"]: row for row in model.to_dict("records")}
        table[f"{OUTCOMES[model['outcome'].iloc[0]]} ({place})"] = [
            line for term in terms for line in (starred(rows[term]) if term in rows else ("", ""))
        ]
    caption = f"Regression models: {study}"
    return _right_aligned(pd.DataFrame(table), caption, _method(coefficients), labels=1)


def one_model(coefficients: pd.DataFrame, model: str) -> Table:
    """Half of `regressions`, which is easier to read on a screen."""
    rows = coefficients[coefficients["model"] == model]
    columns: dict[str, dict[str, str]] = defaultdict(dict)
    for row in rows.to_dict("records"):
        columns[OUTCOMES[row["outcome"]]][TERMS[row["term"]]] = " ".join(starred(row))
    frame = pd.DataFrame(columns).rename_axis("Term").reset_index()
    return _right_aligned(frame, f"Models with {MODEL_NAMES[model]}", _method(rows), labels=1)


def equivalence(coefficients: pd.DataFrame, study: str) -> Table:
    rows = [
        _names(row)
        | {
            "Estimate": number(row["estimate"]),
            "90% interval": span(row["ci90_low"], row["ci90_high"]),
            "Bound": f"±{row['bound']:g}",
            "Verdict": _VERDICTS[row["reliable"], row["equivalent"]],
        }
        for row in effects(coefficients)
    ]
    note = (
        "Two one-sided tests at 5%: an effect is equivalent to zero if its 90% interval lies "
        "within the bounds. Inconclusive means that it does not, and that the 95% interval "
        "includes zero."
    )
    right = dict.fromkeys(["Estimate", "90% interval", "Bound"], "")
    return Table(pd.DataFrame(rows), f"Equivalence tests: {study}", right, note)


def effects_by_sample(design: Design, samples: Mapping[str, pd.DataFrame], caption: str) -> Table:
    """The paper's treatment effects and any further main effects, with a column for each sample."""
    columns = {
        title: {
            f"{design.outcomes[row['outcome']].title}, {TERMS.get(row['term'], row['term'])}": (
                " ".join(starred(row))
            )
            for row in table[table["term"].str.fullmatch(_MAIN_EFFECT)].to_dict("records")
        }
        for title, table in samples.items()
    }
    return _right_aligned(
        pd.DataFrame(columns).reset_index(names="Effect"), caption, STAR, labels=1
    )


def outcomes(described: pd.DataFrame, study: str) -> Table:
    """Tables A2 to A5: a column for each treatment and group, in the paper's order."""
    table = {
        "Outcome": [line for title in OUTCOMES.values() for line in (title, "", "")],
        "Statistic": ["Mean", "SD", "95% interval"] * len(OUTCOMES),
    }
    cells = described.set_index(["treatment", "applicant_group", "outcome"]).to_dict("index")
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
    note = "The size of each cell is in parentheses. Intervals use Student's t."
    return _right_aligned(pd.DataFrame(table), f"Outcomes by group: {study}", note, labels=2)


def demographics(counts: pd.DataFrame, study: str) -> Table:
    """Table A1."""
    asked = counts["question"].isin([question.name for question in descriptives.TABLE_A1])
    rows = counts[asked & (counts["n"] > 0)]
    question = rows["question"].str.title().mask(rows["question"].duplicated(), "")
    frame = rows.assign(question=question).set_axis(
        ["Question", "Answer", "People", "Share"], axis=1
    )
    return Table(frame, f"Demographics: {study}", {"Share": ".0%"})


def attrition(assigned: pd.DataFrame, study: str) -> Table:
    fates = descriptives.attrition(assigned)
    frame = fates.rename(index=STANDINGS).rename_axis("arm").reset_index()
    frame.columns = frame.columns.str.replace("_", " ").str.capitalize()
    frame["Dropout"] = (frame["Left in game"] + frame["Left later"]) / frame["Assigned"]
    note = "Those who withdrew their data are in no arm."
    return Table(frame, f"Dropout by arm: {study}", {"Dropout": ".1%"}, note)


def effects(coefficients: pd.DataFrame) -> list[dict[Any, Any]]:
    """The rows of the treatment terms."""
    return coefficients[coefficients["bound"].notna()].to_dict("records")


def _method(coefficients: pd.DataFrame) -> str:
    return (
        f"N = {coefficients['n'].iloc[0]:,}. Least squares, with 95% percentile intervals from "
        f"{RESAMPLES:,} resamples of participants. {STAR}"
    )


def _names(row: dict[Any, Any]) -> dict[str, str]:
    return {"Outcome": OUTCOMES[row["outcome"]], "Term": TERMS[row["term"]]}


def _right_aligned(frame: pd.DataFrame, caption: str, note: str, labels: int) -> Table:
    return Table(frame, caption, dict.fromkeys(frame.columns[labels:], ""), note)
