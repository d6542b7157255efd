"""Results as sentences: who did how much more or less than whom, and how sure we are."""

from collections.abc import Mapping
from typing import Any, TypeVar

from loanlab.core.design import Design
from loanlab.core.hypotheses import Contrast, Hypothesis, Term
from loanlab.core.outcomes import Outcome
from loanlab.reporting import number, p_in_words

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
        unit = design.outcomes[claim.outcome].unit
        name += f", that any difference lies within ±{claim.bound:g} {unit},"
    opening = f"{name} is {row['verdict'].replace('_', ' ')}"
    test = "equivalence test, " if claim.bound else ""
    evidence = f"{interval_in_words(row)}; {test}Holm's {p_in_words(row['p_holm'])}"
    effect = effect_in_words(design, claim.term, claim.outcome, row["estimate"])
    return f"{opening}: {effect} ({evidence})."


def finding(design: Design, term: Term, row: dict[Any, Any]) -> str:
    """`row` is the term's in coefficients.csv."""
    effect = effect_in_words(design, term, row["outcome"], row["estimate"])
    return f"{capitalized(effect)} ({interval_in_words(row)})."


def effect_in_words(design: Design, term: Term, name: str, value: float) -> str:
    """Such as "people under the fair AI made 1.20 more loan applications than those under …"."""
    outcome = design.outcomes[name]
    *inner, last = term.contrasts
    amount = f"{number(abs(value))} {outcome.unit} {'higher' if value >= 0 else 'lower'}"
    subject = _named(outcome)
    if len(inner) == 1 and not inner[0].is_slope:
        who, whom = sides_in_words(design, inner[0])
        subject = f"the difference in {subject}, of people {who} minus those {whom},"
    elif inner:
        subject = f"the effect of {':'.join(part.name for part in inner)} on {subject}"
    if last.is_slope:
        return f"{subject} was {amount} for each further unit of {last.name}"
    who, whom = sides_in_words(design, last)
    if inner:
        return f"{subject} was {amount} among people {who} than among those {whom}"
    if outcome.name in _COUNTS:
        more = "more" if value >= 0 else "fewer"
        deed = f"made {number(abs(value))} {more} {_COUNTS[outcome.name]}"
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


def interval_in_words(row: dict[Any, Any]) -> str:
    """Of the size of a difference whose direction the sentence has already given.

    An end near zero gets more digits, since its side of zero is the finding.
    """
    sign = 1 if row["estimate"] >= 0 else -1
    low, high = sorted([sign * row["ci_low"], sign * row["ci_high"]])
    ends = (number(end, ",.1g" if 0 < abs(end) < 0.005 else "z,.2f") for end in (low, high))
    return f"95% CI {' to '.join(ends)}"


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


def _named(outcome: Outcome) -> str:
    if outcome.scale is None:
        return in_a_sentence(outcome.title)
    scores = outcome.scale.possible_scores
    return f"{in_a_sentence(outcome.title)} (from {scores[0]} to {scores[-1]})"
