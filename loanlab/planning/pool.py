"""A pool of synthetic participants: recruit some, let them play, and measure them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from loanlab.analysis.models import TREATMENT_TERMS
from loanlab.core.assignment import assign_all
from loanlab.core.config import Config
from loanlab.core.design import Design
from loanlab.core.draws import new_seed
from loanlab.core.errors import LoanlabError
from loanlab.core.study import Study
from loanlab.experiments import design_of
from loanlab.loan.game import APPLY, Floats, Game, Integers, Strategy, added_by_each_action
from loanlab.loan.solver import optimal_strategy
from loanlab.planning.answers import TRAITS, draw_scores
from loanlab.planning.cohorts import Cohort, plant
from loanlab.planning.effects import Effects, read_effects
from loanlab.planning.human import Spread
from loanlab.planning.optimal import require_loan_study
from loanlab.planning.play import Rounds, play

PLAYERS: dict[str, Callable[[Cohort], Strategy]] = {
    "human": lambda cohort: cohort.human.strategy(cohort.game),
    "optimal": lambda cohort: optimal_strategy(cohort.game),
    "random": lambda cohort: cohort.game.strategy(1),
}
PAPER_TERMS = tuple(term for terms in TREATMENT_TERMS.values() for term in terms)


class People(NamedTuple):
    """Each has shape (people,)."""

    cell: Integers
    """A place in the design's cells."""
    cohort: Integers
    """A place in the pool's cohorts."""
    position: Integers
    """The place in the permuted blocks."""
    start_level: Integers

    @classmethod
    def joined(cls, studies: Sequence["People"]) -> "People":
        return cls(*map(np.concatenate, zip(*studies, strict=True)))


