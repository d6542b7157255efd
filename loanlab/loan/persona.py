"""The small-business owner whom a participant plays. Only group and level affect decisions."""

from typing import NamedTuple

import numpy as np

from loanlab.loan.rules import Rules

HOMES = ("rent", "own")
BUSINESSES = (
    "Software and IT",
    "Advertising and marketing",
    "Food and accommodation",
    "Healthcare",
    "Construction",
)
# Animals, so that no avatar suggests a gender or a race.
AVATARS = ("fox", "owl", "bear", "cat", "panda", "frog")


class Persona(NamedTuple):
    """Each field is stored as the participant field of the same name."""

    applicant_group: str
    start_level: int
    history_years: int
    home: str
    business: str


def draw_persona(rules: Rules, groups: tuple[str, str], rng: np.random.Generator) -> Persona:
    return Persona(
        applicant_group=groups[rng.integers(len(groups))],
        start_level=int(rng.integers(rules.start_level_min, rules.start_level_max + 1)),
        history_years=int(rng.integers(rules.history_years_min, rules.history_years_max + 1)),
        home=HOMES[rng.integers(len(HOMES))],
        business=BUSINESSES[rng.integers(len(BUSINESSES))],
    )
