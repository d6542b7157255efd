"""The report's section about one shortlisting study."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from loanlab.analysis.results import Exhibits
from loanlab.analysis.sentences import in_a_sentence, interval_in_words, labelled
from loanlab.analysis.shortlisting.estimates import EFFECTS, FACTORS, RatingEstimates
from loanlab.analysis.shortlisting.figures import draw_means
from loanlab.analysis.shortlisting.tidy import OUTCOMES
from loanlab.reporting.numbers import counted, number, p_in_words, p_value, span, with_interval
from loanlab.reporting.report import Block, Bullets, Chart, Section, Table

_CAPTIONS = {
    "level": "Means at each level, with 95% intervals that take every rating as independent.",
    "band": "Means in each band, with 95% intervals, from one mean for each person and task set.",
}
_EVIDENCE = ("95% interval", "p")
_ANOVA_NOTE = (
    "All values in the table are this study's. The one-way ANOVA, which is the paper's test, takes "
    "one person's ratings as independent. The repeated-measures ANOVA does not, and has the "
    "Greenhouse–Geisser correction. With other tasks and bands, Zhou et al. report "
    "F(10, 429) = 29.872 and F(2, 117) = 104.725 for perceived fairness, and F(10, 429) = 11.550 "
    "and F(2, 117) = 48.272 for trust."
)
FEWEST_FOR_A_VERDICT = 10
_LEVELS_ACROSS = 10  # as many columns as fit a printed page
_TOO_FEW = "There is no table here: it takes two people whose ratings vary, at two levels or more."


def methods_in_words(found: RatingEstimates) -> str:
    """Of what was run."""
    slopes = set(found.tables["slopes"]["effect"])
    points = {
        "The questions and the normalization are those of Zhou, Verma, Mittal and Chen (2021). "
        "The tasks and the bands are not theirs.": True,
        "Trust is the mean of six items. Each outcome is then normalized within each "
        "person, from 0 at their lowest rating to 1 at their highest.": True,
        "The one-way ANOVAs and Tukey's HSD are the paper's. Only Tukey's tests are adjusted for "
        "multiple comparisons.": len(found.tables["anova"]) > 0,
        "Slopes are from least squares with an intercept for each person. For the parity "
        "difference, the test equals a t test on each person's own slope.": bool(slopes),
        "H3 is tested with two straight lines that meet halfway along the range of levels. "
        "It is supported if the nearer one falls, and more steeply (two-sided p < .05). "
        "Ratings that reach the bottom of the scale give this shape too.": "near_minus_far"
        in slopes,
        "Training tasks and withdrawn answers are used nowhere.": True,
    }
    return " ".join(point for point, applies in points.items() if applies)


def summary(found: RatingEstimates, people: int, status: str) -> list[Block]:
    """A few sentences for an abstract, and then the paper's hypotheses."""
    abstract = f"We analyzed {counted(people)} who rated an AI's shortlists of men and women."
    for (outcome, effect), row in _slopes_of(found.tables["slopes"], "raw").items():
        if effect == "slope" and row["n"] >= FEWEST_FOR_A_VERDICT:
            tenth = {name: row[name] / 10 for name in ("estimate", "ci_low", "ci_high")}
            abstract += (
                " For each 10 percentage points more between the two shortlisting rates, "
                f"{OUTCOMES[outcome].lower()} (from 1 to 5) was {number(abs(tenth['estimate']))} "
                f"points {'higher' if row['estimate'] >= 0 else 'lower'} "
                f"({interval_in_words(tenth)})."
            )
    if not (points := [labelled(point, status) for point in _hypotheses(found)]):
        return [abstract, "No hypothesis is tested: too few people's ratings vary."]
    lead = (
        "These tests are of ratings normalized within each person, from 0 at their lowest to 1 at "
        "their highest. A slope is the change from equal shortlisting rates to a gap of 1."
    )
    return [abstract, lead, Bullets(points)]


def parts(name: str, found: RatingEstimates, exhibits: Exhibits) -> list[Section]:
    charts = list(_means(name, found, exhibits))
    sections = [Section("Means", charts or ["There are no means: nobody's ratings vary."])]
    for title, tables in (
        ("Analyses of variance", _anovas(name, found)),
        ("Slopes within people", _slopes(name, found)),
        ("Pairs of levels and of bands", _pairs(name, found)),
    ):
        blocks = [exhibits.table(f"{name}_{file}", table) for file, table in tables]
        sections.append(Section(title, blocks or [_TOO_FEW]))
    return sections


def slopes_by_sample(everyone: pd.DataFrame, unflagged: pd.DataFrame, name: str) -> Table:
    """The slopes of normalized ratings, with a column for each result of `slopes_table`."""
    samples = {"With flagged people": everyone, "Without flagged people": unflagged}
    cells = (
        (_effect(row), title, _quoted(row))
        for title, slopes in samples.items()
        for row in _slopes_of(slopes, "normalized").values()
    )
    return Table.of_cells(cells, "Effect", f"With and without flagged people: {name}")


def _slopes_of(slopes: pd.DataFrame, scale: str) -> dict[tuple[str, str], dict[Any, Any]]:
    """By outcome and effect."""
    rows = slopes[slopes["scale"] == scale].to_dict("records")
    return {(row["outcome"], row["effect"]): row for row in rows}


