"""Each kind of sentence is read back, and checked against the table printed beside it."""

import re

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from loanlab import dynamics
from loanlab.dynamics import Population, ScoreRule, findings
from loanlab.dynamics.criteria import CRITERIA
from loanlab.dynamics.models import first_step
from loanlab.dynamics.reactions import REACTIONS
from loanlab.dynamics.reports import Run, Setting, _table, write_results
from tests.support.populations import populations

quick = settings(max_examples=25, derandomize=True, deadline=None, database=None)
BORROWERS, USERS = dynamics.synthetic_borrowers(), dynamics.synthetic_users()
IN_THE_DOCS = Population(
    groups=("north", "south"),
    sizes=np.array([8000.0, 2000]),
    scores=np.array([300.0, 550, 850]),
    shares=np.array([[0.05, 0.25, 0.7], [0.3, 0.5, 0.2]]),
    repay_rates=np.array([[0.1, 0.6, 0.95]] * 2),
)
anyone = populations() | st.sampled_from([BORROWERS, IN_THE_DOCS])
periods, losses = st.integers(1, 20), st.sampled_from([0.5, 1, 2, 4, 10])
rules = st.builds(ScoreRule, st.integers(0, 150), st.integers(0, 150), st.floats(0, 1))
reactions, criteria = st.sampled_from(list(REACTIONS)), st.sampled_from(list(CRITERIA))


def number(text):
    return float(text.replace("−", "-").replace(",", "").rstrip("%"))


def printed(frame, column):
    """The numbers that the report's table shows, by policy and group."""
    cells = [number(cell) for (cell,) in _table(frame[[column]], "").rows]
    return frame.assign(shown=cells).set_index(["policy", "group"])["shown"]


def moves(sentence):
    found = re.findall(r"(holds)|(rises|falls) by ([\d.]*\d)", sentence)
    assert all(holds or float(size) > 0 for holds, _, size in found)
    return [0 if holds else float(size) * (-1) ** (way == "falls") for holds, way, size in found]


def percentages(sentence):
    return [float(found) for found in re.findall(r"([\d.]+)%", sentence)]


def named_group(sentence):
    return re.search("“(.*)”", sentence)[1]


@quick
@given(anyone, periods, rules, losses)
def test_impact_says_what_its_tables_show(population, periods, rule, loss):
    history = dynamics.impact(population, periods, score_rule=rule, default_loss=loss)
    opening, *sentences = findings.of_impact(history)
    group, first = named_group(opening), first_step(history)
    means = printed(history.head(len(population.groups)), "mean_score")["max_profit"]
    assert means[group] == means.min()
    assert ("joint" in opening) == ((means == means.min()).sum() > 1)
    for policy, sentence in zip(history.policy.unique(), sentences, strict=True):
        assert percentages(sentence) == [printed(first, "selection_rate")[policy, group]]
        assert moves(sentence) == [
            printed(first, "mean_score_change")[policy, group],
            printed(findings.last_period(history), "score_change")[policy, group],
        ]


@quick
@given(anyone, rules)
@example(IN_THE_DOCS, ScoreRule())
def test_scores_are_said_to_rise_or_fall_only_where_a_curve_does(population, rule):
    curves = dynamics.outcome_curves(population, rule)
    for sentence in findings.of_curves(curves):
        changes = curves.mean_score_change[curves.group == named_group(sentence)]
        for verb, most in {"raise": changes.max(), "lower": -changes.min()}.items():
            said = re.search(rf"{verb} it by up to ([\d.]*\d)", sentence)
            assert (float(said[1]) if said else 0) == pytest.approx(most, abs=0.00501)
            assert not said or float(said[1]) > 0


@quick
@given(anyone, periods, reactions, losses)
@example(USERS, 3, "defaulting", 4)
def test_a_share_is_said_to_fall_only_if_it_does_in_the_table(population, periods, reaction, loss):
    history = dynamics.retention(
        population, periods, reaction=REACTIONS[reaction], default_loss=loss
    )
    start = printed(history[history.period == 0], "share")
    end = printed(findings.last_period(history), "share")
    for policy, sentence in zip(CRITERIA, findings.of_retention(history), strict=True):
        if "keeps" in sentence:
            assert (end[policy] >= start[policy]).all()
        else:
            before, after = percentages(sentence)
            row = policy, named_group(sentence)
            assert start[row] == before > after == end[row]


@quick
@given(anyone, periods, rules, reactions, criteria, losses)
@example(BORROWERS, 20, ScoreRule(), "defaulting", "demographic_parity", 10)
def test_both_effects_are_compared_with_each_alone_as_in_the_table(
    population, periods, rule, reaction, criterion, loss
):
    history = dynamics.combined(
        population, periods, criterion=CRITERIA[criterion], reaction=REACTIONS[reaction],
        score_rule=rule, default_loss=loss,
    )  # fmt: skip
    opening, *sentences = findings.of_combined(history)
    verdict, final = sentences.pop(3), findings.last_period(history)
    score, share = (printed(final, m)[:, named_group(opening)] for m in ("score_change", "share"))
    assert [moves(sentence) for sentence in sentences] == [[change] for change in score]
    assert [percentages(sentence) for sentence in sentences] == [[part] for part in share]

    signs, compounded = {"lower than": -1, "higher than": 1, "the same as": 0}, 0
    for clause, shown in zip(verdict.split(", and its share"), (score, share), strict=True):
        claims = re.findall(rf"({'|'.join(signs)}) with (either|scores|leaving)", clause)
        assert claims
        for relation, other in claims:
            for alone in ("scores", "leaving") if other == "either" else (other,):
                assert np.sign(shown.both_effects - shown[f"{alone}_alone"]) == signs[relation]
        compounded += shown.both_effects < min(shown.scores_alone, shown.leaving_alone)
    assert ("do not compound", "compound in part:", "effects compound:")[compounded] in verdict


@given(st.sampled_from([0, 0.001, 0.5, 0.999, 1]))
def test_loans_are_said_to_fade_by_the_share_that_was_set(fade):
    sentence = findings.of_fading(fade)
    assert percentages(sentence) == pytest.approx([100 * fade] if fade else [])


def test_the_report_has_no_fixed_sentence_about_rising_or_fading(tmp_path):
    rule = ScoreRule(fade=0)
    history = dynamics.impact(IN_THE_DOCS, score_rule=rule)
    settings = {name: Setting(at, getattr(ScoreRule(), name)) for name, at in vars(rule).items()}
    write_results("impact", Run(IN_THE_DOCS, history, settings, tmp_path))
    report = (tmp_path / "report.html").read_text("utf-8")
    assert report.count("cannot raise it") == 2
    assert "Loans never fade" in report
    assert "rises" not in report
