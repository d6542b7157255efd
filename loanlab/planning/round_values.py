"""What the pages would have stored in one round of a synthetic study."""

from collections import defaultdict
from typing import Any

import numpy as np

from loanlab.loan import crowd
from loanlab.loan.game import ACTIONS, APPLY, IMPROVE
from loanlab.loan.mechanics.base import Application
from loanlab.loan.transition import Step
from loanlab.planning.play import UNPLAYED, Rounds
from loanlab.planning.pool import People, Pool

Values = dict[str, Any]
"""By field name: one value for everyone, or an array that is masked where the cell is empty."""


def round_values(
    pool: Pool, people: People, rounds: Rounds, index: int, rng: np.random.Generator
) -> Values:
    if index >= len(rounds.action):
        return {}
    action, level = rounds.action[index], rounds.level[index].astype(np.int64)
    applied = action >= APPLY
    counts = np.zeros((len(crowd.COUNT_NAMES), len(action)), np.int32)
    # Both groups of a cell see the same crowd, so the first group's cohorts speak for the cells.
    for cell, cohort in enumerate(pool.cohorts[: len(pool.design.cells)]):
        viewers = np.flatnonzero(applied & (people.cell == cell))
        rules, treatment = cohort.game.rules, cohort.condition.procedure.treatment
        counts[:, viewers] = crowd.draw_counts(rules, treatment, level[viewers], rng).T
    charts = dict(zip(crowd.COUNT_NAMES, counts, strict=True))
    chosen = {
        "action": np.array(ACTIONS)[action],
        "level_before": rounds.level[index - 1] if index else people.start_level,
        "level": level,
        "balance": rounds.balance[index],
        "decision_seconds": rng.lognormal(2, 0.6, len(action)).round(1),
    }
    decided = {"approved": rounds.approved[index], "crowd_size": crowd.crowd_size(charts)}
    decided |= _recorded(pool, people, rounds, index, chosen["level_before"])
    return (
        {name: np.ma.masked_where(action == UNPLAYED, values) for name, values in chosen.items()}
        | {name: np.ma.masked_where(~applied, values) for name, values in decided.items()}
        | {
            name: np.ma.masked_where(~(applied & crowd.is_shown(name, level)), count)
            for name, count in charts.items()
        }
    )


def _recorded(pool: Pool, people: People, rounds: Rounds, index: int, level_before: Any) -> Values:
    """The columns of the mechanics that follow from the round's draw."""
    recorded: Values = defaultdict(lambda: np.full(len(people.cell), np.nan))
    for cohort, members in pool.members(people):
        transition, at = cohort.game.transition, (index, members)
        improving, approved = rounds.action[at] == IMPROVE, rounds.approved[at]
        coins = transition.coins[improving.astype(int), approved.astype(int)]
        step = Step(rounds.level[at], approved, coins, rounds.approval_luck[at])
        application = Application(transition, level_before[members], improving, step)
        for mechanic in cohort.condition.switches:
            for name, values in mechanic.record(application).items():
                recorded[name][members] = values
    return {name: np.ma.fix_invalid(values, fill_value=0) for name, values in recorded.items()}
