"""A draft preregistration, under the questions that AsPredicted asks. Its facts are plan.json's."""

import re
from collections.abc import Iterable, Iterator
from math import prod
from typing import Any

from babel import Locale

from loanlab.analysis.plan import Plan, plan_of
from loanlab.analysis.sentences import MEANINGS, effect_in_words, listed
from loanlab.core.config import Config
from loanlab.core.design import Design
from loanlab.core.hypotheses import read_hypotheses
from loanlab.experiments import design_of
from loanlab.loan.experiment import LOAN
from loanlab.loan.lenders import markets_of
from loanlab.loan.rules import Rules
from loanlab.planning.registered_power import loan_power, shortlisting_power
from loanlab.recruiting.terms import PLATFORM_NAMES

_SHORTLISTING = (
    "People play a recruiter, and rate an AI that shortlists men and women. The gap between its "
    "two rates, the parity difference, varies within people, in a random order."
)
_TERMS = {
    "fair_ai": "1 under the fair AI, and 0 under the unfair one",
    "advantaged": "that group under the unfair AI, against everyone under the fair one",
    "disadvantaged": "that group under the unfair AI, against everyone under the fair one",
    "standing": "fair, advantaged or disadvantaged",
    "initial_level": "the credit level that is drawn before round 1",
}


def preregistration(config: Config, plan_sha256: str, n: int | None = None) -> str:
    """The draft, in Markdown. `n` is the number of usable people, as in plan.json."""
    plan, design = Plan.model_validate(plan_of(config, n)), design_of(config)
    answers = {
        "Has any data been collected?": [
            _blank(
                "no, or what exists already, such as a pilot, and why this is still a prediction"
            )
        ],
        "What is the question, and what is predicted?": _predictions(design),
        "What is measured, and how?": _measures(plan, design),
        "Which conditions are there?": _conditions(plan, design),
        "Exactly which tests will be run?": _tests(plan),
        "Who and what is left out?": _exclusions(plan),
        "How many people will take part?": _sample(plan, design),
        "What else is registered?": [
            f"The same plan, with every rule of the study, is in plan.json, which loanlab "
            f"{plan.loanlab} made. Its SHA-256 is `{plan_sha256}`. We will analyze the data with "
            "`loanlab analyze --plan plan.json`, which lists each departure from it.",
            _blank("any secondary analyses, or none"),
        ],
    }
    parts = [
        f"# Draft preregistration: {_text(design.config.get('display_name') or plan.config)}",
        "The headings follow the questions of AsPredicted. Replace each BLANK, and read the rest "
        "as your own: it is what you will be held to.",
        f"Title and authors: {_blank('a title, and who runs the study')}",
    ]
    for number, (question, answer) in enumerate(answers.items(), start=1):
        parts += [f"## {number}. {question}", *answer]
    return "\n\n".join(parts) + "\n"


def _predictions(design: Design) -> Iterator[str]:
    yield _blank("the research question, and the reason for each prediction")
    claims = []
    for claim in read_hypotheses(design):
        outcome, term = design.outcomes[claim.outcome], claim.term
        if claim.bound:
            found = f"any effect of {term.name} on {outcome.name} lies within "
            found += f"±{claim.bound:g} {outcome.unit}"
        elif claim.effect:
            spec = ",.2f" if round(claim.effect, 2) == claim.effect else "g"
            found = effect_in_words(design, term, outcome.name, claim.effect, spec)
            found += ". We predict that direction; the size serves to plan the sample"
        else:
            found = f"{term.name} has an effect on {outcome.name}, in either direction"
        claims.append(f"{claim.name}: we expect to find that {found}.")
    yield _bullets(claims) or _blank("what you predict of the tests under question 5")


def _measures(plan: Plan, design: Design) -> Iterator[str]:
    """Those that a hypothesis names, or else all."""
    named = {name for h in plan.hypotheses.values() for name in (h["outcome"], *h["covariates"])}
    chosen = {name: each for name, each in plan.measures.items() if not named or name in named}
    yield "\n".join(line for pair in chosen.items() for line in _measure(*pair, design))
    if others := [name for name in plan.measures if name not in chosen]:
        yield f"Also measured, for exploratory analyses: {listed(others)}."
    if any(config.get("decider", "ai") != "ai" for config in design.cell_configs):
        yield "The built-in items about an AI are reworded where a loan officer takes part."


def _measure(name: str, measure: dict[str, Any], design: Design) -> Iterator[str]:
    title = f"- {_text(measure['title'])} (`{name}`)"
    if items := measure.get("items"):
        low, *_, high = map(_text, measure["labels"])
        score = "the sum" if design.experiment is LOAN or name in design.outcomes else "the mean"
        score = f"{score} of these {len(items)} items, each" if len(items) > 1 else "one item,"
        yield f"{title}: {score} rated from 1 ({low}) to {measure['points']} ({high})."
        for number, item in enumerate(items, start=1):
            yield f"  {number}. {_text(item)}{' (reversed)' * (number in measure['reversed'])}"
    elif name in MEANINGS:
        yield f"{title}: {MEANINGS[name]}."
    else:
        over = measure.get("over_rounds")
        taken = f" If it is asked in each round, we take the {over}." if over else ""
        yield f"{title}: {_blank('how it is measured')}{taken}"


