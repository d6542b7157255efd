"""What a preregistration says of its sample's power: a finding, and what that assumes."""

from math import ceil, sqrt

import numpy as np
from scipy import optimize, special

from loanlab.analysis.models import ALPHA
from loanlab.analysis.sentences import listed
from loanlab.core.design import Design
from loanlab.core.errors import LoanlabError
from loanlab.planning.power import MOST_PER_STUDY, mc_error, power, roughly_enough, trials_for

SEED = 1  # not the config's, which would tell readers every draw of the real study
PEOPLE_SIMULATED = 600_000  # so that the packet takes seconds at any sample size


def loan_power(design: Design, n: int | None) -> tuple[str, list[str]]:
    """At `n`, or else at about the sample that gives 80%. No finding if there can be none."""
    try:
        size = n or _suggested(design)
        studies = min(1000, max(100, PEOPLE_SIMULATED // size))
        result = power(design.config, [size], studies=studies, seed=SEED)
    except LoanlabError as problem:
        return "", [f"loanlab could not simulate the power: {problem}."]
    shares = result.shares.iloc[0]
    trials = result.trials
    powers = [f"{_percent(shares[aim])} {trials.goal(aim)}" for aim in trials.aims]
    return (
        f"{'With' if n else 'As a guide: with'} {size:,} usable people, the power is "
        f"{listed(powers)}. This is from {studies:,} synthetic studies with seed {SEED}, each "
        "tested as the real one will be, so its Monte Carlo standard error is at most "
        f"{100 * mc_error(0.5, studies):.1f} points. It rests on these assumptions.",
        trials.assumptions,
    )


def _percent(share: float) -> str:
    return "about 100%" if share > 0.99 else f"{share:.0%}"


def _suggested(design: Design) -> int:
    trials = trials_for(design, np.random.default_rng(SEED))
    needed = max(roughly_enough(trials, aim, 0.8) for aim in trials.main_aims)
    return min(10 * ceil(needed / 10), MOST_PER_STUDY)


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
