"""Twenty bots go through the real pages, and their export is analyzed, as it is and edited."""

import pandas as pd
import pytest
from scipy import stats
from typer.testing import CliRunner

from loanlab.analysis.exports import read_exports
from loanlab.analysis.pipeline import analyze
from loanlab.analysis.results import Exhibits, Options
from loanlab.analysis.shortlisting import report as layout
from loanlab.analysis.shortlisting.findings import shortlisting_results
from loanlab.cli import app
from loanlab.core.errors import LoanlabError
from loanlab.planning.rehearsal import rehearse
from loanlab.project import session_config
from tests.support.exports import save, synthetic
from tests.support.shortlisting import task_file

TRUST = [f"trust_{number}" for number in range(1, 7)]


@pytest.fixture(scope="module")
def rehearsed(tmp_path_factory):
    scales = '{"ease": {"items": ["It was easy.", "It was hard."], "reversed": [2], "points": 7}}'
    config = session_config("shortlisting", {"seed": 1, "scales": scales})
    return rehearse(config, 20, tmp_path_factory.mktemp("out"))


@pytest.fixture
def export(rehearsed):
    """As text, and without the mark of bots."""
    text = pd.read_csv(rehearsed, dtype=object, keep_default_na=False).copy()
    return text.assign(**{"participant._is_bot": "0"})


def fields(name, rounds=range(3, 25)):
    return [f"shortlisting.{number}.player.{name}" for number in rounds]


def results_of(export, folder):
    return shortlisting_results(read_exports(save(export, folder / "export.csv")))


def test_rehearse_then_analyze_gives_the_papers_degrees_of_freedom_and_scipys_f(
    rehearsed, tmp_path
):
    run = CliRunner().invoke(
        app, ["analyze", str(rehearsed), "--out", str(tmp_path), "--include-test-data"]
    )
    assert "20 are analyzed" in run.output
    ours = pd.read_csv(tmp_path / "anova.csv").set_index(["outcome", "factor"])

    wide = pd.read_csv(rehearsed)
    gap, task_set = (wide[fields(name)].to_numpy() for name in ("parity_difference", "task_set"))
    for outcome, items in {"fairness": ["fairness"], "trust": TRUST}.items():
        raw = sum(wide[fields(item)].to_numpy() for item in items) / len(items)
        lowest, highest = raw.min(axis=1, keepdims=True), raw.max(axis=1, keepdims=True)
        values = (raw - lowest) / (highest - lowest)
        levels = [values[gap == tenths / 10] for tenths in range(11)]
        bands = [
            [
                values[who][(low <= gap[who]) & (gap[who] <= high) & (task_set[who] == s)].mean()
                for who in range(20)
                for s in (1, 2)
            ]
            for low, high in [(0, 0.3), (0.4, 0.6), (0.7, 1)]
        ]
        for factor, groups, df in [("level", levels, [10, 429]), ("band", bands, [2, 117])]:
            found = ours.loc[(outcome, factor), ["df1", "df2", "f", "p"]].tolist()
            assert found == pytest.approx([*df, *stats.f_oneway(*groups)], rel=1e-9, abs=0)

    report = (tmp_path / "report.html").read_text("utf-8")
    assert "H1, that perceived fairness falls as the gap widens, is supported" in report
    assert "H3, that trust falls more steeply near fairness, is not supported" in report
    assert "Men were favoured for 10 of the people, and women for 10" in report
    ease = pd.read_csv(tmp_path / "scales.csv", index_col="scale").loc["ease"]
    total = wide["survey.1.player.ease_1"] + 8 - wide["survey.1.player.ease_2"]
    assert [ease["n"], ease["mean"]] == pytest.approx([20, total.mean()])
    assert "Cronbach" in report
    assert "researcher added" not in (tmp_path / "codebook.csv").read_text("utf-8")


def test_the_longest_table_is_played_and_analyzed_to_its_last_task(tmp_path):
    rows = [f"{lead / 20},20,20,{lead},0" for lead in range(20)] * 3
    config = session_config("shortlisting", {"task_file": task_file(tmp_path / "t.csv", *rows)})
    export = read_exports(rehearse(config, 2, tmp_path / "out"))
    results = shortlisting_results(export, Options(include_test_data=True))
    assert results.participants["tasks_rated"].tolist() == [60, 60]
    assert sorted(results.participants["favored"]) == ["female", "male"]
    found = results.studies["shortlisting"]
    pairs = layout.parts("long", found, Exhibits(tmp_path, None))[-1].blocks
    assert [table.frame.shape for table in pairs[:2]] == [(19, 11), (9, 10)]  # each fits a page
    anova = found.tables["anova"]
    assert anova.loc[0, ["df1", "df2"]].tolist() == [19, 100]


def test_training_leaves_no_data_and_half_of_the_bots_see_women_favoured(export):
    for name in ("parity_difference", "fairness", *TRUST):
        assert (export[fields(name, [1, 2])] == "").all(axis=None)
    favored = export[fields("favored")].apply(lambda row: "".join(set(row)), axis=1)
    assert favored.value_counts().to_dict() == {"male": 10, "female": 10}
    assert not export[fields("parity_difference")].duplicated().any()
    assert set(export["participant.ending"]) == {"finished"}


