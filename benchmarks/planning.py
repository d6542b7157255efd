"""CPU time of the planning tools, beside the loops that a researcher would write instead.

Run as `python -m benchmarks.planning`.
"""

import random
import time

import numpy as np
import statsmodels.api as sm

from loanlab.loan.outcomes import RETENTION
from loanlab.loan.rules import can_improve
from loanlab.planning.human import Human
from loanlab.planning.optimal import expectations, games
from loanlab.planning.pool import pool_of
from loanlab.planning.power import SIZES, power
from loanlab.planning.synthetic import simulate
from loanlab.project import session_config

CONFIG = session_config("study1")
RNG = np.random.default_rng(0)


def seconds(job, *arguments, **options):
    start = time.process_time()
    job(*arguments, **options)
    return time.process_time() - start


def play_together(n):
    pool = pool_of(CONFIG)
    return pool.recruit(n, RNG).play(RNG).measure(RETENTION).mean()


def play_one_by_one(n):
    """The same human-like player and the same rules object, a person at a time."""
    human, cells, applications = Human(), pool_of(CONFIG).cohorts, 0
    for _ in range(n):
        game = random.choice(cells).game
        level, balance = random.choice(game.start_levels), game.rules.start_coins
        stays, improves = random.random() < human.stayers, random.random() < human.improvers
        for number in range(1, game.rules.max_rounds + 1):
            keen = improves and random.random() < human.attempt_chance
            improving = keen and can_improve(number, level, game.scheme)
            level, approved, coins, *_ = game.transition.sample(level, improving, RNG)
            balance, applications = balance + coins, applications + 1
            if not (stays or approved) and random.random() < human.stop_after_denial:
                break
    return applications / n


def refit_with_statsmodels(n, resamples):
    predictors, outcome = RNG.normal(size=(n, 7)), RNG.normal(size=n)
    for rows in RNG.integers(n, size=(resamples, n)):
        sm.OLS(outcome[rows], predictors[rows]).fit()


def compare(name, ours, other, theirs):
    print(f"{name}: {ours:.3f} s, {theirs / ours:,.0f} times as fast as {other}")


if __name__ == "__main__":
    together, alone = play_together(20_000), play_one_by_one(2000)
    print(f"Mean retention: {together:.1f}, and {alone:.1f} in the loop")
    for n in (1000, 100_000):
        loop = seconds(play_one_by_one, 2000) * n / 2000
        compare(f"Play, {n:,} people", seconds(play_together, n), "a loop (timed on 2,000)", loop)
    for n in (400, 100_000):
        print(f"Export with charts and survey, {n:,} people: {seconds(simulate, CONFIG, n):.2f} s")
    print(f"Solving 36 games: {seconds(expectations, games(CONFIG)):.3f} s")
    refits = 1000 * sum(seconds(refit_with_statsmodels, n, 1000) for n in SIZES)
    for outcome in ("perceived_fairness", "retention"):
        ours = seconds(power, CONFIG, outcome=outcome, studies=1000)
        name = f"Power for {outcome}, 8 sizes by 1,000 studies"
        compare(name, ours, "statsmodels (timed on 8 studies)", refits)
