"""What the report says of people who showed a sign of being a program, in any experiment."""

import pandas as pd

from loanlab.core.signs import SIGNS
from loanlab.reporting.numbers import counted
from loanlab.reporting.report import Block, Table


def signs_warning(people: pd.DataFrame) -> list[str]:
    if not (flagged := int(people["flagged"].sum())):
        return []
    return [
        f"{flagged:,} of {counted(len(people))} analyzed showed a sign of being a program. "
        "They are kept in the main results."
    ]


def signs_blocks(people: pd.DataFrame, study: str) -> list[Block]:
    """`people` are those analyzed."""
    caveat = "No sign is proof, and a careful program shows none."
    if not (flagged := int(people["flagged"].sum())):
        return [f"Nobody who is analyzed was flagged, so there is nothing to compare. {caveat}"]
    counts = [(label, int(people[f"flag_{name}"].sum())) for name, label in SIGNS.items()]
    note = f"One or more signs: {counted(flagged)}. {caveat}"
    frame = pd.DataFrame(counts, columns=["Sign", "People"])
    return [Table(frame, f"Signs of a program: {study}", note=note)]
