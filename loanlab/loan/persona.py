"""The small-business owner whom a participant plays. Only group and level affect decisions."""

from typing import NamedTuple

import numpy as np

from loanlab.core.language import N_
from loanlab.loan.rules import Rules

HOMES = ("rent", "own")
BUSINESSES = (
    N_("Software and IT"),
    N_("Advertising and marketing"),
    N_("Food and accommodation"),
    N_("Healthcare"),
    N_("Construction"),
)
# Animals, so that no avatar suggests a gender or a race.
AVATARS = (N_("fox"), N_("owl"), N_("bear"), N_("cat"), N_("panda"), N_("frog"))
# Each group, as a sentence and as the profile name it.
GROUP_WORDS = (
    N_("red"), N_("blue"), N_("male"), N_("female"),
    N_("Red"), N_("Blue"), N_("Male"), N_("Female"),
)  # fmt: skip
GROUP_TITLES = {
    "red": N_("Red applicants"),
    "blue": N_("Blue applicants"),
    "male": N_("Male applicants"),
    "female": N_("Female applicants"),
}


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
