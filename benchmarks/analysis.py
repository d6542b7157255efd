"""Time the bootstrap against refitting, and the whole of `loanlab analyze`, on synthetic data.

Run as `python -m benchmarks.analysis`. Ratios are of CPU time in one run, on one thread.
"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import statsmodels.api as sm
from threadpoolctl import threadpool_limits

from loanlab.analysis import models
from loanlab.analysis.least_squares import RESAMPLES, bootstrap

LOANLAB = [sys.executable, "-m", "loanlab"]
# A child's peak memory starts from its parent's, so the command reports from a small parent.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
"""


def refitting(solve):
    def loop(predictors, outcomes, rng):
        n = len(predictors)
        rows = (rng.integers(n, size=n) for _ in range(RESAMPLES))
        return np.stack([solve(predictors[drawn], outcomes[drawn]) for drawn in rows], axis=-1)

    return loop


RIVALS = {
    "statsmodels": refitting(lambda x, y: sm.OLS(y, x).fit().params[:, None]),
    "lstsq": refitting(lambda x, y: np.linalg.lstsq(x, y)[0]),
}


@threadpool_limits.wrap(limits=1)
def best_of(repeats, resample, predictors, outcomes):
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        draws = resample(predictors, outcomes, np.random.default_rng(1))
        seconds.append(time.process_time() - start)
    return min(seconds), draws


def compare_bootstraps(n):
    """One model of one outcome, with the same resamples for each method."""
    rng = np.random.default_rng(n)
    cell = rng.integers(4, size=n)
    people = {name: rng.integers(5, 26, size=n) for name in models.COVARIATES}
    people |= {"advantaged": cell == 0, "disadvantaged": cell == 1}
    arrays = models.predictors(people, "own_group"), rng.normal(18, 5, size=(n, 1))
    ours, draws = best_of(5, bootstrap, *arrays)
    print(f"Bootstrap, {n:,} people: {ours * 1000:.1f} ms")
    for name, rival in RIVALS.items():
        theirs, expected = best_of(3, rival, *arrays)
        gap = np.abs(draws - expected).max()
        print(f"  {name}: {theirs / ours:.1f} times as long; largest difference {gap:.0e}")


def time_command(config, n):
    with TemporaryDirectory() as folder:
        export, out = Path(folder, "wide.csv"), Path(folder, "results")
        simulate = ["simulate", config, "-n", str(n), "--seed", "1", "--out", export]
        subprocess.run([*LOANLAB, *simulate], check=True, capture_output=True)
        analyze = [*LOANLAB, "analyze", export, "--out", out, "--include-test-data"]
        start = time.perf_counter()
        report = subprocess.check_output([sys.executable, "-c", MEASURE, *analyze], text=True)
        elapsed = time.perf_counter() - start
    cpu, megabytes = map(float, report.split())
    print(
        f"analyze, {config}, {n:,} people: {elapsed:.1f} s, {cpu:.1f} s of CPU, {megabytes:.0f} MB"
    )


if __name__ == "__main__":
    for size in (400, 4000):
        compare_bootstraps(size)
    for study in ("study1", "study2", "explanations", "learning_bank"):
        time_command(study, 400)
    time_command("learning_bank", 4000)
    time_command("study1", 15_000)
