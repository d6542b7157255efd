"""Effects to plant in synthetic participants, named as in coefficients.csv."""

from collections.abc import Mapping
from math import isfinite

from loanlab.analysis.models import OUTCOMES
from loanlab.core.errors import LoanlabError
from loanlab.loan.rules import Standing

# For each term, how an effect of 1 moves each standing away from those under the fair AI.
TERMS = {
    "fair_ai": {Standing.ADVANTAGED: -1, Standing.DISADVANTAGED: -1},
    "advantaged": {Standing.ADVANTAGED: 1},
    "disadvantaged": {Standing.DISADVANTAGED: 1},
}

Effects = Mapping[str, float]
"""Such as {"retention.disadvantaged": -1.0}: OUTCOME.TERM and its size, in the outcome's units."""


def planted_gaps(effects: Effects) -> dict[Standing, dict[str, float]]:
    """For each standing, how far each planted outcome's mean lies from that under the fair AI."""
    gaps: dict[Standing, dict[str, float]] = {standing: {} for standing in Standing}
    for name, size in effects.items():
        outcome, _, term = name.partition(".")
        if outcome not in OUTCOMES or term not in TERMS:
            raise LoanlabError(
                f"there is no effect {name!r}; write OUTCOME.TERM, with an outcome from "
                f"{', '.join(OUTCOMES)} and a term from {', '.join(TERMS)}"
            )
        if not isfinite(size):
            raise LoanlabError(f"the effect {name} cannot be {size}: it should be a number")
        for standing, sign in TERMS[term].items():
            if outcome in gaps[standing]:
                raise LoanlabError(
                    f"{outcome}.fair_ai sets both unfair arms: plant it, or {outcome}.{standing}"
                )
            gaps[standing][outcome] = sign * size
    return gaps
