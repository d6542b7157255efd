from dataclasses import astuple

import numpy as np
import pytest

from loanlab.loan import survey
from loanlab.loan.game import Game
from loanlab.loan.outcomes import IMPROVEMENT, RETENTION
from loanlab.loan.rules import Rules, Scheme, Standing
from loanlab.loan.solver import optimal_strategy
from loanlab.planning.answers import draw_scores, item_answers
from loanlab.planning.human import Human, Spread
from loanlab.planning.optimal import expectations
from loanlab.planning.play import play
from loanlab.planning.pool import pool_of
from loanlab.project import session_config
from tests.support import human_fit


def assert_mean(sample, expected):
    assert sample.mean() == pytest.approx(
        expected, abs=4 * sample.std() / len(sample) ** 0.5 + 1e-3
    )


@pytest.mark.parametrize("scheme", Scheme)
@pytest.mark.parametrize("standing", Standing)
def test_simulated_optimal_players_match_the_solver(standing, scheme):
    game, rng = Game(Rules(), standing, scheme), np.random.default_rng(1)
    for exact in expectations([game]).itertuples():
        rounds = play(game, optimal_strategy(game), np.full(4000, exact.start_level), rng)
        assert_mean(rounds.balance[-1] - rounds.balance[0], exact.value)
        assert_mean(rounds.measure(IMPROVEMENT), exact.attempts)
        assert_mean(rounds.measure(RETENTION) - 1, exact.applications)


def test_simulated_humans_have_the_exact_means_and_sds_of_their_model():
    game, rng = Game(Rules(), Standing.ADVANTAGED, Scheme.HARD_TO_EASY), np.random.default_rng(2)
    rounds = play(game, Human().strategy(game), rng.choice(game.start_levels, 100_000), rng)
    for outcome in (IMPROVEMENT, RETENTION):
        sample, exact = rounds.measure(outcome), Human().outcomes(game)[outcome.name]
        assert (sample.mean(), sample.std()) == pytest.approx(exact, abs=0.04)


def test_the_human_defaults_are_the_fit_to_table_a2():
    assert astuple(Human()) == pytest.approx(astuple(human_fit.fit()), abs=0.001)


def test_the_human_predicts_most_cells_of_the_tables_that_it_was_not_fitted_to():
    held_out = human_fit.accuracy(Human()).drop("study1")
    assert held_out.inside_interval.sum() == 33
    assert held_out.mean_error.max() < 0.81


@pytest.mark.parametrize(
    "effects",
    [
        {"retention.disadvantaged": -2, "improvement.advantaged": 1.5},
        {"retention.disadvantaged": 1, "improvement.disadvantaged": -1},
        {"perceived_fairness.disadvantaged": -5, "perceived_fairness.advantaged": 0},
        {"retention.fair_ai": 1, "perceived_fairness.fair_ai": -2},
    ],
)
def test_a_planted_effect_is_the_gap_between_the_arms(effects):
    pool, rng = pool_of(session_config("study2"), effects=effects), np.random.default_rng(3)
    people = pool.recruit(200_000, rng)
    rounds = people.play(rng)
    outcomes = {
        "improvement": rounds.measure(IMPROVEMENT),
        "retention": rounds.measure(RETENTION),
        "perceived_fairness": people.scores("perceived_fairness", rng),
    }

    def mean(outcome, *standings):
        return outcomes[outcome][np.isin(people.column("standing"), standings)].mean()

    for name, size in effects.items():
        outcome, term = name.split(".")
        if term == "fair_ai":
            gap = mean(outcome, "fair") - mean(outcome, "advantaged", "disadvantaged")
        else:
            gap = mean(outcome, term) - mean(outcome, "fair")
        assert gap == pytest.approx(size, abs=0.09)


def test_planting_one_outcome_leaves_the_other_alone():
    game = Game(Rules(), Standing.DISADVANTAGED, Scheme.CONSTANT)
    before = Human().outcomes(game)["retention"].mean
    after = Human().aiming_at(game, {"improvement": 2.5}).outcomes(game)["retention"].mean
    assert after == pytest.approx(before, abs=0.001)


@pytest.mark.parametrize("spread", [(17, 5.3), (18.5, 0.6), (7, 4), (29.4, 0.6), (18, 11.7)])
def test_answers_add_up_to_scores_with_the_mean_and_sd_asked_for(spread):
    scale, rng = survey.FAIRNESS, np.random.default_rng(4)
    scores = draw_scores(scale.name, scale.possible_scores, Spread(*spread), 100_000, rng)
    answers = item_answers(scale, scores, rng)
    assert (scores.mean(), scores.std()) == pytest.approx(spread, abs=0.08)
    assert (scale.score(answers) == scores).all()
    assert set(np.unique(list(answers.values()))) <= {1, 2, 3, 4, 5}
