"""public/ gives every coefficient again, in R and in Python, and its Stata files read back."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from loanlab.analysis.pipeline import analyze
from loanlab.analysis.results import Options
from loanlab.planning.rehearsal import rehearse
from loanlab.project import session_config
from tests.support.exports import save, synthetic, with_every_fate

KEYS = ["study", "outcome", "model", "term"]
FACTORIAL = {
    "treatment": "unfair",
    "start_coins": 700,
    "factors": json.dumps(
        {"tone": ["NA", "F", "süß, 1"], "appeals": [False, True], "approval_bias": [0.1, 0]}
    ),
    "scales": json.dumps({"trust": {"items": ["I trust it.", "I do not."], "reversed": [2]}}),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """One analysis of the paper's three studies, shortlisting, a factorial and a learning bank."""
    folder = tmp_path_factory.mktemp("replication")
    exports = [
        synthetic("study1", 60),
        synthetic("study2", 80),
        synthetic("study3", 40),
        synthetic("no_improvement", 100, **FACTORIAL),
        synthetic("learning_bank", 60, markets=3),
    ]
    with_every_fate(exports[0])
    paths = [save(export, folder / f"wide_{n}.csv") for n, export in enumerate(exports)]
    rated = rehearse(session_config("shortlisting", {"seed": 1}), 4, folder / "rehearsal")
    out = folder / "the results"
    analyze([*paths, rated], out, Options(include_test_data=True))
    return out


@pytest.mark.parametrize(
    ("program", "script"), [("Rscript", "reproduce.R"), (sys.executable, "reproduce.py")]
)
def test_each_script_gives_every_coefficient_from_the_data_alone(
    results, tmp_path, program, script
):
    if not shutil.which(program):
        pytest.skip("R is not installed")
    package = shutil.copytree(results / "public", tmp_path / "a copy")
    for name in ("coefficients.csv", "slopes.csv"):
        (package / name).unlink()
    run = subprocess.run([program, package / script], cwd=tmp_path, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")
    ours, theirs = (
        pd.read_csv(path).set_index(KEYS)["estimate"].sort_index()
        for path in (results / "coefficients.csv", package / "reproduced.csv")
    )
    assert ours.index.get_level_values("study").nunique() == 7
    interaction = "tone[süß, 1]:appeals[True]:approval_bias[0.0]"
    assert ("no_improvement", "trust", "factorial", interaction) in ours
    assert ("no_improvement", "appeals", "factorial", "tone[F]") in ours
    pd.testing.assert_series_equal(theirs, ours, rtol=0, atol=1e-6)


@pytest.mark.parametrize("name", ["participants", "rounds", "ratings"])
def test_another_library_reads_the_stata_files_as_the_csv_files_are(results, name):
    table, about = pyreadstat.read_dta(results / "public" / f"{name}.dta")
    csv = pd.read_csv(results / "public" / f"{name}.csv", dtype=str, keep_default_na=False)
    assert list(table) == [column for column in csv if column != "test_data"]
    assert all(about.column_labels)
    for column, values in table.items():
        if values.dtype == float:
            assert np.allclose(values, pd.to_numeric(csv[column]), equal_nan=True), column
        else:
            assert list(values) == list(csv[column]), column
    if name == "participants":
        assert about.variable_value_labels["fairness_1"][5] == "Strongly agree"
