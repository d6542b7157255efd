"""The reports of studies with switches, learning banks, a plan, or more than one language."""

import json
import re
from base64 import b64decode

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from loanlab.analysis.exports import read_exports
from loanlab.analysis.loan import banks
from loanlab.analysis.loan.descriptives import demographics
from loanlab.analysis.loan.results import loan_results
from loanlab.analysis.plan import plan_text
from loanlab.analysis.results import Options
from loanlab.core.errors import ConfigError
from loanlab.core.hypotheses import read_hypotheses
from loanlab.experiments import design_of
from loanlab.loan.survey import DEMOGRAPHICS, RACE
from loanlab.project import session_config
from loanlab.reporting.report import Section, Table, write_report
from tests.support.exports import leave, save, synthetic
from tests.support.reports import analyzed

SWITCHED = {
    "start_coins": 700,
    "markets": 3,
    "decider": "human",
    "factors": json.dumps(
        {
            "lender": ["fixed", "learning"],
            "beliefs": ["none", "unpaid", "paid"],
            "appeals": [False, True],
        }
    ),
    "hypotheses": json.dumps(
        {
            "H1": {"outcome": "optimism", "term": "beliefs[paid]"},
            "H2": {"outcome": "appeals", "term": "disadvantaged"},
        }
    ),
}


@pytest.fixture(scope="module")
def switched(tmp_path_factory):
    folder, export = tmp_path_factory.mktemp("switched"), synthetic(n=400, **SWITCHED)
    for row in export.index[export["participant.treatment"] == "unfair"][:20]:
        leave(export, row, "survey")
    (folder / "plan.json").write_text(plan_text(session_config("study1", SWITCHED)), "utf-8")
    out, report = analyzed(export, folder, plan=folder / "plan.json")
    return out, report, pd.read_csv(out / "participants.csv").copy()


def test_an_outcome_is_modelled_in_the_cells_that_have_it(switched):
    out, report, people = switched
    asked = people.query("included and beliefs != 'none'")
    formula = "optimism ~ C(treatment, Sum) * C(lender, Sum) * C(appeals_offered, Sum) * beliefs"
    fit = smf.ols(f"{formula} + initial_level", asked).fit()
    found = pd.read_csv(out / "hypotheses.csv", index_col="hypothesis")
    assert found.loc["H1", "estimate"] == pytest.approx(-fit.params["beliefs[T.unpaid]"], abs=1e-8)
    assert found["n"].to_list() == [len(asked), len(people.query("included and appeals_offered"))]
    assert re.search(
        "paid for accurate beliefs scored .{20,50} than those asked for unpaid", report
    )
    for table in (out / "tables").glob("*_factorial*.tex"):
        assert "{[}paid]" not in table.read_text("utf-8").partition("Initial credit level")[2]
    assert "Appeals is measured only where appeals = True." in report
    assert pd.read_csv(out / "cell_means.csv").query("outcome == 'appeals'")["mean"].notna().all()


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        ({"outcome": "appeals", "term": "appeals[True]"}, "measured only where appeals = True"),
        ({"outcome": "optimism", "term": "beliefs[unpaid]"}, "unpaid is the first level"),
        (
            {"outcome": "retention", "term": "fair_ai", "covariates": ["optimism"]},
            "only some cells",
        ),
    ],
)
def test_a_hypothesis_about_cells_without_the_measure_is_refused(claim, cause):
    with pytest.raises(ConfigError, match=cause):
        changes = SWITCHED | {"hypotheses": json.dumps({"H": claim})}
        read_hypotheses(design_of(session_config("study1", changes)))


def test_a_loan_officer_is_never_called_an_ai(switched):
    out, report, _ = switched
    page = (out / "report.html").read_text("utf-8")
    figures = [b64decode(at).decode() for at in re.findall('base64,([^"]+)', page)]
    tables = [path.read_text("utf-8") for path in (out / "tables").iterdir()]
    assert "under the fair loan officer" in report
    assert not re.search(r"\bAI\b", " ".join([report, *figures, *tables]))


def test_the_papers_values_come_with_what_differs(switched):
    caption = switched[1].partition("each over the paper's for study1")[2].partition("Models")[0]
    assert "decider = human" in caption
    assert "lender as a factor" in caption


def test_the_gap_is_that_of_each_banks_last_applicant(switched):
    out, report, people = switched
    last = people.query("treatment == 'unfair'").groupby("market").last()
    gap = 100 * (last["lender_shift_a"] - last["lender_shift_b"])
    assert "In the 18 banks that began with a bias" in report.partition("Who took part")[0]
    assert f"went from 20.0 to {gap.mean():.1f} percentage points" in report
    assert (out / "figures" / "study1_banks.pdf").exists()
    assert "resamples" not in report


