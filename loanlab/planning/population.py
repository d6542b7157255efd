"""Synthetic participants: who they are, which arm they get, and how they play and answer."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from loanlab.core.config import Config
from loanlab.core.draws import new_seed
from loanlab.core.errors import LoanlabError
from loanlab.core.study import Study
from loanlab.loan import survey
from loanlab.loan.pay import bonus_cents
from loanlab.loan.procedure import EACH_ARM_PER_BLOCK, Procedure, read_playable, standing_of
from loanlab.loan.rules import Rules, Scheme
from loanlab.planning.answers import TRAITS, draw_scores, score_range
from loanlab.planning.effects import Effects, planted_gaps
from loanlab.planning.game import Floats, Game, Integers, Strategy, require_loan_study
from loanlab.planning.human import Human, Spread
from loanlab.planning.optimal import optimal_strategy
from loanlab.planning.play import Rounds, play

PLAYERS = ("human", "optimal", "random")


class People(NamedTuple):
    """Each has shape (people,)."""

    group: Integers
    """A place in the design's groups."""
    arm: Integers
    """A place in the design's arms."""
    position: Integers
    """The place in the group's permuted blocks."""
    start_level: Integers


class Cell(NamedTuple):
    """One group in one arm, and how it behaves."""

    group: int
    arm: int
    game: Game
    strategy: Strategy
    outcomes: dict[str, Spread]
    """Those of the human-like player, whose survey answers the other players borrow."""

    def members(self, people: People) -> Integers:
        return np.flatnonzero((people.group == self.group) & (people.arm == self.arm))


@dataclass(frozen=True)
class Population:
    rules: Rules
    design: Procedure
    cells: list[Cell]

    @property
    def schemes(self) -> list[Scheme]:
        return list(dict.fromkeys(arm.scheme for arm in self.design.arms))

    def recruit(self, size: int, rng: np.random.Generator, scheme: Scheme | None = None) -> People:
        """Draw groups and start levels, and assign arms in permuted blocks within each group.

        Given a scheme, only its arms are used.
        """
        group = rng.integers(len(self.design.groups), size=size)
        arms = [place for place, arm in enumerate(self.design.arms) if scheme in (None, arm.scheme)]
        block = arms * EACH_ARM_PER_BLOCK
        arm, position = np.empty_like(group), np.empty_like(group)
        for place in range(len(self.design.groups)):
            members = np.flatnonzero(group == place)
            blocks = np.tile(block, (len(members) // len(block) + 1, 1))
            arm[members] = rng.permuted(blocks, axis=1).ravel()[: len(members)]
            position[members] = np.arange(len(members))
        return People(group, arm, position, rng.choice(self.cells[0].game.start_levels, size))

    def play(self, people: People, rng: np.random.Generator) -> Rounds:
        rounds = Rounds.unplayed(self.rules.max_rounds, len(people.group))
        for cell in self.cells:
            members = cell.members(people)
            played = play(cell.game, cell.strategy, people.start_level[members], rng)
            for name in Rounds._fields:
                getattr(rounds, name)[:, members] = getattr(played, name)
        return rounds

    def bonus_dollars(self, rounds: Rounds) -> Floats:
        balances, which = np.unique(rounds.balance[-1], return_inverse=True)
        return np.array([bonus_cents(self.rules, int(coins)) / 100 for coins in balances])[which]

    def traits(self, people: People, rng: np.random.Generator) -> dict[str, Integers]:
        """Each person's score on the three scales that are covariates."""
        return {
            scale.name: draw_scores(scale.name, score_range(scale), spread, len(people.group), rng)
            for scale, spread in TRAITS.items()
        }

    def scores(
        self, outcome: str, people: People, rng: np.random.Generator, sd: float | None = None
    ) -> Integers:
        """An outcome drawn around each cell's mean without playing, with another SD if given."""
        possible = {
            "improvement": range(self.rules.max_rounds),
            "retention": range(1, self.rules.max_rounds + 1),
            "perceived_fairness": score_range(survey.FAIRNESS),
        }[outcome]
        scores = np.empty_like(people.group)
        for cell in self.cells:
            members, own = cell.members(people), cell.outcomes[outcome]
            spread = own if sd is None else Spread(own.mean, sd)
            scores[members] = draw_scores(outcome, possible, spread, len(members), rng)
        return scores


def population(config: Config, player: str = "human", effects: Effects | None = None) -> Population:
    """People who play as `player` does, with `effects` in place of the fitted ones."""
    require_loan_study(config)
    rules, design = read_playable(config)
    if player not in PLAYERS:
        raise LoanlabError(f"there is no player {player!r}; choose from {', '.join(PLAYERS)}")
    gaps = planted_gaps(effects or {})
    if player != "human" and any(set(gap) - {"perceived_fairness"} for gap in gaps.values()):
        raise LoanlabError(
            f"the {player} player takes effects on perceived_fairness alone; "
            "use the human player for improvement and retention"
        )
    cells = []
    for group, name in enumerate(design.groups):
        for arm, (treatment, scheme) in enumerate(design.arms):
            game = Game(rules, standing_of(treatment, name), scheme)
            human = Human().planted(game, gaps[game.standing])
            if player == "human":
                strategy = human.strategy(game)
            else:
                strategy = optimal_strategy(game) if player == "optimal" else game.strategy(1)
            cells.append(Cell(group, arm, game, strategy, human.outcomes(game)))
    return Population(rules, design, cells)


def choose_seed(config: Config, seed: int | None) -> int:
    """The seed given, or else the config's, or else a new one."""
    chosen = Study.from_config(config if seed is None else {**config, "seed": seed}).seed
    return int(chosen) if chosen else new_seed()
