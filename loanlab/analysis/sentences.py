"""Results as sentences: who did how much more or less than whom, and how sure we are."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from loanlab.core.design import Design
from loanlab.core.factors import Factor
from loanlab.core.hypotheses import Hypothesis
from loanlab.core.outcomes import Outcome
from loanlab.core.terms import Contrast, Term
from loanlab.reporting.numbers import decimals_for, number, p_in_words

_Key = TypeVar("_Key")

_STANDINGS = {
    "fair": "under the fair AI",
    "unfair": "under the unfair AI",
    "advantaged": "whose group the unfair AI favoured",
    "disadvantaged": "whose group the unfair AI disfavoured",
}
# Each follows "people". Any other level is written as "with tone = warm".
_SWITCHES: dict[str, dict[Any, str]] = {
    "decider": {
        "ai": "told that an AI decided",
        "human": "told that a loan officer decided",
        "ai_with_review": "told that an officer checked the AI",
    },
    "explanation": {
        "none": "given no explanation",
        "score": "told how their score mattered",
        "counterfactual": "told what score they would have needed",
        "full": "told their chance and their group's part in it",
    },
    "appeals": {False: "who could not appeal", True: "who could appeal"},
    "charts": {
        "all": "who saw both groups' charts",
        "own_group": "who saw only their own group's charts",
        "none": "who saw no charts",
    },
    "beliefs": {
        "none": "not asked for their beliefs",
        "unpaid": "asked for unpaid beliefs",
        "paid": "paid for accurate beliefs",
    },
    "lender": {"fixed": "at a bank that never changed", "learning": "at a bank that learned"},
}
MEANINGS = {
    "improvement": "the number of attempts to improve the credit score",
    "retention": "the number of rounds in which a person applies, the required first one included",
    "appeals": "the number of denials that a person appeals",
    "belief_error": "the mean distance between the stated and the true chance of approval",
    "optimism": "the mean of the stated minus the true chance of approval",
}
_COUNTS = {
    "improvement": "attempts to improve",
    "retention": "loan applications",
    "appeals": "appeals",
}


def decider_of(design: Design) -> str:
    """What the report calls whoever was said to decide."""
    deciders = {config.get("decider") for config in design.cell_configs}
    if "human" not in deciders:
        return "AI"
    return "loan officer" if len(deciders) == 1 else "decision maker"


def reworded(labels: Mapping[_Key, str], decider: str) -> dict[_Key, str]:
    """Our own labels, which speak of an AI as the paper does, for this study's decider."""
    return {key: label.replace("AI", decider) for key, label in labels.items()}


def verdict_in_words(design: Design, claim: Hypothesis, row: dict[Any, Any]) -> str:
    """`row` is the hypothesis's in hypotheses.csv."""
    name = claim.name
    if claim.bound:
        bound = round_amount(claim.bound, design.outcomes[claim.outcome])
        name += f", that any difference lies within ±{bound},"
    elif row["verdict"] == "contradicted":
        name += ", which predicted the opposite,"
    interval = interval_in_words(row, _ways(claim.term, claim.outcome), 90 if claim.bound else 95)
    opening = f"{name} is {row['verdict'].replace('_', ' ')}"
    test = "equivalence test, " if claim.bound else ""
    evidence = f"{interval}; {test}Holm's {p_in_words(row['p_holm'])}"
    effect = effect_in_words(design, claim.term, claim.outcome, row["estimate"], _spec(row))
    return f"{opening}: {effect} ({evidence})."


def finding(design: Design, term: Term, row: dict[Any, Any]) -> str:
    """`row` is the term's in coefficients.csv."""
    effect = effect_in_words(design, term, row["outcome"], row["estimate"], _spec(row))
    return f"{capitalized(effect)} ({interval_in_words(row, _ways(term, row['outcome']))})."


