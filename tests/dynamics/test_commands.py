from dataclasses import replace

import pandas as pd
import pytest
from typer.testing import CliRunner

from loanlab import dynamics
from loanlab.cli import app
from loanlab.core.errors import LoanlabError
from loanlab.dynamics.figures import draw_over_time


def run(*arguments):
    return CliRunner().invoke(app, ["dynamics", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.parametrize(("model", "policies"), [("impact", 3), ("retention", 6), ("combined", 6)])
def test_each_model_runs_with_no_arguments(model, policies, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "synthetic" in run(model).output
    out = tmp_path / "results" / model
    first = pd.read_csv(out / "policies.csv")
    assert list(first) == ["policy", "group", "threshold", "selection_rate", "mean_score_change"]
    assert len(first) == len(pd.read_csv(out / "final.csv")) == 2 * policies
    population = (
        dynamics.synthetic_users() if model == "retention" else dynamics.synthetic_borrowers()
    )
    in_a_notebook = getattr(dynamics, model)(population)  # so the two have the same defaults
    pd.testing.assert_frame_equal(
        pd.read_csv(out / "periods.csv"), in_a_notebook, check_dtype=False
    )
    report = (out / "report.html").read_text("utf-8")
    assert "Synthetic data" in report
    assert "with the default settings" in report
    assert "changed from" not in report
    assert report.count("<img") == len(list(out.glob("figures/*.pdf"))) == 2


def test_another_spelling_of_a_default_is_no_change(tmp_path):
    run("retention", "--leave-on", "Error", "--periods", 2, "--out", tmp_path)
    assert "population, with --periods 2<" in (tmp_path / "report.html").read_text("utf-8")


def test_an_own_table_is_not_stamped_and_its_names_stay_text(tmp_path):
    rows = [
        f"{group},{score},0.5,{repay}"
        for group in ("=1+1", "<b>$5^$", "plain", "left out")
        for score, repay in ((1, 0.7), (9, 0.9))
    ]
    table = tmp_path / "people.csv"
    table.write_text("\n".join(["group,score,share,repay_rate", *rows]))
    options = "--gain", 1, "--drop", 2, "--default-loss", 2, "--groups", "=1+1,<b>$5^$,plain"
    options += "--fade", 0.2
    run("impact", "--table", table, "--out", tmp_path, *options)
    first = pd.read_csv(tmp_path / "policies.csv")
    assert set(first["group"]) == {"'=1+1", "<b>$5^$", "plain"}
    assert first["selection_rate"].tolist() == pytest.approx([1] * 9)  # 0.5 at the usual loss
    report = (tmp_path / "report.html").read_text("utf-8")
    assert "20% of people go back" in report
    assert "with --default-loss 2 --gain 1 --drop 2 --fade 0.2" in report
    assert "0.2 (changed from 0.5)" in report
    assert report.count("changed from") == 4
    assert "<b>" not in report
    assert "Synthetic" not in report


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["retention", "--leave-on", "boredom"], "choose from error, rejection"),
        (["combined", "--criterion", "luck"], "choose from none, same_threshold"),
        (["impact", "--table", "a.csv", "--fico", "b"], "not both"),
        (["impact", "--fico", "nowhere"], "there is no file .*totals.csv"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(arguments, message, tmp_path):
    with pytest.raises(LoanlabError, match=message):
        run(*arguments, "--out", tmp_path)
    assert not any(tmp_path.iterdir())


def test_a_figure_gives_long_group_names_in_full():
    names = tuple(
        f"applicants from the northern coastal districts, {at}" for at in ("east", "west")
    )
    history = dynamics.retention(replace(dynamics.synthetic_users(), groups=names), 2)
    titles = [axes.get_title("left") for axes in draw_over_time(history, names, "share").axes]
    assert [" ".join(title.split()) for title in titles] == [f"Group: {name}" for name in names]
