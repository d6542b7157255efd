"""Run one of oTree's commands in the working folder, which holds a copy of the project."""

import gc
import pkgutil
import sys
import traceback
from pathlib import Path

from loanlab.core import mistakes


def run(*arguments: str) -> None:
    sys.argv[1:] = arguments
    traceback.print_exc = _print_cause  # oTree calls it, and exits, when an app will not import
    try:
        pkgutil.resolve_name("otree.main:execute_from_command_line")()
    except Exception:
        _print_cause()
        sys.exit(1)


def _print_cause(*_: object, **__: object) -> None:
    if error := sys.exception():
        print(f"Error: {mistakes.describe(error, Path.cwd())}", file=sys.stderr)


if __name__ == "__main__":
    gc.set_threshold(20_000)  # bots live long, and the collector would go through them too often
    run(*sys.argv[1:])
