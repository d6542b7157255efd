"""What would waste a sample: a factor that changes nothing, or a hypothesis that none can test."""

import re
from collections.abc import Iterator
from pathlib import Path

from loanlab.core.catalogues import PROJECT_FOLDER
from loanlab.core.design import Design
from loanlab.core.hypotheses import read_hypotheses
from loanlab.loan.lenders import markets_of


def design_problems(design: Design, project: Path) -> Iterator[str]:
    experiment, cells = design.experiment, design.cell_configs
    idle = list(map(experiment.idle_keys, cells))
    constant = list(map(experiment.constant_outcomes, cells))
    for key in (factor.key for factor in design.factors):
        reasons = [in_cell.get(key) for in_cell in idle]
        if all(reasons):
            yield f"Remove the factor {key}, or let it matter: {reasons[0]}, so it changes nothing."
        elif design.is_own(key) and not _is_read(key, design, project):
            yield (
                f"Use the factor {key} in a template, or correct its name: it is no key of "
                "loanlab's, and nothing in this project reads it."
            )
    hypotheses = read_hypotheses(design)
    for claim in hypotheses:
        reasons = [in_cell.get(claim.outcome) for in_cell in constant]
        if all(reasons):
            yield (
                f"Change the hypothesis {claim.name}, or the rules: {reasons[0]}, "
                f"so the outcome {claim.outcome} never varies."
            )
    if hypotheses and any(len(markets) == 1 for markets in markets_of(design)):
        yield "Raise markets to 2 or more: no hypothesis can be tested with one market."


def _is_read(key: str, design: Design, project: Path) -> bool:
    """In a template's braces, in a catalogue's context, or anywhere in the apps' code."""
    word = rf"\b{key}\b"
    uses = {
        "*.html": rf"\{{[{{%][^}}]*{word}",
        "*.po": rf"msgctxt.*{word}",
        "*.py": rf"""["'.]{word}""",
    }
    folders = [
        project / at for at in (*design.config["app_sequence"], "_templates", PROJECT_FOLDER)
    ]
    shared_code = [path for path in project.glob("*.py") if path.name != "settings.py"]
    return any(
        re.search(use, path.read_text("utf-8", errors="replace"))
        for pattern, use in uses.items()
        for path in (*shared_code, *(path for at in folders for path in at.rglob(pattern)))
    )
