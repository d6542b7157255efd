"""Synthetic people and the solver under the switches of the game."""

from functools import cache
from itertools import product

import numpy as np
import pytest

from loanlab.analysis.models import estimate_hypothesis
from loanlab.core.errors import LoanlabError
from loanlab.core.hypotheses import Hypothesis
from loanlab.core.terms import read_term
from loanlab.loan.game import APPLY, Game
from loanlab.loan.mechanics.appeals import Appeals
from loanlab.loan.rules import Rules, Scheme, Standing
from loanlab.loan.solver import optimal_strategy
from loanlab.planning.pool import PLAYERS, pool_of
from loanlab.planning.power import power
from loanlab.planning.synthetic import simulate
from loanlab.project import session_config
from tests.support.exports import tidied

EVERYTHING = {
    "explanation": "counterfactual",
    "factors": {
        "appeals": [False, True],
        "beliefs": ["none", "paid"],
        "lender": ["fixed", "learning"],
    },
    "markets": 2,
    "hypotheses": {},
}


def best_by_search(rounds, cost, chance):
    """By start level: try every choice after every history, with the rules written out again."""

    def application(left, level, improving):
        total = -50 - 5 * improving
        for reached, moves in [(level + 1, 0.44), (level, 0.56)] if improving else [(level, 1)]:
            approval = 0.05 + 0.07 * reached
            appeal = chance * (100 + choice(left, reached)) + (1 - chance) * choice(left, reached)
            denied = max(choice(left, reached), appeal - cost)
            total += moves * (approval * (100 + choice(left, reached)) + (1 - approval) * denied)
        return total

    @cache
    def choice(left, level):
        offered = product(range(left > 0), [False, True][: 1 + (level < 10)])
        return max([0, *(application(left - 1, level, improving) for _, improving in offered)])

    return [choice(rounds - 1, level) for level in range(11)]


@pytest.mark.parametrize(("cost", "chance"), [(10, 0.25), (30, 0.25), (0, 0.6), (25, 0.25)])
def test_the_solver_with_appeals_equals_a_search_of_every_way_to_play(cost, chance):
    appeals = Appeals(appeals=True, appeal_cost=cost, appeal_chance=chance)
    game = Game(Rules(max_rounds=4), Standing.DISADVANTAGED, Scheme.CONSTANT, appeals)
    assert game.coins(optimal_strategy(game)) == pytest.approx(best_by_search(4, cost, chance))


@pytest.mark.parametrize(("cost", "rate"), [(10, 1), (25, 0)])
def test_optimal_players_appeal_if_it_pays_state_the_truth_and_earn_what_the_solver_says(
    cost, rate
):
    changes = {"appeals": True, "appeal_cost": cost, "start_coins": 900, "beliefs": "unpaid"}
    pool, rng = pool_of(session_config("study1_fair", changes), "optimal"), np.random.default_rng(1)
    people, game = pool.recruit(20_000, rng), pool.cohorts[0].game
    rounds = people.play(rng)
    assert np.nanmean(rounds.added["appealed"]) == rate
    assert rounds.measure(pool.design.outcomes["belief_error"]).max() <= 0.5
    exact = game.coins(optimal_strategy(game))[people.start_level].mean()
    assert (rounds.balance[-1] - rounds.balance[0]).mean() == pytest.approx(exact, abs=3)


@pytest.mark.parametrize("player", PLAYERS)
def test_the_checker_accepts_every_switch_together(player, tmp_path):
    export = simulate(session_config("appeals", EVERYTHING), 160, seed=1, player=player)
    tidied(tmp_path, export, include_test_data=True)
    paid = export["participant.beliefs"] == "paid"
    assert set(export.loc[paid, "participant.prize_won"]) == {0, 1}
    assert (
        export.loc[~paid, ["participant.prize_won", "loan_game.1.player.belief"]]
        .isna()
        .all(axis=None)
    )
    assert set(export["loan_game.1.player.overturned"].dropna()) == {0, 1}


def test_effects_on_appeals_and_beliefs_are_recovered_where_they_are_measured():
    effects = {"appeals.disadvantaged": -0.5, "optimism.fair_ai": 6, "belief_error.fair_ai": -3}
    config = session_config("appeals", {"beliefs": "unpaid"})
    pool, rng = pool_of(config, effects=effects), np.random.default_rng(2)
    people = pool.recruit(30_000, rng)
    table = {name: people.column(name) for name in pool.cohorts[0].columns}
    table |= people.measures(dict.fromkeys(["appeals", "optimism", "belief_error"]), rng)
    table["initial_level"] = people.start_level
    for name, size in effects.items():
        outcome, term = name.split(".")
        claim = Hypothesis("", outcome, read_term(term, pool.design, outcome))
        found = estimate_hypothesis(pool.design, claim, table)
        assert found.value == pytest.approx(size, abs=4 * found.se)


def test_more_appeals_than_denials_cannot_be_planted():
    with pytest.raises(
        LoanlabError, match=r"cannot make appeals\.disadvantaged \+9: the nearest is"
    ):
        pool_of(session_config("appeals"), effects={"appeals.disadvantaged": 9})


def test_a_belief_comes_with_each_application_and_with_nothing_else():
    pool, rng = pool_of(session_config("study1", {"beliefs": "paid"})), np.random.default_rng(3)
    rounds = pool.recruit(500, rng).play(rng)
    assert (np.isfinite(rounds.added["belief"]) == (rounds.action >= APPLY)).all()


@pytest.mark.parametrize("name", ["explanations", "appeals", "human_or_ai"])
def test_the_ready_configs_have_a_power_that_says_what_is_assumed(name):
    result = power(session_config(name), [1200], studies=30, seed=1)
    assert list(result.curve.hypothesis) == ["H1", "H2"]
    assert result.curve.power.min() > 0.7
    assert result.trials.assumptions[-1].startswith("Assumed")
