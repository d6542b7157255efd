import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.duration.survfunc import SurvfuncRight

from loanlab.analysis import published
from loanlab.analysis.exports import read_exports
from loanlab.analysis.loan import descriptives
from loanlab.analysis.loan.estimates import estimate
from loanlab.analysis.loan.results import loan_results
from loanlab.analysis.models import MODELS
from loanlab.analysis.reliability import describe_scales
from loanlab.analysis.results import Options
from loanlab.core.errors import LoanlabError
from loanlab.loan.survey import FAIRNESS
from tests.support.exports import leave, save, synthetic, with_every_fate


def results_of(tmp_path, *exports, **options):
    paths = [save(export, tmp_path / f"{place}.csv") for place, export in enumerate(exports)]
    return loan_results(read_exports(paths), Options(**options))


@pytest.fixture(scope="module")
def messy(tmp_path_factory):
    export = synthetic(n=120)
    reasons = with_every_fate(export)
    return export, reasons, results_of(tmp_path_factory.mktemp("messy"), export)


@pytest.fixture(scope="module")
def people(messy):
    return messy[2].studies[0].people


def test_each_person_is_given_their_reason(messy):
    _, reasons, results = messy
    table = results.participants
    assert table["exclusion"].dropna().to_dict() == reasons
    assert table["left_at"].dropna().tolist() == ["tutorial", "survey", "loan_game"]
    assert table["included"].sum() == 120 - len(reasons)


def test_closing_the_tab_is_not_a_choice_to_stop(messy):
    table, rounds = messy[2].participants, messy[2].rounds
    leaver = table[table["left_at"] == "loan_game"].iloc[0]
    assert (leaver["game_end"], leaver["rounds_seen"]) == ("left", 3)
    assert leaver[["retention", "improvement"]].isna().all()
    played = rounds[rounds["code"] == leaver["code"]]
    assert played["round"].tolist() == [1, 2, 3]
    assert "stop" not in played["action"].tolist()


def test_measures_are_counted_from_the_raw_export(messy, people):
    raw = messy[0].loc[people.index]
    actions = raw.filter(like=".player.action")
    answers = raw.filter(regex=r"fairness_\d").astype(int)
    fairness = answers.iloc[:, :5].sum(axis=1) + 6 - answers.iloc[:, 5]
    blue, unfair = (
        raw["participant.applicant_group"] == "blue",
        raw["participant.treatment"] == "unfair",
    )
    assert people["improvement"].tolist() == (actions == "improve").sum(axis=1).tolist()
    assert people["retention"].tolist() == actions.isin(["apply", "improve"]).sum(axis=1).tolist()
    assert people["perceived_fairness"].tolist() == fairness.tolist()
    assert people["disadvantaged"].tolist() == (blue & unfair).tolist()


def test_every_coefficient_equals_statsmodels(messy, people):
    table = messy[2].studies[0].coefficients
    assert len(table) == 39
    for (outcome, model), rows in table.groupby(["outcome", "model"]):
        terms = MODELS[model][:-1]
        data = people[[outcome, *terms]].astype(float)
        fitted = smf.ols(f"{outcome} ~ {' + '.join(terms)}", data).fit().params
        expected = fitted.rename({"Intercept": "constant"})[rows["term"]]
        np.testing.assert_allclose(rows["estimate"], expected, rtol=0, atol=1e-8)


def test_the_result_without_exclusions_adds_the_screened_out_and_nobody_else(messy):
    study = messy[2].studies[0]
    assert set(study.without_exclusions["n"]) == {len(study.people) + 4}


def test_planted_effects_are_recovered_and_a_null_is_found_equivalent(tmp_path):
    planted = {"perceived_fairness.disadvantaged": -4.0, "retention.disadvantaged": -2.0}
    export = synthetic(n=1200, effects=planted | {"perceived_fairness.advantaged": 0.0})
    table = results_of(tmp_path, export).studies[0].coefficients
    table.index = table["outcome"] + "." + table["term"]
    for name, effect in planted.items():
        assert table.loc[name, "ci_low"] < effect < table.loc[name, "ci_high"] < 0
        assert not table.loc[name, "equivalent"]
    assert table.loc["perceived_fairness.advantaged", "equivalent"]
    assert table.loc["perceived_fairness.disadvantaged", "published_estimate"] == -1.41


def test_a_seed_gives_the_estimates_and_intervals_of_the_first_release(tmp_path):
    recorded = {
        "retention": [-1.0296014678, -2.4084539301, 0.2870015239],
        "perceived_fairness": [-1.3538597218, -3.6543055718, 0.8079673851],
    }
    export = synthetic(n=160, seed=3, effects={"perceived_fairness.disadvantaged": -3.0})
    table = results_of(tmp_path, export, seed=7).studies[0].coefficients
    rows = table[table["term"] == "disadvantaged"].set_index("outcome")
    for outcome, values in recorded.items():
        found = rows.loc[outcome, ["estimate", "ci_low", "ci_high"]].tolist()
        assert found == pytest.approx(values, abs=1e-9)


def test_the_seed_moves_only_the_intervals(people):
    first, second = (estimate(people, seed).coefficients for seed in (1, 2))
    assert first["estimate"].equals(second["estimate"])
    assert not first["ci_low"].equals(second["ci_low"])


