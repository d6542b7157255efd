"""A design that would waste its sample is named before anyone is recruited."""

import pytest

from loanlab.experiments import check_config, design_of
from loanlab.project import session_config, session_configs, start_project
from loanlab.recruiting.futility import design_problems
from loanlab.recruiting.launch import is_refused, launch_problems
from tests.support.recruits import PROLIFIC


def claim(outcome):
    return {"hypotheses": {"H1": {"outcome": outcome, "term": "fair_ai"}}}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (claim("improvement") | {"improvement": "none"}, "improvement is none"),
        (claim("improvement") | {"start_level_min": 10, "start_level_max": 10}, "start_level_min"),
        (claim("retention") | {"max_rounds": 1}, "H1, or the rules: max_rounds is 1"),
        (claim("retention") | {"lender": "learning", "markets": 1}, "Raise markets"),
        ({"factors": {"approval_bias": [0, 0.1]}, "treatment": "fair"}, "treatment is fair"),
        ({"factors": {"appeal_cost": [5, 10]}}, "appeals is False"),
        ({"factors": {"improvement_chance": [0.2, 0.4]}, "improvement": "random"}, "nothing"),
        ({"factors": {"bias": [0, 0.1]}}, "Use the factor bias"),
    ],
)
def test_it_keeps_a_paid_session_from_starting_but_not_a_trial(changes, cause):
    config = session_config("study1", PROLIFIC | changes)
    [problem] = launch_problems(config)
    assert cause in problem
    assert is_refused(config)
    check_config(config)
    assert not is_refused(config | {"platform": "link"})


@pytest.mark.parametrize(
    "changes",
    [
        claim("improvement") | {"factors": {"improvement": ["none", "constant"]}},
        {"factors": {"approval_bias": [0, 0.1]}},
        {"factors": {"appeals": [False, True], "appeal_cost": [5, 10]}, "start_coins": 700},
    ],
)
def test_it_is_enough_to_matter_in_some_cells(changes):
    assert launch_problems(session_config("study1", PROLIFIC | changes)) == []


@pytest.mark.parametrize(
    ("file", "use"),
    [
        ("loan_game/Round.html", '{{ if tone == "warm" }}Welcome!{{ endif }}'),
        ("_templates/loanlab/Page.html", "{% if tone %}{% endif %}"),
        ("survey/__init__.py", 'def is_warm(player): return config_of(player.participant)["tone"]'),
        ("_locale/en.po", 'msgctxt "tone=warm"'),
    ],
)
def test_an_own_factor_may_be_read_anywhere_in_the_project(tmp_path, file, use):
    start_project(tmp_path)
    design = design_of(session_config("study1", {"factors": {"tone": ["plain", "warm"]}}))
    assert len(list(design_problems(design, tmp_path))) == 1
    (tmp_path / file).parent.mkdir(exist_ok=True)
    with (tmp_path / file).open("a", encoding="utf-8") as source:
        source.write(use)
    assert list(design_problems(design, tmp_path)) == []


def test_no_shipped_config_has_such_a_fault(tmp_path):
    designs = map(design_of, session_configs().values())
    assert [problem for design in designs for problem in design_problems(design, tmp_path)] == []
