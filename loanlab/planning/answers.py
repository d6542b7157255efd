"""Synthetic answers to the survey's scales, with exactly the mean and SD asked for."""

from functools import lru_cache

import numpy as np

from loanlab.core.arrays import Floats, Integers
from loanlab.core.errors import LoanlabError
from loanlab.core.questionnaire import Scale
from loanlab.loan import survey
from loanlab.planning.human import Spread

LEAST_SD = 0.6  # whole numbers cannot lie much closer around every mean

# The paper gives no means or SDs for these. Ours are plausible, and they affect no outcome.
TRAITS = {
    survey.SENSITIVITY: Spread(15, 3),
    survey.RISK: Spread(14, 4),
    survey.EMPATHY: Spread(19, 3.5),
}


def middling(scores: range, mean: float | None = None) -> Spread:
    """For a scale of which nothing is known: its middle, and an SD of a quarter of its range."""
    low, high = scores[0], scores[-1]
    mean = (low + high) / 2 if mean is None else mean
    return Spread(mean, max(LEAST_SD, min((high - low) / 4, _widest_sd(mean, low, high))))


def _widest_sd(mean: float, low: int, high: int) -> float:
    return float(np.floor(9.8 * np.sqrt(max(0, (mean - low) * (high - mean)))) / 10)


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
    if len(scores) == 2 and low < mean < high:  # the mean then fixes the SD
        return np.array([high - mean, mean - low])
    if not low + 0.5 <= mean <= high - 0.5:
        raise LoanlabError(
            f"that effect puts the mean of {name} at {mean:.4g}: "
            f"it should be from {low + 0.5} to {high - 0.5}"
        )
    widest = _widest_sd(mean, low, high)
    if not LEAST_SD <= sd <= widest:
        raise LoanlabError(
            f"the SD cannot be {sd:g}: with a mean of {mean:.4g} on a scale of {low} to {high}, "
            f"that of {name} should be from {LEAST_SD} to {widest:g}"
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
    room = len(scale.items[0].options) - 1
    left = scores - scale.possible_scores.start
    answers = {}
    for later_items, item in zip(reversed(range(len(scale.items))), scale.items, strict=True):
        points = rng.hypergeometric(room, room * later_items, left)
        left = left - points
        answers[item.name] = item.points(1 + points)  # reversing twice undoes it
    return answers
