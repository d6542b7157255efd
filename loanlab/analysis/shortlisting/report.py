"""The report's section about one shortlisting study."""

from typing import Any

import pandas as pd

from loanlab.analysis.results import Exhibits
from loanlab.analysis.sentences import interval_in_words, labelled
from loanlab.analysis.shortlisting.estimates import EFFECTS, FACTORS, RatingEstimates
from loanlab.analysis.shortlisting.figures import draw_means
from loanlab.analysis.shortlisting.tidy import OUTCOMES
from loanlab.reporting.numbers import counted, number, p_in_words, p_value, span, with_interval
from loanlab.reporting.report import Block, Bullets, Section, Table

_CAPTIONS = {
    "level": "Means at each level, with 95% intervals that take every rating as independent.",
    "band": "Means in each band, with 95% intervals, from one mean for each person and task set.",
}
_RIGHT = {"95% interval": "", "p": ""}  # text that is aligned as numbers are
_PUBLISHED = (
    "With other tasks and bands, Zhou et al. report F(10, 429) = 29.872 and F(2, 117) = 104.725 "
    "for perceived fairness, and F(10, 429) = 11.550 and F(2, 117) = 48.272 for trust."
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
    slopes = found.tables["slopes"].query("scale == 'raw' and effect == 'slope'")
    abstract = [
        f"We analyzed {counted(people)} who rated an AI's shortlists of men and women.",
        *(
            f"For each 10 percentage points more between the two shortlisting rates, "
            f"{OUTCOMES[row['outcome']].lower()} (from 1 to 5) was {number(abs(row['estimate']))} "
            f"points {'higher' if row['estimate'] >= 0 else 'lower'} ({interval_in_words(row)})."
            for row in _per_tenth(slopes[slopes["n"] >= FEWEST_FOR_A_VERDICT])
        ),
    ]
    tests = _hypotheses(found, status) or [
        "No hypothesis is tested: too few people's ratings vary."
    ]
    return [" ".join(abstract), *tests]


def _per_tenth(slopes: pd.DataFrame) -> list[dict[Any, Any]]:
    tenths = {name: slopes[name] / 10 for name in ("estimate", "ci_low", "ci_high")}
    return slopes.assign(**tenths).to_dict("records")


def parts(name: str, found: RatingEstimates, exhibits: Exhibits) -> list[Section]:
    blocks = {
        "Means": _means(name, found, exhibits) or ["There are no means: nobody's ratings vary."],
        "Analyses of variance": _anovas(name, found, exhibits),
        "Slopes within people": _slopes(name, found, exhibits),
        "Pairs of levels and of bands": _pairs(name, found, exhibits),
    }
    return [Section(title, own or [_TOO_FEW]) for title, own in blocks.items()]


def slopes_by_sample(everyone: pd.DataFrame, unflagged: pd.DataFrame, name: str) -> Table:
    """The slopes of normalized ratings, with a column for each result of `slopes_table`."""
    samples = {"With flagged people": everyone, "Without flagged people": unflagged}
    cells = (
        (_effect(row), title, _quoted(row))
        for title, slopes in samples.items()
        for row in slopes[slopes["scale"] == "normalized"].to_dict("records")
    )
    return Table.of_cells(cells, "Effect", f"With and without flagged people: {name}")


def _hypotheses(found: RatingEstimates, status: str) -> list[Block]:
    slopes = {
        (row["outcome"], row["effect"]): row
        for row in found.tables["slopes"].to_dict("records")
        if row["scale"] == "normalized"
    }

    def falls(outcome: str, effect: str) -> bool:
        row = slopes[outcome, effect]
        return bool(row["p"] < 0.05 and row["estimate"] < 0)

    def verdict(outcome: str, holds: bool) -> str:
        if (people := slopes[outcome, "slope"]["n"]) < FEWEST_FOR_A_VERDICT:
            return f"not judged, which takes {FEWEST_FOR_A_VERDICT} people and has {people}"
        return "supported" if holds else "not supported"

    points = [
        f"{hypothesis}, that {OUTCOMES[outcome].lower()} falls as the gap widens, is "
        f"{verdict(outcome, falls(outcome, 'slope'))}. "
        f"The slope is {_quoted(slopes[outcome, 'slope'])}."
        for hypothesis, outcome in (("H1", "fairness"), ("H2", "trust"))
        if (outcome, "slope") in slopes
    ]
    points += [
        f"H3, that {title.lower()} falls more steeply near fairness, is "
        f"{verdict(outcome, falls(outcome, 'near_minus_far') and falls(outcome, 'slope_near'))}. "
        f"The slope below {found.knot:g}, minus the slope above it, is {_quoted(bend)}."
        for outcome, title in OUTCOMES.items()
        if (bend := slopes.get((outcome, "near_minus_far")))
    ]
    if relation := slopes.get(("trust", "on_fairness")):
        points.append(
            f"Within people, perceived fairness and trust correlate at "
            f"{number(found.correlation)}. The slope of trust on fairness is {_quoted(relation)}."
        )
    lead = (
        "These tests are of ratings normalized within each person, from 0 at their lowest to 1 at "
        "their highest. A slope is the change from equal shortlisting rates to a gap of 1."
    )
    return [lead, Bullets([labelled(point, status) for point in points])] if points else []


def _means(name: str, found: RatingEstimates, exhibits: Exhibits) -> list[Block]:
    blocks: list[Block] = []
    for factor, means in found.tables["means"].groupby("factor", sort=False):
        alt = " ".join(
            f"{OUTCOMES[row['outcome']]} at {row['group']}: {number(row['mean'])}."
            for row in means.to_dict("records")
        )
        caption = _CAPTIONS[str(factor)]
        blocks.append(exhibits.chart(f"{name}_{factor}s", draw_means(means), caption, alt))
    return blocks


def _anovas(name: str, found: RatingEstimates, exhibits: Exhibits) -> list[Block]:
    paper, repeated = found.tables["anova"], found.tables["repeated_anova"]
    if paper.empty:
        return []
    frame = pd.DataFrame(
        {
            "Outcome": paper["outcome"].map(OUTCOMES),
            "Over": paper["factor"].map(FACTORS),
            "One-way": [_f(row, ".0f") for row in paper.to_dict("records")],
            "Repeated measures": [_f(row, ".1f") for row in repeated.to_dict("records")],
        }
    )
    note = (
        "All values in the table are this study's. The one-way ANOVA, which is the paper's test, "
        "takes one person's ratings as independent. The repeated-"
        f"measures ANOVA does not, and has the Greenhouse–Geisser correction. {_PUBLISHED}"
    )
    return [exhibits.table(f"{name}_anova", Table(frame, f"ANOVA: {name}", note=note))]


def _slopes(name: str, found: RatingEstimates, exhibits: Exhibits) -> list[Block]:
    notes = {
        "normalized": "The parity difference runs from 0 to 1. Near and far from fairness are "
        f"below and above {found.knot:g}. Intervals are from the jackknife over people.",
        "raw": "In points from 1 to 5. Those whose ratings never vary are kept in this table only.",
    }
    blocks: list[Block] = []
    for scale, rows in found.tables["slopes"].groupby("scale", sort=False):
        frame = pd.DataFrame(
            {
                "Effect": [_effect(row) for row in rows.to_dict("records")],
                "Estimate": rows["estimate"],
                **_evidence(rows),
                "People": rows["n"],
            }
        )
        table = Table(frame, f"Slopes of {scale} ratings: {name}", _RIGHT, notes[str(scale)])
        blocks.append(exhibits.table(f"{name}_slopes_{scale}", table))
    return blocks


def _pairs(name: str, found: RatingEstimates, exhibits: Exhibits) -> list[Block]:
    pairs = found.tables["tukey"]
    blocks: list[Block] = []
    for outcome, rows in pairs[pairs["factor"] == "level"].groupby("outcome", sort=False):
        grid = rows.assign(p=rows["p"].map(p_value)).pivot(
            index="group2", columns="group1", values="p"
        )
        grid = grid.reindex(index=rows["group2"].unique(), columns=rows["group1"].unique())
        for part, start in enumerate(range(0, len(grid.columns), _LEVELS_ACROSS), start=1):
            shown = grid.iloc[start:, start : start + _LEVELS_ACROSS]
            file, continued = (f"_{part}", ", continued") if start else ("", "")
            table = Table(
                shown.fillna("").reset_index(names="Level"),
                f"{OUTCOMES[str(outcome)]}, Tukey's p for each pair of levels{continued}: {name}",
                dict.fromkeys(shown.columns, ""),
            )
            blocks.append(exhibits.table(f"{name}_tukey_{outcome}{file}", table))
    rows = pairs[pairs["factor"] == "band"]
    if len(rows):
        frame = pd.DataFrame(
            {
                "Bands": rows["outcome"].map(OUTCOMES)
                + ": "
                + rows["group2"]
                + " minus "
                + rows["group1"],
                "Difference": rows["difference"],
                **_evidence(rows),
            }
        )
        table = Table(frame, f"Tukey's HSD for the bands: {name}", _RIGHT)
        blocks.append(exhibits.table(f"{name}_tukey_bands", table))
    return blocks


def _effect(row: dict[Any, Any]) -> str:
    effect = EFFECTS[row["effect"]]
    return f"{OUTCOMES[row['outcome']]}: {effect[0].lower()}{effect[1:]}"


def _evidence(rows: pd.DataFrame) -> dict[str, Any]:
    spans = [span(row["ci_low"], row["ci_high"]) for row in rows.to_dict("records")]
    return {"95% interval": spans, "p": rows["p"].map(p_value)}


def _quoted(row: dict[Any, Any]) -> str:
    return f"{with_interval(row)}, {p_in_words(row['p'])}"


def _f(row: dict[Any, Any], spec: str) -> str:
    return f"F({row['df1']:{spec}}, {row['df2']:{spec}}) = {row['f']:.2f}, {p_in_words(row['p'])}"
