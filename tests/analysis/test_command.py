import base64
import os
import re
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from loanlab.analysis.latex import latex_table
from loanlab.analysis.loan.estimates import estimate
from loanlab.analysis.results import STAMP
from loanlab.cli import app
from loanlab.core.errors import LoanlabError
from loanlab.planning.rehearsal import rehearse
from loanlab.project import session_config
from loanlab.reporting.report import Table
from tests.support.exports import leave, save, synthetic, with_every_fate

PRIVATE = {
    "participant.label": "5f3a9c0e7b1d4a2c8e6f0b9d",
    "participant.time_started_utc": "2031-05-06 07:08:09",
    "tutorial.1.player.nickname": "Quillfeather",
    "survey.1.player.state": "Wyoming",
    "survey.1.player.fairness_comment": "'=HYPERLINK(<b>my words</b>)",
    "survey.1.player.email": "someone@example.org",
}
WITHDRAWN_WORDS = "words that were withdrawn"


def run(*arguments):
    return CliRunner().invoke(app, ["analyze", *map(str, arguments)], catch_exceptions=False).output


def text_of(folder):
    return "".join(p.read_text("latin-1") for p in folder.rglob("*") if p.is_file())


@pytest.fixture(scope="module")
def analyzed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("command")
    export = synthetic(n=70).assign(**PRIVATE)
    with_every_fate(export)
    export.loc[5, ["survey.1.player.fairness_comment", "survey.1.player.email"]] = WITHDRAWN_WORDS
    output = run(save(export, folder / "wide.csv"), "--out", folder / "out")
    return export, folder / "out", output


def test_the_command_shows_progress_and_writes_a_report_that_stands_alone(analyzed):
    _, out, output = analyzed
    assert "Reading the export...\n" in output
    assert "Of 67 who arrived for the loan study, 57 are analyzed." in output
    report = (out / "report.html").read_text("utf-8")
    assert all(
        link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="(.*?)"', report)
    )
    flow = base64.b64decode(re.search(r'base64,(.*?)"', report)[1]).decode()
    for line in (
        "Began the task: 64",
        "Dropped out in the game: 1",
        "Finished: 62",
        "Analyzed: 57",
    ):
        assert line in flow
    assert STAMP not in text_of(out)
    assert (out / "figures" / "study1_effects.pdf").read_bytes().startswith(b"%PDF")
    assert "Disadvantaged &" in (out / "tables" / "study1_regressions.tex").read_text("utf-8")


def test_withdrawn_answers_appear_in_no_output(analyzed):
    export, out, _ = analyzed
    code = export.loc[5, "participant.code"]
    assert WITHDRAWN_WORDS not in text_of(out)
    assert text_of(out).count(code) == 1
    row = pd.read_csv(out / "participants.csv", index_col="code").loc[code].dropna()
    about_the_session = {
        "session_code",
        "session_config",
        "platform",
        "currency",
        "language",
        "country",
    }
    assert set(row.index) == {"included", "exclusion", "finished", *about_the_session}


def test_nothing_public_could_identify_someone(analyzed):
    export, out, _ = analyzed
    shared = text_of(out / "public") + (out / "report.html").read_text("utf-8")
    secrets = [*PRIVATE.values(), *export["participant.code"], export.loc[0, "session.code"]]
    assert [secret for secret in [*secrets, "my words"] if secret in shared] == []
    private = (out / "participants.csv").read_text("utf-8")
    assert [value for value in PRIVATE.values() if value not in private] == []


def test_the_public_data_reproduce_the_coefficients(analyzed):
    out = analyzed[1]
    people, rounds = (pd.read_csv(out / "public" / f"{n}.csv") for n in ("participants", "rounds"))
    assert len(people) == 61
    applications = rounds[rounds["action"] != "stop"].groupby("id").size()
    assert applications.tolist() == people["retention"].tolist()
    numbers = ["estimate", "ci_low", "ci_high"]
    again = estimate(people[people["included"] == 1]).coefficients
    pd.testing.assert_frame_equal(again[numbers], pd.read_csv(out / "coefficients.csv")[numbers])


def test_the_codebook_explains_every_column(analyzed):
    out = analyzed[1]
    codebook = pd.read_csv(out / "codebook.csv")
    for path in set(out.glob("*.csv")) - {out / "codebook.csv"}:
        assert list(pd.read_csv(path)) == list(codebook["column"][codebook["file"] == path.name])
    added = codebook["meaning"] == "A field that the researcher added."
    assert list(codebook["column"][added]) == ["email"]