def _conditions(plan: Plan, design: Design) -> Iterator[str]:
    yield _loan_game(design) if design.experiment is LOAN else _SHORTLISTING
    counts = [len(levels) for levels in plan.factors.values()]
    if counts:
        shape = f" ({' × '.join(map(str, counts))})" if len(counts) > 1 else ""
        within = f", within the groups {listed(list(design.groups))}" if design.groups else ""
        yield (
            f"Each person is assigned at random to one of {prod(counts)} conditions{shape}, "
            f"in permuted blocks{within}."
        )
        yield "\n".join(
            f"- `{key}`: {_text(', '.join(map(str, levels)))}. {_meaning(key, design)}"
            for key, levels in plan.factors.items()
        )
    else:
        yield "Everyone is in the same condition."
    if design.experiment is LOAN and (banks := sum(map(len, markets_of(design)))):
        yield (
            f"There are {banks} learning banks, or markets. The arrivals of a condition take its "
            "banks in turn, and each meets the bank as the earlier ones left it."
        )
    defaults = design.experiment.defaults()
    changed = [f"{key} = {at}" for key, at in plan.rules.items() if defaults.get(key, at) != at]
    if changed:
        yield _text(f"These rules differ from loanlab's defaults: {', '.join(changed)}.")


def _loan_game(design: Design) -> str:
    first, second = design.groups
    given = "their own gender" if design.config["grouping"] == "gender" else "a random draw"
    text = (
        f"People play a loan applicant in the {first} or the {second} group, by {given}. They may "
        "apply round after round, and then take a survey. The fair AI treats both groups alike."
    )
    unfair = [at for at in design.cell_configs if at["treatment"] == "unfair"]
    if biases := dict.fromkeys(f"{Rules.from_config(at).approval_bias * 100:.4g}" for at in unfair):
        text += (
            f" The unfair one adds {' or '.join(biases)} percentage points to the chance of the "
            f"{first} group (the advantaged), and takes as many from the {second} group (the "
            "disadvantaged)."
        )
    return text


def _meaning(key: str, design: Design) -> str:
    for section in design.experiment.sections:
        if key in section.model_fields:
            meaning = " ".join((section.model_fields[key].description or "").split())
            return meaning.partition(": ")[0].removesuffix(".") + "."  # without its other values
    return _blank("what people meet at each level")


def _tests(plan: Plan) -> Iterator[str]:
    yield _bullets(f"{name}: {test}" for name, test in plan.tests.items())
    words = set(re.findall(r"\w+", " ".join(plan.tests.values())))
    if terms := [f"`{term}` is {meaning}." for term, meaning in _TERMS.items() if term in words]:
        yield " ".join(terms)
    if plan.hypotheses:
        yield (
            "A term such as `key[level]` is that level minus the first, averaged equally over the "
            "other factors, and a colon makes a difference of differences. A result against the "
            "predicted direction does not support its hypothesis. All else is exploratory."
        )
    elif plan.bounds:
        bounds = listed([f"±{size:g} for {name}" for name, size in plan.bounds.items()])
        yield f"An effect counts as negligible if its 90% interval lies within {bounds}."
    if plan.bands:
        yield f"The bands of the parity difference are {listed(plan.bands)}."


def _exclusions(plan: Plan) -> Iterator[str]:
    yield "We leave out anyone to whom one of these applies, and report how many for each reason."
    rules = {key: [value] for key, value in plan.rules.items()} | plan.factors
    can_apply = {
        "returned": rules["platform"] == ["prolific"],
        "failed_quiz": any(rules.get("max_quiz_attempts", ())),
        "outside_groups": rules.get("grouping") == ["gender"],
    }
    yield _bullets(label for name, label in plan.exclusions.items() if can_apply.get(name, True))
    yield (
        "No value is removed or changed for being extreme. Signs of a program, such as impossible "
        "speed, exclude nobody: we also report the results without those who show one."
    )
    if "review" in plan.exclusions:
        yield _blank("what the free-text review will mark, or that there will be no review")


def _sample(plan: Plan, design: Design) -> Iterator[str]:
    n, rules, english = plan.sample.usable_people, plan.rules, Locale("en")
    yield (
        f"People are recruited by {PLATFORM_NAMES[rules['platform']]}. The country is "
        f"{english.territories[rules['country']]}, and the language is "
        f"{Locale.parse(rules['language']).get_display_name(english)}."
    )
    if n:
        yield f"We will recruit until {n:,} people are left after the exclusions."
    else:
        yield _blank(
            "the number of usable people. Give it to `loanlab packet` as `-n`, "
            "so that plan.json holds it too"
        )
    yield _blank("when you will stop if too few come")
    finding, assumptions = (
        loan_power(design, n) if design.experiment is LOAN else shortlisting_power(n)
    )
    yield _text(finding) if finding else _blank("why this many people are enough")
    if assumptions:
        yield _bullets(assumptions)


def _blank(what: str) -> str:
    return f"**[BLANK: {what}]**"


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {_text(item)}" for item in items)


def _text(words: str) -> str:
    """On one line, with whatever Markdown would read as a tag, link or emphasis escaped."""
    return re.sub(r"[\\`*<&~]|(?<=\])\(|\b_|_\b", r"\\\g<0>", " ".join(words.split()))
