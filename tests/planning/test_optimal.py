import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from loanlab.loan.game import APPLY, IMPROVE, STOP, Game
from loanlab.loan.rules import LEVELS, Rules, Scheme, Standing
from loanlab.loan.solver import action_values, optimal_policy
from loanlab.planning.human import Human
from loanlab.planning.optimal import expectations, games
from loanlab.project import session_config

LEAVES = (0, 0, 0)
# Net coins, attempts and applications from start levels 0 to 8, calculated independently.
REFERENCE = {
    "fair": [
        *[LEAVES] * 4, (33.62, 7.57, 8.48), (94.97, 7.78, 8.99), (155.80, 7.23, 9),
        (212.10, 6.10, 9), (259.76, 4.36, 9),
    ],
    "advantaged": [
        *[LEAVES] * 2, (5.19, 4.03, 4.45), (59.72, 7.94, 8.91), (122.45, 7.96, 9),
        (184.97, 7.78, 9), (245.80, 7.23, 9), (302.10, 6.10, 9), (349.76, 4.36, 9),
    ],
    "disadvantaged": [
        *[LEAVES] * 5, (10.43, 5.81, 6.66), (65.91, 7.17, 8.91), (122.10, 6.10, 9),
        (169.76, 4.36, 9),
    ],
}  # fmt: skip

any_game = st.builds(
    Game,
    st.builds(
        Rules,
        max_rounds=st.integers(1, 10),
        application_cost=st.integers(0, 100),
        improvement_cost=st.integers(0, 30),
        improvement_chance=st.floats(0, 1),
    ),
    st.sampled_from(Standing),
    st.sampled_from(Scheme),
)


@pytest.mark.parametrize("standing", REFERENCE)
def test_the_exact_solution_matches_the_reference_values(standing):
    table = expectations(games(session_config("study1"), [5], ["constant"]))
    found = table.loc[table.standing == standing, ["value", "attempts", "applications"]]
    np.testing.assert_allclose(found, REFERENCE[standing], atol=0.005)


def constant_game(standing, cost):
    return Game(Rules(improvement_cost=cost), standing, Scheme.CONSTANT)


@pytest.mark.parametrize(
    ("discount", "holds"), [(None, True), (0.74, False), (0.75, True), (0.84, True), (0.85, False)]
)
def test_where_the_advantaged_improve_at_cost_1_unless_at_the_two_lowest_levels(discount, holds):
    first_choice = optimal_policy(constant_game(Standing.ADVANTAGED, 1), discount)[0]
    assert (list(first_choice[:9]) == [STOP] * 2 + [IMPROVE] * 7) == holds


@pytest.mark.parametrize(
    ("cost", "discount", "holds"),
    [
        (10, 0.69, True),
        (10, 0.7, False),
        (10, None, False),
        (20, 0.84, True),
        (20, 0.85, False),
        (20, None, False),
    ],
)
def test_where_the_disadvantaged_never_improve_at_a_high_cost(cost, discount, holds):
    policy = optimal_policy(constant_game(Standing.DISADVANTAGED, cost), discount)
    assert (IMPROVE not in policy) == holds


def test_a_tie_goes_to_stopping_and_then_to_applying():
    even_odds = Game(
        Rules(improvement_cost=0, improvement_chance=0), Standing.FAIR, Scheme.CONSTANT
    )
    last_round = optimal_policy(even_odds)[-1]
    assert (last_round[5], last_round[6]) == (STOP, APPLY)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(any_game)
def test_no_other_player_earns_more_than_the_optimal_one(game):
    best = expectations([game]).value.to_numpy()
    for strategy in (game.strategy(1), Human().strategy(game)):
        assert (game.coins(strategy)[game.start_levels] <= best + 1e-6).all()


@settings(derandomize=True, max_examples=25, deadline=None)
@given(any_game.filter(lambda game: game.optional_rounds), st.sampled_from([0, 0.5, 0.9, 0.9999]))
def test_value_iteration_reaches_the_closed_form(game, discount):
    """Levels never fall, so the values can be worked out from the top level down."""
    success = game.rules.improvement_chances(game.scheme)
    values = np.zeros(LEVELS + 1)
    for level in reversed(range(LEVELS)):
        apply, improve = game.rewards[level, [APPLY, IMPROVE]]
        values[level] = max(0, apply / (1 - discount))
        if game.offered[level, IMPROVE]:
            onward = discount * success[level] * values[level + 1]
            climb = (improve + onward) / (1 - discount * (1 - success[level]))
            values[level] = max(values[level], climb)
    found = action_values(game, discount)[0].max(axis=1)
    np.testing.assert_allclose(found, values[:-1], rtol=1e-8, atol=1e-7)
