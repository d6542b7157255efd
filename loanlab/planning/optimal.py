"""The games that a config holds, and tables of what optimal play does in them."""

from collections.abc import Collection, Iterable
from itertools import product
from typing import Any

import pandas as pd

from loanlab.core.config import Config
from loanlab.core.design import Design
from loanlab.core.errors import ConfigError
from loanlab.core.experiment import Experiment
from loanlab.core.study import Study
from loanlab.experiments import experiments_in
from loanlab.loan.experiment import LOAN, Loan
from loanlab.loan.game import ACTIONS, APPLY, Game
from loanlab.loan.mechanics.appeals import Appeals
from loanlab.loan.outcomes import IMPROVEMENT, RETENTION
from loanlab.loan.procedure import Procedure
from loanlab.loan.rules import LEVELS, Rules, Scheme, Standing
from loanlab.loan.solver import optimal_policy, optimal_strategy

PAPER_COSTS = (1, 5, 10, 20)
PAPER_SCHEMES = (Scheme.CONSTANT, Scheme.EASY_TO_HARD, Scheme.HARD_TO_EASY)


def require_loan_study(config: Config) -> None:
    if LOAN not in experiments_in(config):
        raise ConfigError(
            f"{config['name']} has no loan game to plan: choose a config that has, such as study1"
        )
    Study.from_config(config)


class _AnyBalance(Loan):
    """The solver ignores the balance, so it takes costs that the live game would refuse."""

    def check_cell(self, config: Config) -> None:
        Experiment.check_cell(self, config)


def cell_configs(config: Config) -> list[dict[str, Any]]:
    require_loan_study(config)
    return Design(_AnyBalance(), config).cell_configs


def own_games(config: Config) -> list[Game]:
    """The game of each of the design's cells, for each standing."""
    found = (_game(cell, standing) for cell in cell_configs(config) for standing in Standing)
    return list(dict.fromkeys(found))


def _game(cell: Config, standing: Standing) -> Game:
    scheme = Scheme(Procedure.from_config(cell).improvement)
    return Game(Rules.from_config(cell), standing, scheme, Appeals.from_config(cell))


def keys_of(game: Game) -> dict[str, Any]:
    """Its config keys that bear on the best way to play, apart from the scheme."""
    return dict(game.rules) | dict(game.appeals)


def games(
    config: Config, costs: Iterable[int] | None = None, schemes: Iterable[str] | None = None
) -> list[Game]:
    """The config's games at each improvement cost, under each scheme, for each standing.

    By default these are the paper's costs and schemes, or its own for a design that varies rules.
    """
    own = own_games(config)
    variants = list({(game.rules, game.appeals): keys_of(game) for game in own}.values())
    varies_rules = len(variants) > 1
    if costs is not None or not varies_rules:
        costs = dict.fromkeys(PAPER_COSTS if costs is None else costs)
        variants = [keys | {"improvement_cost": cost} for cost, keys in product(costs, variants)]
    if schemes is None:
        schemes = [game.scheme for game in own] if varies_rules else PAPER_SCHEMES
    found = (
        _game(keys | {"improvement": str(scheme)}, standing)
        for keys, scheme, standing in product(variants, dict.fromkeys(schemes), Standing)
    )
    return list(dict.fromkeys(found))


def games_to_solve(config: Config, changed: Collection[str]) -> list[Game]:
    """Its `games`, but only at its own cost or scheme where the researcher chose one."""
    own = own_games(config)
    costs, schemes = [game.rules.improvement_cost for game in own], [game.scheme for game in own]
    if Scheme.NONE in schemes:
        return games(config, costs, schemes)
    keep_costs = "improvement_cost" in changed or set(costs) != {Rules().improvement_cost}
    return games(
        config, costs if keep_costs else None, schemes if "improvement" in changed else None
    )


def expectations(games: Iterable[Game], discount: float | None = None) -> pd.DataFrame:
    """Expected net coins (`value`), attempts and applications over the optional rounds.

    All are exact. A discount changes the policy alone: `value` is never discounted. If any game
    has appeals, `appeals_made` counts them too.
    """
    named, rows = names_of(games), []
    any_appeals = any(game.appeals.appeals for game in named)
    for game, names in named.items():
        strategy = optimal_strategy(game, discount)
        totals = {
            "value": game.coins(strategy),
            "attempts": game.count(IMPROVEMENT, strategy).mean,
            "applications": game.count(RETENTION, strategy).mean,
        }
        if any_appeals:
            totals["appeals_made"] = game.appeal_pays * game.denials(strategy)
        rows += [
            names | {"start_level": level} | {name: total[level] for name, total in totals.items()}
            for level in game.start_levels
        ]
    return pd.DataFrame(rows)


def policies(games: Iterable[Game], discount: float | None = None) -> pd.DataFrame:
    """The best `action` in each `round` at each `level`. Round 1 is always an application."""
    return pd.DataFrame(
        names | {"round": number, "level": level, "action": str(ACTIONS[action])}
        for game, names in names_of(games).items()
        for number, actions in enumerate([[APPLY] * LEVELS, *optimal_policy(game, discount)], 1)
        for level, action in enumerate(actions)
    )


def names_of(games: Iterable[Game]) -> dict[Game, dict[str, Any]]:
    """What tells the games apart: the cost, the scheme, the standing, and any rule that varies."""
    keys = {game: keys_of(game) for game in games}
    varying = [key for key, values in pd.DataFrame(keys.values()).items() if values.nunique() > 1]
    return {
        game: {
            "improvement_cost": game.rules.improvement_cost,
            "improvement": str(game.scheme),
            "standing": str(game.standing),
            **{key: value for key, value in own.items() if key in varying},
        }
        for game, own in keys.items()
    }
