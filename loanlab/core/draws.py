"""Randomness that depends only on the session's seed and on what is being drawn."""

import secrets
from enum import IntEnum

import numpy as np


class Stream(IntEnum):
    """What is being drawn. Renumbering these would change what a seed means."""

    PERSONA = 1
    ASSIGNMENT = 2
    ROUND = 3
    TASK_ORDER = 4
    BOT = 5
    EARLY_ASSIGNMENT = 6
    APPEAL = 7
    PRIZE = 8
    REPAYMENT = 9


def generator(seed: int, stream: Stream, who: int, step: int = 0) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(stream, who, step)))


def new_seed() -> int:
    """Eleven digits: the most that a spreadsheet saves without rounding."""
    return 10**10 + secrets.randbelow(9 * 10**10)
