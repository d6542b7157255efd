"""The terms of a design, such as `tone[warm]` or `fair_ai:tone[warm]`.

A contrast weighs the levels of one way to divide people. A term is a product of contrasts, so its
weight for a cell is the product of theirs for that cell's levels.
"""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from itertools import combinations, product
from typing import Any, NamedTuple

from loanlab.core.design import Design
from loanlab.core.errors import ConfigError

_LEVEL = re.compile(r"(\w+)\s*\[([^\]]*)\]")


class Division(NamedTuple):
    """A way to divide people: a factor, their groups or their standings."""

    key: str
    column: str
    """Of participants.csv."""
    levels: tuple[Any, ...]


TREATMENT = Division("treatment", "treatment", ("unfair", "fair"))
STANDING = Division("standing", "standing", ("fair", "advantaged", "disadvantaged"))


@dataclass(frozen=True)
class Contrast:
    name: str
    division: Division
    weights: tuple[float, ...]
    """Of each level's mean. They sum to zero."""
    pattern: tuple[float, ...]
    """How far an effect of 1 moves each level. Over the people of a study, it averages zero."""
    uses: frozenset[str]
    """The factors whose variation it takes up. No term can use one twice."""

    @property
    def is_slope(self) -> bool:
        return self.name == self.division.key


@dataclass(frozen=True)
class Term:
    contrasts: tuple[Contrast, ...]

    @property
    def name(self) -> str:
        return ":".join(contrast.name for contrast in self.contrasts)


def read_term(text: str, design: Design, outcome: str = "") -> Term:
    """The term that `text` spells, with its parts in the design's order."""
    if "*" in text:
        raise ConfigError(f"there is no term {text!r:.80}: write a product with a colon, as in a:b")
    known = contrasts_of(design, outcome)
    try:
        parts = [_find(part.strip(), known) for part in text.split(":")]
    except ConfigError as problem:
        if where := where_measured(design, outcome):
            raise ConfigError(f"{outcome} is measured only where {where}, so {problem}") from None
        raise
    for first, second in combinations(parts, 2):
        if shared := first.uses & second.uses:
            raise ConfigError(
                f"{first.name} and {second.name} cannot be multiplied: both depend on {min(shared)}"
            )
    return Term(tuple(sorted(parts, key=known.index)))


def factorial_terms(design: Design, outcome: str = "") -> list[Term]:
    """Every main effect, then every interaction, in the order declared."""
    each = [against_first(division) for division in divisions_of(design, outcome)]
    return [
        Term(parts)
        for order in range(1, len(each) + 1)
        for factors in combinations(each, order)
        for parts in product(*factors)
    ]


@lru_cache(maxsize=256)
def divisions_of(design: Design, outcome: str = "") -> tuple[Division, ...]:
    """The factors. Given an outcome that only some cells have, each keeps only their levels."""
    cells = [
        cell
        for cell, config in zip(design.cells, design.cell_configs, strict=True)
        if any(each.name == outcome for each in design.experiment.outcomes([config]))
    ] or design.cells
    return tuple(
        Division(factor.key, factor.column, tuple(dict.fromkeys(at[factor.key] for at in cells)))
        for factor in design.factors
    )


def where_measured(design: Design, outcome: str) -> str:
    """Such as "beliefs = unpaid or paid". Empty if every cell has the outcome."""
    return " and ".join(
        f"{division.key} = {' or '.join(map(str, division.levels))}"
        for division in divisions_of(design, outcome)
        if division not in divisions_of(design)
    )


def contrasts_of(design: Design, outcome: str = "") -> list[Contrast]:
    """Everything that a term may multiply."""
    contrasts = []
    for factor, division in zip(design.factors, divisions_of(design, outcome), strict=True):
        contrasts += against_first(division)
        if factor.is_numeric and len(division.levels) > 1:
            contrasts.append(_slope(division))
        if factor.key == "treatment" and design.groups:
            contrasts += in_the_paper(division)
    if design.groups:
        contrasts += against_first(Division("group", "applicant_group", tuple(design.groups)))
    return contrasts


def against_first(division: Division) -> list[Contrast]:
    return [_difference(division, level) for level in division.levels[1:]]


def _difference(division: Division, level: Any) -> Contrast:
    key, _, levels = division
    weights = tuple(float(other == level) - float(other == levels[0]) for other in levels)
    pattern = tuple(float(other == level) - 1 / len(levels) for other in levels)
    return Contrast(f"{key}[{level}]", division, weights, pattern, frozenset([key]))


def _slope(division: Division) -> Contrast:
    """Of the least-squares line through the levels' means."""
    middle = sum(division.levels) / len(division.levels)
    pattern = tuple(level - middle for level in division.levels)
    weights = tuple(step / sum(other**2 for other in pattern) for step in pattern)
    return Contrast(division.key, division, weights, pattern, frozenset([division.key]))


def in_the_paper(treatment: Division = TREATMENT) -> list[Contrast]:
    """The fair AI minus the unfair one; and each group under the unfair AI minus the fair AI."""
    signs = tuple(1.0 if level == "fair" else -1.0 for level in treatment.levels)
    halves = tuple(sign / 2 for sign in signs)
    both = frozenset(["treatment", "group"])
    return [
        Contrast("fair_ai", treatment, signs, halves, frozenset(["treatment"])),
        Contrast("advantaged", STANDING, (-1, 1, 0), (-0.25, 0.75, -0.25), both),
        Contrast("disadvantaged", STANDING, (-1, 0, 1), (-0.25, -0.25, 0.75), both),
    ]


def _find(part: str, known: list[Contrast]) -> Contrast:
    by_name = {contrast.name: contrast for contrast in known}
    if part in by_name:
        return by_name[part]
    key, spelled = match.groups() if (match := _LEVEL.fullmatch(part)) else (part, "")
    own = [contrast for contrast in known if contrast.name.startswith(f"{key}[")]
    if not own:
        meant = get_close_matches(part, by_name, n=1)
        hint = f"did you mean {meant[0]!r}? " if meant else ""
        choice = f"Choose from {', '.join(by_name)}" if known else "This design has no factors"
        raise ConfigError(f"there is no term {part!r}: {hint}{choice}")
    first, *others = own[0].division.levels
    for contrast, level in zip(own, others, strict=True):
        if _spells(spelled, level):
            return contrast
    cause = (
        f"{first} is the first level, from which the others are measured"
        if _spells(spelled, first)
        else f"it needs one of the levels of {key}"
    )
    raise ConfigError(
        f"there is no term {part!r}: {cause}. Choose from {', '.join(c.name for c in own)}"
    )


def _spells(text: str, level: Any) -> bool:
    """Whether this is the level as Python, JSON or oTree's export would write it."""
    text = text.strip()
    if isinstance(level, str):
        return level in (text, text.strip("'\""))
    try:
        return bool(level == float({"true": "1", "false": "0"}.get(text.lower(), text)))
    except ValueError:
        return False
