"""Synthetic people who have been recruited: let them play, pay them, and measure them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from loanlab.core.arrays import Floats, Integers
from loanlab.core.design import Design
from loanlab.loan.game import APPLY
from loanlab.planning.answers import TRAITS, draw_scores
from loanlab.planning.banks import Banks
from loanlab.planning.cohorts import FITTED, Cohort
from loanlab.planning.play import Rounds, play
from loanlab.planning.replies import Replies

Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class People:
    """Those of one or more equally large studies, in a row. Each array has shape (people,)."""

    design: Design
    cohorts: list[Cohort]
    study: Integers
    cohort: Integers
    """A place in `cohorts`."""
    position: Integers
    """The place in the permuted blocks."""
    start_level: Integers
    market: Integers
    """Numbered as the pages do. It is 0 under a fixed lender."""
    turn: Integers
    """How many people met the same learning bank before."""

    def __len__(self) -> int:
        return len(self.cohort)

    def each(self, value_of: Callable[[Cohort], Any]) -> NDArray[Any]:
        """For each person, a value that depends on their cohort."""
        return np.array([value_of(cohort) for cohort in self.cohorts])[self.cohort]

    def column(self, name: str) -> NDArray[Any]:
        """A column of participants.csv that follows from the group and the cell."""
        return self.each(lambda cohort: cohort.columns[name])

    def table(self, names: Iterable[str], drawn: Arrays) -> Arrays:
        """As a model reads them, with a row for each study: these columns, and those `drawn`."""
        columns = {name: self.column(name) for name in names} | drawn
        columns |= {"initial_level": self.start_level, "market": self.market}
        return {name: column.reshape(self.study[-1] + 1, -1) for name, column in columns.items()}

    def members(self) -> Iterator[tuple[Cohort, Integers]]:
        for place, cohort in enumerate(self.cohorts):
            yield cohort, np.flatnonzero(self.cohort == place)

    def play(self, rng: np.random.Generator, with_replies: bool = True) -> Rounds:
        """Without replies to the switches, it is faster and the paper's outcomes are the same."""
        longest = max(cohort.game.rules.max_rounds for cohort in self.cohorts)
        rounds, banks = Rounds.unplayed(longest, len(self)), Banks(self.study, self.market)
        for cohort, members in self._in_turn():
            game, strategy = cohort.game, cohort.strategy
            if learns := cohort.condition.lender.learns:
                rounds.shifts[members] = shifts = banks.meet(members, cohort)
                if cohort.player == "optimal":
                    game = replace(game, shift=shifts[0, cohort.side])
                    strategy = replace(cohort, game=game).strategy
                else:
                    game = replace(game, shift=shifts[:, cohort.side, None])
            played = play(game, strategy, self.start_level[members], rng)
            if learns:
                banks.learn(members, cohort, played, rng)
            if with_replies:
                replies = Replies.best(game) if cohort.player == "optimal" else cohort.replies
                replies.add_to(played, game, cohort.condition.switches, rng)
            rounds.include(members, played)
        return rounds

    def _in_turn(self) -> Iterator[tuple[Cohort, Integers]]:
        """Those of one cohort who can play at once, because no two of them share a bank.

        An optimal player knows their own learning bank, so each has a game to solve.
        """
        key = self.turn * len(self.cohorts) + self.cohort
        order = np.argsort(key, kind="stable")
        for members in np.split(order, np.flatnonzero(np.diff(key[order])) + 1):
            cohort = self.cohorts[self.cohort[members[0]]]
            alone = cohort.player == "optimal" and cohort.condition.lender.learns
            yield from ((cohort, each) for each in (members[:, None] if alone else members[None]))

    def payments(self, rounds: Rounds, rng: np.random.Generator) -> dict[str, Floats]:
        """Each person's `payoff`, and the columns of any prize, with NaN for empty."""
        paid: dict[str, Floats] = defaultdict(lambda: np.full(len(self), np.nan))
        for cohort, members in self.members():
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

    def traits(self, rng: np.random.Generator) -> Arrays:
        """Each person's score on the three scales that are covariates."""
        return {
            scale.name: draw_scores(scale.name, scale.possible_scores, spread, len(self), rng)
            for scale, spread in TRAITS.items()
        }

    def scores(self, name: str, rng: np.random.Generator, sd: float | None = None) -> NDArray[Any]:
        """An outcome drawn around each cohort's mean without playing, with another SD if given."""
        outcome = self.design.outcomes[name]
        drawn = np.concatenate([c.draw(outcome, sd, len(at), rng) for c, at in self.members()])
        scores = np.empty_like(drawn)
        scores[np.argsort(self.cohort, kind="stable")] = drawn
        return scores

    def measures(self, sds: Mapping[str, float | None], rng: np.random.Generator) -> Arrays:
        """These outcomes. Those of play come from one game, unless they are given an SD."""
        outcomes, found = self.design.outcomes, {}
        if played := [name for name, sd in sds.items() if outcomes[name].of_play and sd is None]:
            rounds = self.play(rng, with_replies=not FITTED.issuperset(played))
            found = {name: rounds.measure(outcomes[name]) for name in played}
        drawn = {name: self.scores(name, rng, sd) for name, sd in sds.items() if name not in played}
        return found | drawn
