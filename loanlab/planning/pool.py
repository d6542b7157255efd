"""A pool of synthetic participants, from which studies recruit."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, repeat
from math import ceil, isfinite

import numpy as np

from loanlab.core.arrays import Integers
from loanlab.core.assignment import assign_all
from loanlab.core.config import Config
from loanlab.core.design import Design
from loanlab.core.draws import new_seed
from loanlab.core.errors import LoanlabError
from loanlab.core.study import Study
from loanlab.experiments import design_of
from loanlab.planning.banks import join_markets
from loanlab.planning.cohorts import Cohort, cohorts_of
from loanlab.planning.effects import PAPER_TERMS, Effects, plant, read_effect
from loanlab.planning.optimal import require_loan_study
from loanlab.planning.people import People
from loanlab.planning.replies import PEOPLE_MEASURED

PLAYERS = ("human", "optimal", "random")
PEOPLE_AT_ONCE = 100_000


@dataclass(frozen=True)
class SubjectPool:
    design: Design
    cohorts: list[Cohort]
    effects: Effects

    @property
    def has_markets(self) -> bool:
        return any(cohort.condition.lender.learns for cohort in self.cohorts)

    def at_size(self, n: int) -> "SubjectPool":
        """The human-like players whose effects have their sizes in a study of `n` people."""
        return pool_of(self.design.config, "human", self.effects, n) if self.has_markets else self

    def studies_at_once(self, n: int) -> int:
        """Markets are played an arrival at a time, which only a larger batch makes fast."""
        return max(1, PEOPLE_AT_ONCE * (3 if self.has_markets else 1) // n)

    def recruit(
        self,
        size: int,
        rng: np.random.Generator,
        studies: int = 1,
        parts: Iterator[Design] | None = None,
    ) -> People:
        """Each study takes the next of any `parts`: the design with a factor held at one level."""
        designs = islice(parts or repeat(self.design), studies)
        each = [self._arrivals(size, design, rng) for design in designs]
        arrivals = {name: np.concatenate([study[name] for study in each]) for name in each[0]}
        return People(self.design, self.cohorts, np.arange(studies).repeat(size), **arrivals)

    def _arrivals(self, size: int, part: Design, rng: np.random.Generator) -> dict[str, Integers]:
        """Draw groups and start levels, and assign cells as the pages do."""
        group = rng.integers(len(part.groups), size=size)
        cell, position = assign_all(part, group, rng)
        if len(part.cells) < len(self.design.cells):
            cell = np.array([self.design.cell_configs.index(c) for c in part.cell_configs])[cell]
        cohort = group * len(self.design.cells) + cell
        rules = [each.game.rules for each in self.cohorts]
        low, high = np.array([(at.start_level_min, at.start_level_max) for at in rules])[cohort].T
        market, turn = join_markets(self.design, cell)
        return {
            "cohort": cohort,
            "position": position,
            "start_level": rng.integers(low, high + 1),
            "market": market,
            "turn": turn,
        }

    def usual_shifts(self, n: int) -> dict[int, float]:
        """By cohort, the mean shift that its learning banks give it in a study of `n` people."""
        rng = np.random.default_rng(0)
        people = self.recruit(n, rng, ceil(PEOPLE_MEASURED / n))
        shifts = people.play(rng, with_replies=False).shifts
        return {
            place: float(shifts[members, cohort.side].mean())
            for place, (cohort, members) in enumerate(people.members())
            if cohort.condition.lender.learns and len(members)
        }

    def require_testable(self, outcome: str) -> None:
        if any(cohort.condition.lender.banks == 1 for cohort in self.cohorts):
            raise LoanlabError("nothing can be tested with one market: markets should be 2 or more")
        if not any(cohort.outcomes[outcome].varies for cohort in self.cohorts):
            raise LoanlabError(f"under these rules {outcome} never varies: choose another outcome")

    def caveats(self, outcome: str) -> list[str]:
        spreads = [cohort.outcomes[outcome] for cohort in self.cohorts[: len(self.design.cells)]]
        fixed = sum(isfinite(spread.mean) and not spread.varies for spread in spreads)
        caveat = (
            f"In {fixed} of the {len(spreads)} cells, {outcome} cannot vary. The SD is that of the "
            "others. The effect is the average over all cells, so the others carry all of it."
        )
        return [caveat] if fixed else []

    def sd_of(self, outcome: str) -> float:
        """Within a cohort, averaged over those in which it varies."""
        self.require_testable(outcome)
        spreads = [cohort.outcomes[outcome] for cohort in self.cohorts]
        return float(np.mean([spread.sd for spread in spreads if spread.varies]))


def pool_of(
    config: Config, player: str = "human", effects: Effects | None = None, n: int | None = None
) -> SubjectPool:
    """People who play as `player` does, with `effects` in place of the fitted ones.

    A learning bank changes effects on play as it learns. Given `n`, they have their sizes in a
    study of that many people; without, at the bank's start.
    """
    require_loan_study(config)
    if player not in PLAYERS:
        raise LoanlabError(f"there is no player {player!r}; choose from {', '.join(PLAYERS)}")
    design, effects = design_of(config), effects or {}
    has_one_ai = all(factor.key != "treatment" for factor in design.factors)
    if has_one_ai and any(name.partition(".")[2] in PAPER_TERMS for name in effects):
        # A session with one AI can be pooled with a session with the other.
        both = pool_of({**config, "treatment": "random"}, player, effects, n and 2 * n)
        own = [each for each in both.cohorts if each.columns["treatment"] == config["treatment"]]
        return SubjectPool(design, own, effects)
    planted = [read_effect(name, size, design) for name, size in effects.items()]
    is_on_play = any(design.outcomes[effect.outcome].of_play for effect in planted)
    if player != "human" and is_on_play:
        raise LoanlabError(
            f"the {player} player takes effects on the survey alone; "
            "use the human player for improvement, retention, appeals and beliefs"
        )
    pool = SubjectPool(design, plant(design, cohorts_of(design, player, {}), planted), effects)
    if n and is_on_play and pool.has_markets:
        cohorts = cohorts_of(design, player, pool.usual_shifts(n))
        return SubjectPool(design, plant(design, cohorts, planted), effects)
    return pool


def choose_seed(config: Config, seed: int | None) -> int:
    """The seed given, or else the config's, or else a new one."""
    chosen = Study.from_config(config if seed is None else {**config, "seed": seed}).seed
    return int(chosen) if chosen else new_seed()
