"""Each command from start to exit, on a usual input and on one ten times its size.

Run as `python -m benchmarks.commands`. Given `--against DIR`, a checkout of another release, it
runs the four slowest commands of both in turn instead, and compares their median times.
"""

import argparse
import csv
import os
import secrets
import subprocess
import sys
import time
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

# A command, and its usual size. Later ones read what earlier ones wrote.
COMMANDS = [
    ("--help", None),
    ("check study1", None),
    ("solve --out solve", None),
    ("simulate study1 -n {n} --seed 3 --out bots{n}.csv", 400),
    ("analyze bots{n}.csv --include-test-data --out results{n}", 400),
    ("pay people{n}.csv --ledger pay{n}/ledger.csv --out pay{n}/bonuses.csv", 400),
    ("power study1 -n {n} --studies 1000 --seed 3 --out power{n}", 400),
    ("rehearse study1 -n {n} --out rehearsal{n}", 20),
    ("rehearse shortlisting -n {n} --out shortlists{n}", 20),
    ("analyze shortlists{n}/all_apps_wide.csv --include-test-data --out trust{n}", 20),
    ("dynamics impact --periods {n} --out impact{n}", 20),
    ("dynamics retention --periods {n} --out retention{n}", 1000),
    ("dynamics combined --periods {n} --out combined{n}", 20),
]


COMPARED = [
    "rehearse study1 -n 200 --out rehearsal",
    "power study1 --seed {seed} --out power",
    "solve --out solve",
    "analyze bots.csv --include-test-data --out results",
]
HERE = Path(__file__).resolve().parent.parent


def measure(command, folder, checkout=HERE):
    """Elapsed seconds, CPU seconds of all its processes, and the peak MB of the largest."""
    own_python = checkout / ".venv/bin/python"
    start = time.perf_counter()
    process = subprocess.Popen(
        [own_python if own_python.exists() else sys.executable, "-m", "loanlab", *command.split()],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(checkout)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, f"{command}, in {checkout}"
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def pass_off_as_people(size):
    """`pay` leaves out bots, so it is timed on a copy without their mark."""
    with Path(f"bots{size}.csv").open(encoding="utf-8-sig", newline="") as bots:
        rows = [row | {"participant._is_bot": 0} for row in csv.DictReader(bots)]
    with Path(f"people{size}.csv").open("w", encoding="utf-8", newline="") as people:
        writer = csv.DictWriter(people, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    Path(f"pay{size}").mkdir()


def at_two_sizes():
    with TemporaryDirectory() as folder, chdir(folder):
        for command, usual in COMMANDS:
            for size in (usual, 10 * usual) if usual else (None,):
                if command.startswith("pay"):
                    pass_off_as_people(size)
                line = command.format(n=size)
                seconds, _, megabytes = measure(line, folder)
                print(f"{seconds:6.2f} s, {megabytes:4.0f} MB  {line}", flush=True)


def side_by_side(other, repeats, only):
    """The two take turns, so that a change in the machine's load falls on both."""
    seed = secrets.randbelow(10**6)  # an input that nothing was tuned to
    print(f"Medians of {repeats}, in seconds elapsed (and of CPU), with seed {seed}")
    print(f"{'':10}{'this':>16}{other.name:>16}{'ratio':>16}")
    with TemporaryDirectory() as ours, TemporaryDirectory() as theirs:
        sides = [(ours, HERE), (theirs, other)]
        for side in sides:
            measure(f"simulate study1 -n 400 --seed {seed} --out bots.csv", *side)
        for command in COMPARED:
            if (name := command.split()[0]) in (only or [name]):
                line = command.format(seed=seed)
                runs = [[measure(line, *side)[:2] for side in sides] for _ in range(repeats)]
                now, before = np.median(runs, axis=0)
                cells = (f"{wall:.2f} ({cpu:.2f})" for wall, cpu in (now, before, now / before))
                print(f"{name:10}{''.join(f'{cell:>16}' for cell in cells)}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, metavar="DIR")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=[line.split()[0] for line in COMPARED])
    options = parser.parse_args()
    if options.against:
        side_by_side(options.against.resolve(), options.repeats, options.only)
    else:
        at_two_sizes()
