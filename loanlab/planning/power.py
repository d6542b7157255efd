"""Power, by simulating whole studies and putting each through the real analysis."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import product
from math import ceil
from typing import Any, Protocol

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from loanlab.core.config import Config
from loanlab.core.design import Design
from loanlab.core.errors import LoanlabError
from loanlab.core.hypotheses import read_hypotheses, require_known
from loanlab.core.terms import read_term
from loanlab.experiments import design_of
from loanlab.planning.budget import EXCLUSION_RATE, Budget
from loanlab.planning.cohorts import FITTED
from loanlab.planning.effects import PAPER_TERMS
from loanlab.planning.hypothesis_trials import LARGEST_SAMPLE, HypothesisTrials
from loanlab.planning.optimal import require_loan_study
from loanlab.planning.paper_trials import PaperTrials
from loanlab.planning.pool import SubjectPool, choose_seed

SIZES = (100, 200, 300, 400, 500, 600, 800, 1000)
MOST_PER_STUDY, MOST_STUDIES = 20_000, 100_000
STUDIES_TO_CONFIRM = 1500


class Trials(Protocol):
    """A way to simulate studies, and to judge each as `analyze` would."""

    pool: SubjectPool
    aims: dict[str, str]
    """What a study may achieve: a name and a label for each."""
    goals: dict[str, str]
    """Each of them as it follows "80% power"."""
    main_aims: list[str]
    """Those that the advised sample must reach."""
    is_null: bool
    """Whether the studies look for effects, and have none."""
    fewest: int
    """The smallest sample that `analyze` accepts."""
    large: int
    """The sample from which the normal approximation can be trusted."""

    @property
    def assumptions(self) -> list[str]: ...

    def verdicts(self, n: int, studies: int, rng: np.random.Generator) -> Iterator[pd.DataFrame]:
        """In batches, a row for each study, with a column for each aim: whether it was achieved."""

    def approximate(self, aim: str, n: float) -> float:
        """The power at any size, by the normal approximation."""

    def rows(self, shares: Mapping[str, float]) -> list[dict[str, Any]]:
        """One size's rows of power.csv, from the means of its verdicts."""


@dataclass(frozen=True)
class Power:
    """A power curve, and the samples that follow from it."""

    shares: pd.DataFrame
    """By n, the share of the studies that achieved each aim."""
    trials: Trials
    studies: int
    seed: int
    budget: Budget

    @property
    def curve(self) -> pd.DataFrame:
        """As in power.csv: a row for each size, or for each size and hypothesis."""
        curve = pd.DataFrame(
            {"n": n} | row
            for n, shares in self.shares.iterrows()
            for row in self.trials.rows(dict(shares))
        )
        for name in curve.filter(like="power"):
            curve[f"{name}_mc_error"] = mc_error(curve[name], self.studies)
        return self.budget.added_to(curve)

    def needed(self, targets: Iterable[float] = (0.8, 0.9)) -> pd.DataFrame:
        """For each `aim` and `power`: `n` after exclusions, how many to `recruit`, and the `cost`.

        An aim that a million people would not reach is left out.
        """
        rows = [(aim, at, self._least(aim, at)) for aim, at in product(self.trials.aims, targets)]
        needed = pd.DataFrame(rows, columns=["aim", "power", "n"])
        return self.budget.added_to(needed[needed["n"] <= LARGEST_SAMPLE].reset_index(drop=True))

    def _least(self, aim: str, target: float) -> int:
        """The normal approximation flatters a small sample, so one grows until it has the power."""
        trials = self.trials
        n = roughly_enough(trials, aim, target)
        if trials.fewest < n < trials.large:
            n += trials.fewest // 4  # about what the covariates use up
        while n < trials.large:
            shares = simulate_studies(trials, [n], STUDIES_TO_CONFIRM, self.seed)
            if (larger := grown(n, shares[aim].item(), target, STUDIES_TO_CONFIRM)) is None:
                break
            n = larger
        return n


def grown(n: int, found: float, target: float, studies: int) -> int | None:
    """The next sample to try, unless the power `found` with `n` is clearly that of `target`."""
    shortfall = min(target + mc_error(target, studies), 1) - found
    # Near 80%, a point of power takes about 2.5% more people.
    return ceil(n * (1 + max(0.03, 2 * shortfall))) if shortfall > 0 else None


def roughly_enough(trials: Trials, aim: str, target: float) -> int:
    """The smallest sample with this power by the normal approximation."""
    sizes = range(trials.fewest, LARGEST_SAMPLE + 1)
    return sizes.start + bisect_left(sizes, target, key=lambda n: trials.approximate(aim, n))


