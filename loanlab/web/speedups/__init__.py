"""Changes to oTree that only save time. None may change a response.

Name modules in LOANLAB_WITHOUT, or `all`, to run without them: tests/server/test_speedups.py
compares the responses, and `benchmarks.server.speedups` measures what each one saves.
"""

import os

from loanlab.web.speedups import forms, indexes, queries, rows, templates, writes

MODULES = (forms, indexes, queries, rows, templates, writes)


def install() -> None:
    without = os.environ.get("LOANLAB_WITHOUT", "").split(",")
    for module in MODULES:
        if module.__name__.rpartition(".")[2] not in without and "all" not in without:
            module.install()
