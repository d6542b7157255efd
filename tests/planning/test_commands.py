import pandas as pd
import pytest

from loanlab.cli import main


@pytest.fixture
def loanlab(monkeypatch, tmp_path):
    """Run a command in an empty folder, and return 0 or its error message."""
    monkeypatch.chdir(tmp_path)

    def run(command):
        monkeypatch.setattr("sys.argv", ["loanlab", *command.split()])
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code

    return run


def test_solve_covers_the_papers_costs_and_schemes(loanlab, tmp_path, capsys):
    assert loanlab("solve --out plan") == 0
    table = pd.read_csv("plan/expectations.csv")
    keys = ["improvement_cost", "improvement", "standing", "start_level"]
    assert list(table) == [*keys, "value", "attempts", "applications"]
    assert set(table.improvement_cost) == {1, 5, 10, 20}
    assert len(table.drop_duplicates(keys)) == len(table) == 4 * 3 * 3 * 9
    assert len(list(tmp_path.glob("plan/*.pdf"))) == 9
    report = (tmp_path / "plan/report.html").read_text("utf-8")
    finding = "cost 5, as in this study. Under the fair AI, people improve at levels 4 to 8; stop"
    assert finding in report
    assert finding in capsys.readouterr().out
    assert report.count("<img") == 1


def test_solve_keeps_to_what_is_set_and_ignores_the_balance(loanlab):
    changes = "--set improvement_cost=20 --set improvement=constant"
    assert loanlab(f"solve {changes} --discount 0.8 --out plan") == 0
    table = pd.read_csv("plan/expectations.csv").set_index("standing")
    assert len(table) == 3 * 9
    assert table.attempts["disadvantaged"].max() == 0


def test_solve_says_which_rules_it_solves_and_whether_to_appeal(loanlab, capsys):
    assert loanlab("solve appeals --set lender=learning --out plan") == 0
    shown = capsys.readouterr().out
    assert "The learning bank is solved as it starts" in shown
    assert "is worth +15 coins, so it is best to appeal every denial" in shown
    means = (
        pd.read_csv("plan/expectations.csv").groupby("appeals")[["value", "appeals_made"]].mean()
    )
    assert means.appeals_made[False] == 0 < means.appeals_made[True]
    assert means.value[True] >= means.value[False] + 10


def test_simulate_plants_effects_and_spares_a_researchers_file(loanlab, tmp_path):
    command = "simulate study1_unfair -n 200 --seed 1 --effect perceived_fairness.fair_ai=11"
    assert loanlab(f"{command} --out bots.csv") == 0
    assert pd.read_csv("bots.csv")["survey.1.player.fairness_1"].mean() < 1.6
    (tmp_path / "real.csv").write_text("mine")
    assert "nothing was written" in loanlab(f"{command} --out real.csv")


def test_power_writes_a_row_for_each_size_and_shows_progress(loanlab, tmp_path, capsys):
    assert (
        loanlab("power study1 --effect -1.6 --sd 5 -n 40 -n 900 --studies 20 --seed 1 --out p") == 0
    )
    curve = pd.read_csv("p/power.csv")
    assert list(curve.n) == [40, 900]
    assert curve.power[0] < 0.8 < curve.power[1]
    assert (tmp_path / "p/power.pdf").exists()
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("command", "allowed"),
    [
        ("solve --set cost=3", "improvement_cost"),
        ("solve --set improvement=steep", "easy_to_hard"),
        ("solve --set platform=zoom", "prolific"),
        ("solve --discount 1", "from 0 to 0.9999"),
        ("solve study9", "study1"),
        ("simulate study1 -n 0", "from 1 to 100,000"),
        ("simulate study1 -n 5 --seed -1", "from 0 up"),
        ("simulate study1 -n 5 --player clever", "human, optimal, random"),
        ("simulate study1 -n 5 --set improvement_cost=20", "raise start_coins to 680"),
        ("simulate study1 -n 5 --effect -1", "OUTCOME.TERM=SIZE"),
        ("simulate study1 -n 5 --effect trust.fair_ai=1", "retention, perceived_fairness"),
        ("simulate study1 -n 5 --effect retention.advantaged=9", "the nearest is +3.6"),
        ("simulate study1 -n 5 --effect retention.fair_ai=1 --player random", "human player"),
        (
            "simulate study1 -n 5 --effect retention.fair_ai=1 --effect retention.advantaged=1 "
            "--effect retention.disadvantaged=1",
            "one follows from the others",
        ),
        ("power study1_fair", "treatment=random"),
        ("power study1 -n 5", "from 20 to 20,000"),
        ("power study1 --term blue", "fair_ai, advantaged, disadvantaged"),
        ("power study1 --effect nan", "a number"),
        ("power study1 --effect 20", "from 6.5 to 29.5"),
        ("power study1 --sd 0", "from 0.6 to"),
        ("power study1 --bound 0", "above 0"),
        ("power study1 --studies 0", "from 1 to"),
        ("power study1 --exclusion-rate 15", "below 1"),
        ("power no_improvement --outcome improvement", "never varies"),
    ],
)
def test_a_mistake_gets_one_line_that_says_what_is_allowed(
    command, allowed, loanlab, tmp_path, capsys
):
    message = loanlab(f"{command} --out result")
    assert allowed in message
    assert "\n" not in message
    assert capsys.readouterr() == ("", "")
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("simulate study1 -n abc", "'-n': Input should be a valid integer"),
        ("simulate study1", "Missing option '-n'"),
        ("power study1 --effect -1,4", "'--effect': Input should be a valid number"),
        ("power study1 --efect 1", "Possible options: --effect"),
    ],
)
def test_a_mistyped_option_gets_one_line_too(command, cause, loanlab, capsys):
    assert loanlab(f"{command} --out result") == 2
    [line] = capsys.readouterr().err.splitlines()
    assert line.startswith("Error: ")
    assert cause in line


def test_no_command_lists_the_commands(loanlab, capsys):
    loanlab("")
    shown = capsys.readouterr().err
    assert shown.startswith("Usage:")
    assert "simulate" in shown


def test_simulate_does_not_put_csv_in_a_file_named_as_a_workbook(loanlab):
    assert loanlab("simulate study1 -n 5 --out bots.xlsx").endswith("use bots.csv")


def test_analyze_reads_a_simulated_study_and_compares_it_with_optimal_play(loanlab, tmp_path):
    assert loanlab("simulate study3_unfair -n 12 --seed 1 --out bots.csv") == 0
    assert loanlab("analyze bots.csv --include-test-data --out results") == 0
    assert "Real against optimal play" in (tmp_path / "results/report.html").read_text("utf-8")
    assert (tmp_path / "results/figures/study3_optimal_play.pdf").exists()