@dataclass(frozen=True)
class Pool:
    design: Design
    cohorts: list[Cohort]
    strategies: list[Strategy]
    """One for each cohort."""

    def recruit(self, size: int, rng: np.random.Generator, part: Design | None = None) -> People:
        """Draw groups and start levels, and assign cells as the pages do.

        `part` is the design with a factor held at one level. Only its cells are then used.
        """
        group = rng.integers(len(self.design.groups), size=size)
        cell, position = assign_all(part or self.design, group, rng)
        if part and len(part.cells) < len(self.design.cells):
            cell = np.array([self.design.cell_configs.index(c) for c in part.cell_configs])[cell]
        cohort = group * len(self.design.cells) + cell
        rules = [each.game.rules for each in self.cohorts]
        low, high = np.array([(at.start_level_min, at.start_level_max) for at in rules])[cohort].T
        return People(cell, cohort, position, rng.integers(low, high + 1))

    def each(self, people: People, value_of: Callable[[Cohort], Any]) -> NDArray[Any]:
        """For each person, a value that depends on their cohort."""
        return np.array([value_of(cohort) for cohort in self.cohorts])[people.cohort]

    def column(self, people: People, name: str) -> NDArray[Any]:
        """A column of participants.csv that follows from the group and the cell."""
        return self.each(people, lambda cohort: cohort.columns[name])

    def members(self, people: People) -> Iterator[tuple[Cohort, Integers]]:
        for place, cohort in enumerate(self.cohorts):
            yield cohort, np.flatnonzero(people.cohort == place)

    def play(self, people: People, rng: np.random.Generator) -> Rounds:
        longest = max(cohort.game.rules.max_rounds for cohort in self.cohorts)
        rounds = Rounds.unplayed(longest, len(people.cell))
        for (cohort, members), strategy in zip(self.members(people), self.strategies, strict=True):
            played = play(cohort.game, strategy, people.start_level[members], rng)
            length = cohort.game.rules.max_rounds
            for name in Rounds._fields:
                getattr(rounds, name)[:length, members] = getattr(played, name)
            rounds.balance[length:, members] = played.balance[-1]
        return rounds

    def bonus_dollars(self, people: People, rounds: Rounds) -> Floats:
        cents = np.zeros(len(people.cell))
        for cohort, members in self.members(people):
            balances, which = np.unique(rounds.balance[-1, members], return_inverse=True)
            bonuses = [cohort.condition.bonus_cents(int(coins)) for coins in balances]
            cents[members] = np.array(bonuses)[which]
        return cents / 100

    def traits(self, people: People, rng: np.random.Generator) -> dict[str, Integers]:
        """Each person's score on the three scales that are covariates."""
        n = len(people.cell)
        return {
            scale.name: draw_scores(scale.name, scale.possible_scores, spread, n, rng)
            for scale, spread in TRAITS.items()
        }

    def scores(
        self, outcome: str, people: People, rng: np.random.Generator, sd: float | None = None
    ) -> NDArray[Any]:
        """An outcome drawn around each cohort's mean without playing, with another SD if given."""
        drawn: list[NDArray[Any]] = []
        for cohort, members in self.members(people):
            own = cohort.outcomes[outcome]
            spread = own if sd is None else Spread(own.mean, sd)
            if possible := self._possible_scores(outcome, cohort.game):
                drawn.append(draw_scores(outcome, possible, spread, len(members), rng))
            else:
                drawn.append(rng.normal(*spread, len(members)))
        by_cohort = np.concatenate(drawn)
        scores = np.empty_like(by_cohort)
        scores[np.argsort(people.cohort, kind="stable")] = by_cohort
        return scores

    def measures(
        self, sds: Mapping[str, float | None], people: People, rng: np.random.Generator
    ) -> dict[str, NDArray[Any]]:
        """These outcomes. Those of play come from one game, unless they are given an SD."""
        outcomes = self.design.outcomes
        played = [name for name, sd in sds.items() if outcomes[name].of_play and sd is None]
        rounds = self.play(people, rng) if played else None
        return {
            name: rounds.measure(outcomes[name])
            if rounds and name in played
            else self.scores(name, people, rng, sd)
            for name, sd in sds.items()
        }

    def require_variation(self, outcome: str) -> None:
        if all(cohort.outcomes[outcome].sd < 1e-6 for cohort in self.cohorts):
            raise LoanlabError(f"under these rules {outcome} never varies: choose another outcome")

    def _possible_scores(self, name: str, game: Game) -> range | None:
        """None for a researcher's field, which could hold any number."""
        outcome = self.design.outcomes[name]
        if outcome.of_play:
            added = added_by_each_action(outcome).astype(int)
            return range(added[APPLY], added[APPLY] + game.optional_rounds * added.max() + 1)
        return outcome.scale.possible_scores if outcome.scale else None


def pool_of(config: Config, player: str = "human", effects: Effects | None = None) -> Pool:
    """People who play as `player` does, with `effects` in place of the fitted ones."""
    require_loan_study(config)
    if player not in PLAYERS:
        raise LoanlabError(f"there is no player {player!r}; choose from {', '.join(PLAYERS)}")
    design = whole = design_of(config)
    pinned = all(factor.key != "treatment" for factor in design.factors)
    if pinned and any(name.partition(".")[2] in PAPER_TERMS for name in effects or {}):
        # A session with one AI can be pooled with a session with the other.
        whole = design_of({**config, "treatment": "random"})
    planted = read_effects(effects or {}, whole)
    if player != "human" and any(design.outcomes[effect.outcome].of_play for effect in planted):
        raise LoanlabError(
            f"the {player} player takes effects on the survey alone; "
            "use the human player for improvement and retention"
        )
    cohorts = plant(whole, planted)
    if pinned:
        cohorts = [each for each in cohorts if each.columns["treatment"] == config["treatment"]]
    return Pool(design, cohorts, [PLAYERS[player](cohort) for cohort in cohorts])


def choose_seed(config: Config, seed: int | None) -> int:
    """The seed given, or else the config's, or else a new one."""
    chosen = Study.from_config(config if seed is None else {**config, "seed": seed}).seed
    return int(chosen) if chosen else new_seed()