def test_what_cannot_be_estimated_is_said_plainly(people):
    assert "at least 20 people, not 8" in estimate(people.head(8)).omissions[0]
    fair_only = estimate(people[people["fair_ai"] == 1])
    assert fair_only.coefficients.empty
    assert "3 people who were under the unfair AI, and has 0" in fair_only.omissions[0]
    assert "follows exactly" in estimate(people.assign(risk=people["empathy"])).omissions[0]


def test_a_constant_outcome_or_covariate_is_left_out_and_the_rest_estimated(people):
    table, omissions = estimate(people.assign(improvement=0, initial_level=4))
    assert set(table["outcome"]) == {"retention", "perceived_fairness"}
    assert "initial_level" not in set(table["term"])
    assert len(omissions) == 2


@pytest.mark.parametrize("bounds", [{"trust": 1}, {"retention": 0}, {"retention": np.nan}])
def test_a_bad_equivalence_bound_is_refused(people, bounds):
    with pytest.raises(LoanlabError, match=next(iter(bounds))):
        estimate(people, bounds=bounds)


def test_seeds_platforms_and_pinned_treatments_are_pooled_with_a_caution(tmp_path):
    exports = synthetic("study1_fair", 12), synthetic("study1_unfair", 12, 2, platform="prolific")
    (result,) = results_of(tmp_path, *exports).studies
    assert (result.study.name, len(result.people)) == ("study1", 24)
    assert "not randomized together" in result.study.cautions[0]
    assert "platform: link (12 people), prolific (12 people)" in result.study.cautions[1]


def test_different_rules_schemes_and_groups_are_never_pooled(tmp_path):
    exports = [synthetic(name, 8) for name in ("study1", "study2", "study3")]
    studies = results_of(tmp_path, synthetic(n=8, improvement_cost=10), *exports).studies
    assert {result.study.name: result.study.departures for result in studies} == {
        "study1-1": {},
        "study1-2": {"improvement_cost": 10},
        "study2_easy_to_hard": {},
        "study2_hard_to_easy": {},
        "study3": {},
    }
    assert set(studies[-1].people["gender"]) == {"male", "female"}


@pytest.mark.parametrize(
    ("first_row", "third_row", "repeat"),
    [
        ("2031-05-06 07:00:00.5", "2031-05-07 07:00:00", 2),
        ("2031-05-07 07:00:00", "2031-05-06 07:00:00.5", 0),
        ("07/05/2031 07:00", "06/05/2031 07:00", 2),
    ],
)
def test_the_later_run_under_one_platform_id_is_left_out(first_row, third_row, repeat, tmp_path):
    export = synthetic(n=5, platform="prolific")
    export["participant.label"] = ["ab12", "cd34", "AB12", "", ""]
    export.loc[[0, 2], "participant.time_started_utc"] = first_row, third_row
    exclusions = results_of(tmp_path, export).participants["exclusion"]
    assert exclusions.dropna().to_dict() == {repeat: "repeat"}


def test_sessions_that_differ_in_a_researchers_own_key_are_not_pooled_silently(tmp_path):
    framed = synthetic(n=12, seed=2).assign(**{"session.config.framing": "loss"})
    (result,) = results_of(tmp_path, synthetic(n=12), framed).studies
    assert result.study.cautions == [
        "The pooled sessions differ in framing: loss (12 people), not set (12 people)."
    ]


def test_leaving_on_the_games_last_page_is_leaving_in_the_game_as_in_the_flow(tmp_path):
    export = synthetic(n=5)
    leave(export, 0, "loan_game", after_round=10)
    (result,) = results_of(tmp_path, export).studies
    fates = descriptives.attrition(result.assigned).sum()
    assert (fates["left_in_game"], fates["left_later"]) == (1, 0)


def test_descriptives_agree_with_scipy(people):
    cell = people[(people["treatment"] == "unfair") & (people["applicant_group"] == "blue")]
    table = descriptives.describe(people).set_index(["treatment", "applicant_group", "outcome"])
    expected = stats.ttest_1samp(cell["retention"].astype(float), 0).confidence_interval()
    row = table.loc["unfair", "blue", "retention"]
    assert (row["ci_low"], row["ci_high"]) == pytest.approx(expected)


def test_alpha_is_one_when_items_agree_once_negative_ones_are_reversed(people):
    answer = people["fairness_1"]
    agreeing = people.assign(
        **{f"fairness_{i}": answer for i in range(2, 6)}, fairness_6=6 - answer
    )
    assert describe_scales(agreeing, [FAIRNESS])["alpha"].item() == pytest.approx(1)


def test_retention_curves_treat_a_closed_tab_as_censored():
    ends = ["stopped", "left", "stopped", "left", "all_rounds", "all_rounds"]
    people = pd.DataFrame({"standing": "fair", "rounds_seen": [1, 1, 2, 3, 4, 4], "game_end": ends})
    stopped = people["game_end"] == "stopped"
    reference = SurvfuncRight(people["rounds_seen"] + stopped, stopped).surv_prob
    curve = descriptives.retention_curves(people, 4)["fair"]
    assert curve.tolist() == pytest.approx([1, *reference, reference[-1]])


def test_the_published_tables_agree_with_the_papers_sample_sizes():
    cells = published.descriptives().query("outcome == 'retention'")
    assert cells.groupby("study")["n"].sum().tolist() == [368, 328, 385, 416]
    table = published.coefficients().dropna()
    assert table["estimate"].between(table["ci_low"], table["ci_high"]).all()
