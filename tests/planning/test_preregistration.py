import re

import pytest
from statsmodels.stats.power import TTestPower

from loanlab.analysis.plan import plan_of
from loanlab.planning.preregistration import preregistration
from loanlab.project import session_config
from tests.support.own_designs import EXAMPLE

HASH = "ab" * 32


def answers(config, n=None):
    """By the question's number."""
    return dict(enumerate(re.split(r"\n## \d\. ", preregistration(config, HASH, n))))


def test_the_draft_holds_the_plan_its_hash_and_the_power_of_its_sample():
    config = session_config("study1", EXAMPLE | {"seed": 8675309, "target": 400})
    draft, plan = answers(config), plan_of(config)
    assert "improvement_cost = 10 scored 1.00 points lower on trust" in draft[2]
    assert "I doubt its decisions. (reversed)" in draft[3]
    assert "8 conditions (2 × 2 × 2)" in draft[4]
    assert plan["tests"]["H1"] in draft[5]
    assert "adds 10 percentage points to the chance of the red group" in draft[4]
    assert "`initial_level` is the credit level" in draft[5]
    cannot_apply = {name for name, label in plan["exclusions"].items() if label not in draft[6]}
    assert cannot_apply == {"returned", "failed_quiz", "outside_groups"}
    assert "until 400 people" in draft[7]
    assert int(re.search(r"the power is (\d+)% for H1", draft[7])[1]) == pytest.approx(91.5, abs=3)
    assert HASH in draft[8]
    assert "8675309" not in "".join(draft.values())


def test_what_only_the_researcher_knows_is_left_blank():
    hypotheses = {"H1": {"outcome": "trust", "term": "tone[warm]"}}
    draft = answers(session_config("study1", EXAMPLE | {"hypotheses": hypotheses}))
    assert "BLANK" in draft[1]
    assert "in either direction" in draft[2]
    assert "`tone`: plain, warm. **[BLANK" in draft[4]
    assert "BLANK: the number of usable people" in draft[7]
    assert 'H1 needs an "effect"' in draft[7]
    assert "%" not in draft[7]


@pytest.mark.parametrize(("effect", "by_formula"), [(-1, 283), (-3, 32)])
def test_the_sample_offered_as_a_guide_reaches_80_percent_power(effect, by_formula):
    hypotheses = {"H1": EXAMPLE["hypotheses"]["H1"] | {"effect": effect}}
    answer = answers(session_config("study1", EXAMPLE | {"hypotheses": hypotheses}))[7]
    found = re.search(r"As a guide: with (\d+) usable people, the power is (\d+)%", answer)
    assert by_formula <= int(found[1]) <= 1.1 * by_formula + 10
    assert int(found[2]) > 80


def test_a_sample_that_falls_short_is_not_offered_as_a_guide(monkeypatch):
    monkeypatch.setattr("loanlab.planning.power.MOST_PER_STUDY", 100)
    assert "Even with 100 usable people" in answers(session_config("study1", EXAMPLE))[7]


def test_shortlisting_gets_the_slope_that_its_sample_can_detect():
    smallest = TTestPower().solve_power(nobs=40, alpha=0.05, power=0.8)
    draft = answers(session_config("shortlisting"), 40)
    assert f"{smallest:.2f} with 40 usable people" in draft[7]
    assert "the mean of these 6 items" in draft[3]


def test_a_researchers_words_stay_text():
    scales = {"mood": {"items": ["<b>I am</b> *glad*\n## [here](there)", "I am sad."]}}
    measures = answers(session_config("shortlisting", {"scales": scales}))[3]
    assert r"\<b>I am\</b> \*glad\* ## [here]\(there)" in measures


def test_a_small_slope_is_registered_at_its_size():
    claim = {"outcome": "retention", "term": "start_coins", "effect": 0.001}
    declared = {"factors": {"start_coins": [600, 2000]}, "hypotheses": {"H1": claim}}
    draft = answers(session_config("study1", declared), 100)
    assert "0.001 rounds higher for each further unit of start_coins" in draft[2]
