import pytest

from loanlab.analysis.exports import read_exports
from loanlab.analysis.loan.comparison import by_arm, compare_with_optimal
from loanlab.analysis.loan.results import loan_results
from loanlab.analysis.results import Options
from loanlab.planning.synthetic import simulate
from loanlab.project import session_config


def arms_of(player, folder, n=900, **changes):
    config = session_config("study2_hard_to_easy", {"improvement_cost": 8} | changes)
    simulate(config, n, seed=1, player=player).to_csv(folder / "bots.csv", index=False)
    results = loan_results(read_exports([folder / "bots.csv"]), Options(include_test_data=True))
    (found,) = results.studies
    study = found.study
    return by_arm(compare_with_optimal(found.people, results.rounds, study.design))


def test_optimal_players_give_up_nothing(tmp_path):
    arms = arms_of("optimal", tmp_path)
    assert arms.n.sum() == 900
    assert list(arms.best_share) == [1, 1, 1]
    assert arms.coins_forgone.max() < 1e-6
    assert list(arms.retention) == pytest.approx(list(arms.optimal_retention), abs=0.3)
    assert list(arms.improvement) == pytest.approx(list(arms.optimal_improvement), abs=0.3)


def test_optimal_play_follows_appeals_and_each_persons_bank(tmp_path):
    arms = arms_of("optimal", tmp_path, 200, appeals=True, start_coins=800, lender="learning")
    assert arms.coins_forgone.max() < 0.1


def test_what_random_players_give_up_is_their_shortfall_in_coins(tmp_path):
    arms = arms_of("random", tmp_path)
    assert arms.best_share.between(0.25, 0.45).all()
    assert list(arms.coins_forgone) == pytest.approx(list(arms.optimal_coins - arms.coins), abs=12)
