"""Results as sentences: who did how much more or less than whom, and how sure we are."""

from typing import Any

import pandas as pd

from loanlab.core.hypotheses import Contrast, Division, Hypothesis, Term
from loanlab.core.outcomes import Outcome
from loanlab.reporting import number, p_in_words

STANDINGS_IN_WORDS = {
    "fair": "under the fair AI",
    "unfair": "under the unfair AI",
    "advantaged": "whose group the unfair AI favoured",
    "disadvantaged": "whose group the unfair AI disfavoured",
}
_DEEDS = {
    "improvement": "made {size} {more} attempts to improve",
    "retention": "made {size} {more} loan applications",
}


def difference(outcome: Outcome, who: str, whom: str, value: float) -> str:
    """Such as "people under the fair AI made 1.20 more loan applications than those under …"."""
    if outcome.name in _DEEDS:
        more = "more" if value >= 0 else "fewer"
        deed = _DEEDS[outcome.name].format(size=number(abs(value)), more=more)
    else:
        deed = f"scored {_amount(outcome, value)} on {_named(outcome)}"
    return f"people {who} {deed} than those {whom}"


def interval_in_words(row: dict[Any, Any]) -> str:
    """Of the size of a difference whose direction the sentence has already given."""
    sign = 1 if row["estimate"] >= 0 else -1
    low, high = sorted([sign * row["ci_low"], sign * row["ci_high"]])
    return f"95% CI {number(low, ',.2f')} to {number(high, ',.2f')}"


def verdict_in_words(claim: Hypothesis, outcome: Outcome, row: dict[Any, Any]) -> str:
    """`row` is the hypothesis's in hypotheses.csv."""
    name = claim.name
    if claim.bound:
        name += f", that any difference lies within ±{claim.bound:g} {outcome.unit},"
    opening = f"{name} is {row['verdict'].replace('_', ' ')}"
    if pd.isna(row["estimate"]):
        return f"{opening}: {row['reason']}."
    test = "equivalence test, " if claim.bound else ""
    evidence = f"{interval_in_words(row)}; {test}Holm's {p_in_words(row['p_holm'])}"
    return f"{opening}: {effect_in_words(claim.term, outcome, row['estimate'])} ({evidence})."


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def capitalized(sentence: str) -> str:
    return sentence[:1].upper() + sentence[1:]


def effect_in_words(term: Term, outcome: Outcome, value: float) -> str:
    *inner, last = term.contrasts
    subject = _named(outcome)
    if inner:
        subject = f"the effect of {':'.join(part.name for part in inner)} on {subject}"
    if last.name == last.division.key:
        return f"{subject} was {_amount(outcome, value)} for each further unit of {last.name}"
    who, whom = sides_in_words(last)
    if inner:
        return f"{subject} was {_amount(outcome, value)} for people {who} than for those {whom}"
    return difference(outcome, who, whom, value)


def sides_in_words(contrast: Contrast) -> tuple[str, str]:
    level = dict(zip(contrast.weights, contrast.division.levels, strict=True))
    return _level(contrast.division, level[1]), _level(contrast.division, level[-1])


def _level(division: Division, level: Any) -> str:
    if division.key in ("treatment", "standing"):
        return STANDINGS_IN_WORDS[level]
    return f"in the {level} group" if division.key == "group" else f"with {division.key} = {level}"


def _amount(outcome: Outcome, value: float) -> str:
    return f"{number(abs(value))} {outcome.unit} {'higher' if value >= 0 else 'lower'}"


def _named(outcome: Outcome) -> str:
    title = (
        outcome.title
        if outcome.title[:2].isupper()
        else outcome.title[0].lower() + outcome.title[1:]
    )
    if outcome.scale is None:
        return title
    scores = outcome.scale.possible_scores
    return f"{title} (from {scores[0]} to {scores[-1]})"
