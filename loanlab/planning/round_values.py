"""What the pages would have stored in one round of a synthetic study."""

from typing import Any

import numpy as np

from loanlab.loan import crowd
from loanlab.loan.game import ACTIONS, APPLY
from loanlab.planning.people import People
from loanlab.planning.play import UNPLAYED, Rounds
from loanlab.planning.pool import SubjectPool

Values = dict[str, Any]
"""By field name: one value for everyone, or an array that is masked where the cell is empty."""


def round_values(
    pool: SubjectPool, people: People, rounds: Rounds, index: int, rng: np.random.Generator
) -> Values:
    if index >= len(rounds.action):
        return {}
    action, level = rounds.action[index], rounds.level[index].astype(np.int64)
    applied = action >= APPLY
    counts = np.zeros((len(crowd.COUNT_NAMES), len(action)), np.int32)
    # Both groups of a cell see the same crowd, so the first group's cohorts speak for the cells.
    for cell, cohort in enumerate(pool.cohorts[: len(pool.design.cells)]):
        viewers, condition = np.flatnonzero(applied & (people.cell == cell)), cohort.condition
        bank: crowd.Bank = condition.procedure.treatment
        if condition.lender.learns:
            bank = rounds.shifts[viewers]
        counts[:, viewers] = crowd.draw_counts(condition.rules, bank, level[viewers], rng).T
    charts = dict(zip(crowd.COUNT_NAMES, counts, strict=True))
    chosen = {
        "action": np.array(ACTIONS)[action],
        "level_before": rounds.level_before[index],
        "level": level,
        "balance": rounds.balance[index],
        "decision_seconds": rng.lognormal(2, 0.6, len(action)).round(1),
    }
    decided = {"approved": rounds.approved[index], "crowd_size": crowd.crowd_size(charts)}
    return (
        {name: np.ma.masked_where(action == UNPLAYED, values) for name, values in chosen.items()}
        | {name: np.ma.masked_where(~applied, values) for name, values in decided.items()}
        | {name: empty_if_nan(values[index]) for name, values in rounds.added.items()}
        | {
            name: np.ma.masked_where(~(applied & crowd.is_shown(name, level)), count)
            for name, count in charts.items()
        }
    )


def empty_if_nan(values: Any) -> Any:
    return np.ma.fix_invalid(values, fill_value=0)
