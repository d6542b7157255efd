"""Power, by simulating whole studies and putting each through the real analysis."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import ceil, isfinite, sqrt
from statistics import NormalDist

import numpy as np
import pandas as pd

from loanlab.analysis import models, published
from loanlab.core.config import Config
from loanlab.core.errors import LoanlabError
from loanlab.core.money import to_cents
from loanlab.core.study import Study
from loanlab.planning.game import Floats
from loanlab.planning.population import Population, choose_seed, population
from loanlab.planning.studies import Sampler
from loanlab.recruiting.terms import cost_cents

SIZES = (100, 200, 300, 400, 500, 600, 800, 1000)
FEWEST_PER_MODEL, MOST_PER_STUDY, MOST_STUDIES = 20, 20_000, 100_000
LARGEST_SAMPLE = 1_000_000
NORMAL = NormalDist()


@dataclass(frozen=True)
class Budget:
    """What it takes to get a sample. Those who are excluded from the analysis are paid too."""

    study: Study
    mean_bonus_cents: int
    exclusion_rate: float

    def added_to(self, samples: pd.DataFrame) -> pd.DataFrame:
        """Beside each `n`: how many to `recruit`, and the `cost` in dollars, fees included."""
        recruits = [ceil(round(n / (1 - self.exclusion_rate), 6)) for n in samples["n"]]
        costs = [cost_cents(self.study, people, self.mean_bonus_cents) / 100 for people in recruits]
        return samples.assign(recruit=recruits, cost=costs)


@dataclass(frozen=True)
class Power:
    """A power curve, and the samples that follow from it."""

    curve: pd.DataFrame
    """A row for each size, as in power.csv."""
    outcome: str
    term: str
    effect: float
    sd: float
    bound: float
    studies: int
    seed: int
    budget: Budget
    unit_errors: tuple[float, float]
    """The estimate's standard error times √n, with the effect and without it."""

    def detection(self, n: float) -> float:
        """The power at any size, by the normal approximation, from the simulated standard error."""
        signal, z = abs(self.effect) / self.unit_errors[0] * sqrt(n), NORMAL.inv_cdf(0.975)
        return NORMAL.cdf(signal - z) + NORMAL.cdf(-signal - z)

    def equivalence(self, n: float) -> float:
        """Likewise, the power to rule out ±bound when there is no effect."""
        z = NORMAL.inv_cdf((1 + models.EQUIVALENCE_LEVEL) / 2)
        return max(0, 2 * NORMAL.cdf(self.bound / self.unit_errors[1] * sqrt(n) - z) - 1)

    def needed(self, targets: Iterable[float] = (0.8, 0.9)) -> pd.DataFrame:
        """For each `aim` and `power`: `n` after exclusions, how many to `recruit`, and the `cost`.

        An aim that a million people would not reach is left out.
        """
        rows = [
            (aim, target, bisect_left(range(1, LARGEST_SAMPLE + 1), target, key=power_at) + 1)
            for aim, power_at in {"detect": self.detection, "equivalence": self.equivalence}.items()
            for target in targets
        ]
        needed = pd.DataFrame(rows, columns=["aim", "power", "n"])
        return self.budget.added_to(needed[needed["n"] <= LARGEST_SAMPLE].reset_index(drop=True))