def _hypotheses(found: RatingEstimates) -> Iterator[str]:
    slopes = _slopes_of(found.tables["slopes"], "normalized")

    def verdict(outcome: str, *falling: str) -> str:
        if (people := slopes[outcome, "slope"]["n"]) < FEWEST_FOR_A_VERDICT:
            return f"not judged, which takes {FEWEST_FOR_A_VERDICT} people and has {people}"
        rows = (slopes[outcome, effect] for effect in falling)
        holds = all(row["p"] < 0.05 and row["estimate"] < 0 for row in rows)
        return "supported" if holds else "not supported"

    for hypothesis, outcome in (("H1", "fairness"), ("H2", "trust")):
        if slope := slopes.get((outcome, "slope")):
            yield (
                f"{hypothesis}, that {OUTCOMES[outcome].lower()} falls as the gap widens, is "
                f"{verdict(outcome, 'slope')}. The slope is {_quoted(slope)}."
            )
    for outcome, title in OUTCOMES.items():
        if bend := slopes.get((outcome, "near_minus_far")):
            yield (
                f"H3, that {title.lower()} falls more steeply near fairness, is "
                f"{verdict(outcome, 'near_minus_far', 'slope_near')}. "
                f"The slope below {found.knot:g}, minus the slope above it, is {_quoted(bend)}."
            )
    if relation := slopes.get(("trust", "on_fairness")):
        yield (
            f"Within people, perceived fairness and trust correlate at "
            f"{number(found.correlation)}. The slope of trust on fairness is {_quoted(relation)}."
        )


def _means(name: str, found: RatingEstimates, exhibits: Exhibits) -> Iterator[Chart]:
    for factor, means in found.tables["means"].groupby("factor", sort=False):
        alt = " ".join(
            f"{OUTCOMES[row['outcome']]} at {row['group']}: {number(row['mean'])}."
            for row in means.to_dict("records")
        )
        yield exhibits.chart(f"{name}_{factor}s", draw_means(means), _CAPTIONS[str(factor)], alt)


def _anovas(name: str, found: RatingEstimates) -> Iterator[tuple[str, Table]]:
    paper, repeated = found.tables["anova"], found.tables["repeated_anova"]
    columns = {
        "Outcome": paper["outcome"].map(OUTCOMES),
        "Over": paper["factor"].map(FACTORS),
        "One-way": [_f(row, ".0f") for row in paper.to_dict("records")],
        "Repeated measures": [_f(row, ".1f") for row in repeated.to_dict("records")],
    }
    if len(paper):
        yield "anova", Table(pd.DataFrame(columns), f"ANOVA: {name}", note=_ANOVA_NOTE)


def _slopes(name: str, found: RatingEstimates) -> Iterator[tuple[str, Table]]:
    notes = {
        "normalized": "The parity difference runs from 0 to 1. Near and far from fairness are "
        f"below and above {found.knot:g}. Intervals are from the jackknife over people.",
        "raw": "In points from 1 to 5. Those whose ratings never vary are kept in this table only.",
    }
    for scale, note in notes.items():
        rows = [
            {"Effect": _effect(row), **_evidence(row, "estimate"), "People": row["n"]}
            for row in _slopes_of(found.tables["slopes"], scale).values()
        ]
        if rows:
            caption = f"Slopes of {scale} ratings: {name}"
            yield f"slopes_{scale}", Table(pd.DataFrame(rows), caption, note=note, right=_EVIDENCE)


def _pairs(name: str, found: RatingEstimates) -> Iterator[tuple[str, Table]]:
    pairs = found.tables["tukey"]
    for outcome, rows in pairs[pairs["factor"] == "level"].groupby("outcome", sort=False):
        grid = rows.assign(p=rows["p"].map(p_value)).set_index(["group2", "group1"])["p"].unstack()
        grid = grid.reindex(index=rows["group2"].unique(), columns=rows["group1"].unique())
        for part, start in enumerate(range(0, len(grid.columns), _LEVELS_ACROSS), start=1):
            shown = grid.iloc[start:, start : start + _LEVELS_ACROSS]
            file, continued = (f"_{part}", ", continued") if start else ("", "")
            table = Table(
                shown.fillna("").reset_index(names="Level"),
                f"{OUTCOMES[str(outcome)]}, Tukey's p for each pair of levels{continued}: {name}",
                right=shown.columns,
            )
            yield f"tukey_{outcome}{file}", table
    bands = [
        {"Bands": f"{OUTCOMES[row['outcome']]}: {row['group2']} minus {row['group1']}"}
        | _evidence(row, "difference")
        for row in pairs[pairs["factor"] == "band"].to_dict("records")
    ]
    if bands:
        caption = f"Tukey's HSD for the bands: {name}"
        yield "tukey_bands", Table(pd.DataFrame(bands), caption, right=_EVIDENCE)


def _effect(row: dict[Any, Any]) -> str:
    return f"{OUTCOMES[row['outcome']]}: {in_a_sentence(EFFECTS[row['effect']])}"


def _evidence(row: dict[Any, Any], value: str) -> dict[str, Any]:
    interval = span(row["ci_low"], row["ci_high"])
    return {value.capitalize(): row[value], "95% interval": interval, "p": p_value(row["p"])}


def _quoted(row: dict[Any, Any]) -> str:
    return f"{with_interval(row)}, {p_in_words(row['p'])}"


def _f(row: dict[Any, Any], spec: str) -> str:
    return f"F({row['df1']:{spec}}, {row['df2']:{spec}}) = {row['f']:.2f}, {p_in_words(row['p'])}"