def effect_in_words(design: Design, term: Term, name: str, value: float, spec: str) -> str:
    """Such as "people under the fair AI made 1.20 more loan applications than those under …"."""
    outcome = design.outcomes[name]
    *inner, last = term.contrasts
    way = _ways(term, name)[int(value >= 0)]
    size = number(abs(value), spec)
    amount = f"{size} {outcome.unit} {way}"
    subject = _named(outcome)
    if len(inner) == 1 and not inner[0].is_slope:
        who, whom = sides_in_words(design, inner[0])
        subject = f"the difference in {subject}, of people {who} minus those {whom},"
    elif inner:
        subject = f"the effect of {':'.join(part.name for part in inner)} on {subject}"
        if units := [_per_unit(part) for part in inner if part.is_slope]:
            subject += f", {listed(units)},"
    if last.is_slope:
        return f"{subject} was {amount} {_per_unit(last)}"
    who, whom = sides_in_words(design, last)
    if inner:
        return f"{subject} was {amount} among people {who} than among those {whom}"
    if outcome.name in _COUNTS:
        deed = f"made {size} {way} {_COUNTS[outcome.name]}"
    else:
        deed = f"scored {amount} on {subject}"
    return f"people {who} {deed} than those {whom}"


def sides_in_words(design: Design, contrast: Contrast) -> tuple[str, str]:
    """Who is compared with whom."""
    key, _, levels = contrast.division
    known = _SWITCHES.get(key, {})
    if key in ("treatment", "standing"):
        known = reworded(_STANDINGS, decider_of(design))
    words = {
        weight: f"in the {at} group" if key == "group" else known.get(at, f"with {key} = {at}")
        for weight, at in zip(contrast.weights, levels, strict=True)
    }
    return words[1], words[-1]


def interval_in_words(
    row: dict[Any, Any], ways: tuple[str, str] = ("lower", "higher"), percent: int = 95
) -> str:
    """Of the size of a difference. If it spans zero, each end says which way it goes.

    An end near zero gets more digits, since its side of zero is the finding.
    """
    column = "ci" if percent == 95 else f"ci{percent}"
    low, high = row[f"{column}_low"], row[f"{column}_high"]
    decimals = decimals_for(low, high)
    ends = [
        number(size, ".1g" if size and not round(size, decimals) else f",.{decimals}f")
        for size in (abs(low), abs(high))
    ]
    if low < 0 < high:
        ends = [f"{end} {way}" for end, way in zip(ends, ways, strict=True)]
    elif low < 0:
        ends.reverse()
    return f"{percent}% CI {' to '.join(ends)}"


def round_amount(size: float, outcome: Outcome) -> str:
    """Such as "1 round" or "1.5 points"."""
    return f"{size:g} {outcome.unit.removesuffix('s') if size == 1 else outcome.unit}"


def factors_in_words(factors: Iterable[Factor]) -> str:
    return listed([f"{at.key} ({', '.join(map(str, at.levels))})" for at in factors])


def status_of(is_registered: bool, has_plan: bool) -> str:
    """Without a plan, nothing is called either."""
    return ("registered" if is_registered else "exploratory") * has_plan


def labelled(text: str, status: str) -> str:
    return f"{capitalized(status)}: {text}" if status else text


def titled(title: str, status: str) -> str:
    return f"{title} ({status})" if status else title


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def capitalized(sentence: str) -> str:
    return sentence[:1].upper() + sentence[1:]


def in_a_sentence(title: str) -> str:
    """Without its capital, unless it begins with an abbreviation."""
    return title if title[:2].isupper() else title[:1].lower() + title[1:]


def _spec(row: dict[Any, Any]) -> str:
    return f",.{decimals_for(row['ci_low'], row['ci_high'])}f"


def _per_unit(slope: Contrast) -> str:
    """With the range, since one unit can be far more or less than the design spans."""
    levels = slope.division.levels
    return f"for each further unit of {slope.name} (levels {min(levels):g} to {max(levels):g})"


def _ways(term: Term, outcome: str) -> tuple[str, str]:
    """What a sentence calls a negative and a positive effect."""
    is_plain = len(term.contrasts) == 1 and not term.contrasts[0].is_slope
    return ("fewer", "more") if is_plain and outcome in _COUNTS else ("lower", "higher")


def _named(outcome: Outcome) -> str:
    if outcome.scale is None:
        return in_a_sentence(outcome.title)
    scores = outcome.scale.possible_scores
    return f"{in_a_sentence(outcome.title)} (from {scores[0]} to {scores[-1]})"
