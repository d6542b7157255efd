"""The transition is changed in one place, and the solver and the synthetic players follow."""

from dataclasses import replace

import numpy as np
import pytest

from loanlab.loan.rules import LEVELS, TOP_LEVEL, Rules
from loanlab.planning.optimal import expectations, games
from loanlab.planning.synthetic import simulate
from loanlab.project import session_config

CONFIG = {"max_rounds": 2, "start_level_min": 6, "start_level_max": 6}


@pytest.fixture(autouse=True)
def kinder_game(monkeypatch):
    """An attempt always gains two levels, and a denial refunds 20 coins."""
    usual = Rules.transition

    def transition(rules, standing, scheme):
        before = usual(rules, standing, scheme)
        two_up = np.eye(LEVELS)[np.minimum(np.arange(LEVELS) + 2, TOP_LEVEL)]
        moves = np.stack([before.moves[0], two_up])
        return replace(before, moves=moves, coins=before.coins + np.array([20, 0]))

    monkeypatch.setattr(Rules, "transition", transition)


def test_the_solver_follows():
    best = expectations(games(session_config("study1", CONFIG), [5], ["constant"]))
    approval = 0.15 + 8 * 0.07
    fair = best.set_index("standing").loc["fair"]
    assert fair.value == pytest.approx(100 * approval + 20 * (1 - approval) - 55)
    assert fair.attempts == pytest.approx(1)


@pytest.mark.parametrize("player", ["human", "optimal", "random"])
def test_synthetic_players_follow(player):
    export = simulate(session_config("study1", CONFIG), 200, seed=1, player=player)
    improved = export[export["loan_game.2.player.action"] == "improve"]
    assert set(improved["loan_game.2.player.level"]) == {8}
    assert set(export["loan_game.1.player.balance"]) == {570, 650}