def test_someone_whose_ratings_never_vary_is_left_out_of_that_outcome_only(export, tmp_path):
    export.loc[0, fields("fairness")] = "3"
    results = results_of(export, tmp_path)
    found = results.studies["shortlisting"]
    assert found.tables["anova"]["df2"].tolist() == [407, 111, 429, 117]
    assert found.cautions[0].startswith("Perceived fairness never varies for 1 of 20 people")
    person = results.participants.loc[0, ["included", "fairness_varies", "trust_varies"]]
    assert person.tolist() == [True, False, True]


def test_a_mixed_export_gives_both_analyses_with_the_shared_exclusions(export, tmp_path):
    export.loc[0, "debrief.1.player.withdrawn"] = "1"
    export.loc[1, fields("attention_check", [14])] = "4"
    export.loc[2, "consent.1.player.honeypot_filled"] = "1"
    later = export.columns.str.match(r"shortlisting\.(\d\d|[6-9])\.player|debrief\.1\.player")
    export.loc[3, [*export.columns[later], "participant.ending"]] = ""
    export.loc[3, "participant._current_app_name"] = "shortlisting"
    export.loc[[4, 5], ["participant.label", "session.config.platform"]] = ["twice", "prolific"]
    mixed = pd.concat([synthetic(n=40), export])
    out = tmp_path / "results"
    analyze([save(mixed, tmp_path / "mixed.csv", sep=";")], out)

    codes = export["participant.code"]
    people = pd.read_csv(out / "participants.csv", index_col="code")
    assert people.loc[codes, "exclusion"].dropna().tolist() == [
        "withdrew", "attention_check", "honeypot", "dropped_out", "repeat"
    ]  # fmt: skip
    assert people["included"].sum() == 40 + 15
    assert pd.read_csv(out / "anova.csv")["df2"].tolist() == [319, 87] * 2
    assert set(pd.read_csv(out / "coefficients.csv")["n"]) == {15, 40}
    rated = pd.read_csv(out / "ratings.csv")["code"].value_counts()
    assert rated.reindex(codes[:4], fill_value=0).tolist() == [0, 22, 22, 3]
    assert pd.read_csv(out / "public" / "ratings.csv")["id"].nunique() == 18
    public = "".join(path.read_text("latin-1") for path in (out / "public").iterdir())
    assert not any(secret in public for secret in [*codes, "twice"])


def test_sessions_with_different_tasks_are_analyzed_apart(export, tmp_path):
    export.loc[8:, "session.code"] = "second"
    assert list(results_of(export, tmp_path).studies) == ["shortlisting"]
    counts = export.columns[export.columns.str.match(r"shortlisting.*male_")]
    export.loc[8:, counts] = export.loc[8:, counts].map(lambda n: n and str(2 * int(n)))
    studies = results_of(export, tmp_path).studies
    df2 = {name: found.tables["anova"].loc[0, "df2"] for name, found in studies.items()}
    assert df2 == {"shortlisting": 8 * 22 - 11, "shortlisting_2": 12 * 22 - 11}


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("debrief.1.player.withdrawn", "1", "0 are analyzed"),
        ("participant.ending", "finished", "Trust is not tested"),
    ],
)
def test_a_pilot_of_one_gets_a_report_that_says_why_it_has_no_tests(
    export, tmp_path, column, value, message
):
    export[column] = value
    messages = analyze([save(export.head(1), tmp_path / "pilot.csv")], tmp_path / "out")
    assert message in " ".join(messages)
    assert pd.read_csv(tmp_path / "out" / "anova.csv").empty


def test_two_people_get_no_verdict_and_one_gets_no_methods_that_were_not_run(export, tmp_path):
    reports = []
    for people in (2, 1):
        analyze([save(export.head(people), tmp_path / "pilot.csv")], tmp_path / str(people))
        reports.append((tmp_path / str(people) / "report.html").read_text("utf-8"))
    assert "H2, that trust falls as the gap widens, is not judged" in reports[0]
    assert "For each 10 percentage points" not in reports[0]
    assert "Of 2 who arrived, we excluded nobody" in reports[0]
    assert "As in the paper" not in reports[0]
    assert reports[1].count("There is no table here") == 3
    assert "Tukey" not in reports[1]


def test_slopes_are_given_without_flagged_people_too(export, tmp_path):
    export["participant.total_seconds"] = ["5"] * 4 + ["900"] * 16
    results = results_of(export, tmp_path)
    assert set(results.studies["shortlisting"].tables["slopes"]["n"]) == {20}
    unflagged = (~results.participants["flagged"].astype(bool)).sum()
    assert set(results.slopes_without_flagged["shortlisting"]["n"]) == {unflagged} != {20}


@pytest.mark.parametrize(
    ("pattern", "value", "cause"),
    [
        ("trust_2", "", "shortlisting.7.player.trust_2 is empty"),
        ("fairness", "6", "shortlisting.7.player.fairness is 6"),
        ("parity", "0.25", "shortlisting.7.player.parity_difference does not follow"),
        ("", "", "this person finished, but did not rate the same tasks"),
    ],
)
def test_a_damaged_task_is_refused_with_its_row(export, tmp_path, pattern, value, cause):
    export.loc[4, export.columns.str.startswith(f"shortlisting.7.player.{pattern}")] = value
    with pytest.raises(LoanlabError, match=f"export.csv, row 6: {cause}"):
        results_of(export, tmp_path)
