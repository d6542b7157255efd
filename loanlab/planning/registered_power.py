"""What a preregistration says of its sample's power: a finding, and what that assumes."""

from math import ceil, sqrt

import numpy as np
import pandas as pd
from scipy import optimize, special

from loanlab.analysis.models import ALPHA
from loanlab.analysis.sentences import listed
from loanlab.core.design import Design
from loanlab.core.errors import LoanlabError
from loanlab.planning import power

AIM = 0.8
SEED = 1  # not the config's, which would tell readers every draw of the real study
PEOPLE_SIMULATED = 600_000  # so that the packet takes seconds at any sample size


def loan_power(design: Design, n: int | None) -> tuple[str, list[str]]:
    """At `n`, or else at a sample that reaches 80%. No finding if there can be none."""
    try:
        trials = power.trials_for(design, np.random.default_rng(SEED))
        size, shares = (n, _simulated(trials, n)) if n else _guide(trials)
    except LoanlabError as problem:
        return "", [f"loanlab could not simulate the power: {problem}."]
    is_enough = shares[trials.main_aims].min() >= AIM
    opening = "With" if n else "As a guide: with" if is_enough else "Even with"
    powers = [f"{_percent(shares[aim])} {goal}" for aim, goal in trials.goals.items()]
    return (
        f"{opening} {size:,} usable people, the power is {listed(powers)}. This is from "
        f"{_studies(size):,} synthetic studies with seed {SEED}, each tested as the real one will "
        "be, so its Monte Carlo standard error is at most "
        f"{100 * power.mc_error(0.5, _studies(size)):.1f} points. It rests on these assumptions.",
        trials.assumptions,
    )


def _guide(trials: power.Trials) -> tuple[int, "pd.Series[float]"]:
    """A round sample, grown until its simulated power is the aim, and its shares."""
    larger: int | None = max(power.roughly_enough(trials, aim, AIM) for aim in trials.main_aims)
    while larger:
        n = min(10 * ceil(larger / 10), power.MOST_PER_STUDY)
        shares = _simulated(trials, n)
        if n == power.MOST_PER_STUDY:
            break
        larger = power.grown(n, shares[trials.main_aims].min(), AIM, _studies(n))
    return n, shares


def _simulated(trials: power.Trials, n: int) -> "pd.Series[float]":
    return power.simulate_studies(trials, [n], _studies(n), SEED).iloc[0]


def _studies(n: int) -> int:
    return min(1000, max(100, PEOPLE_SIMULATED // n))


def _percent(share: float) -> str:
    return "about 100%" if share > 0.99 else f"{share:.0%}"


def shortlisting_power(n: int | None) -> tuple[str, list[str]]:
    """The test of a slope is a t test of people's own slopes, so its power is known exactly."""
    found = [
        f"{_detectable(size):.2f} with {size:,} usable people"
        for size in ([n] if n else [20, 50, 100])
        if size > 2
    ]
    if not found:
        return "", []
    return (
        "The smallest mean slope that is detected with 80% power, in standard deviations of "
        f"people's own slopes, is {listed(found)}.",
        [
            f"This is calculated for a two-sided t test at {ALPHA:.0%}, and takes those slopes to "
            "be normal. It is not simulated, because loanlab has no model of how people rate.",
        ],
    )


def _detectable(n: int) -> float:
    critical = special.stdtrit(n - 1, 1 - ALPHA / 2)
    signal = optimize.brentq(lambda at: special.nctdtr(n - 1, at, critical) - 0.2, 0, critical + 4)
    return float(signal / sqrt(n))
