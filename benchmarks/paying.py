"""Every fault, before and after every call of paying, at every size.

python -m benchmarks.paying [SIZE ...]
"""

import sys
from collections import Counter
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support import prolific
from tests.support.settling import CALLS, FAULTS, pay_with_fault


def main(sizes):
    prolific.SPECIFICATION = None  # the tests validate the same calls
    is_right = True
    for size in sizes:
        runs, ends = list(product(CALLS, FAULTS, (False, True))), Counter()
        for run in runs:
            with TemporaryDirectory() as folder:
                ends += pay_with_fault(Path(folder), size, *run)
        print(f"{size:,} submissions, {len(runs)} runs: {dict(ends)}", flush=True)
        is_right &= ends.keys() <= {"paid once", "in doubt"}
    sys.exit(not is_right)


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])) or [0, 1, 20, 200, 201, 1000])
