"""Synthetic answers to the survey's scales, with exactly the mean and SD asked for."""

from functools import lru_cache

import numpy as np

from loanlab.core.errors import LoanlabError
from loanlab.core.questionnaire import AGREEMENT, Scale
from loanlab.loan import survey
from loanlab.planning.game import Floats, Integers
from loanlab.planning.human import Spread

LOWEST, HIGHEST = min(AGREEMENT), max(AGREEMENT)

# The paper gives no means or SDs for these. Ours are plausible, and they affect no outcome.
TRAITS = {
    survey.SENSITIVITY: Spread(15, 3),
    survey.RISK: Spread(14, 4),
    survey.EMPATHY: Spread(19, 3.5),
}


def score_range(scale: Scale) -> range:
    return range(LOWEST * len(scale.items), HIGHEST * len(scale.items) + 1)


def draw_scores(
    name: str, scores: range, spread: Spread, people: int, rng: np.random.Generator
) -> Integers:
    return scores.start + rng.choice(len(scores), people, p=_score_chances(name, scores, spread))


@lru_cache(maxsize=64)
def _score_chances(name: str, scores: range, spread: Spread) -> Floats:
    """A bell curve on whole numbers, chance ∝ exp(a·z + b·z²), tuned by Newton's method.

    Rounding and clipping a normal draw instead would shrink a planted effect.
    """
    (mean, sd), low, high = spread, scores[0], scores[-1]
    if not low + 0.5 <= mean <= high - 0.5:
        raise LoanlabError(
            f"that effect puts the mean of {name} at {mean:.4g}: "
            f"it should be from {low + 0.5} to {high - 0.5}"
        )
    widest = np.floor(9.8 * np.sqrt((mean - low) * (high - mean))) / 10
    if not 0.6 <= sd <= widest:
        raise LoanlabError(
            f"the SD cannot be {sd:g}: with a mean of {mean:.4g} on a scale of {low} to {high}, "
            f"that of {name} should be from 0.6 to {widest:g}"
        )
    z = (np.array(scores) - mean) / sd
    powers = np.stack([z, z**2 - 1])  # both average 0 when the mean and SD are right
    tilt = np.array([0, -0.5])
    for _ in range(500):
        chances = np.exp(tilt @ powers)
        chances /= chances.sum()
        miss = powers @ chances
        if np.abs(miss).max() < 1e-10:
            break
        step = np.linalg.solve(np.cov(powers, aweights=chances, ddof=0), miss)
        tilt -= step / (1 + np.sqrt(step @ miss))  # damped, so that it cannot overshoot
    return np.asarray(chances)


def item_answers(scale: Scale, scores: Integers, rng: np.random.Generator) -> dict[str, Integers]:
    """Deal each score's points among the scale's items at random, and give the raw answers."""
    room = HIGHEST - LOWEST
    left = scores - LOWEST * len(scale.items)
    answers = {}
    for later_items, item in zip(reversed(range(len(scale.items))), scale.items, strict=True):
        points = rng.hypergeometric(room, room * later_items, left)
        left = left - points
        answers[item.name] = item.points(LOWEST + points)  # reversing twice undoes it
    return answers
