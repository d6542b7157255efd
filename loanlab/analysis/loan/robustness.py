"""The report's part on whether dropout, exclusions or programs could explain a study's results."""

import re
from math import isnan, nan

from loanlab.analysis import dropout
from loanlab.analysis.dropout import Sides
from loanlab.analysis.factorial_report import STAR, intervals_note, starred, verdict_with_estimate
from loanlab.analysis.flagged import signs_blocks
from loanlab.analysis.loan import tables
from loanlab.analysis.loan.results import Analysis, StudyResults
from loanlab.analysis.models import level_numbers, numbers
from loanlab.analysis.results import Exhibits
from loanlab.analysis.sentences import sides_in_words
from loanlab.core.terms import STANDING, Division, against_first, divisions_of
from loanlab.reporting.report import Block, Note, Table

_MAIN_EFFECT = r"fair_ai|advantaged|disadvantaged|[^:]+\]"

# By arm, rather than by factor, so that sessions with a pinned treatment are compared too.
_ARMS = (
    Division("treatment", "treatment", ("fair", "unfair")),
    STANDING,
)


def comparisons(result: StudyResults) -> list[Sides]:
    """Each arm against the fair AI, and each level of a further factor against its first.

    There are none if nobody left.
    """
    further = [each for each in divisions_of(result.design) if each.key != "treatment"]
    if result.assigned["finished"].all():
        return []
    found = []
    for division in (*_ARMS, *further):
        level = level_numbers(result.assigned, division)
        for place, contrast in enumerate(against_first(division), start=1):
            first, second = result.assigned[level == place], result.assigned[level == 0]
            if len(first) and len(second):
                key = "" if division in _ARMS else f"{division.key} = "
                name = f"{key}{division.levels[place]} against {division.levels[0]}"
                who, whom = sides_in_words(result.design, contrast)
                found.append(Sides(name, who, whom, first, second, by_market=result.has_markets))
    return found


def dropout_blocks(result: StudyResults, exhibits: Exhibits) -> list[Block]:
    name, compared = result.name, comparisons(result)
    blocks: list[Block] = [exhibits.table(f"{name}_dropout", tables.attrition(result))]
    if result.assigned["finished"].all():
        return [*blocks, "Nobody dropped out after being assigned, so there is nothing to test."]
    if compared:
        blocks.append(exhibits.table(f"{name}_dropout_tests", dropout.tests_table(compared, name)))
    if (uneven := dropout.lopsided(compared)) and len(result.people):
        table = dropout.bounds_table(uneven, result.design, _ranges(result), name)
        blocks += [Note(dropout.warning(uneven)), exhibits.table(f"{name}_dropout_bounds", table)]
    return blocks


def exclusion_blocks(result: StudyResults, exhibits: Exhibits) -> list[Block]:
    if result.everyone.size == len(result.people):
        return ["Nobody who finished was screened out, so exclusions change no result."]
    meaning = "Without exclusions means everyone who finished and did not withdraw."
    return [meaning, *_beside_main(result, result.everyone, "exclusions", exhibits)]


def flagged_blocks(result: StudyResults, exhibits: Exhibits) -> list[Block]:
    blocks = signs_blocks(result.people, result.name)
    if result.unflagged.size == len(result.people):
        return blocks
    return [*blocks, *_beside_main(result, result.unflagged, "flagged people", exhibits)]


def _beside_main(
    result: StudyResults, other: Analysis, what: str, exhibits: Exhibits
) -> list[Block]:
    name, file = result.name, f"{result.name}_{what.replace(' ', '_')}"
    if other.coefficients.empty:
        return [f"Without {what}, no model can be fitted. {' '.join(other.omissions)}"]
    samples: dict[str, StudyResults | Analysis] = {
        f"With {what} (N = {len(result.people):,})": result,
        f"Without {what} (N = {other.size:,})": other,
    }
    effects = [
        (tables.effect_title(result, row), title, starred(row))
        for title, sample in samples.items()
        for row in sample.coefficients.to_dict("records")
        if re.fullmatch(_MAIN_EFFECT, row["term"])
    ]
    verdicts = [
        (row["hypothesis"], title, verdict_with_estimate(row))
        for title, sample in samples.items()
        for row in sample.hypotheses.to_dict("records")
    ]
    blocks: list[Block] = []
    if verdicts:
        caption = f"Hypotheses with and without {what}: {name}"
        table = Table.of_cells(verdicts, "Hypothesis", caption, intervals_note(result.hypotheses))
        blocks.append(exhibits.table(f"{file}_hypotheses", table))
    if effects:
        table = Table.of_cells(effects, "Effect", f"With and without {what}: {name}", STAR)
        blocks.append(exhibits.table(file, table))
    return blocks


def _ranges(result: StudyResults) -> dict[str, tuple[float, float]]:
    """The lowest and highest value of each outcome: those possible where known, or else seen."""
    rounds = result.max_rounds
    ranges: dict[str, tuple[float, float]] = {
        "improvement": (0, rounds - 1),
        "retention": (1, rounds),
        "appeals": (0, rounds),
        "belief_error": (0, 100),
        "optimism": (-100, 100),
    }
    for name, outcome in result.design.outcomes.items():
        scores = outcome.scale.possible_scores if outcome.scale else numbers(result.people[name])
        known = [score for score in scores if not isnan(score)] or [nan]
        ranges.setdefault(name, (min(known), max(known)))
    return ranges
