"""The tables of one loan study, laid out for the report and for LaTeX."""

from collections import defaultdict
from typing import Any

import pandas as pd

from loanlab.analysis.least_squares import RESAMPLES
from loanlab.analysis.loan import descriptives
from loanlab.analysis.loan.figures import STANDINGS
from loanlab.analysis.models import MODEL_NAMES, OUTCOMES, TERMS
from loanlab.loan.procedure import GROUPS
from loanlab.reporting import Table

_VERDICTS = {
    (True, False): "Reliable effect",
    (True, True): "Reliable, but small",
    (False, True): "Equivalent to zero",
    (False, False): "Inconclusive",
}
_STAR = "* The 95% interval leaves out zero."


def number(value: Any, spec: str = "z.2f") -> str:
    return "–" if pd.isna(value) else format(value, spec).replace("-", "−")


def span(low: Any, high: Any) -> str:
    """An end that rounds to zero keeps its sign, which decides whether an effect is reliable."""
    return "–" if pd.isna(low) else f"[{number(low, '.2f')}, {number(high, '.2f')}]"


def regressions(coefficients: pd.DataFrame, study: str) -> Table:
    """Tables 2 to 4: a column for each model, with each interval under its estimate."""
    terms = [term for term in TERMS if term in set(coefficients["term"])]
    table = {"Term": [line for term in terms for line in (TERMS[term], "")]}
    models = coefficients.groupby(["outcome", "model"], sort=False)
    for place, (_, model) in enumerate(models, start=1):
        rows = {row["term"]: row for row in model.to_dict("records")}
        table[f"{OUTCOMES[model['outcome'].iloc[0]]} ({place})"] = [
            line
            for term in terms
            for line in (_two_lines(rows[term]) if term in rows else ("", ""))
        ]
    caption = f"Regression models: {study}"
    return _right_aligned(pd.DataFrame(table), caption, _method(coefficients), labels=1)


def one_model(coefficients: pd.DataFrame, model: str) -> Table:
    """Half of `regressions`, which is easier to read on a screen."""
    rows = coefficients[coefficients["model"] == model]
    columns: dict[str, dict[str, str]] = defaultdict(dict)
    for row in rows.to_dict("records"):
        columns[OUTCOMES[row["outcome"]]][TERMS[row["term"]]] = " ".join(_two_lines(row))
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


def robustness(main: pd.DataFrame, everyone: pd.DataFrame, study: str) -> Table:
    """The treatment effects with and without the exclusions."""
    samples = {"With exclusions": main, "Without exclusions": everyone}
    columns = {
        f"{title} (N = {table['n'].iloc[0]:,})": {
            tuple(_names(row).values()): " ".join(_two_lines(row)) for row in effects(table)
        }
        for title, table in samples.items()
        if len(table)
    }
    frame = pd.DataFrame(columns).rename_axis(["Outcome", "Term"]).reset_index()
    note = f"Without exclusions means everyone who finished and did not withdraw. {_STAR}"
    return _right_aligned(frame, f"With and without exclusions: {study}", note, labels=2)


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


def reliability(people: pd.DataFrame, study: str) -> Table:
    headers = ["Scale", "Items", "Mean", "SD", "Cronbach's alpha"]
    frame = descriptives.reliability(people).set_axis(headers, axis=1)
    return Table(frame, f"Scales: {study}", note="Negative items are reversed before summing.")


def attrition(assigned: pd.DataFrame, study: str) -> Table:
    fates = descriptives.attrition(assigned)
    frame = fates.rename(index=STANDINGS).rename_axis("arm").reset_index()
    frame.columns = frame.columns.str.replace("_", " ").str.capitalize()
    frame["Dropout"] = (frame["Left in game"] + frame["Left later"]) / frame["Assigned"]
    p = descriptives.dropout_p_value(fates)
    test = (
        "There are too few dropouts to test whether the arms differ."
        if p is None
        else f"Pearson's chi-squared test of equal dropout: p = {p:.2g}."
    )
    note = f"{test} Those who withdrew their data are in no arm."
    return Table(frame, f"Dropout by arm: {study}", {"Dropout": ".1%"}, note)


def effects(coefficients: pd.DataFrame) -> list[dict[Any, Any]]:
    """The rows of the treatment terms."""
    return coefficients[coefficients["bound"].notna()].to_dict("records")


def _method(coefficients: pd.DataFrame) -> str:
    return (
        f"N = {coefficients['n'].iloc[0]:,}. Least squares, with 95% percentile intervals from "
        f"{RESAMPLES:,} resamples of participants. {_STAR}"
    )


def _names(row: dict[Any, Any]) -> dict[str, str]:
    return {"Outcome": OUTCOMES[row["outcome"]], "Term": TERMS[row["term"]]}


def _two_lines(row: dict[Any, Any]) -> tuple[str, str]:
    return number(row["estimate"]) + "*" * row["reliable"], span(row["ci_low"], row["ci_high"])


def _right_aligned(frame: pd.DataFrame, caption: str, note: str, labels: int) -> Table:
    return Table(frame, caption, dict.fromkeys(frame.columns[labels:], ""), note)