def power(
    config: Config,
    sizes: Iterable[int] = SIZES,
    *,
    outcome: str = "perceived_fairness",
    term: str = "disadvantaged",
    effect: float | None = None,
    sd: float | None = None,
    bound: float | None = None,
    studies: int | None = None,
    exclusion_rate: float = 0.1,
    seed: int | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> Power:
    """Simulate `studies` studies of each size, both with the effect and without it.

    `sizes` count people after exclusions. By default the effect is the paper's in study 1, the SD
    within an arm is the human-like player's, and the equivalence bound is that of the analysis.
    Each size gets 1,000 studies, or 3,000 if there are no more than three.
    """
    seed, sizes = choose_seed(config, seed), sorted(set(sizes))
    studies = (3000 if len(sizes) <= 3 else 1000) if studies is None else studies
    null = population(config, effects={f"{outcome}.{term}": 0})
    effect = _published_effect(outcome, term) if effect is None else effect
    bound = models.EQUIVALENCE_BOUNDS[outcome] if bound is None else bound
    _check(null, outcome, sizes, studies, bound, exclusion_rate)
    real = population(config, effects={f"{outcome}.{term}": effect})

    sampler = Sampler(real, null, outcome, term, sd)
    rows, done = [], 0
    for n in sizes:
        rng = np.random.default_rng([seed, n])  # so a row does not depend on the other sizes
        verdicts = []
        for draws in sampler.bootstraps(n, studies, rng):
            verdicts.append(_verdicts(draws[:, 0], draws[:, 1], bound))
            done += n * len(draws)
            progress(done / (sum(sizes) * studies))
        rows.append({"n": n} | pd.concat(verdicts).mean().to_dict())
    curve = pd.DataFrame(rows)
    for name in ("power", "equivalence_power"):
        curve[f"{name}_mc_error"] = np.sqrt(curve[name] * (1 - curve[name]) / studies)
    rng = np.random.default_rng(seed)
    budget = Budget(Study.from_config(config), _mean_bonus_cents(real, rng), exclusion_rate)
    curve, errors = budget.added_to(curve), _unit_errors(sampler, rng)
    sd = float(np.mean([cell.outcomes[outcome].sd for cell in real.cells])) if sd is None else sd
    return Power(curve, outcome, term, effect, sd, bound, studies, seed, budget, errors)


def _published_effect(outcome: str, term: str) -> float:
    table = published.coefficients()
    chosen = (table["study"] == "study1") & (table["outcome"] == outcome) & (table["term"] == term)
    return float(table.loc[chosen, "estimate"].item())


def _check(
    pool: Population, outcome: str, sizes: list[int], studies: int, bound: float, excluded: float
) -> None:
    if pool.design.treatment != "random":
        raise LoanlabError(
            f"treatment is {pool.design.treatment}, so there is no other arm to compare with: "
            "use a config such as study1, or --set treatment=random"
        )
    if all(cell.outcomes[outcome].sd < 1e-6 for cell in pool.cells):
        raise LoanlabError(f"under these rules {outcome} never varies: choose another outcome")
    fewest = FEWEST_PER_MODEL * len(pool.schemes)
    for n in sizes or [0]:
        if not fewest <= n <= MOST_PER_STUDY:
            raise LoanlabError(f"n cannot be {n}: it should be from {fewest} to {MOST_PER_STUDY:,}")
    if not 1 <= studies <= MOST_STUDIES:
        raise LoanlabError(f"studies cannot be {studies}: it should be from 1 to {MOST_STUDIES:,}")
    if not (isfinite(bound) and bound > 0):
        raise LoanlabError(f"the bound cannot be {bound:g}: it should be a number above 0")
    if not 0 <= excluded < 1:
        raise LoanlabError(
            f"the exclusion rate cannot be {excluded:g}: it should be 0 or more, and below 1"
        )


def _verdicts(with_effect: Floats, without: Floats, bound: float) -> pd.DataFrame:
    """What the analysis concludes from each study's bootstrap draws; shapes (studies, R)."""
    return pd.DataFrame(
        {
            "power": models.is_reliable(with_effect),
            "equivalence_power": models.is_equivalent(without, bound),
            "false_positive_rate": models.is_reliable(without),
        }
    )


def _unit_errors(sampler: Sampler, rng: np.random.Generator) -> tuple[float, float]:
    """Measured on large studies of their own, since a pilot's bootstrap overstates them."""
    n = 1000
    draws = np.concatenate(list(sampler.bootstraps(n, 100, rng)))
    with_effect, without = draws.std(axis=-1).mean(axis=0) * sqrt(n)
    return float(with_effect), float(without)


def _mean_bonus_cents(pool: Population, rng: np.random.Generator) -> int:
    return to_cents(float(pool.bonus_dollars(pool.play(pool.recruit(50_000, rng), rng)).mean()))
