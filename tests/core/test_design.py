import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from loanlab.core.assignment import assign, assign_all, stage_cells
from loanlab.core.errors import ConfigError
from loanlab.experiments import check_config, design_of
from loanlab.project import session_config

STUDY = session_config("study1")
MIXED = {"treatment": ["fair", "unfair"], "improvement_cost": [5, 10], "tone": ["a", "b", "c"]}
TRUST = {"items": ["I rely on it.", "I doubt it."], "reversed": [2], "points": 7}


def design(**changes):
    return design_of(STUDY | changes)


def test_random_values_are_factors():
    assert design(improvement="random").cells == [
        {"treatment": treatment, "improvement": scheme}
        for treatment in ("fair", "unfair")
        for scheme in ("easy_to_hard", "hard_to_easy")
    ]
    assert design(treatment="fair").cells == [{}]


def test_plain_data_and_json_declare_the_same_design():
    as_json = design(factors=json.dumps(MIXED), scales=json.dumps({"trust": TRUST}))
    plain = design(factors=MIXED, scales={"trust": TRUST})
    assert (as_json.factors, as_json.scales) == (plain.factors, plain.scales)


def test_a_scale_reverses_its_items_on_its_own_range():
    [scale] = design(scales={"trust": TRUST}).scales
    assert scale.score({"trust_1": 7, "trust_2": 1}) == 14
    assert scale.possible_scores == range(2, 15)


@pytest.mark.parametrize(
    ("key", "levels", "is_early"),
    [
        ("improvement_cost", [5, 10], True),
        ("tone", ["plain", "warm"], True),
        ("improvement", ["constant", "none"], True),
        ("improvement", ["constant", "easy_to_hard"], False),
        ("approval_bias", [0, 0.05, 0.1], False),
        ("approval_step", [0, 0.07], True),
        ("approval_step", [0.05, 0.07], False),
    ],
)
def test_only_what_the_tutorial_shows_is_assigned_before_it(key, levels, is_early):
    assert design(factors={key: levels}).factors[-1].is_early == is_early


@given(st.integers(0), st.integers(0, 30), st.booleans())
def test_every_block_holds_each_cell_of_its_stage_twice(seed, stratum, early):
    mixed = design(factors=MIXED)
    size = 2 * len(stage_cells(mixed, early))
    for block in range(2):
        cells = [assign(mixed, early, seed, stratum, block * size + at) for at in range(size)]
        assert set(Counter(map(str, cells)).values()) == {2}


def test_the_order_of_cells_differs_between_seeds_and_between_groups():
    orders = {
        str([assign(design(), False, seed, group, position) for position in range(24)])
        for seed in (1, 2)
        for group in (0, 1)
    }
    assert len(orders) == 4


def test_synthetic_people_fill_the_cells_of_each_group_equally():
    group = np.arange(96) % 2
    cell, _ = assign_all(design(factors=MIXED), group, np.random.default_rng(1))
    assert Counter(zip(group, cell, strict=True)) == dict.fromkeys(np.ndindex(2, 12), 4)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"factors": {"platform": ["link", "prolific"]}}, "platform cannot be a factor"),
        ({"factors": {"grouping": ["color", "gender"]}}, "grouping cannot be a factor"),
        ({"factors": {"treatment": ["fair", "random"]}}, "cannot have the level 'random'"),
        ({"factors": {"improvement_cost": [5, 5.0]}}, "two or more levels, all different"),
        ({"factors": {"tone": ["warm"]}}, "two or more levels"),
        ({"factors": {"tone": ["warm", 1]}}, "levels of tone should be all"),
        ({"factors": {"improvement_cost": [5, "ten"]}}, "improvement_cost cannot be 'ten'"),
        ({"factors": {"improvement_cost": [5, 500]}}, "improvement_cost=500: the balance could"),
        ({"factors": {"improvment_cost": [5, 10]}}, "did you mean 'improvement_cost'"),
        ({"factors": {"balance": [1, 2]}}, "balance needs another name"),
        ({"factors": {"prize": [1, 2]}}, "prize needs another name"),
        ({"factors": {"note": [1, 2]}}, "note needs another name"),
        ({"factors": {"My tone": [1, 2]}}, "needs a name of"),
        ({"factors": {name: list(range(100)) for name in "abcd"}}, "but the most is 512"),
        ({"factors": "{'tone': [1, 2]}"}, "it should be JSON"),
        ({"factors": '{"a": [1, 2], "a": [3, 4]}'}, "one name twice"),
        ({"scales": {"fairness": TRUST}}, "makes fairness_1, which is taken"),
        ({"scales": {"risk": TRUST}}, "risk needs another name"),
        ({"scales": {"trust": TRUST | {"reversed": [3]}}}, "items from 1 to 2"),
        ({"scales": {"trust": TRUST | {"reverse": [1]}}}, "no key scales.trust.reverse"),
    ],
)
def test_a_design_that_cannot_run_is_refused_by_name(changes, cause):
    with pytest.raises(ConfigError, match=cause):
        check_config(STUDY | changes)


def test_shortlisting_takes_scales_but_no_factors():
    check_config(session_config("shortlisting", {"scales": {"ease": TRUST}}))
    with pytest.raises(ConfigError, match="takes no factors"):
        check_config(session_config("shortlisting") | {"factors": MIXED})


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"hypotheses": {"H1": {"outcome": "retention", "term": "fair_ai*group[blue]"}}}, "colon"),
        ({"hypotheses": {"H1": {"covariates": "risk"}}}, "it should be a list"),
        ({"scales": {"trust": ["I rely on it."]}}, "it should be a dictionary"),
    ],
)
def test_a_slip_in_a_declaration_is_explained_in_plain_words(changes, cause):
    with pytest.raises(ConfigError, match=cause):
        check_config(STUDY | changes)
