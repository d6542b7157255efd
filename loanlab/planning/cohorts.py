"""How each group behaves in each cell of a design."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from loanlab.core.design import Design
from loanlab.core.errors import LoanlabError
from loanlab.core.hypotheses import Hypothesis
from loanlab.core.outcomes import Outcome
from loanlab.loan.condition import Condition
from loanlab.loan.game import APPLY, Game, Strategy, added_by_each_action
from loanlab.loan.outcomes import PAPER_OUTCOMES
from loanlab.loan.procedure import standing_of
from loanlab.loan.rules import Standing
from loanlab.loan.solver import optimal_strategy
from loanlab.planning.answers import draw_scores, middling
from loanlab.planning.human import HABITS, Human, Spread
from loanlab.planning.replies import MOVED_BY, Replies

FITTED = frozenset(outcome.name for outcome in PAPER_OUTCOMES)
"""The outcomes of which the human-like player knows the mean and SD."""
UNKNOWN_FIELD = Spread(0, 1)
NOT_MEASURED = Spread(np.nan, np.nan)
"""The outcome of a switch, in a cell where that is off."""


@dataclass(frozen=True)
class Cohort:
    """One group in one cell."""

    columns: Mapping[str, Any]
    """What its members have in common in participants.csv."""
    side: int
    """The group's place in the design's groups."""
    condition: Condition
    game: Game
    player: str
    human: Human
    replies: Replies
    outcomes: Mapping[str, Spread]
    """Those of the human-like player, whose survey answers the other players borrow."""

    @cached_property
    def strategy(self) -> Strategy:
        if self.player == "human":
            return self.human.strategy(self.game)
        return optimal_strategy(self.game) if self.player == "optimal" else self.game.strategy(1)

    def draw(
        self, outcome: Outcome, sd: float | None, people: int, rng: np.random.Generator
    ) -> NDArray[Any]:
        """Scores around its mean, with another SD if given, unless the rules leave no room."""
        own = self.outcomes[outcome.name]
        spread = own if sd is None else Spread(own.mean, sd)
        if np.isfinite(own.mean) and not own.varies:
            return np.full(people, own.mean)
        if outcome in HABITS:
            added = added_by_each_action(outcome).astype(int)
            counts = range(added[APPLY], added[APPLY] + self.game.optional_rounds * added.max() + 1)
            return draw_scores(outcome.name, counts, spread, people, rng)
        if outcome.scale:
            return draw_scores(outcome.name, outcome.scale.possible_scores, spread, people, rng)
        return rng.normal(*spread, people)  # a switch's outcome or a field could be any number

    def as_played(self) -> "Cohort":
        """With the outcomes that follow from its habits and its replies."""
        replied = self.replies.outcomes(self.human, self.game, self.condition.switches)
        return replace(
            self, outcomes={**self.outcomes, **self.human.outcomes(self.game), **replied}
        )

    def aiming_at(self, means: Mapping[str, float], design: Design) -> "Cohort":
        """The habits come first, since how often people appeal depends on how long they play."""
        human, replies, game = self.human, self.replies, self.game
        if of_habits := {habit.name: means[habit.name] for habit in HABITS if habit.name in means}:
            human = human.aiming_at(game, of_habits)
        if of_replies := {name: means[name] for name in MOVED_BY if name in means}:
            replies = replies.aiming_at(human, game, self.condition.switches, of_replies)
        tuned = replace(self, human=human, replies=replies)
        outcomes = dict((tuned.as_played() if of_habits or of_replies else self).outcomes)
        for name, mean in means.items():
            if name not in FITTED and (scale := design.outcomes[name].scale):
                outcomes[name] = middling(scale.possible_scores, mean)
            elif not design.outcomes[name].of_play:
                outcomes[name] = Spread(mean, outcomes[name].sd)
        return replace(tuned, outcomes=outcomes)


def cohorts_of(design: Design, player: str, shifts: Mapping[int, float]) -> list[Cohort]:
    """Group by group, in the order of the design's cells.

    `shifts` gives, by a cohort's place, what its learning banks add to a chance on average.
    """
    unknown = {name: _unknown(outcome) for name, outcome in design.outcomes.items()}
    cohorts: list[Cohort] = []
    for (side, group), config in product(enumerate(design.groups), design.cell_configs):
        condition = Condition.from_config(config)
        rules, procedure = condition.rules, condition.procedure
        standing, scheme = standing_of(procedure.treatment, group), condition.scheme
        game = Game(rules, standing, scheme, condition.switches.appeals, shifts.get(len(cohorts)))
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
        cohort = Cohort(columns, side, condition, game, player, Human(), Replies(), unknown)
        cohorts.append(cohort.as_played())
    return cohorts


def _unknown(outcome: Outcome) -> Spread:
    if outcome.of_play:
        return NOT_MEASURED
    return middling(outcome.scale.possible_scores) if outcome.scale else UNKNOWN_FIELD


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
