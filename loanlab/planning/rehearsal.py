"""Send bots through the real pages, in a copy of the project that never sees real data."""

import os
import shutil
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from loanlab.core.config import Config
from loanlab.core.errors import LoanlabError
from loanlab.core.hypotheses import read_hypotheses
from loanlab.experiments import check_config, design_of, experiments_in
from loanlab.files.outputs import output_folder
from loanlab.project import copy_project, session_configs

EXPORT = "all_apps_wide.csv"
MOST_BOTS = 5_000
_FOR_THE_ANALYSIS = [
    "loanlab.analysis.pipeline",
    "matplotlib.backends.backend_pdf",
    "fontTools.subset",
]


def rehearse(
    config: Config,
    participants: int,
    out: Path,
    case: str = "attentive",
    on_page: Callable[[], None] = lambda: None,
) -> Path:
    """Run one session of bots and return the path of its wide export in `out`."""
    check_config(config)
    if not 1 <= participants <= MOST_BOTS:
        raise LoanlabError(f"a rehearsal takes 1 to {MOST_BOTS:,} bots, not {participants:,}")
    arguments = [str(participants), "--export", "export"]
    with (
        output_folder(out, "rehearse") as draft,
        after_bots(config, arguments, on_page, BOT_CASES=[case]) as project,
    ):
        shutil.move(project / "export" / EXPORT, draft)
    return out / EXPORT


@contextmanager
def after_bots(
    config: Config,
    arguments: Sequence[str] = (),
    on_page: Callable[[], None] = lambda: None,
    **settings: Any,
) -> Iterator[Path]:
    """A copy of the project, with further `settings`, in which `otree test` has run."""
    with TemporaryDirectory() as folder:
        project = Path(folder)
        copy_project(project)
        added = settings | {"SESSION_CONFIGS": _with_its_kin(config)}
        with (project / "settings.py").open("a", encoding="utf-8") as file:
            file.writelines(f"\n{name} = {value!r}\n" for name, value in added.items())
        _run_bots(project, [config["name"], *arguments], on_page)
        yield project


def analyze_rehearsal(config: Config, export: Path, out: Path) -> list[str] | None:
    """Analyze the bots' export into `out`, and return what `analyze` says of it.

    A config that ends before the debrief, or has only a researcher's apps, has no analysis.
    """
    import pandas as pd

    from loanlab.analysis.pipeline import analyze
    from loanlab.analysis.results import Options
    from loanlab.planning.pool import pool_of

    if not experiments_in(config) or "debrief" not in config["app_sequence"]:
        return None
    design = design_of(config)
    # A few bots leave every hypothesis untested, which would hide one that no sample can test.
    if claims := read_hypotheses(design):
        pool = pool_of(config)
        for claim in claims:
            pool.require_testable(claim.outcome)
    try:
        messages = analyze([export], out, Options(include_test_data=True))
    except LoanlabError as problem:
        raise LoanlabError(f"the bots finished, but analyze refuses {export}: {problem}") from None
    # Too few bots for a model is no fault. An outcome that nobody has is one, at any size.
    people = pd.read_csv(out / "participants.csv")
    covariates = {name: "covariate" for claim in claims for name in claim.covariates}
    for name, role in (covariates | dict.fromkeys(design.outcomes, "outcome")).items():
        if name not in people or pd.to_numeric(people[name], errors="coerce").isna().all():
            raise LoanlabError(
                f"the bots finished, but none has a value of the {role} {name}: "
                "check that an app has that field, and that its bot fills in a number"
            )
    return messages


def _with_its_kin(config: Config) -> list[dict[str, Any]]:
    """Configs with the same apps share templates, which may read any of their factors."""
    configs = session_configs() | {config["name"]: dict(config)}
    return [each for each in configs.values() if each["app_sequence"] == config["app_sequence"]]


def _run_bots(project: Path, arguments: list[str], on_page: Callable[[], None]) -> None:
    environment = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
    last_lines: deque[str] = deque(maxlen=30)
    with subprocess.Popen(
        [sys.executable, "-m", "loanlab.server.otree_command", "test", *arguments],
        cwd=project,
        env=environment | {"OTREE_PRODUCTION": "1", "PYTHONUTF8": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    ) as otree:
        for module in _FOR_THE_ANALYSIS:  # on the other core, while the bots play
            import_module(module)
        for line in otree.stdout or ():
            if line.startswith("Submit /p/"):  # how oTree logs a bot's form
                on_page()
            else:
                last_lines.append(line)
    if otree.returncode:
        cause = "".join(last_lines).rpartition("\nError: ")[2].removeprefix("Error: ")
        raise LoanlabError(f"the bots could not finish: {cause.strip()}")