@pytest.mark.parametrize(
    ("start", "low", "high", "words"),
    [
        (20, -2, 4, "it closed"),
        (20, 4, 15, "it narrowed, but did not close"),
        (20, 12, 23, "it did not close"),
        (20, -3, 12, "it is too uncertain to say whether it closed"),
        (20, np.nan, np.nan, "it is too uncertain to say whether it closed"),
        (20, -9, -1, "it reversed"),
        (0, -1, 4, "no reliable gap opened"),
        (0, 1, 4, "a gap opened"),
    ],
)
def test_the_verdict_on_a_gap_follows_its_interval(start, low, high, words):
    assert banks.verdict(start, {"ci_low": low, "ci_high": high}) == words


def test_with_a_plan_only_its_hypotheses_are_called_registered(switched):
    out, report, _ = switched
    assert re.findall(r"Registered: (\w+)", report) == ["H1", "H2"]
    assert "Effects of fair and unfair decisions (exploratory)" in report
    assert set(pd.read_csv(out / "hypotheses.csv")["status"]) == {"registered"}
    assert set(pd.read_csv(out / "coefficients.csv")["status"]) == {"exploratory"}


@pytest.mark.parametrize(
    ("config", "paper"), [("study1", "registered"), ("appeals", "exploratory")]
)
def test_the_papers_models_are_registered_only_by_a_plan_without_hypotheses(
    config, paper, tmp_path
):
    """No hypothesis of `appeals` can be tested on these data."""
    (tmp_path / "plan.json").write_text(plan_text(session_config(config)), "utf-8")
    export = read_exports(save(synthetic(n=14), tmp_path / "export.csv"))
    (result,) = loan_results(export, Options(plan=tmp_path / "plan.json")).studies
    assert (result.status("paper"), result.status()) == (paper, "exploratory")


def test_the_methods_have_this_studys_numbers(switched):
    _, report, people = switched
    methods, kept = report.partition("Methods of the loan study")[2], people.query("included")
    assert "Of 400 who arrived, we excluded 20 (dropped out: 20), which left 380." in methods
    assert "departures.csv" in methods
    assert f"We analyzed {(kept['gender'] == 'female').sum()} women" in methods
    assert f"The base pay was $2.00, and the mean bonus ${kept['bonus'].mean():.2f}." in methods
    assert "They began with 700 coins" in methods
    assert "spread over 36 markets" in methods


def test_no_table_hides_a_column_on_a_phone_or_in_print(switched, browser):
    page = browser.new_page()
    page.goto((switched[0] / "report.html").as_uri())
    cut = "cells => cells.filter(cell => cell.getBoundingClientRect().right > innerWidth).length"
    for media, width in (("screen", 360), ("print", 658)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        assert page.eval_on_selector_all("td, img", cut) == 0, media


def test_a_phone_shows_long_terms_and_wide_intervals_whole(browser, tmp_path):
    cells = [("treatment[unfair]", column, "19.50 [−188.50, 127.50]") for column in "abc"]
    tables = [Table.of_cells(cells[:size], "Term", "Models") for size in (2, 3)]
    write_report(tmp_path / "report.html", "Results", [Section("Models", tables)])
    page = browser.new_page(viewport={"width": 360, "height": 800})
    page.goto((tmp_path / "report.html").as_uri())
    spills = "cells => cells.some(cell => cell.scrollWidth > cell.clientWidth)"
    assert not page.eval_on_selector_all("td", spills)
    assert page.locator("td").first.bounding_box()["width"] > 300


def test_demographics_are_those_that_were_asked_as_they_were_shown():
    unasked = dict.fromkeys(question.name for question in DEMOGRAPHICS)
    black = next(at for at, label in RACE.options.items() if label.startswith("Black"))
    table = demographics(pd.DataFrame([unasked | {"race": black, "country": "DE"}]))
    assert set(table["question"]) == {"race"}
    assert table.query("n == 1")["answer"].to_list() == ["Black"]


def test_two_languages_pool_and_the_report_says_so(tmp_path):
    german = synthetic(n=10, seed=2, language="de", country="DE", currency="EUR")
    english = synthetic(n=15)
    english.loc[0, "debrief.1.player.withdrawn"] = "1"
    _, report = analyzed(pd.concat([english, german]).fillna(""), tmp_path)
    assert "Of 25 who arrived, we excluded 1 (withdrew their data: 1), which left 24." in report
    assert "differ in language" in report.partition("Who took part")[0]
    assert "The study was run in English (14 people) and German (10 people)." in report
    assert "this one has language = English or German" in report
    assert "The base pay was €2.00" in report
    assert not re.search("[Rr]egistered|[Ee]xploratory", report)
