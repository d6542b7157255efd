"""A study that is declared in a few lines goes through every planning command, and is analyzed."""

import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from loanlab.analysis.models import estimate_hypothesis
from loanlab.cli import app
from loanlab.core.errors import LoanlabError
from loanlab.core.hypotheses import Hypothesis
from loanlab.core.terms import factorial_terms, read_term
from loanlab.planning.optimal import expectations, games
from loanlab.planning.pool import pool_of
from loanlab.planning.synthetic import simulate
from loanlab.project import session_config
from tests.support.own_designs import EXAMPLE, THREE_BIASES, TWO_BY_TWO_BY_THREE


def run(command, design=None):
    changes = [
        f"--set={key}={value if isinstance(value, str) else json.dumps(value)}"
        for key, value in (design or {}).items()
    ]
    return CliRunner().invoke(app, [*command.split(), *changes], catch_exceptions=False).output


@pytest.mark.parametrize("design", [EXAMPLE, THREE_BIASES, TWO_BY_TWO_BY_THREE])
def test_a_design_is_rehearsed_simulated_planned_and_analyzed(design, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    claim = design["hypotheses"]["H1"]
    assert "3 are analyzed" in run("rehearse study1 -n 3", design)
    assert (tmp_path / "rehearsal/results/report.html").exists()

    run("power study1 -n 1500 --studies 20 --seed 1 --out power", design)
    curve = pd.read_csv("power/power.csv")
    assert curve[["hypothesis", "term"]].values.tolist() == [["H1", claim["term"]]]
    assert curve.power.item() > 0.8

    effect = "{outcome}.{term}={effect}".format(**claim)
    run(f"simulate study1 -n 1500 --seed 1 --effect {effect} --out bots.csv", design)
    assert "1,500 are analyzed" in run("analyze bots.csv --include-test-data --out results")
    (found,) = pd.read_csv("results/hypotheses.csv").itertuples()
    assert abs(found.estimate - claim["effect"]) < 0.8 * (found.ci_high - found.ci_low)
    assert found.p_holm < 0.05


def test_a_rehearsal_finds_an_outcome_that_no_app_has(tmp_path):
    with pytest.raises(LoanlabError, match=r"the bots finished, but.*effort"):
        run(f"rehearse study1 -n 1 --out {tmp_path}", {"own_fields": {"effort": {"outcome": True}}})


def test_a_rehearsal_of_the_game_alone_needs_no_analysis(tmp_path):
    assert "2 bots finished" in run(f"rehearse game_preview -n 2 --out {tmp_path}")


def estimates(design, effects, terms, outcome):
    """What the analysis finds among so many people that only the truth is left."""
    pool, rng = pool_of(session_config("study1", design), effects=effects), np.random.default_rng(1)
    people = pool.recruit(60_000, rng)
    table = {name: people.column(name) for name in pool.cohorts[0].columns}
    table |= people.measures({outcome: None}, rng) | {"initial_level": people.start_level}
    for term in terms or [term.name for term in factorial_terms(pool.design)]:
        claim = Hypothesis("", outcome, read_term(term, pool.design))
        yield term, estimate_hypothesis(pool.design, claim, table)


def test_planted_effects_are_recovered_and_every_other_term_stays_at_zero():
    planted = {"improvement_cost[10]": -1, "tone[warm]": 0.5, "treatment[unfair]:tone[warm]": 2}
    effects = {f"trust.{term}": size for term, size in planted.items()}
    for term, found in estimates(EXAMPLE, effects, None, "trust"):
        assert found.value == pytest.approx(planted.get(term, 0), abs=3.5 * found.se), term


@pytest.mark.parametrize(
    ("design", "outcome", "planted"),
    [
        (EXAMPLE, "trust", {"improvement_cost": -0.2, "group[blue]": 1}),
        (EXAMPLE, "trust", {"disadvantaged": -2, "disadvantaged:tone[warm]": 1.5}),
        (EXAMPLE, "perceived_fairness", {"fair_ai": 1, "advantaged": 1}),
        (EXAMPLE, "improvement", {"improvement_cost[10]": -1, "fair_ai:tone[warm]": 0.8}),
        (THREE_BIASES, "retention", {"approval_bias[0.1]": 0, "approval_bias[0.05]": 1}),
        (TWO_BY_TWO_BY_THREE, "retention", {"improvement[none]": -0.5}),
        ({"own_fields": {"effort": {"outcome": True}}}, "effort", {"fair_ai": 0.3}),
    ],
)
def test_any_term_can_be_planted_on_any_outcome(design, outcome, planted):
    effects = {f"{outcome}.{term}": size for term, size in planted.items()}
    for term, found in estimates(design, effects, planted, outcome):
        assert found.value == pytest.approx(planted[term], abs=3.5 * found.se), term


SOME_CANNOT_IMPROVE = {"factors": {"improvement": ["constant", "none"]}}


@pytest.mark.parametrize(
    ("design", "outcome", "term", "size"),
    [
        (SOME_CANNOT_IMPROVE, "improvement", "disadvantaged", -1),
        (SOME_CANNOT_IMPROVE, "improvement", "improvement[none]", -2),
        ({"factors": {"max_rounds": [1, 10]}}, "retention", "fair_ai", 1),
        ({"factors": {"max_rounds": [10, 5, 1]}}, "retention", "max_rounds", 0.8),
        ({"factors": {"max_rounds": [2, 10]}}, "retention", "advantaged", 1),
    ],
)
def test_the_other_cells_make_up_for_one_that_cannot_move(design, outcome, term, size):
    [(_, found)] = estimates(design, {f"{outcome}.{term}": size}, [term], outcome)
    assert found.value == pytest.approx(size, abs=3.5 * found.se)


def test_the_nearest_effect_that_a_refusal_names_is_the_limit():
    design, name = {"factors": {"max_rounds": [1, 3, 10]}}, "retention.disadvantaged"

    def nearest_to(size):
        with pytest.raises(LoanlabError, match="the nearest is") as refusal:
            pool_of(session_config("study1", design), effects={name: size})
        return float(str(refusal.value).split()[-1])

    nearest = nearest_to(-3)
    assert nearest_to(nearest - 0.02) == nearest
    [(_, found)] = estimates(design, {name: nearest}, ["disadvantaged"], "retention")
    assert found.value == pytest.approx(nearest, abs=3.5 * found.se)


def test_an_sd_is_given_only_to_the_cells_in_which_the_outcome_can_vary():
    config = session_config("study1", SOME_CANNOT_IMPROVE)
    pool, rng = pool_of(config, effects={"improvement.fair_ai": 1}), np.random.default_rng(1)
    people = pool.recruit(20_000, rng)
    attempts = pd.Series(people.measures({"improvement": 2}, rng)["improvement"])
    cells = attempts.groupby([people.column(key) for key in ("improvement_scheme", "standing")])
    assert list(cells.std()) == pytest.approx([2, 2, 2, 0, 0, 0], abs=0.1)


def test_each_synthetic_person_plays_by_the_rules_of_their_cell():
    factors = {"max_rounds": [2, 4], "start_coins": [600, 900], "start_level_max": [1, 8]}
    export = simulate(session_config("study1", {"factors": factors}), 800, seed=1)
    assert json.loads(export["session.config.factors"][0]) == factors
    person = export.rename(columns=lambda name: name.removeprefix("participant."))
    played = export.filter(regex=r"player\.action$").notna().sum(axis=1)
    assert played.groupby(person.max_rounds).max().to_dict() == {2: 2, 4: 4}
    assert person.groupby("start_level_max").start_level.max().to_dict() == {1: 1, 8: 8}
    assert set(export["loan_game.1.player.balance"] - person.start_coins) == {-50, 50}
    final = export.filter(regex=r"player\.balance$").ffill(axis=1).iloc[:, -1]
    assert list(person.payoff) == pytest.approx(list(final * 2 / 500))
    counts = person.groupby(["applicant_group", "treatment", *factors]).size()
    assert (counts.groupby("applicant_group").agg(np.ptp) <= 4).all()


@pytest.mark.parametrize(("items", "points"), [(1, 2), (1, 3), (2, 2), (1, 11), (100, 5)])
def test_any_scale_is_answered_within_its_points(items, points):
    scales = {"mood": {"items": [f"Item {n}" for n in range(items)], "points": points}}
    effects = {"mood.fair_ai": 0.4}
    export = simulate(session_config("study1", {"scales": scales}), 400, 1, effects=effects)
    answers = export.filter(like="player.mood_")
    assert answers.shape[1] == items
    assert set(answers.to_numpy().ravel()) == set(range(1, points + 1))


def test_solve_follows_the_cells_of_a_design_that_varies_the_rules(tmp_path):
    shown = run(f"solve study1 --out {tmp_path}", THREE_BIASES)
    table = pd.read_csv(tmp_path / "expectations.csv")
    assert len(table) == 3 * 3 * 9
    values = table.groupby(["standing", "approval_bias"]).value.mean()
    assert values["disadvantaged"].is_monotonic_decreasing
    assert values["disadvantaged", 0] == pytest.approx(values["fair", 0.1])
    assert "approval bias 0.05" in shown
    solved = expectations(games(session_config("study1", EXAMPLE)))
    assert set(zip(solved.improvement_cost, solved.improvement, strict=True)) == {
        (5, "constant"),
        (10, "constant"),
    }


def test_power_with_no_effect_is_called_the_false_positive_rate(tmp_path):
    shown = run(f"power study1 -n 100 --effect 0 --studies 20 --out {tmp_path}", EXAMPLE)
    assert "false-positive rate" in shown
    assert "Empty DataFrame" not in shown


@pytest.mark.parametrize(
    ("factors", "effects", "cause"),
    [
        ({"tone": ["a", "b", "c"]}, {"retention.tone[b]": 6}, r"the nearest is \+3.6"),
        (SOME_CANNOT_IMPROVE["factors"], {"improvement.improvement[none]": 0}, "never varies"),
        (
            {"max_rounds": [1, 3, 10]},
            {"improvement.advantaged": 0.5, "improvement.max_rounds": -0.5},
            "together$",
        ),
    ],
)
def test_an_effect_is_not_planted_at_the_cost_of_the_rest_of_the_study(factors, effects, cause):
    with pytest.raises(LoanlabError, match=cause):
        pool_of(session_config("study1", {"factors": factors}), effects=effects)


def test_power_says_which_cells_carry_the_effect(tmp_path):
    command = "power study1 -n 100 --outcome improvement --term fair_ai --effect 0.5 --studies 5"
    shown = run(f"{command} --out {tmp_path}", SOME_CANNOT_IMPROVE)
    assert "In 2 of the 4 cells, improvement cannot vary" in shown


def test_a_level_in_the_billions_is_exported_whole():
    export = simulate(session_config("study1", {"factors": {"stake": [1, 5 * 10**9]}}), 20, seed=1)
    assert set(export["participant.stake"]) == {1, 5 * 10**9}