def power(
    config: Config,
    sizes: Iterable[int] = SIZES,
    *,
    outcome: str | None = None,
    term: str | None = None,
    effect: float | None = None,
    sd: float | None = None,
    bound: float | None = None,
    studies: int | None = None,
    exclusion_rate: float = EXCLUSION_RATE,
    seed: int | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> Power:
    """Simulate `studies` studies of each size, and test the config's hypotheses in each.

    Without hypotheses, it tests `term` on `outcome`: by default the paper's `disadvantaged` on
    `perceived_fairness`, with the effect of its study 1 and the human-like player's SD.
    `sizes` count people after exclusions. Each gets 1,000 studies, or 3,000 for up to three sizes.
    """
    require_loan_study(config)
    seed = choose_seed(config, seed)
    rng = np.random.default_rng(seed)
    trials = trials_for(design_of(config), rng, outcome, term, effect=effect, sd=sd, bound=bound)
    if sizes is SIZES:  # a design with many cells needs more than the smallest of these
        sizes = [n * ceil(trials.fewest / SIZES[0]) for n in SIZES]
    sizes = sorted(set(sizes))
    studies = (3000 if len(sizes) <= 3 else 1000) if studies is None else studies
    budget = Budget(trials.pool, exclusion_rate, rng)
    shares = simulate_studies(trials, sizes, studies, seed, progress)
    return Power(shares, trials, studies, seed, budget)


def mc_error(share: Any, studies: int) -> Any:
    """The Monte Carlo standard error of a share of the simulated studies."""
    return np.sqrt(share * (1 - share) / studies)


def trials_for(
    design: Design,
    rng: np.random.Generator,
    outcome: str | None = None,
    term: str | None = None,
    **given: float | None,
) -> Trials:
    """The design's hypotheses, unless `outcome` and `term` ask about something else.

    An `effect`, `sd` or `bound` that is `given` takes the place of the declared one.
    """
    if outcome:
        require_known("outcome", outcome, design.outcomes)
    term = term and (term if term in PAPER_TERMS else read_term(term, design, outcome or "").name)
    hypotheses = read_hypotheses(design)
    chosen = [h for h in hypotheses if outcome in (None, h.outcome) and term in (None, h.term.name)]
    changes = {key: value for key, value in given.items() if value is not None}
    if len(chosen) > 1 and changes:
        raise LoanlabError(
            f"--{min(changes)} could be meant for {' or '.join(h.name for h in chosen)}: "
            "choose one with --outcome and --term, or change the config's hypotheses"
        )
    if not chosen:
        outcome, term = outcome or "perceived_fairness", term or "disadvantaged"
        if outcome in FITTED and term in PAPER_TERMS:
            return PaperTrials(design, outcome, term, rng, changes)
    written = {h.name: dict(design.hypotheses[h.name]) for h in hypotheses} if chosen else {}
    name = chosen[0].name if chosen else f"{outcome}.{term}"
    entry = written.setdefault(name, {"outcome": outcome, "term": term})
    entry |= {"equivalence" if key == "bound" else key: value for key, value in changes.items()}
    for other in written.values():
        if "sd" in changes and other["outcome"] == entry["outcome"]:
            other["sd"] = changes["sd"]
    # No config may predict an effect of 0, but its power is the rate of false positives.
    if is_null := changes.get("effect") == 0:
        del entry["effect"]
    design = design_of({**design.config, "hypotheses": written})
    claims = read_hypotheses(design)
    claims = [replace(h, effect=0.0) if is_null and h.name == name else h for h in claims]
    return HypothesisTrials(design, claims, rng)


def simulate_studies(
    trials: Trials,
    sizes: list[int],
    studies: int,
    seed: int,
    progress: Callable[[float], None] = lambda share: None,
) -> pd.DataFrame:
    """By n, the share of `studies` studies that achieved each aim."""
    for n in sizes or [0]:
        if not trials.fewest <= n <= MOST_PER_STUDY:
            raise LoanlabError(
                f"n cannot be {n}: it should be from {trials.fewest} to {MOST_PER_STUDY:,}"
            )
    if not 1 <= studies <= MOST_STUDIES:
        raise LoanlabError(f"studies cannot be {studies}: it should be from 1 to {MOST_STUDIES:,}")
    # Each size has its own generator, so that its row does not depend on the other sizes.
    running = {n: trials.verdicts(n, studies, np.random.default_rng([seed, n])) for n in sizes}
    batches: dict[int, list[pd.DataFrame]] = {n: [] for n in sizes}
    people = 0
    # Two threads take a batch at a time, so Ctrl-C waits for no more than that. BLAS's own threads
    # gain little on products this small, and triple the time on a busy computer.
    with threadpool_limits(1), ThreadPoolExecutor(2) as threads:
        while turn := [n for n in reversed(sizes) if sum(map(len, batches[n])) < studies]:
            for n, batch in zip(turn, threads.map(lambda n: next(running[n]), turn), strict=True):
                batches[n].append(batch)
                people += n * len(batch)
                progress(people / (sum(sizes) * studies))
    return pd.DataFrame([pd.concat(batches[n]).mean() for n in sizes], sizes)
