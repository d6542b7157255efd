"""Changes to oTree that only save time. None may change a response.

Name modules in LOANLAB_WITHOUT, or `all`, to run without them: tests/server/test_speedups.py
compares the responses, and `benchmarks.server.speedups` measures what each one saves.
"""

import os

from loanlab.web.speedups import forms, indexes, queries, rows

MODULES = {"forms": forms, "indexes": indexes, "queries": queries, "rows": rows}


def install() -> None:
    without = os.environ.get("LOANLAB_WITHOUT", "").split(",")
    for name, module in MODULES.items():
        if name not in without and "all" not in without:
            module.install()