def test_a_sheet_marked_in_place_excludes_and_keeps_its_marks(analyzed, tmp_path):
    out = shutil.copytree(analyzed[1], tmp_path / "out")
    arguments = analyzed[1].parent / "wide.csv", "--out", out
    sheet = pd.read_csv(out / "review.csv", dtype=str, index_col="code")
    spammer = analyzed[0].loc[40, "participant.code"]
    sheet.loc[spammer, ["exclude", "note", "Second opinion"]] = "x", "nonsense", "agreed"
    sheet.to_csv(out / "review.csv", sep=";")

    assert "The review excluded 1." in run(*arguments, "--review", out / "review.csv")
    people = pd.read_csv(out / "participants.csv", index_col="code")
    assert people.loc[spammer, "exclusion"] == "review"
    with pytest.raises(LoanlabError, match="has your marks"):
        run(*arguments)
    kept = pd.read_csv(out / "review.csv", index_col="code").loc[spammer]
    assert kept[["exclude", "note", "Second opinion"]].tolist() == ["x", "nonsense", "agreed"]


def test_a_rehearsed_pilot_needs_the_option_and_is_stamped_everywhere(tmp_path):
    arguments = rehearse(session_config("study3"), 4, tmp_path), "--out", tmp_path / "out"
    with pytest.raises(LoanlabError, match="add --include-test-data"):
        run(*arguments)
    assert "need at least 20 people, not 4" in run(*arguments, "--include-test-data")
    out = tmp_path / "out"
    assert pd.read_csv(out / "descriptives.csv")["n"].sum() == 3 * 4
    assert pd.read_csv(out / "coefficients.csv").empty
    for path in (path for kind in ("html", "tex", "txt") for path in out.rglob(f"*.{kind}")):
        assert STAMP in path.read_text("utf-8"), path
    for path in out.rglob("*.csv"):
        assert (pd.read_csv(path)["test_data"] == STAMP).all(), path


def test_a_pilot_is_named_as_the_reason_for_a_study_apart(tmp_path):
    exports = [
        save(synthetic(n=6, seed=seed, pilot=pilot), tmp_path / f"{seed}.csv")
        for seed, pilot in ((1, False), (2, True))
    ]
    shown = run(*exports, "--out", tmp_path / "out", "--include-test-data")
    assert "These include a pilot, so they are analyzed apart" in shown


def test_an_export_in_which_nobody_has_finished_still_gets_its_flow(tmp_path):
    export = synthetic(n=2)
    leave(export, 0, "consent")
    leave(export, 1, "loan_game")
    files = save(export, tmp_path / "a.csv"), save(synthetic("game_preview", 3), tmp_path / "b.csv")
    assert "Of 2 who arrived for the loan study, 0 are" in run(*files, "--out", tmp_path / "out")
    reasons = pd.read_csv(tmp_path / "out" / "participants.csv")["exclusion"]
    assert reasons.tolist() == ["dropped_out"] * 2 + ["preview"] * 3


def test_text_in_a_latex_table_stays_text():
    table = Table(pd.DataFrame({"50%": [r"\input{x} & y_1", "[−1, 2]"]}), "A #1")
    latex = latex_table(table, "example")
    for escaped in (r"50\%", r"\textbackslash{}input\{x\} \& y\_1", "{[}$-$1, 2]", r"A \#1"):
        assert escaped in latex


def test_real_peoples_results_are_not_written_where_otree_zip_would_pack_them(analyzed):
    with pytest.raises(LoanlabError, match="otree zip"):
        run(analyzed[1].parent / "wide.csv", "--out", Path(__file__).parents[2] / "packed")


def test_a_full_disk_is_a_plain_error_that_leaves_nothing(tmp_path):
    command = ["-m", "loanlab", "analyze", save(synthetic(n=4), tmp_path / "a.csv"), "--out", "out"]
    done = subprocess.run(
        [sys.executable, "-B", *command],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])},
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000)),
    )
    assert done.stderr.splitlines()[-1].startswith("Error: there is no room on the disk")
    assert "Traceback" not in done.stderr
    assert not (tmp_path / "out").exists()
