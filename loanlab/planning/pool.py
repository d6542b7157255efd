"""A pool of synthetic participants: recruit some, let them play, and measure them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray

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
from loanlab.planning.banks import Banks
from loanlab.planning.cohorts import FITTED, Cohort, cohorts_of
from loanlab.planning.effects import PAPER_TERMS, Effects, plant, read_effect
from loanlab.planning.human import HABITS, Spread
from loanlab.planning.optimal import require_loan_study
from loanlab.planning.people import People, join_markets
from loanlab.planning.play import Rounds, play
from loanlab.planning.replies import PEOPLE_MEASURED, Replies

PLAYERS = ("human", "optimal", "random")
PEOPLE_AT_ONCE = 100_000


@dataclass(frozen=True)
class SubjectPool:
    design: Design
    cohorts: list[Cohort]
    player: str
    effects: Effects

    @property
    def has_markets(self) -> bool:
        return any(cohort.condition.lender.learns for cohort in self.cohorts)

    def at_size(self, n: int) -> "SubjectPool":
        """The pool whose effects have their sizes in a study of `n` people."""
        if not self.has_markets:
            return self
        return pool_of(self.design.config, self.player, self.effects, n)

    def studies_at_once(self, n: int) -> int:
        """Markets are played an arrival at a time, which only a larger batch makes fast."""
        return max(1, PEOPLE_AT_ONCE * (3 if self.has_markets else 1) // n)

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
        start_level, markets = rng.integers(low, high + 1), join_markets(self.design, cell)
        return People(cell, cohort, position, start_level, *markets, np.zeros_like(cell))

    def recruit_many(self, size: int, studies: int, rng: np.random.Generator) -> People:
        return People.joined([self.recruit(size, rng) for _ in range(studies)])

    def each(self, people: People, value_of: Callable[[Cohort], Any]) -> NDArray[Any]:
        """For each person, a value that depends on their cohort."""
        return np.array([value_of(cohort) for cohort in self.cohorts])[people.cohort]

    def column(self, people: People, name: str) -> NDArray[Any]:
        """A column of participants.csv that follows from the group and the cell."""
        return self.each(people, lambda cohort: cohort.columns[name])

    def table(self, people: People, names: Iterable[str]) -> dict[str, NDArray[Any]]:
        """These columns, and the two others that a model may take from the assignment."""
        assigned = {"initial_level": people.start_level, "market": people.market}
        return {name: self.column(people, name) for name in names} | assigned

    def members(self, people: People) -> Iterator[tuple[Cohort, Integers]]:
        for place, cohort in enumerate(self.cohorts):
            yield cohort, np.flatnonzero(people.cohort == place)

    def play(self, people: People, rng: np.random.Generator, with_replies: bool = True) -> Rounds:
        """Without replies to the switches, it is faster and the paper's outcomes are the same."""
        longest = max(cohort.game.rules.max_rounds for cohort in self.cohorts)
        rounds, banks = Rounds.unplayed(longest, len(people.cell)), Banks(people)
        for place, members in self._batches(people):
            cohort, side = self.cohorts[place], place // len(self.design.cells)
            condition, game, strategy = cohort.condition, cohort.game, self._strategies[place]
            if learns := condition.lender.learns:
                shifts = banks.meet(members, condition)
                if self.player == "optimal":
                    game = replace(game, shift=shifts[0, side])
                    strategy = optimal_strategy(game)
                else:
                    game = replace(game, shift=shifts[:, side, None])
            played = play(game, strategy, people.start_level[members], rng)
            if learns:
                played.shifts[:] = shifts
                banks.learn(members, side, condition, played, rng)
            if with_replies:
                replies = Replies.best(game) if self.player == "optimal" else cohort.replies
                replies.add_to(played, game, condition.switches, rng)
            rounds.include(members, played)
        return rounds

    def _batches(self, people: People) -> Iterator[tuple[int, Integers]]:
        """An optimal player knows their own learning bank, so each has a game to solve."""
        for members in people.in_turn():
            place = int(people.cohort[members[0]])
            alone = self.player == "optimal" and self.cohorts[place].condition.lender.learns
            yield from ((place, each) for each in (members[:, None] if alone else members[None]))

    @cached_property
    def _strategies(self) -> list[Strategy]:
        if self.player == "human":
            return [cohort.human.strategy(cohort.game) for cohort in self.cohorts]
        games = [cohort.game for cohort in self.cohorts]
        return [optimal_strategy(g) if self.player == "optimal" else g.strategy(1) for g in games]

    def usual_shifts(self, n: int) -> dict[int, float]:
        """By cohort, the mean shift that its learning banks give it in a study of `n` people."""
        rng = np.random.default_rng(0)
        people = self.recruit_many(n, ceil(PEOPLE_MEASURED / n), rng)
        sides = people.cohort // len(self.design.cells)
        met = self.play(people, rng, with_replies=False).shifts[np.arange(len(sides)), sides]
        return {
            place: float(met[members].mean())
            for place, (cohort, members) in enumerate(self.members(people))
            if cohort.condition.lender.learns and len(members)
        }

    def payments(
        self, people: People, rounds: Rounds, rng: np.random.Generator
    ) -> dict[str, Floats]:
        """Each person's `payoff`, and the columns of any prize, with NaN for empty."""
        paid: dict[str, Floats] = defaultdict(lambda: np.full(len(people.cell), np.nan))
        for cohort, members in self.members(people):
            beliefs = cohort.condition.switches.beliefs
            for person in members if beliefs.is_paid else ():
                applied = rounds.action[:, person] >= APPLY, person
                stated, approved = rounds.added["belief"][applied], rounds.approved[applied]
                for name, value in beliefs.score(stated.tolist(), approved.tolist(), rng).items():
                    paid[name][person] = value
            balances, won = rounds.balance[-1, members], paid["prize_won"][members] == 1
            bonus = cache(cohort.condition.bonus_cents)
            paid["payoff"][members] = list(map(bonus, balances.tolist(), won.tolist()))
        return dict(paid) | {"payoff": paid["payoff"] / 100}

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
        """An outcome drawn around each cohort's mean without playing, with another SD if given.

        Where the rules leave it no room to vary, everyone has the mean.
        """
        drawn: list[NDArray[Any]] = []
        for cohort, members in self.members(people):
            own = cohort.outcomes[outcome]
            spread = own if sd is None else Spread(own.mean, sd)
            if np.isfinite(own.mean) and not own.varies:
                drawn.append(np.full(len(members), own.mean))
            elif possible := self._possible_scores(outcome, cohort.game):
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
        rounds = self.play(people, rng, not FITTED.issuperset(played)) if played else None
        return {
            name: rounds.measure(outcomes[name])
            if rounds and name in played
            else self.scores(name, people, rng, sd)
            for name, sd in sds.items()
        }

    def require_variation(self, outcome: str) -> None:
        if not any(cohort.outcomes[outcome].varies for cohort in self.cohorts):
            raise LoanlabError(f"under these rules {outcome} never varies: choose another outcome")

    def sd_of(self, outcome: str) -> float:
        """Within a cohort, averaged over those in which it varies."""
        self.require_variation(outcome)
        sds = np.array([cohort.outcomes[outcome].sd for cohort in self.cohorts])
        return float(sds[sds > 0].mean())

    def _possible_scores(self, name: str, game: Game) -> range | None:
        """None for a switch's outcome or a researcher's field, which could be any number."""
        outcome = self.design.outcomes[name]
        if outcome in HABITS:
            added = added_by_each_action(outcome).astype(int)
            return range(added[APPLY], added[APPLY] + game.optional_rounds * added.max() + 1)
        return outcome.scale.possible_scores if outcome.scale else None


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
    design = whole = design_of(config)
    effects = effects or {}
    pinned = all(factor.key != "treatment" for factor in design.factors)
    if pinned and any(name.partition(".")[2] in PAPER_TERMS for name in effects):
        # A session with one AI can be pooled with a session with the other.
        whole = design_of({**config, "treatment": "random"})
    planted = [read_effect(name, size, whole) for name, size in effects.items()]
    is_on_play = any(design.outcomes[effect.outcome].of_play for effect in planted)
    if player != "human" and is_on_play:
        raise LoanlabError(
            f"the {player} player takes effects on the survey alone; "
            "use the human player for improvement, retention, appeals and beliefs"
        )
    cohorts = plant(whole, cohorts_of(whole, {}), planted)
    if n and is_on_play and (at_start := SubjectPool(whole, cohorts, player, effects)).has_markets:
        shifts = at_start.usual_shifts(n * len(whole.cells) // len(design.cells))
        cohorts = plant(whole, cohorts_of(whole, shifts), planted)
    if pinned:
        cohorts = [each for each in cohorts if each.columns["treatment"] == config["treatment"]]
    return SubjectPool(design, cohorts, player, effects)


def choose_seed(config: Config, seed: int | None) -> int:
    """The seed given, or else the config's, or else a new one."""
    chosen = Study.from_config(config if seed is None else {**config, "seed": seed}).seed
    return int(chosen) if chosen else new_seed()
