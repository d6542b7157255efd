"""`loanlab rehearse` from start to exit. The versions take turns.

Run as `python -m benchmarks.server.rehearsal [--release CHECKOUT] [--bots 200]`.
"""

import os
import subprocess
import time
from statistics import median
from tempfile import TemporaryDirectory

import typer

from benchmarks.server.servers import Release, python_of


def rehearse(checkout, config, bots, seed):
    """Elapsed seconds and CPU seconds."""
    command = ["-m", "loanlab", "rehearse", config, "-n", str(bots), "--set", f"seed={seed}"]
    with TemporaryDirectory() as folder:
        start, before = time.perf_counter(), sum(os.times()[2:4])
        subprocess.run([python_of(checkout), *command], cwd=folder, check=True, capture_output=True)
        return time.perf_counter() - start, sum(os.times()[2:4]) - before


def main(release: Release = None, config: str = "study1", bots: int = 200, turns: int = 2):
    checkouts = {"now": None} | ({"release": release} if release else {})
    with TemporaryDirectory() as bytecode:  # which an installed loanlab has
        os.environ.update(PYTHONPYCACHEPREFIX=bytecode, PYTHONDONTWRITEBYTECODE="")
        _warm_up, *runs = (
            [rehearse(checkout, config, count, seed) for checkout in checkouts.values()]
            for seed, count in enumerate([12] + [bots] * turns)
        )
    for name, own in zip(checkouts, zip(*runs, strict=True), strict=True):
        elapsed, cpu = map(median, zip(*own, strict=True))
        print(f"{name}: {elapsed:.1f} s for {bots} bots in {config}, with {cpu:.1f} s of CPU")


if __name__ == "__main__":
    typer.run(main)
