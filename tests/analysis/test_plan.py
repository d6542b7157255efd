"""plan.json, and `analyze --plan`."""

import json

import pandas as pd
import pytest

from loanlab.analysis.exclusions import Reason
from loanlab.analysis.exports import read_exports
from loanlab.analysis.loan.tidy import tidy_loans
from loanlab.analysis.pipeline import analyze
from loanlab.analysis.plan import plan_of, plan_text, read_plan, sha256
from loanlab.analysis.registration import plan_findings, with_planned_bounds
from loanlab.analysis.results import Findings, Options
from loanlab.core.errors import LoanlabError
from loanlab.project import session_config
from tests.support.exports import save, synthetic

TRUST = {"items": ["I would rely on it.", "I doubt it."], "reversed": [2]}
H1 = {"outcome": "trust", "term": "improvement_cost[10]", "effect": -1.0, "sd": 2.0}
DECLARED = {"factors": {"improvement_cost": [5, 10]}, "scales": {"trust": TRUST}}
PLANNED = {key: json.dumps(at) for key, at in (DECLARED | {"hypotheses": {"H1": H1}}).items()}


def write_plan(folder, config="study1", n=60, **changes):
    path = folder / "plan.json"
    path.write_bytes(plan_text(session_config(config, changes), n).encode())
    return path


def departures(plan, *exports, **options):
    paths = [save(export, plan.with_name(f"wide_{n}.csv")) for n, export in enumerate(exports)]
    export, options = read_exports(paths), with_planned_bounds(Options(plan=plan, **options))
    tidy = tidy_loans(export, options)
    found = Findings({"participants": tidy.participants}, [], {}, [], [], tidy.pools)
    table = plan_findings([found], export, options).tables["departures"]
    return {tuple(row) for row in table.drop(columns="study").to_numpy()}


@pytest.mark.parametrize("config", ["study1", "explanations", "learning_bank", "shortlisting"])
def test_a_plan_holds_no_seed_or_code_and_reads_back_with_its_hash(tmp_path, config):
    secrets = {"seed": "86753", "prolific_code_finished": "C0DE77", "contact": "a@example.org"}
    path = write_plan(tmp_path, config, **secrets)
    text = path.read_text("utf-8")
    assert text == plan_text(session_config(config, {}), 60)
    plan, digest = read_plan(path)
    assert (plan.model_dump(), digest) == (json.loads(text), sha256(text))


def test_the_sample_is_the_target_unless_it_is_given():
    config = session_config("study1", {"target": "300"})
    assert [plan_of(config, n)["sample"]["usable_people"] for n in (None, 50)] == [300, 50]


@pytest.mark.parametrize(("config", "changes"), [("study1", PLANNED), ("study2", {})])
def test_a_study_that_ran_as_planned_has_no_departure(tmp_path, config, changes):
    plan = write_plan(tmp_path, config, **changes)
    assert departures(plan, synthetic(config, **changes)) == set()


def test_each_kind_of_departure_is_listed(tmp_path):
    changed = {"approval_bias": 0.12, "scales": json.dumps({"trust": TRUST | {"reversed": []}})}
    young = Reason("young", "Under 25", lambda export: pd.Series(export.index < 3))
    found = departures(
        write_plan(tmp_path, **PLANNED),
        synthetic(**PLANNED | changed),
        bounds={"retention": 0.5},
        reasons=[young],
    )
    assert found == {
        ("rule", "approval_bias", "0.1", "0.12"),
        ("measure", "trust.reversed", "[2]", "[]"),
        ("exclusion", "young", "none", "Under 25"),
        ("bound", "retention", "1.0", "0.5"),
        ("sample", "usable_people", "60", "57"),
    }


def test_a_pilot_is_not_compared_but_each_pooled_session_is(tmp_path):
    pilot = synthetic(n=10, pilot=True, approval_bias=0.12)
    later = synthetic(n=20, seed=2, max_quiz_attempts=3)
    plan = write_plan(tmp_path, n=80)
    assert departures(plan, pilot, synthetic(), later) == {("rule", "max_quiz_attempts", "0", "3")}
    with pytest.raises(LoanlabError, match="or only a pilot"):
        departures(plan, pilot)


def test_a_pooled_session_with_a_pinned_treatment_is_a_departure(tmp_path):
    claim = {"hypotheses": json.dumps({"H1": {"outcome": "retention", "term": "fair_ai"}})}
    plan = write_plan(tmp_path, n=70, **claim)
    found = departures(plan, synthetic(**claim), synthetic("study1_fair", n=10))
    assert found == {("rule", "treatment", '["fair", "unfair"]', "fair")}


def test_the_plan_names_the_tests_that_the_design_gets():
    def tests(config, **changes):
        return plan_of(session_config(config, changes))["tests"]

    assert "clustered by market" in tests("learning_bank")["H1"]
    assert "bootstrap" in tests("study1")["own_group"]
    assert "bootstrap" not in tests("study1", lender="learning")["own_group"]
    assert "factorial" in tests("study1", factors=PLANNED["factors"]).keys() - tests("study2")


def test_a_hypothesis_that_the_study_cannot_test_is_a_departure(tmp_path):
    found = departures(write_plan(tmp_path, **PLANNED), synthetic())
    assert {row[:2] for row in found} == {
        ("rule", "improvement_cost"), ("measure", "trust"), ("hypothesis", "H1"),
    }  # fmt: skip


def test_a_plan_of_another_config_says_so(tmp_path):
    wide, plan = save(synthetic(n=20), tmp_path / "wide.csv"), write_plan(tmp_path, "study3")
    messages = analyze([wide], tmp_path / "out", Options(plan=plan))
    assert "made for study3, but no session" in messages[0]


def test_the_registered_hypotheses_are_tested_and_all_count_in_holms_correction(tmp_path):
    lacking = {
        "scales": json.dumps({"trust": TRUST, "calm": TRUST}),
        "hypotheses": json.dumps({"H0": H1 | {"outcome": "calm"}, "H1": H1}),
    }
    plan = write_plan(tmp_path, **PLANNED | lacking)
    later = json.dumps({"H1": H1 | {"outcome": "retention"}, "H2": H1})
    wide = save(synthetic(**PLANNED | {"hypotheses": later}), tmp_path / "wide.csv")
    analyze([wide], tmp_path / "out", Options(plan=plan))
    tested = pd.read_csv(tmp_path / "out" / "hypotheses.csv", index_col="hypothesis")
    assert tested["outcome"].to_dict() == {"H1": "trust", "H0": "calm"}
    assert tested.at["H0", "verdict"] == "not_tested"
    assert tested.at["H1", "p_holm"] == pytest.approx(min(1, 2 * tested.at["H1", "p"]))
    assert list(pd.read_csv(tmp_path / "out" / "departures.csv")["item"]) == [
        "calm",
        "H1",
        "H2",
        "H0",
    ]
    report = (tmp_path / "out" / "report.html").read_text("utf-8")
    assert read_plan(plan)[1] in report
    assert "Departures from the plan: 4." in report
    assert "H0 is not tested: the study lacks" in report


@pytest.mark.parametrize(
    ("text", "message"), [("# Draft", "Invalid JSON"), ("{}", "loanlab: Field required")]
)
def test_another_file_is_refused_before_the_export_is_read(tmp_path, text, message):
    (tmp_path / "plan.json").write_text(text)
    with pytest.raises(LoanlabError, match=f"not a plan.json.*{message}"):
        analyze([tmp_path / "none.csv"], tmp_path / "out", Options(plan=tmp_path / "plan.json"))
