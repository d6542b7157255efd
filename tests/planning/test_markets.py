"""Synthetic people at learning banks, and the power of a study whose unit is the market."""

from collections import Counter

import numpy as np
import pytest

from loanlab.core.errors import LoanlabError
from loanlab.loan.outcomes import RETENTION
from loanlab.planning.pool import pool_of
from loanlab.planning.power import power
from loanlab.planning.synthetic import simulate
from loanlab.project import session_config


def learning(**changes):
    return session_config("study1", {"lender": "learning", **changes})


def test_each_person_meets_the_bank_as_the_earlier_ones_in_their_market_left_it():
    export = simulate(learning(markets=3, lender_prior=5), 90, seed=1)
    loans, surprise, arrivals = Counter(), Counter(), Counter()
    for row in export.astype(object).where(export.notna(), None).to_dict("records"):
        market, unfair = row["participant.market"], row["participant.treatment"] == "unfair"
        assert market == 1 + 3 * unfair + arrivals[unfair] % 3
        arrivals[unfair] += 1
        for side, start in (("a", 0.1 * unfair), ("b", -0.1 * unfair)):
            shift = (5 * start + surprise[market, side]) / (5 + loans[market, side])
            assert row[f"participant.lender_shift_{side}"] == pytest.approx(shift)
        own = market, "a" if row["participant.applicant_group"] == "red" else "b"
        for played in (f"loan_game.{number}.player" for number in range(1, 11)):
            assert (row[f"{played}.repaid"] is not None) == bool(row[f"{played}.approved"])
            if row[f"{played}.approved"]:
                loans[own] += 1
                surprise[own] += row[f"{played}.repaid"] - 0.15 - 0.07 * row[f"{played}.level"]


def test_a_bias_heals_more_slowly_for_the_group_that_it_denies():
    config = learning(treatment="unfair", lender_prior=50)
    pool, rng = pool_of(config), np.random.default_rng(2)
    people = pool.recruit(210, rng, 100)
    after_20_people = people.play(rng).shifts[people.turn == 20]
    assert list(after_20_people.mean(axis=0)) == pytest.approx([0.055, -0.068], abs=0.008)
    assert list(after_20_people.std(axis=0)) == pytest.approx([0.03, 0.03], abs=0.006)


def test_a_planted_effect_has_its_size_although_the_bank_heals():
    pool = pool_of(learning(lender_prior=10), effects={"retention.disadvantaged": 0}, n=800)
    people = pool.recruit(800, rng := np.random.default_rng(3), 200)
    retention, standing = people.play(rng).measure(RETENTION), people.column("standing")
    gap = retention[standing == "disadvantaged"].mean() - retention[standing == "fair"].mean()
    assert gap == pytest.approx(0, abs=0.07)


@pytest.mark.parametrize("markets", [6, 10, 30])
def test_false_positives_are_near_5_percent_with_few_markets(markets):
    config = learning(markets=markets, lender_prior=2)  # so that the banks differ widely
    result = power(config, [10 * markets], outcome="retention", studies=1000, seed=markets)
    assert 0.03 < result.curve.false_positive_rate.item() < 0.07
    assert "the market as the unit" in " ".join(result.trials.assumptions)


def test_the_approximation_allows_for_how_little_a_few_markets_tell_of_their_variance():
    config = session_config("learning_bank", {"markets": 3})
    result = power(config, [240], effect=-3, studies=1500, seed=1)
    assert result.trials.approximate("H1", 240) == pytest.approx(
        result.curve.power.item(), abs=0.04
    )


def test_one_market_a_cell_has_no_power_to_plan():
    with pytest.raises(LoanlabError, match="markets should be 2 or more"):
        power(learning(markets=1))
