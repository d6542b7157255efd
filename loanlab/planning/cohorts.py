"""How each group behaves in each cell of a design, with any effects that were planted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from loanlab.core.design import Design
from loanlab.core.errors import LoanlabError
from loanlab.core.hypotheses import Hypothesis
from loanlab.loan.condition import Condition
from loanlab.loan.game import Game
from loanlab.loan.outcomes import PAPER_OUTCOMES
from loanlab.loan.procedure import standing_of
from loanlab.loan.rules import Scheme, Standing
from loanlab.planning.answers import middling
from loanlab.planning.effects import Effect, Layout
from loanlab.planning.human import HABITS, Human, Spread

FITTED = frozenset(outcome.name for outcome in PAPER_OUTCOMES)
"""The outcomes of which the human-like player knows the mean and SD."""
UNKNOWN_FIELD = Spread(0, 1)


@dataclass(frozen=True)
class Cohort:
    """One group in one cell."""

    columns: Mapping[str, Any]
    """What its members have in common in participants.csv."""
    condition: Condition
    game: Game
    human: Human
    outcomes: Mapping[str, Spread]
    """Those of the human-like player, whose survey answers the other players borrow."""


def cohorts_of(design: Design) -> list[Cohort]:
    """Group by group, in the order of the design's cells."""
    unknown = {
        name: middling(outcome.scale.possible_scores) if outcome.scale else UNKNOWN_FIELD
        for name, outcome in design.outcomes.items()
    }
    cohorts = []
    for group, config in product(design.groups, design.cell_configs):
        condition = Condition.from_config(config)
        rules, procedure = condition.rules, condition.procedure
        game = Game(rules, standing_of(procedure.treatment, group), Scheme(procedure.improvement))
        columns = {
            "applicant_group": group,
            "treatment": procedure.treatment,
            "improvement_scheme": procedure.improvement,
            "standing": str(game.standing),
            "fair_ai": int(game.standing == Standing.FAIR),
            "advantaged": int(game.standing == Standing.ADVANTAGED),
            "disadvantaged": int(game.standing == Standing.DISADVANTAGED),
            **{factor.column: config[factor.key] for factor in design.factors},
        }
        cohorts.append(Cohort(columns, condition, game, Human(), unknown | Human().outcomes(game)))
    return cohorts


def declared_sds(hypotheses: Sequence[Hypothesis]) -> dict[str, float]:
    """By outcome, the SD that the hypotheses give."""
    sds: dict[str, float] = {}
    for claim in hypotheses:
        if claim.sd and sds.setdefault(claim.outcome, claim.sd) != claim.sd:
            raise LoanlabError(
                f"the hypotheses give {claim.outcome} an sd of {sds[claim.outcome]:g} and of "
                f"{claim.sd:g}: an outcome has one"
            )
    return sds


def plant(design: Design, effects: Sequence[Effect]) -> list[Cohort]:
    """The design's cohorts, with these effects in place of the fitted ones."""
    cohorts = cohorts_of(design)
    layout = Layout(design, pd.DataFrame([cohort.columns for cohort in cohorts]))
    aims: list[dict[str, float]] = [{} for _ in cohorts]
    for outcome in dict.fromkeys(effect.outcome for effect in effects):
        own = [effect for effect in effects if effect.outcome == outcome]
        before = np.array([cohort.outcomes[outcome].mean for cohort in cohorts])
        means = layout.with_effects(before, own)
        if outcome not in FITTED:
            means += before.mean() - (means.min() + means.max()) / 2  # leaves most room each way
        compared = np.any([layout.weights(effect.term) for effect in own], axis=0)
        for place in np.flatnonzero(compared | ~np.isclose(means, before)):
            aims[place][outcome] = float(means[place])
    cohorts = [_aiming_at(*pair, design) for pair in zip(cohorts, aims, strict=True)]
    for effect in effects:
        reached = layout.weights(effect.term) @ [c.outcomes[effect.outcome].mean for c in cohorts]
        if abs(reached - effect.size) > 1e-3:
            raise LoanlabError(
                f"these rules cannot make {effect.name} {effect.size:+g}: "
                f"the nearest is {reached:+.2f}"
            )
    return cohorts


def _aiming_at(cohort: Cohort, means: Mapping[str, float], design: Design) -> Cohort:
    in_play = {habit.name: means[habit.name] for habit in HABITS if habit.name in means}
    human, outcomes = cohort.human, dict(cohort.outcomes)
    if in_play:
        human = human.aiming_at(cohort.game, in_play)
        outcomes |= human.outcomes(cohort.game)
    for name in means.keys() - in_play.keys():
        outcomes[name] = Spread(means[name], outcomes[name].sd)
        if name not in FITTED and (scale := design.outcomes[name].scale):
            outcomes[name] = middling(scale.possible_scores, means[name])
    return replace(cohort, human=human, outcomes=outcomes)
